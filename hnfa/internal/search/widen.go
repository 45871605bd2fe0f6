package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Widen returns a copy of a fit with some spare units. The bound is hard on a weak unit, so a fit drops some that the sampler,
// which has no such bias, can use. The data's linear sources gain some along the strongest directions that are left.
// If bends is set, so do the gauss units that they feed, along random directions of the sources.
func Widen(fit *engine.Network, bends bool, threads int) *engine.Network {
	n := fit.Clone()
	at := slices.IndexFunc(n.Hidden(), func(l int) bool { return feedsDataLinearly(n, l) })
	if at < 0 {
		return n
	}
	l := n.Hidden()[at]
	spare := func(l, wanted int) int { return min(n.Layers[l].Plan.Units-n.Layers[l].Size(), wanted) }
	for _, below := range n.Hidden() {
		if bends && slices.Contains(bypassers(n, below), l) {
			plant(n, below, randomRidges(n.Outputs()[l], n.Rows(), spare(below, 4)))
		}
	}
	if count := spare(l, max(n.Layers[l].Size()/2, 3)); count > 0 {
		left := leftInMeans(n, l)
		for _, seed := range principalSeeds(leftInMeans(n, l), count) { // which uses up its signals
			aim(left, n.AddUnit(l, seed.means, seed.variance), seed)
		}
	}
	if bends { // a sweep that holds the sources forgets their correlations, and so finds too much noise
		engine.NewRunner(n, threads).Sweep(n.Hidden()...)
	}
	return n
}

// aim gives a new linear source the weights with which it best explains what is left.
func aim(left []signal, unit int, s seed) {
	for _, signal := range left {
		cross, square, missed, cells := 0.0, 1.0, 0.0, 1.0
		for t, residual := range signal.residual {
			if !math.IsNaN(residual) {
				cross, square = cross+residual*s.means[t], square+s.means[t]*s.means[t]+s.variance
				missed, cells = missed+residual*residual, cells+1
			}
		}
		w := &signal.link.Weights[signal.unit][unit]
		w.Mean, w.Var = cross/square, missed/cells/square
	}
}

// leftInMeans is what is unexplained of the data's values, which a layer feeds.
func leftInMeans(n *engine.Network, l int) []signal {
	return slices.DeleteFunc(signals(n, l), func(s signal) bool { return s.link.To != engine.Data || s.link.Part != engine.Value })
}

// randomRidges gives gauss units whose values are random affine functions of some sources.
func randomRidges(sources [][]float64, rows, count int) (seeds []seed) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range count {
		means := slices.Repeat([]float64{rng.NormFloat64()}, rows)
		for _, source := range sources {
			floats.AddScaled(means, rng.NormFloat64()/math.Sqrt(float64(len(sources))), source)
		}
		seeds = append(seeds, seed{means: means, variance: 0.01})
	}
	return seeds
}
