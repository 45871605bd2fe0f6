package engine

import (
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// gaussian is a batch of multivariate Gaussian conditionals, one in each lane: those of a block's
// linear sources, or those of the weights into a batch of units. Each is described around the
// current point, as the density exp(slopeᵀδ − ½ δᵀ·precision·δ) of a step δ.
type gaussian struct {
	precision lanes // packed; factor replaces it by L, where precision = L Lᵀ
	slope     lanes // solve replaces it by the step
}

func newGaussian(n int) gaussian {
	return gaussian{make(lanes, vec.Pairs(n)), make(lanes, n)}
}

func (g gaussian) factor() { vec.Cholesky(g.precision, len(g.slope)) }

// diagonal is entry (j, j) of the precision or, once factored, 1/L_jj.
func (g gaussian) diagonal(j int) lanes { return at(g.precision, vec.Pair(j, j)) }

// solve gives the step to the mean or to a draw: L⁻ᵀ(L⁻¹·slope + ε).
func (g gaussian) solve(rng *rand.Rand) lanes {
	vec.Forward(g.precision, g.slope)
	return g.step(rng)
}

// step is the second half of solve, for a slope that has been replaced by L⁻¹·slope.
func (g gaussian) step(rng *rand.Rand) lanes {
	if rng != nil {
		addNoise(g.slope, rng)
	}
	vec.Backward(g.precision, g.slope)
	return g.slope
}

// addTransposed adds Lᵀ·x to dst, with work as long as x.
func (g gaussian) addTransposed(dst, x, work lanes) {
	for j := range x {
		vec.Scale(work[:j], g.precision[vec.Pair(j, 0):][:j], &x[j])
		vec.Div(at(work, j), at(x, j), g.diagonal(j))
		vec.Add(dst[:j+1], dst[:j+1], work[:j+1])
	}
}

// addLogDensity adds sign times the log density of the step that takes the noise ε: ln det L − ½|ε|².
func (g gaussian) addLogDensity(dst *single, sign float64, noise lanes) {
	var surprise, term single
	vec.SumProducts(&surprise[0], noise, noise)
	vec.Times(surprise[:], 0.5, surprise[:])
	for j := range noise {
		vec.Log(term[:], g.diagonal(j))
		vec.Add(surprise[:], surprise[:], term[:])
	}
	vec.AddScaled(dst[:], -sign, surprise[:])
}

// factorSingular finds the Cholesky factor of a packed n×n covariance, some of whose variances may be 0.
func factorSingular(root, covariance lanes, n int) {
	copy(root, covariance)
	for j := range n {
		vec.Plus(at(root, vec.Pair(j, j)), at(root, vec.Pair(j, j)), 1e-100)
	}
	vec.Cholesky(root, n)
}

// colour sets dst to L·z, for a Cholesky factor L. The two may be the same.
func colour(dst, root, z lanes) {
	for j := range slices.Backward(z) {
		vec.Div(at(dst, j), at(z, j), at(root, vec.Pair(j, j)))
		vec.SumProducts(&dst[j], root[vec.Pair(j, 0):][:j], z[:j])
	}
}

func addNoise(x lanes, rng *rand.Rand) {
	for j := range x {
		for t := range x[j] {
			x[j][t] += rng.NormFloat64()
		}
	}
}

// single is one quantity for each row of a block, as a local variable.
type single = [1]vec.Lanes
