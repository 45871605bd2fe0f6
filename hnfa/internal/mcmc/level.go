package mcmc

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// level matches a draw in time to the reference, which has some of its rows, in what its rows leave open.
//
// A variance that persists hardly knows its level, and a source whose variance does so hardly knows its scale: that can
// wander tenfold while its weights make up for it. Averages of draws that differ in these would be blurred, and too large.
func level(draw, reference *engine.Network, rows []int) {
	draw.CentreVariances()
	some := draw.Pick(rows)
	for _, l := range draw.Hidden() {
		for j := range draw.Layers[l].Size() {
			if c := excess(some, reference, l, j); c != 1 {
				draw.Rescale(l, j, 1/c)
			}
		}
	}
}

// excess is the factor by which a source is larger than in the reference, or 1 if its scale is not open.
func excess(draw, reference *engine.Network, l, j int) float64 {
	squares := func(n *engine.Network) (sum float64) {
		s := n.Node(l, j, engine.Value)
		for t, mean := range s.Mean {
			if sum += mean * mean; s.Var != nil {
				sum += s.Var[t]
			}
		}
		return sum
	}
	if !draw.Scalable(l) {
		return 1
	}
	if ratio := squares(draw) / squares(reference); ratio > 0 && !math.IsInf(ratio, 0) { // neither is absent
		return math.Sqrt(ratio)
	}
	return 1
}
