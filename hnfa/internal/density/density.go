// Package density holds the distribution of a standard deviation as a table, and estimates one from draws.
package density

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Points is the size of a table that is fine enough to draw.
const Points = 256

// Sigma is a density of ln sigma that is linear between the points of a grid, and 0 outside it.
type Sigma struct {
	least, most       float64
	density, quantile interp.PiecewiseLinear
}

// Tabulate normalises a density that is known up to a factor, on an increasing grid of ln sigma. It uses both up.
func Tabulate(logSigma, density []float64) Sigma {
	cdf := make([]float64, len(density))
	for k := 1; k < len(cdf); k++ {
		cdf[k] = cdf[k-1] + (logSigma[k]-logSigma[k-1])*(density[k-1]+density[k])/2
	}
	total := cdf[len(cdf)-1]
	floats.Scale(1/total, density)
	floats.Scale(1/total, cdf)
	return Sigma{logSigma[0], logSigma[len(logSigma)-1], through(logSigma, density), through(cdf, logSigma)}
}

// through joins points whose x does not decrease. gonum needs it to increase, so ties are parted by the least step.
func through(x, y []float64) (line interp.PiecewiseLinear) {
	const largest = 1e300
	x = slices.Clone(x)
	for k := range x {
		if x[k] = min(x[k], largest); k > 0 {
			x[k] = max(x[k], math.Nextafter(x[k-1], math.Inf(1)))
		}
	}
	_ = line.Fit(x, y) // it is documented to return nil
	return line
}

// Smooth is a Gaussian kernel estimate from draws of ln sigma, with Silverman's bandwidth 0.9·sd·n^(−1/5),
// shrunk towards their mean so as to keep their variance. The sd counts for no more than the width of their sharpest mode,
// or kernels would reach far beyond draws that have several.
func Smooth(draws []float64) Sigma {
	mean, sd := stat.PopMeanStdDev(draws, nil)
	ratio := 0.9 * math.Pow(float64(len(draws)), -0.2)
	if width := max(modeWidth(draws), (slices.Max(draws)-slices.Min(draws))/Points/ratio); width < sd { // the table must resolve a kernel
		ratio *= width / sd
	}
	shrink := 1 / math.Hypot(1, ratio)
	bandwidth := max(shrink*ratio*sd, 1e-6)
	logSigma := floats.Span(make([]float64, Points), slices.Min(draws)-4*bandwidth, slices.Max(draws)+4*bandwidth)
	density := make([]float64, Points)
	for _, x := range draws {
		kernel := distuv.Normal{Mu: mean + shrink*(x-mean), Sigma: bandwidth}
		for k, y := range logSigma {
			density[k] += kernel.Prob(y)
		}
	}
	return Tabulate(logSigma, density)
}

// modeWidth is a multiple of the shortest interval that holds a quarter of the draws: about two sds, if they are Gaussian.
func modeWidth(draws []float64) float64 {
	const multiple, fewest = 3, 16 // fewer lie close together by chance
	sorted, held, shortest := slices.Sorted(slices.Values(draws)), max(len(draws)/4, fewest), math.Inf(1)
	for k := held; k < len(sorted); k++ {
		shortest = min(shortest, sorted[k]-sorted[k-held])
	}
	return multiple * shortest
}

// LogSigmaDensity is the density of ln sigma.
func (s Sigma) LogSigmaDensity(logSigma float64) float64 {
	if logSigma < s.least || logSigma > s.most {
		return 0
	}
	return s.density.Predict(logSigma)
}

// Quantile is the sigma below which the probability is p.
func (s Sigma) Quantile(p float64) float64 { return math.Exp(s.quantile.Predict(p)) }
