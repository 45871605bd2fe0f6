// Package factor has the small matrix factorisations from which layers start.
//
// Tables are given as x[variable][row], and are never changed. Results depend only
// on the arguments: budgets count arithmetic, not time.
package factor

import (
	"iter"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// maxRows is the most rows from which axes and rotations are estimated.
const maxRows = 4096

// A panel is a matrix of variables × rows, laid out for the vector kernels: block
// of rows after block of rows, with zeros after the last row.
type panel struct {
	variables, rows int
	lanes           []vec.Lanes
}

func newPanel(variables, rows int) panel {
	return panel{variables, rows, make([]vec.Lanes, variables*((rows+vec.Width-1)/vec.Width))}
}

// pack copies a table of at least one variable.
func pack(x [][]float64) panel {
	p := newPanel(len(x), len(x[0]))
	for b, block := range p.blocks() {
		for i := range block {
			copy(block[i][:], x[i][b*vec.Width:])
		}
	}
	return p
}

func (p panel) unpack() [][]float64 {
	x := newTable(p.variables, p.rows)
	for b, block := range p.blocks() {
		for i := range block {
			copy(x[i][b*vec.Width:], block[i][:])
		}
	}
	return x
}

func (p panel) at(variable, row int) *float64 {
	return &p.lanes[row/vec.Width*p.variables+variable][row%vec.Width]
}

func (p panel) block(b int) []vec.Lanes { return p.lanes[b*p.variables : (b+1)*p.variables] }

func (p panel) blocks() iter.Seq2[int, []vec.Lanes] {
	return func(yield func(int, []vec.Lanes) bool) {
		for b := 0; b*vec.Width < p.rows && yield(b, p.block(b)); {
			b++
		}
	}
}

// dots returns p qᵀ, by rows.
func (p panel) dots(q panel) []float64 {
	out := make([]float64, p.variables*q.variables)
	for b, block := range p.blocks() {
		vec.Dots(out, q.variables, block, q.block(b))
	}
	return out
}

// setProduct sets p = a q.
func (p panel) setProduct(a vec.Matrix, q panel) {
	for b, block := range p.blocks() {
		clear(block)
		vec.Apply(block, a, q.block(b))
	}
}

// byRows views data as a matrix with so many columns.
func byRows(data []float64, columns int) vec.Matrix {
	return vec.Matrix{Data: data, RowStride: columns, ColStride: 1}
}

func newTable(variables, rows int) [][]float64 {
	x := make([][]float64, variables)
	for i := range x {
		x[i] = make([]float64, rows)
	}
	return x
}

func rowsOf(x [][]float64) int {
	if len(x) == 0 {
		return 0
	}
	return len(x[0])
}

// thin returns at most maxRows evenly spaced rows of x.
func thin(x [][]float64) [][]float64 {
	rows := rowsOf(x)
	if rows <= maxRows {
		return x
	}
	out := newTable(len(x), maxRows)
	for i := range out {
		for t := range out[i] {
			out[i][t] = x[i][int64(t)*int64(rows)/maxRows]
		}
	}
	return out
}

// affordable returns how many steps of the given work fit in a budget, within limits.
// Work is in multiplications by the vector kernels, or the equivalent.
func affordable(budget, work float64, least, most int) int {
	return max(least, int(min(budget/work, float64(most))))
}

// means returns the mean of each variable.
func (p panel) means() []float64 {
	sums := make([]vec.Lanes, p.variables)
	for _, block := range p.blocks() {
		vec.Add(sums, sums, block)
	}
	means := make([]float64, p.variables)
	for i := range sums {
		means[i] = vec.Sum(&sums[i]) / float64(p.rows)
	}
	return means
}

// subtract takes offsets[i] from variable i in every row.
func (p panel) subtract(offsets []float64) {
	for b, block := range p.blocks() {
		for i := range block {
			floats.AddConst(-offsets[i], block[i][:min(vec.Width, p.rows-b*vec.Width)])
		}
	}
}
