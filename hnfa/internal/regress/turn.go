package regress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Targets whose noise is correlated would all pay units for learning the same noise by heart. So a trainer
// works on the principal axes of their residuals, where the noise is independent and the priors are as they were.

// complete lists the rows that have no gap.
func (p problem) complete() (rows []int) {
	for t := range p.rows() {
		if !slices.ContainsFunc(p.y, func(y []float64) bool { return math.IsNaN(y[t]) }) {
			rows = append(rows, t)
		}
	}
	return rows
}

// turnable gives the problem's complete rows, marked to be turned, if they are most of its rows and enough
// to find axes from. Otherwise it gives the problem as it is.
func (p problem) turnable() problem {
	const rowsATarget = 5
	if rows := p.complete(); len(p.y) > 1 && 2*len(rows) > p.rows() && len(rows) >= rowsATarget*len(p.y) {
		p = p.pick(rows)
		p.turns = true
	}
	return p
}

// turned gives the combinations of a table's variables that the columns of axes hold, or the table itself if there are none.
func turned(axes mat.Matrix, table [][]float64) [][]float64 {
	if axes == nil {
		return table
	}
	combined := newTable(len(table), len(table[0]))
	for k, sum := range combined {
		for i, variable := range table {
			floats.AddScaled(sum, axes.At(i, k), variable)
		}
	}
	return combined
}

// turn moves to the principal axes of the present residuals.
func (tr *trainer) turn() {
	var principal stat.PC
	residuals := mat.NewDense(len(tr.y), tr.rows(), slices.Concat(tr.residuals(tr.problem)...))
	if !tr.turns || !principal.PrincipalComponents(residuals.T(), nil) {
		return
	}
	axes := new(mat.Dense)
	principal.VectorsTo(axes)
	tr.y, tr.out = turned(axes, tr.y), turned(axes, tr.out)
	for k, variance := range principal.VarsTo(nil) {
		tr.noise[k] = 1 / max(variance, leastVariance)
	}
	if tr.axes != nil {
		axes.Mul(tr.axes, mat.DenseCopyOf(axes))
	}
	tr.axes = axes
}

// test gives the losses of other rows.
func (tr *trainer) test(p problem) []float64 {
	p.y = turned(tr.axes, p.y)
	return tr.losses(p)
}

// result gives the function of the targets as they came, with the precision of each one's noise.
func (tr *trainer) result() function {
	if tr.axes == nil {
		return tr.function
	}
	f := function{in: tr.in, out: turned(tr.axes.T(), tr.out)}
	for i := range f.out {
		variance := 0.0
		for k, precision := range tr.noise {
			variance += math.Pow(tr.axes.At(i, k), 2) / precision
		}
		f.noise = append(f.noise, 1/variance)
	}
	return f
}
