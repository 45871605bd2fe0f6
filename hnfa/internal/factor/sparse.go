package factor

import "gonum.org/v1/gonum/floats"

// A Code writes each row of a table as a positive combination of a few patterns.
type Code struct {
	Amounts   [][]float64 // [pattern][row], mostly 0
	Responses [][]float64 // [pattern][row]: the product of the two
	Left      []float64   // the mean square of what the code leaves of each row
}

// Sparse codes the rows of x by matching pursuit: it takes the pattern that responds most to what is left of a row, for as long as one
// responds by more than a positive threshold. The patterns must have unit length, and may outnumber the variables. The values of x must be finite.
func Sparse(x, patterns [][]float64, threshold float64) Code {
	data, packed, k := pack(x), pack(patterns), len(patterns)
	gram := packed.dots(packed)
	c := Code{Amounts: newTable(k, data.rows), Responses: project(patterns, data).unpack(), Left: make([]float64, data.rows)}
	rest := make([]float64, k)
	for t := range c.Left {
		for j := range rest {
			rest[j] = c.Responses[j][t]
		}
		squares := 0.0
		for i := range x {
			squares += x[i][t] * x[i][t]
		}
		for j := floats.MaxIdx(rest); rest[j] > threshold; j = floats.MaxIdx(rest) {
			amount := rest[j]
			c.Amounts[j][t], squares = c.Amounts[j][t]+amount, squares-amount*amount
			floats.AddScaled(rest, -amount, gram[j*k:][:k])
		}
		c.Left[t] = max(squares, 0) / float64(len(x))
	}
	return c
}
