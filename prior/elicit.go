package prior

import (
	"fmt"
	"math"
	"strconv"
)

// Between returns the specification Width:Alpha under which sigma lies between
// lo and hi with probability mass, and is as likely to be below as above. Its
// numbers have as few digits as keep each tail within 0.01% of its target.
func Between(lo, hi, mass float64) (Spec, error) {
	switch {
	case !(lo > 0 && lo < hi) || math.IsInf(hi, 1):
		return Spec{}, fmt.Errorf("prior: the bounds on sigma must be finite, with 0 < low < high, not %v and %v", lo, hi)
	case !(mass > 0 && mass < 1):
		return Spec{}, fmt.Errorf("prior: the mass must be between 0 and 1, such as 0.9, not %v", mass)
	}
	tail := (1 - mass) / 2
	logLo, logHi := math.Log(lo), math.Log(hi)
	logSigma := func(logWidth, alpha float64) LogMarginal {
		return LogMarginal{logWidth, 1, logGammaDensity(alpha, -0.5, finalDepth)}
	}

	// Alpha alone sets the length of the interval in logs, which falls as alpha
	// grows. The width then slides it into place.
	const maxAlpha = 1e40
	alpha := math.Exp(bisect(math.Log(minAlpha), math.Log(maxAlpha), func(logAlpha float64) bool {
		d := logSigma(0, math.Exp(logAlpha))
		return d.Quantile(1-tail)-d.Quantile(tail) < logHi-logLo
	}))
	width := math.Exp(logLo - logSigma(0, alpha).Quantile(tail))

	for digits := 1; digits <= 17; digits++ {
		s := Spec{Width: round(width, digits), AlphaGroup: round(alpha, digits), AlphaSubgroup: math.Inf(1), AlphaParameter: math.Inf(1)}
		d := logSigma(math.Log(s.Width), s.AlphaGroup)
		if miss := max(math.Abs(d.CDF(logLo)-tail), math.Abs(d.Survival(logHi)-tail)); miss < 1e-4*min(tail, mass) {
			return s, nil
		}
	}
	return Spec{}, fmt.Errorf("prior: no specification within floating-point range puts a mass of %v between %v and %v", mass, lo, hi)
}

// round keeps so many significant digits of x.
func round(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // ±Inf on overflow
	return rounded
}
