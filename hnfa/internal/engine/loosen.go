package engine

import "math"

// loosenColumn moves the noise level of a column that has windows, with their cells integrated out, and then draws those again.
// Given the cells, the noise is known as if they had been seen exactly. The windows alone may not even bound it from below.
func (w *weaver) loosenColumn(i int) {
	const steps = 3
	data, column, u := w.Layers[Data], w.data[i], w.units[Data][i]
	if data.Plan.VarianceNeurons || !data.Noise.LearnsSub() {
		return
	}
	cells, residual, noise := u.nodes[Value].Mean, w.z, &data.Noise.Sub[i]
	w.residual(residual, Data, i, Value)
	// window gives the bounds of a cell's noise, in standard deviations, and the root of its precision.
	window := func(t int, precision float64) (lower, upper, root float64) {
		if u.tail != nil {
			precision *= u.tail[t]
		}
		expected, root := cells[t]-residual[t], math.Sqrt(precision)
		return (column.lower[t] - expected) * root, (column.upper[t] - expected) * root, root
	}
	logDensity := func(p Precision) float64 {
		sum := data.Noise.Prior.Subgroup / 2 * (p.Log - p.Mean*data.Noise.Group.Inverse)
		for t := range w.span() {
			if lower, upper, root := window(t, p.Mean); lower < upper {
				sum += logNormalMass(lower, upper)
			} else if column.Seen(t) {
				sum += (p.Log - root*root*residual[t]*residual[t]) / 2
			}
		}
		return sum
	}
	present, moved := logDensity(*noise), false
	for step := range steps {
		proposal := point(noise.Mean * math.Exp(w.rng.NormFloat64()*math.Exp2(float64(-2*step))))
		if after := logDensity(proposal); w.allows(inWindows, after-present) {
			*noise, present, moved = proposal, after, true
		}
	}
	for t := 0; moved && t < w.span(); t++ {
		if lower, upper, root := window(t, noise.Mean); lower < upper {
			cells[t] += truncatedNormal(lower, upper, w.rng)/root - residual[t]
		}
	}
}

// logNormalMass is ln(Φ(upper) − Φ(lower)).
func logNormalMass(lower, upper float64) float64 {
	const certain = 9 // standard deviations, beyond which a tail is lost in rounding
	if lower < -certain && upper > certain {
		return 0
	}
	if lower+upper < 0 {
		lower, upper = -upper, -lower
	}
	return math.Log((math.Erfc(lower/math.Sqrt2) - math.Erfc(upper/math.Sqrt2)) / 2)
}
