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
	left := leftInMeans(n, l)
	for _, below := range n.Hidden() {
		if bends && slices.Contains(bypassers(n, below), l) {
			plant(n, below, randomRidges(n.Outputs()[l], n.Rows(), spare(below, 4)))
		}
	}
	if count := spare(l, max(n.Layers[l].Size()/2, 3)); count > 0 {
		plant(n, l, principalSeeds(left, count))
	}
	engine.NewRunner(n, threads).Sweep(n.Hidden()...)
	return n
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
