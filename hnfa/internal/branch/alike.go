package branch

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Infer is [engine.Infer], from the rows of a fit where [StartAlike] applies.
func Infer(n, fitted *engine.Network, threads int, more func(sweeps int, fall float64) bool) []float64 {
	if StartAlike(n, fitted) {
		return engine.Refine(n, threads, more)
	}
	return engine.Infer(n, threads, more)
}

// StartAlike starts each row of a series as the fitted row whose signal is nearest to its cells, and one without cells as the row before.
// Annealing can leave a whole season on the wrong side of a fold, and in time no row can change its mode alone.
//
// It reports whether it did, which takes gauss units, time, and a fit with the same units. If that has no rows, simulated ones stand in.
func StartAlike(n, fitted *engine.Network) bool {
	const most = 2048
	if !n.Curved() || !n.Timed() || fitted == nil || !slices.Equal(fitted.Sizes(), n.Sizes()) {
		return false
	}
	if fitted.Rows() == 0 {
		const rows = 10 * most // so that the candidates are far apart in time
		_, fitted = n.Simulate(rows, rand.New(rand.NewPCG(0, 0)), n.RestingInputs(rows)...)
	}
	candidates, outputs := engine.Spaced(fitted.Rows(), most), fitted.Outputs()
	signals := make([][]float64, len(n.Modelled()))
	for i := range signals {
		all := fitted.Signal(engine.Data, i, engine.Value, outputs)
		for _, row := range candidates {
			signals[i] = append(signals[i], all[row])
		}
	}
	origins, distances, nearest := make([]int, n.Clock().Ticks()), make([]float64, len(candidates)), 0
	for row := range n.Clock().InOrder() {
		clear(distances)
		seen := false
		for i, column := range n.Modelled() {
			if column.Seen(row) {
				x := column.Cell(row).Value
				for k, signal := range signals[i] {
					distances[k] += (x - signal) * (x - signal)
				}
				seen = true
			}
		}
		if seen {
			nearest = floats.MinIdx(distances)
		}
		origins[row] = candidates[nearest]
	}
	place(n, fitted, origins)
	return true
}
