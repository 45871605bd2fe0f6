package mcmc

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/rotation"
)

// level matches an aligned draw to the reference, which has some of its rows, in what those hardly know. The
// result is no draw any more, but averages of draws that differ in these things would be blurred, and fit no row.
//
// Sources whose variances move alike hardly know their rotation. A variance that persists hardly knows its level, and a source
// whose variance does so hardly knows its scale: that can wander tenfold while its weights make up for it. Nor does one with lags know its level.
func level(draw, reference *engine.Network, rows []int) {
	draw.CentreVariances()
	for _, l := range draw.Hidden() {
		if draw.Steerable(l) {
			steer(draw, reference, rows, l)
		}
		if draw.Scalable(l) {
			scale(draw, reference, rows, l)
		}
	}
}

// steer turns a layer's sources to the reference's.
func steer(draw, reference *engine.Network, rows []int, l int) {
	some, size := draw.Pick(rows), draw.Layers[l].Size()
	for size > 0 && some.Node(l, size-1, engine.Value).Spread() == 0 { // the absent come last
		size--
	}
	if size > 1 {
		turn := rotation.Procrustes(inSteps(some, draw, l, size), inSteps(reference, reference, l, size))
		draw.Steer(l, mat.DenseCopyOf(turn.T()))
	}
}

// inSteps gives the values of a layer's first units in some rows of a network, centred and divided by their steps, with a column for each.
func inSteps(some, whole *engine.Network, l, units int) mat.Matrix {
	m := mat.NewDense(some.Rows(), units, nil)
	for j := range units {
		values, step := some.Node(l, j, engine.Value).Mean, whole.Step(l, j)
		for t, mean := 0, stat.Mean(values, nil); t < len(values); t++ {
			m.Set(t, j, (values[t]-mean)/step)
		}
	}
	return m
}

// scale gives a layer's sources the reference's spreads and, if they have lags, its means.
func scale(draw, reference *engine.Network, rows []int, l int) {
	some := draw.Pick(rows)
	for j := range draw.Layers[l].Size() {
		own, wanted := some.Node(l, j, engine.Value), reference.Node(l, j, engine.Value)
		c := wanted.Spread() / own.Spread()
		if !(c > 0) || math.IsInf(c, 0) { // one of them is absent
			continue
		}
		if draw.Rescale(l, j, c); draw.Layers[l].Plan.Lags > 0 {
			draw.Lower(l, j, c*stat.Mean(own.Mean, nil)-stat.Mean(wanted.Mean, nil))
		}
	}
}
