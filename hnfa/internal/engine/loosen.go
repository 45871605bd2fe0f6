package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// loosenColumn moves the noise level of a column that has windows, with their cells integrated out, and then draws those again.
// Given the cells, the noise is known as if they had been seen exactly. The windows alone may not even bound it from below.
func (w *weaver) loosenColumn(i int) {
	const steps = 3
	data, column, u := w.Layers[Data], w.data[i], w.units[Data][i]
	if data.Plan.VarianceNeurons || !data.Noise.LearnsSub() {
		return
	}
	cells, residual, centres, tails, noise := u.nodes[Value].Mean, w.z, w.step, w.seen, &data.Noise.Sub[i]
	w.residual(residual, Data, i, Value)
	vec.Sub(vec.View(centres), vec.View(cells), vec.View(residual))
	vec.Fill(vec.View(tails), 1)
	copy(tails, u.tail)
	var count, squares float64 // of the cells that have no window
	for t := range w.span() {
		if column.lower[t] >= column.upper[t] && column.Seen(t) {
			count, squares = count+1, squares+tails[t]*residual[t]*residual[t]
		}
	}
	logDensity := func(p Precision) float64 {
		vec.Times(vec.View(w.growths), p.Mean, vec.View(tails))
		prior := data.Noise.Prior.Subgroup * (p.Log - p.Mean*data.Noise.Group.Inverse)
		return (prior+count*p.Log-p.Mean*squares)/2 + w.windows.logProbability(column, centres, w.growths)
	}
	present, moved := logDensity(*noise), false
	for step := range steps {
		proposal := point(noise.Mean * math.Exp(w.rng.NormFloat64()*math.Exp2(float64(-2*step))))
		if after := logDensity(proposal); w.allows(inWindows, after-present) {
			*noise, present, moved = proposal, after, true
		}
	}
	for t := 0; moved && t < w.span(); t++ {
		if column.lower[t] < column.upper[t] {
			cells[t] = centres[t] + noiseWithin(column.lower[t]-centres[t], column.upper[t]-centres[t], noise.Mean*tails[t], w.rng)
		}
	}
}
