package search

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Widen returns a copy of a fit in which the data's linear sources have some more, along the strongest directions that
// are left. The bound is hard on a weak source, so a fit drops some that the sampler, which has no such bias, can use.
func Widen(fit *engine.Network, threads int) *engine.Network {
	n := fit.Clone()
	for _, l := range n.Hidden() {
		layer := n.Layers[l]
		spare := min(layer.Plan.Units-layer.Size(), max(layer.Size()/2, 3))
		if !feedsDataLinearly(n, l) || spare == 0 {
			continue
		}
		left := slices.DeleteFunc(signals(n, l), func(s signal) bool { return s.link.To != engine.Data || s.link.Part != engine.Value })
		plant(n, l, principalSeeds(left, spare))
		engine.NewRunner(n, threads).Sweep(n.Hidden()...)
		break
	}
	return n
}
