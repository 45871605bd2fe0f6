package engine

import "math"

// updateTails updates the Student-t multipliers of a layer's noise.
func (b *block) updateTails(l int) {
	layer, lb := b.net.Layers[l], &b.layers[l]
	part := layer.NoisyPart()
	square := lb.nodes[part].square
	for i, scale := range b.regressions[l][part].scale {
		for t, seen := range &lb.seen[i] {
			if seen > 0 {
				lb.tail[i][t] = b.tails[l].posterior(scale*square[i][t], b.rng)
			}
		}
	}
	b.weigh(l, part)
}

// drawCells moves each observed cell within its bin, where its conditional is a truncated Gaussian,
// by a Metropolis move with a uniform proposal.
func (b *block) drawCells() {
	lb := &b.layers[0]
	value := &lb.nodes[Value]
	for i, c := range b.net.data {
		if b.net.Layers[0].units[i].nodes[Value].Mean == nil {
			continue
		}
		for t, centre := range lanesOf(c.centre, b.index) {
			proposal := centre + (b.rng.Float64()-0.5)*math.Sqrt(12*value.variance[i][t])
			before := value.residual[i][t]
			after := before + proposal - value.mean[i][t]
			if b.accept(value.precision[i][t] * (before*before - after*after) / 2) {
				value.mean[i][t], value.residual[i][t] = proposal, after
			}
		}
	}
	lb.squared = false
}
