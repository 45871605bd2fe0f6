// Package mixing judges Markov chains by the rank-normalised diagnostics of
// Vehtari, Gelman, Simpson, Carpenter and Bürkner, "Rank-normalization, folding,
// and localization: an improved R-hat for assessing convergence of MCMC" (2021).
package mixing

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// minDraws leaves each half of a chain the lags 0 to 3, which is two pairs.
const minDraws = 8

// Result holds the diagnostics of one quantity. Each is NaN where it is undefined.
type Result struct {
	// RHat is near 1 when all the half chains agree, in both location and scale.
	RHat float64
	// BulkESS is the effective sample size for the centre of the distribution, and
	// TailESS the smaller of those for its 5% and 95% quantiles.
	BulkESS, TailESS float64
}

// Diagnose judges the draws chains[chain][draw] of one quantity. Chains are cut to
// the length of the shortest, and one is enough. The result is undefined for a
// constant, for fewer than 8 draws a chain, and if any draw is NaN.
func Diagnose(chains [][]float64) Result {
	halves := split(chains)
	sorted := pool(halves)
	if len(sorted) == 0 || math.IsNaN(sorted[0]) || sorted[0] == sorted[len(sorted)-1] {
		return Result{math.NaN(), math.NaN(), math.NaN()}
	}
	median := (sorted[len(sorted)/2-1] + sorted[len(sorted)/2]) / 2
	bulk := normalScores(halves)
	folded := normalScores(apply(halves, func(x float64) float64 { return math.Abs(x - median) }))
	tail := func(p float64) float64 {
		q := sorted[int(p*float64(len(sorted)-1))]
		if q == sorted[len(sorted)-1] { // a discrete quantity can have no upper tail
			return float64(len(sorted))
		}
		return effectiveSize(apply(halves, func(x float64) float64 {
			if x <= q {
				return 1
			}
			return 0
		}))
	}
	result := Result{RHat: rHat(bulk), BulkESS: effectiveSize(bulk), TailESS: min(tail(0.05), tail(0.95))}
	// Folding makes a constant of two equally frequent values, which then says nothing.
	if r := rHat(folded); r > result.RHat {
		result.RHat = r
	}
	return result
}

// split returns both halves of every chain, or nothing if they would be too short.
func split(chains [][]float64) [][]float64 {
	n := math.MaxInt
	for _, chain := range chains {
		n = min(n, len(chain))
	}
	if n < minDraws {
		return nil
	}
	var halves [][]float64
	for _, chain := range chains {
		halves = append(halves, chain[:n/2], chain[n-n/2:n])
	}
	return halves
}

// pool returns all the draws in ascending order, NaNs first.
func pool(chains [][]float64) []float64 {
	all := slices.Concat(chains...)
	slices.Sort(all)
	return all
}

func apply(chains [][]float64, f func(float64) float64) [][]float64 {
	out := make([][]float64, len(chains))
	for c, chain := range chains {
		out[c] = make([]float64, len(chain))
		for i, x := range chain {
			out[c][i] = f(x)
		}
	}
	return out
}

// normalScores replaces the draw of rank r among S by Φ⁻¹((r − 3/8)/(S + 1/4)).
// Ties share their mean rank.
func normalScores(chains [][]float64) [][]float64 {
	sorted := pool(chains)
	return apply(chains, func(x float64) float64 {
		below, _ := slices.BinarySearch(sorted, x)
		upTo := sort.Search(len(sorted), func(i int) bool { return sorted[i] > x })
		rank := float64(below+1+upTo) / 2
		return distuv.UnitNormal.Quantile((rank - 0.375) / (float64(len(sorted)) + 0.25))
	})
}

// variances returns W, the mean variance within a chain of n draws, and
// var⁺ = W(n−1)/n + the variance of the chains' means.
func variances(chains [][]float64) (within, total float64) {
	means := make([]float64, len(chains))
	for c, chain := range chains {
		mean, variance := stat.MeanVariance(chain, nil)
		means[c] = mean
		within += variance / float64(len(chains))
	}
	n := float64(len(chains[0]))
	return within, within*(n-1)/n + stat.Variance(means, nil)
}

func rHat(chains [][]float64) float64 {
	within, total := variances(chains)
	return math.Sqrt(total / within)
}

// effectiveSize is S/τ, where τ = −1 + 2 Σ (ρ(2t) + ρ(2t+1)). The sum runs over
// Geyer's initial monotone sequence: while the pairs are positive, and with none
// allowed to exceed the one before.
func effectiveSize(chains [][]float64) float64 {
	within, total := variances(chains)
	if total == 0 {
		return math.NaN()
	}
	covariance := autocovariance(chains)
	rho := func(lag int) float64 {
		if lag == 0 {
			return 1
		}
		return 1 - (within-covariance[lag])/total
	}
	tau, ceiling := -1.0, math.Inf(1)
	for lag := 0; lag+1 < len(covariance); lag += 2 {
		pair := rho(lag) + rho(lag+1)
		if pair <= 0 {
			// The mean of stopping at the odd and at the even lag is steadier for antithetic chains.
			tau += max(rho(lag), 0)
			break
		}
		ceiling = min(ceiling, pair)
		tau += 2 * ceiling
	}
	draws := float64(len(chains) * len(chains[0]))
	return draws / max(tau, 1/math.Log10(draws))
}

// autocovariance returns the mean over the chains of their autocovariances, by lag.
func autocovariance(chains [][]float64) []float64 {
	n := len(chains[0])
	size := 2
	for size < 2*n { // padding keeps lags from wrapping round
		size *= 2
	}
	fft := fourier.NewFFT(size)
	padded, power := make([]float64, size), make([]complex128, size/2+1)
	scale := 1 / (float64(size) * float64(n) * float64(len(chains)))
	for _, chain := range chains {
		mean := stat.Mean(chain, nil)
		for i, x := range chain {
			padded[i] = x - mean
		}
		for f, c := range fft.Coefficients(nil, padded) {
			power[f] += complex(scale*(real(c)*real(c)+imag(c)*imag(c)), 0)
		}
	}
	return fft.Sequence(nil, power)[:n]
}
