package engine

import "math/rand/v2"

// updateTails updates the Student-t multipliers of the layer's noise.
func (l *layerBlock) updateTails() {
	var rng *rand.Rand
	if l.b.drawn() {
		rng = l.b.rng
	}
	node, prior := &l.nodes[l.NoisyPart()], l.b.tails[l.number]
	for i, scale := range node.scale {
		for t, seen := range &l.seen[i] {
			if seen > 0 {
				l.tail[i][t] = prior.posterior(scale*node.square[i][t], rng)
			}
		}
	}
	l.weigh(l.NoisyPart())
}
