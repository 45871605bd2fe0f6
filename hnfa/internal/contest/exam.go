package contest

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// An exam is a table with some cells held back, to judge fits by.
type exam struct {
	visible []engine.Column
	hidden  []predict.Gap
	// tied says that a quarter of the cells or more repeat their column's commonest value.
	// A model can then buy any density by shrinking its variances there, so density tells nothing.
	tied bool
}

// holdBack hides a random share of the cells, but never one of a column's first few.
func holdBack(data []engine.Column, rows int, seed uint64) exam {
	const share, spared = 0.06, 5
	var e exam
	rng := rand.New(rand.NewPCG(seed, 2))
	cells, repeats := 0, 0
	for i, column := range data {
		seen, commonest, counts := 0, 0, map[float64]int{}
		e.visible = append(e.visible, engine.NewColumn(rows, func(t int) engine.Cell {
			cell := column.Cell(t)
			if !column.Seen(t) {
				return cell
			}
			if !cell.Windowed() {
				commonest = max(commonest, counts[cell.Value])
				counts[cell.Value]++
			}
			if seen++; seen <= spared || rng.Float64() >= share {
				return cell
			}
			e.hidden = append(e.hidden, predict.Gap{Row: t, Column: i, Truth: cell})
			return engine.Cell{}
		}))
		cells, repeats = cells+seen, repeats+commonest
	}
	e.tied = 4*repeats >= cells
	return e
}

// marks are a fit's squared error and negative log density on each hidden cell.
type marks struct{ squares, losses []float64 }

// mark judges a network that is attached to the visible cells. It gives no marks if
// there are too few hidden cells to judge by, or if ctx ends, which the search then notices.
func (e exam) mark(ctx context.Context, net *engine.Network, seed uint64, threads int) marks {
	const fewest = 20
	var m marks
	if len(e.hidden) < fewest || predict.Test(ctx, net, e.hidden, seed, threads) != nil {
		return m
	}
	for _, gap := range e.hidden {
		m.squares, m.losses = append(m.squares, (gap.Mean-gap.Truth.Value)*(gap.Mean-gap.Truth.Value)), append(m.losses, -gap.LogDensity)
	}
	return m
}

func (m marks) taken() bool   { return len(m.losses) > 0 }
func (m marks) rmse() float64 { return math.Sqrt(stat.Mean(m.squares, nil)) }
func (m marks) nlpd() float64 { return stat.Mean(m.losses, nil) }

// evidence is the number of standard errors by which the losses a lie below the paired losses b.
func evidence(a, b []float64) float64 {
	mean, sd := stat.MeanStdDev(floats.SubTo(make([]float64, len(a)), b, a), nil)
	return mean / sd * math.Sqrt(float64(len(a)))
}
