package mcmc

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/rotation"
)

// level matches a draw in time to the reference, which has some of its rows, in what those leave open.
//
// A variance that persists hardly knows its level, and a source whose variance does so hardly knows its scale: that can wander tenfold while
// its weights make up for it. Sources with lags hardly know their levels either, nor their rotation if their variances move alike, and
// their values can be far larger than their steps. Averages of draws that differ in these would be blurred, and fit no row.
func level(whole, reference *engine.Network, rows []int) {
	whole.CentreVariances()
	draw := pick(whole, rows)
	each := func(edit func(n *engine.Network)) {
		edit(whole)
		edit(draw)
	}
	for _, l := range draw.Hidden() {
		if !draw.Scalable(l) {
			continue
		}
		size, lagged := draw.Layers[l].Size(), draw.Layers[l].Plan.Lags > 0
		for size > 0 && spread(draw.Node(l, size-1, engine.Value)) == 0 { // the absent come last
			size--
		}
		if lagged && size > 1 {
			for j := range size {
				c := 1 / step(draw, l, j)
				each(func(n *engine.Network) { n.Rescale(l, j, c) })
			}
			turn := mat.DenseCopyOf(rotation.Procrustes(inSteps(draw, l, size), inSteps(reference, l, size)).T())
			each(func(n *engine.Network) { n.RotateValues(l, turn) })
		}
		for j := range size {
			own, wanted := draw.Node(l, j, engine.Value), reference.Node(l, j, engine.Value)
			if c := spread(wanted) / spread(own); c > 0 { // the reference has it too
				each(func(n *engine.Network) { n.Rescale(l, j, c) })
			}
			if excess := stat.Mean(own.Mean, nil) - stat.Mean(wanted.Mean, nil); lagged {
				each(func(n *engine.Network) { n.Lower(l, j, excess) })
			}
		}
	}
}

// step is the standard deviation of a source's innovation in a typical row.
func step(n *engine.Network, l, j int) float64 {
	return math.Exp(-stat.Mean(n.LogPrecision(l, j).Mean, nil) / 2)
}

// inSteps gives the values of a layer's first units, centred and divided by their steps, with a column for each.
func inSteps(n *engine.Network, l, units int) mat.Matrix {
	m := mat.NewDense(n.Rows(), units, nil)
	for j := range units {
		values, step := n.Node(l, j, engine.Value).Mean, step(n, l, j)
		for t, mean := 0, stat.Mean(values, nil); t < len(values); t++ {
			m.Set(t, j, (values[t]-mean)/step)
		}
	}
	return m
}

// spread is the standard deviation of a node over the rows, its doubt in each included.
func spread(s engine.Node) float64 {
	variance := stat.PopVariance(s.Mean, nil)
	if s.Var != nil {
		variance += stat.Mean(s.Var, nil)
	}
	return math.Sqrt(variance)
}
