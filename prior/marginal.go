package prior

import (
	"math"
	"sync"
)

// Marginals holds the distribution at each level of a hierarchy, with the levels
// above it integrated out. They come from quadrature, not from draws: densities
// and tail masses are good to about seven digits out to tails of 1e-9, and are
// zero beyond tails of about 1e-17.
type Marginals struct {
	sigma [Adjusted + 1]LogMarginal
	value func() Value
}

// Marginals computes the marginal distributions, in a few milliseconds.
func (h Hierarchy) Marginals() *Marginals {
	depth := float64(finalDepth)
	for _, alpha := range []float64{h.Group, h.Subgroup, h.Parameter, h.Adjust} {
		if finite(alpha) {
			depth += margin
		}
	}
	step := func(alpha float64) *density {
		if !finite(alpha) {
			return nil
		}
		return logGammaDensity(alpha, -0.5, depth)
	}

	var m Marginals
	var sum *density
	for _, level := range []Level{Group, Subgroup, Parameter, Adjusted} {
		own := step(h.Alpha(level))
		sum = convolve(sum, own)
		m.sigma[level] = LogMarginal{h.LogWidth, 1, sum}
		if level == Adjusted {
			m.sigma[Adjustment] = LogMarginal{0, 1, own}
		}
	}
	m.value = sync.OnceValue(func() Value {
		if !h.TwoPoint {
			// The square of a standard Gaussian is Gamma with alpha 1 and mean 1.
			sum = convolve(sum, logGammaDensity(1, 0.5, depth))
		}
		return Value{Magnitude: Marginal{LogMarginal{h.LogWidth, 1, sum}}, twoPoint: h.TwoPoint}
	})
	return &m
}

// Sigma returns the distribution of sigma at a level.
func (m *Marginals) Sigma(level Level) Marginal { return Marginal{m.sigma[level]} }

// Precision returns the distribution of 1/sigma² at a level.
func (m *Marginals) Precision(level Level) Marginal {
	sigma := m.sigma[level]
	return Marginal{LogMarginal{-2 * sigma.shift, -2, sigma.table}}
}

// Value returns the distribution of a parameter, adjustment included.
func (m *Marginals) Value() Value { return m.value() }

// A LogMarginal is the distribution of the logarithm of a positive quantity.
// Unlike the quantity, the logarithm never leaves the range of a float64.
type LogMarginal struct {
	// The variable is shift + scale·X, where X has the tabulated density, or is
	// zero if there is none.
	shift, scale float64
	table        *density
}

// Fixed reports whether all the mass is at one point.
func (l LogMarginal) Fixed() bool { return l.table == nil }

// LogProb returns the log density at x: +Inf at the point of a fixed variable.
func (l LogMarginal) LogProb(x float64) float64 {
	switch {
	case !l.Fixed():
		return l.table.logProb((x-l.shift)/l.scale) - math.Log(math.Abs(l.scale))
	case x == l.shift:
		return math.Inf(1)
	}
	return math.Inf(-1)
}

// Prob returns the density at x.
func (l LogMarginal) Prob(x float64) float64 { return math.Exp(l.LogProb(x)) }

// CDF returns the mass at or below x.
func (l LogMarginal) CDF(x float64) float64 {
	below, _ := l.tails(x)
	return below
}

// Survival returns the mass above x.
func (l LogMarginal) Survival(x float64) float64 {
	_, above := l.tails(x)
	return above
}

func (l LogMarginal) tails(x float64) (below, above float64) {
	switch {
	case l.Fixed() && x < l.shift:
		return 0, 1
	case l.Fixed():
		return 1, 0
	}
	below, above = l.table.tails((x - l.shift) / l.scale)
	if l.scale < 0 {
		return above, below
	}
	return below, above
}

// Quantile returns the inverse of the CDF, and NaN for p outside [0, 1].
func (l LogMarginal) Quantile(p float64) float64 {
	switch {
	case !(p >= 0 && p <= 1):
		return math.NaN()
	case l.Fixed():
		return l.shift
	case p == 0:
		return math.Inf(-1)
	case p == 1:
		return math.Inf(1)
	case l.scale < 0:
		return l.shift + l.scale*l.table.quantile(1-p, p)
	}
	return l.shift + l.scale*l.table.quantile(p, 1-p)
}

// A Marginal is the distribution of a positive quantity: a sigma, a precision or
// a magnitude.
type Marginal struct {
	// Log is the distribution of the quantity's logarithm.
	Log LogMarginal
}

// LogProb returns the log density at x.
func (m Marginal) LogProb(x float64) float64 {
	if x <= 0 {
		return math.Inf(-1)
	}
	return m.Log.LogProb(math.Log(x)) - math.Log(x)
}

// Prob returns the density at x.
func (m Marginal) Prob(x float64) float64 { return math.Exp(m.LogProb(x)) }

// CDF returns the mass at or below x.
func (m Marginal) CDF(x float64) float64 { return m.Log.CDF(math.Log(max(x, 0))) }

// Survival returns the mass above x.
func (m Marginal) Survival(x float64) float64 { return m.Log.Survival(math.Log(max(x, 0))) }

// Quantile returns the inverse of the CDF. It overflows where m.Log.Quantile
// does not.
func (m Marginal) Quantile(p float64) float64 { return math.Exp(m.Log.Quantile(p)) }

// A Value is the distribution of a parameter, which is symmetric about zero.
type Value struct {
	// Magnitude is the distribution of the parameter's absolute value.
	Magnitude Marginal
	twoPoint  bool
}

// LogProb returns the log density at x.
func (v Value) LogProb(x float64) float64 {
	if v.twoPoint {
		return v.Magnitude.LogProb(math.Abs(x)) - math.Ln2
	}
	// A mixture of Gaussians is flat at zero, and already so where the table ends.
	log := v.Magnitude.Log
	lowest, _ := log.table.support()
	at := max(math.Log(math.Abs(x))-log.shift, lowest)
	return log.table.logProb(at) - (at + log.shift) - math.Ln2
}

// Prob returns the density at x.
func (v Value) Prob(x float64) float64 { return math.Exp(v.LogProb(x)) }

// CDF returns the mass at or below x.
func (v Value) CDF(x float64) float64 {
	log := v.Magnitude.Log
	switch {
	case x >= 0:
		return 1 - v.Magnitude.Survival(x)/2
	case log.Fixed() && math.Log(-x) == log.shift:
		return 0.5
	}
	return v.Magnitude.Survival(-x) / 2
}

// Quantile returns the inverse of the CDF.
func (v Value) Quantile(p float64) float64 {
	return math.Copysign(v.Magnitude.Quantile(math.Abs(2*p-1)), p-0.5)
}
