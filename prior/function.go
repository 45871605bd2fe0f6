package prior

import (
	"math"
	"math/rand/v2"
)

// RandFunction draws the output of a layer of gauss units at the inputs xs,
//
//	f(x) = Σ wⱼ exp(−sⱼ²),  sⱼ = 20 (x − cⱼ),
//
// with the centres cⱼ uniform on a little more than [−1, 1] and the weights
// from h, one sub-group a unit. The group's sigma is held at the width and the
// adjustment at one, since they would only multiply the whole function.
//
// The result is f = exp(logScale)·shape, where the largest weight in shape is ±1.
func (h Hierarchy) RandFunction(units int, xs []float64, rng *rand.Rand) (shape []float64, logScale float64) {
	const (
		slope = 20
		reach = 6 // exp(−s²) is below rounding error beyond this |s|
	)
	weights := make([]Signed, units)
	logScale = math.Inf(-1)
	for j := range weights {
		weights[j] = h.randValue(StepDown(StepDown(h.LogWidth, h.Subgroup, rng), h.Parameter, rng), rng)
		logScale = max(logScale, weights[j].Log)
	}
	shape = make([]float64, len(xs))
	for _, w := range weights {
		w.Log -= logScale
		weight, centre := w.Float64(), (2*rng.Float64()-1)*(1+2.0/slope)
		for i, x := range xs {
			if s := slope * (x - centre); math.Abs(s) < reach {
				shape[i] += weight * math.Exp(-s*s)
			}
		}
	}
	return shape, logScale
}
