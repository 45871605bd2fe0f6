package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// highestNeuron is the ceiling of a variance neuron in a chain, in the rows where its value counts. A cell cannot show that its noise is finer than its
// bin, nor a source that it is smaller than its children's noise, so only the prior holds a neuron down. Beside a precision
// much above exp(highestNeuron), which is about that of the finest bin, the others in a Gaussian conditional are lost in rounding.
// Every move that would pass it is refused.
const highestNeuron = 30

// headroom is how far a variance neuron can rise in all rows at once.
func (w *weaver) headroom(l, i int) float64 {
	room := math.Inf(1)
	for t, counts := range w.rowsOf(l, i) {
		if counts > 0 {
			room = min(room, highestNeuron-w.units[l][i].nodes[Variance].Mean[t])
		}
	}
	return room
}

// passesCeiling reports whether a step in each row would take a neuron above it.
func passesCeiling(u, step []float64) bool {
	for t, d := range step {
		if d > 0 && u[t]+d > highestNeuron {
			return true
		}
	}
	return false
}

// forbidExcess gives a row in flight no density to speak of if one of the layer's neurons is above it.
func (l *layerBlock) forbidExcess(work lanes) {
	const steep = 1e100
	vec.Affine(work, -steep, l.nodes[Variance].mean, steep*highestNeuron)
	vec.Clamp(work, work, math.Inf(-1), 0)
	vec.SumProducts(&l.b.logDensity[0], work, l.seen)
}
