package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A Cell is what is known of one latent value of the data. The zero Cell is a gap.
type Cell struct {
	// A value in a bin is spread evenly over it under q, and counts as a density. The bin keeps
	// repeated values from collapsing a variance. For a window these two only say roughly where it is.
	Value, Width float64
	// A value in a window is a truncated Gaussian under q, and counts as a probability. One end may be infinite.
	Lower, Upper float64
}

// Bin is a cell whose value lies in a narrow bin of positive width, or a gap if the value is NaN.
func Bin(value, width float64) Cell {
	if math.IsNaN(value) {
		return Cell{}
	}
	return Cell{Value: value, Width: width}
}

// Window is a cell whose value lies between two bounds. It is placed at the median that a standard normal has there.
func Window(lower, upper float64) Cell {
	if lower+upper > 0 { // Φ is precise in its lower tail
		c := Window(-upper, -lower)
		return Cell{-c.Value, c.Width, lower, upper}
	}
	median := distuv.UnitNormal.Quantile((distuv.UnitNormal.CDF(lower) + distuv.UnitNormal.CDF(upper)) / 2)
	return Cell{min(max(median, lower, upper-1), upper), min(upper-lower, 2), lower, upper}
}

// Seen reports whether the cell is not a gap.
func (c Cell) Seen() bool { return c.Width > 0 }

// Windowed reports whether the cell is a window.
func (c Cell) Windowed() bool { return c.Lower < c.Upper }

// Column is one observed variable.
type Column struct {
	centre       []float64
	variance     []float64 // width²/12, and 0 for a gap
	lower, upper []float64 // nil if no cell is a window, and equal for any cell that is not
	clock        *Clock    // see Clock.Stamp
}

// NewColumn reads a column from the cell of each row.
func NewColumn(rows int, cell func(row int) Cell) Column {
	size := padded(rows)
	c := Column{centre: make([]float64, size), variance: make([]float64, size)}
	for t := range rows {
		x := cell(t)
		c.centre[t], c.variance[t] = x.Value, x.Width*x.Width/12
		if x.Windowed() {
			if !c.Windowed() {
				c.lower, c.upper = make([]float64, size), make([]float64, size)
			}
			c.lower[t], c.upper[t] = x.Lower, x.Upper
		}
	}
	return c
}

// Cell gives back what NewColumn read.
func (c Column) Cell(row int) Cell {
	cell := Cell{Value: c.centre[row], Width: math.Sqrt(12 * c.variance[row])}
	if c.Windowed() {
		cell.Lower, cell.Upper = c.lower[row], c.upper[row]
	}
	return cell
}

// Windowed reports whether any cell is a window.
func (c Column) Windowed() bool { return c.lower != nil }

// extended gives a column of at least so many rows, in which the new ones are gaps.
func (c Column) extended(rows int) Column {
	if rows <= len(c.centre) {
		return c
	}
	return Join([]Column{c}, len(c.centre), nil, rows-len(c.centre))[0]
}

// Without gives a copy in which some cells are gaps.
func (c Column) Without(gone func(row int) bool) Column {
	visible := NewColumn(len(c.centre), func(t int) Cell {
		if gone(t) {
			return Cell{}
		}
		return c.Cell(t)
	})
	visible.clock = c.clock
	return visible
}

// Join gives so many rows of some data, and then so many of others with the same columns, or of gaps if those are nil.
func Join(data []Column, rows int, more []Column, moreRows int) []Column {
	joined := make([]Column, len(data))
	for i, c := range data {
		joined[i] = NewColumn(rows+moreRows, func(t int) Cell {
			switch {
			case t < rows:
				return c.Cell(t)
			case more == nil:
				return Cell{}
			}
			return more[i].Cell(t - rows)
		})
	}
	return joined
}

// Seen reports whether the row's cell is observed.
func (c Column) Seen(row int) bool { return c.variance[row] > 0 }

// complete reports whether the data have no gaps.
func (n *Network) complete() bool {
	return !slices.ContainsFunc(n.Modelled(), func(c Column) bool { return slices.Contains(c.variance[:n.rows], 0) })
}

// CellsPerWeight divides the cells that a column has by the number of weights into its mean, the bias among them.
func (n *Network) CellsPerWeight(column int) float64 {
	cells, weights := floats.Count(func(variance float64) bool { return variance > 0 }, n.data[column].variance[:n.rows]), 0
	for _, link := range n.Links {
		if link.To == Data && link.Part == Value {
			weights += len(link.Tree.Sub)
		}
	}
	return float64(cells) / float64(weights)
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
		c := Column{centre: inRows(column.centre, rows), variance: inRows(column.variance, rows)}
		if column.Windowed() && slices.ContainsFunc(rows, func(t int) bool { return column.lower[t] < column.upper[t] }) {
			c.lower, c.upper = inRows(column.lower, rows), inRows(column.upper, rows)
		}
		picked[i] = c
	}
	return picked
}

// inRows gives the listed rows of an array, in whole blocks.
func inRows(all []float64, rows []int) []float64 {
	some := make([]float64, padded(len(rows)))
	for k, t := range rows {
		some[k] = all[t]
	}
	return some
}

// padded rounds a number up to whole blocks.
func padded(count int) int { return (count + vec.Width - 1) / vec.Width * vec.Width }
