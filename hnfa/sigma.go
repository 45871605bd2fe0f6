package hnfa

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Sigma is the distribution of a standard deviation.
type Sigma interface {
	// LogSigmaDensity is the density of ln sigma.
	LogSigmaDensity(logSigma float64) float64
	// Quantile is the sigma below which the probability is p.
	Quantile(p float64) float64
}

// A tabulatedSigma is a density of ln sigma on an even grid, linear in between.
type tabulatedSigma struct{ logSigma, density, cdf []float64 }

const sigmaGrid = 256

func tabulate(logSigma, density []float64) tabulatedSigma {
	cdf := make([]float64, len(density))
	for k := 1; k < len(cdf); k++ {
		cdf[k] = cdf[k-1] + (logSigma[k]-logSigma[k-1])*(density[k-1]+density[k])/2
	}
	total := cdf[len(cdf)-1]
	floats.Scale(1/total, density)
	floats.Scale(1/total, cdf)
	return tabulatedSigma{logSigma, density, cdf}
}

func variationalSigma(p engine.Precision) Sigma {
	if p.Rate == 0 { // a fit that stopped before it had learnt this
		return smoothed([]float64{-p.Log / 2})
	}
	return tabulate(p.LogSigmaDensity(sigmaGrid))
}

func sampledSigma(draws []*engine.Network, of func(*engine.Network) engine.Precision) Sigma {
	logSigmas := make([]float64, len(draws))
	for d, draw := range draws {
		logSigmas[d] = -of(draw).Log / 2
	}
	return smoothed(logSigmas)
}

// smoothed is a Gaussian kernel estimate with Silverman's bandwidth, shrunk to keep the draws' variance.
func smoothed(draws []float64) Sigma {
	mean, sd := stat.PopMeanStdDev(draws, nil)
	ratio := 0.9 * math.Pow(float64(len(draws)), -0.2)
	shrink := 1 / math.Hypot(1, ratio)
	bandwidth := max(shrink*ratio*sd, 1e-6)
	logSigma := floats.Span(make([]float64, sigmaGrid), slices.Min(draws)-4*bandwidth, slices.Max(draws)+4*bandwidth)
	density := make([]float64, sigmaGrid)
	for _, x := range draws {
		kernel := distuv.Normal{Mu: mean + shrink*(x-mean), Sigma: bandwidth}
		for k, y := range logSigma {
			density[k] += kernel.Prob(y)
		}
	}
	return tabulate(logSigma, density)
}

// interpolate gives y at x along an increasing xs, and the nearer end outside it.
func interpolate(xs, ys []float64, x float64) float64 {
	k := sort.SearchFloat64s(xs, x)
	if k == 0 || k == len(xs) {
		return ys[max(k-1, 0)]
	}
	return ys[k-1] + (ys[k]-ys[k-1])*(x-xs[k-1])/(xs[k]-xs[k-1])
}

func (t tabulatedSigma) LogSigmaDensity(logSigma float64) float64 {
	if logSigma < t.logSigma[0] || logSigma > t.logSigma[len(t.logSigma)-1] {
		return 0
	}
	return interpolate(t.logSigma, t.density, logSigma)
}

func (t tabulatedSigma) Quantile(p float64) float64 {
	return math.Exp(interpolate(t.cdf, t.logSigma, p))
}
