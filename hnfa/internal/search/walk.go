package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/factor"
)

// walkSeeds starts sources that walk: one for each principal component of the signals' steps, in units of its own steps.
// The components of the levels would not do. A few of those hold nearly all the variance of any walks, even of independent ones.
func walkSeeds(unexplained []signal, clock *engine.Clock, count int) []seed {
	const doubt = 0.1 // in the variance of a step
	var levels, steps [][]float64
	for _, signal := range unexplained {
		level, step := walkOf(signal.residual, clock)
		levels, steps = append(levels, level), append(steps, step)
	}
	values, axes, _, _ := factor.Principal(steps, min(count, len(steps)))
	var seeds []seed
	for k, value := range values {
		means := make([]float64, len(levels[0]))
		for i, level := range levels {
			floats.AddScaled(means, axes[k][i]/math.Sqrt(value), level)
		}
		seeds = append(seeds, seed{means, doubt})
	}
	return seeds
}

// walkOf gives a variable's levels, with the last value in place of a gap, and the steps between them. Both are centred, and in sds of a step.
func walkOf(x []float64, clock *engine.Clock) (levels, steps []float64) {
	levels, steps = make([]float64, len(x)), make([]float64, len(x))
	for _, rows := range clock.Series() {
		rows = slices.DeleteFunc(rows, func(row int) bool { return row == engine.Missing })
		first := slices.IndexFunc(rows, func(row int) bool { return !math.IsNaN(x[row]) })
		if first < 0 {
			continue
		}
		last := x[rows[first]]
		for _, row := range rows {
			if !math.IsNaN(x[row]) {
				steps[row], last = x[row]-last, x[row]
			}
			levels[row] = last
		}
	}
	sd := max(stat.PopStdDev(steps, nil), 1e-12)
	for _, y := range [][]float64{levels, steps} {
		floats.AddConst(-stat.Mean(y, nil), y)
		floats.Scale(1/sd, y)
	}
	return levels, steps
}
