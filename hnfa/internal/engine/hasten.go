package engine

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A sweep updates the parameters of a variance neuron as if the neuron were known. But a row tells
// only about ½ of it, against its prior precision τ, so the next pass moves it almost all the way after them.
// Allowing for that, the Newton step of its weights is 1 + 2τ times the sweep's, and that of ln τ the square of this.

// findLaggards lists the regressions for which that holds: those of variance neurons whose parents are all given or joint
// with them. Gauss units answer a longer step in ways that this does not foresee, so a network that has any has none.
func (w *wiring) findLaggards() []*regression {
	var laggards []*regression
	for _, r := range w.all {
		if r.part == Variance && !w.net.Curved() && !slices.ContainsFunc(r.inputs, func(m *matrix) bool { return m.From != Constant && m.From != w.net.Inputs() && !m.joint }) {
			laggards = append(laggards, r)
		}
	}
	return laggards
}

// The fractions of those longer steps that are taken.
const boldWeights, boldNoise = 0.5, 0.3

// hasten lengthens the steps that the last sweep took in the parameters of variance neurons, and has the
// next sweep carry the neurons along. Unlike a sweep, this may raise the cost.
func (r *Runner) hasten() {
	if !r.fresh {
		return
	}
	for _, reg := range r.laggards {
		noise := &r.net.Layers[reg.layer].Noise
		for i, before := range reg.scale {
			for _, m := range reg.inputs {
				for j := range m.Weights[i] {
					step := &m.stride.Data[i*m.sources+j]
					*step = min(max(*step*2*before*boldWeights, -longestStride), longestStride)
					m.Weights[i][j].Mean += *step
				}
			}
			if sub := &noise.Sub[i]; noise.LearnsSub() {
				half, reach := reg.total.count[i]/2, 1+2*before
				ratio := half / (half/(reach*reach) + noise.Prior.Subgroup/2*before*noise.Group.Inverse)
				step := max(ratio-1, 0) * boldNoise * math.Log(reg.learnt[i]/before)
				*sub = sub.scaled(math.Exp(min(max(step, -longestStride), longestStride)))
			}
		}
	}
	r.improving.hastened = true
}

// followStrides moves the variance neurons with the steps that hasten added to their weights.
func (b *block) followStrides() {
	for _, r := range b.laggards {
		for _, e := range b.layers[r.layer].nodes[r.part].parents {
			vec.Apply(e.node.mean, e.stride, e.from.output)
		}
	}
}
