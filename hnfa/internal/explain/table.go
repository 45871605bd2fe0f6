package explain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// wildRows lists the few rows, if any, of which each is farther from the columns' medians, in squares, than all the others together.
func wildRows(n *engine.Network) []int {
	const most, oneIn, enough = 10, 20, 1000
	squares, order := make([]float64, n.Rows()), make([]int, n.Rows())
	for _, column := range n.Modelled() {
		var seen []float64
		for _, t := range engine.Spaced(n.Rows(), enough) {
			if x := column.Cell(t).Value; column.Seen(t) {
				seen = append(seen, x)
			}
		}
		slices.Sort(seen)
		for t := 0; t < n.Rows() && len(seen) > 0; t++ {
			if x := column.Cell(t).Value; column.Seen(t) {
				squares[t] += (x - seen[len(seen)/2]) * (x - seen[len(seen)/2])
			}
		}
	}
	floats.ArgsortStable(squares, order)
	for first := n.Rows() - min(n.Rows()/oneIn, most); first < n.Rows(); first++ {
		if others := floats.Sum(squares[:first]); squares[first] > others && others > 0 {
			return slices.Sorted(slices.Values(order[first:]))
		}
	}
	return nil
}

// Combinations lists those of some columns of a table that are exact linear combinations
// of earlier ones, as far as its complete rows can show.
func Combinations(table mat.Matrix, columns []int) (derived []int) {
	const widest, spare, exact = 200, 10, 1e-9
	rows, _ := table.Dims()
	var complete []int
	for t := 0; t < rows && len(complete) < 2*widest && len(columns) <= widest; t++ {
		if !slices.ContainsFunc(columns, func(j int) bool { return math.IsNaN(table.At(t, j)) }) {
			complete = append(complete, t)
		}
	}
	if len(complete) < len(columns)+spare {
		return nil
	}
	// The diagonal of R is the length of what a constant and the earlier columns leave of each, which has the length 1.
	x := mat.NewDense(len(complete), 1+len(columns), nil)
	x.SetCol(0, slices.Repeat([]float64{1}, len(complete)))
	for i, j := range columns {
		values := make([]float64, len(complete))
		for k, t := range complete {
			values[k] = table.At(t, j)/2 - table.At(complete[0], j)/2
		}
		length := floats.Norm(values, 2)
		if length == 0 {
			return nil
		}
		floats.Scale(1/length, values)
		x.SetCol(1+i, values)
	}
	var qr mat.QR
	var r mat.Dense
	qr.Factorize(x)
	qr.RTo(&r)
	for i, j := range columns {
		if math.Abs(r.At(1+i, 1+i)) < exact {
			derived = append(derived, j)
		}
	}
	return derived
}
