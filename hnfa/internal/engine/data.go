package engine

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Column is one observed variable. A cell is a latent value known to lie in a bin, which keeps
// repeated values from collapsing a variance. Under the variational posterior it is uniform there.
type Column struct {
	centre   []float64
	variance []float64 // width²/12, and 0 for a gap
}

// NewColumn reads a column from cell, which gives a row's value, NaN for a gap, and its bin's positive width.
func NewColumn(rows int, cell func(row int) (value, width float64)) Column {
	padded := (rows + vec.Width - 1) / vec.Width * vec.Width
	c := Column{make([]float64, padded), make([]float64, padded)}
	for t := range rows {
		if value, width := cell(t); !math.IsNaN(value) {
			c.centre[t], c.variance[t] = value, width*width/12
		}
	}
	return c
}

// Cell gives back what NewColumn read.
func (c Column) Cell(row int) (value, width float64) {
	if !c.Seen(row) {
		return math.NaN(), 0
	}
	return c.centre[row], math.Sqrt(12 * c.variance[row])
}

// Seen reports whether the row's cell is observed.
func (c Column) Seen(row int) bool { return c.variance[row] > 0 }

// complete reports whether the data have no gaps.
func (n *Network) complete() bool {
	return !slices.ContainsFunc(n.Modelled(), func(c Column) bool { return slices.Contains(c.variance[:n.rows], 0) })
}

// moments gives the mean and variance of the observed cells, or 0 and 1 if there are none.
func (c Column) moments() (mean, variance float64) {
	count := 0.0
	for t, x := range c.centre {
		if c.Seen(t) {
			count, mean = count+1, mean+x
		}
	}
	if count == 0 {
		return 0, 1
	}
	mean /= count
	for t, x := range c.centre {
		if c.Seen(t) {
			variance += (x-mean)*(x-mean) + c.variance[t]
		}
	}
	return mean, variance / count
}

// PickRows gives the listed rows of the data.
func PickRows(data []Column, rows []int) []Column {
	picked := make([]Column, len(data))
	for i, column := range data {
		picked[i] = NewColumn(len(rows), func(k int) (float64, float64) { return column.Cell(rows[k]) })
	}
	return picked
}
