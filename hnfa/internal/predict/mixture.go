package predict

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// noiseRule integrates over the scatter of a cell's log precision by the trapezoid rule in
// a standard normal z. Each draw takes a coarse grid, shifted so that together they make a fine one.
type noiseRule struct{ offsets, weights [shifts][]float64 }

const shifts, nodes, spacing = 7, 6, 2.0

// newNoiseRule gives the rule from z = −6 to 6, with so many further nodes on the side of the wider noise.
func newNoiseRule(layer *engine.Layer, further int) *noiseRule {
	var r noiseRule
	for s := range shifts {
		total := 0.0
		for k := -further; k < nodes; k++ {
			z := spacing * (float64(k) + (float64(s)+0.5)/shifts - nodes/2)
			r.offsets[s], r.weights[s] = append(r.offsets[s], layer.NoiseOffset(z)), append(r.weights[s], distuv.UnitNormal.Prob(z))
			total += distuv.UnitNormal.Prob(z)
		}
		for k := range r.weights[s] {
			r.weights[s][k] /= total
		}
	}
	return &r
}

// A mixture of Gaussians is the predictive distribution of one gap.
type mixture struct{ weights, means, sds []float64 }

// add appends the components of one draw, which together have the given weight.
func (m *mixture) add(d engine.Conditional, weight float64, rule *noiseRule, shift int, spread float64) {
	offsets := rule.offsets[shift%shifts]
	if offsets[0] == offsets[len(offsets)-1] {
		m.addGaussian(weight, d.Mean, d.Variance+math.Exp(-d.LogPrecision))
		return
	}
	for k, offset := range offsets {
		m.addGaussian(weight*rule.weights[shift%shifts][k], d.Mean, d.Variance+math.Exp(min(-d.LogPrecision-spread*offset, 600)))
	}
}

func (m *mixture) addGaussian(weight, mean, variance float64) {
	m.weights, m.means, m.sds = append(m.weights, weight), append(m.means, mean), append(m.sds, math.Sqrt(variance))
}

func (m *mixture) reset() { m.weights, m.means, m.sds = m.weights[:0], m.means[:0], m.sds[:0] }

// logAt gives the log density at a bin, or the log probability of a window.
func (m *mixture) logAt(c engine.Cell) float64 {
	if c.Windowed() {
		return m.logMass(c.Lower, c.Upper)
	}
	return m.logDensity(c.Value)
}

func (m *mixture) logDensity(x float64) float64 {
	nearest := math.Inf(1)
	for k, mean := range m.means {
		nearest = min(nearest, math.Abs(x-mean)/m.sds[k])
	}
	sum := 0.0
	for k, mean := range m.means {
		z := (x - mean) / m.sds[k]
		sum += m.weights[k] / m.sds[k] * math.Exp((nearest*nearest-z*z)/2)
	}
	return math.Log(sum) - nearest*nearest/2 - math.Log(2*math.Pi)/2
}

// logMass is the log probability of a window. It underflows only beyond 37 standard deviations of every component.
func (m *mixture) logMass(lower, upper float64) float64 {
	sum := 0.0
	for k, mean := range m.means {
		a, b := (lower-mean)/m.sds[k], (upper-mean)/m.sds[k]
		if a+b < 0 { // erfc is precise in its upper tail
			a, b = -b, -a
		}
		sum += m.weights[k] * (math.Erfc(a/math.Sqrt2) - math.Erfc(b/math.Sqrt2)) / 2
	}
	return math.Log(max(sum, math.SmallestNonzeroFloat64))
}

// scores are evenly spread quantiles of the upper half of a standard normal, scaled to its variance.
var scores = func() []float64 {
	z := make([]float64, 127)
	for k := range z {
		z[k] = distuv.UnitNormal.Quantile(0.5 + (float64(k)+0.5)/float64(2*len(z)))
	}
	floats.Scale(math.Sqrt(float64(len(z)))/floats.Norm(z, 2), z)
	return z
}()

// expect gives the mean and standard deviation of g. Each component takes a few opposite pairs of
// scores, and together they take all alike, so the mean of a linear g is exact.
func (m *mixture) expect(g func(float64) float64) (mean, sd float64) {
	const pairsInAll, stride = 500, 49 // a golden section of the scores
	pairs, next, origin := (pairsInAll+len(m.means)-1)/len(m.means), 0, g(m.means[0])
	first, second := 0.0, 0.0
	for k, centre := range m.means {
		for range pairs {
			next = (next + stride) % len(scores)
			low, high := g(centre-m.sds[k]*scores[next])-origin, g(centre+m.sds[k]*scores[next])-origin
			weight := m.weights[k] / float64(2*pairs)
			first, second = first+weight*(low+high), second+weight*(low*low+high*high)
		}
	}
	return origin + first, math.Sqrt(max(second-first*first, 0))
}

// at gives the distribution function and the density.
func (m *mixture) at(x float64) (cdf, density float64) {
	for k, mean := range m.means {
		switch z := (x - mean) / m.sds[k]; {
		case z > 7:
			cdf += m.weights[k]
		case z > -7:
			cdf += m.weights[k] * math.Erfc(-z/math.Sqrt2) / 2
			density += m.weights[k] / m.sds[k] * math.Exp(-z*z/2)
		}
	}
	return cdf, density / math.Sqrt(2*math.Pi)
}

// quantile is Newton's method, kept by bisection between the components' own quantiles.
func (m *mixture) quantile(p float64) float64 {
	z := distuv.UnitNormal.Quantile(p)
	low, high, x, total := math.Inf(1), math.Inf(-1), 0.0, 0.0
	for k, mean := range m.means {
		own, weight := mean+z*m.sds[k], m.weights[k]/m.sds[k]
		low, high, x, total = min(low, own), max(high, own), x+weight*own, total+weight
	}
	x /= total
	for range 2000 {
		cdf, density := m.at(x)
		if cdf < p {
			low = x
		} else {
			high = x
		}
		next := x - (cdf-p)/density
		inside := next >= low && next <= high
		if !inside {
			next = low/2 + high/2
		}
		if inside && math.Abs(cdf-p) < 1e-3 || next == x || math.IsNaN(next) {
			return next
		}
		x = next
	}
	return x
}
