package factor

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Independent returns the orthogonal k×k matrix R that makes the k variables of
// R·x least Gaussian, by Hyvärinen's symmetric FastICA with the contrast ln cosh.
// The variables of x must be finite, and about white: centred, uncorrelated and of
// unit variance. With no variables, the matrix is empty.
func Independent(x [][]float64, rng *rand.Rand) *mat.Dense { return independent(thin(x), 1e9, rng) }

// IndependentInFull is [Independent] on every row, with the patience that a hundred variables need.
func IndependentInFull(x [][]float64, rng *rand.Rand) *mat.Dense { return independent(x, 3e10, rng) }

func independent(x [][]float64, budget float64, rng *rand.Rand) *mat.Dense {
	k := len(x)
	if k == 0 {
		return new(mat.Dense)
	}
	data := pack(x)
	rotation, start := mat.NewDense(k, k, nil), mat.NewDense(k, k, nil)
	for i := range k {
		rotation.Set(i, i, 1)
	}
	start.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, start)
	if k == 1 || data.rows == 0 || !setNearestOrthogonal(rotation, start) {
		return rotation
	}
	// Directions that are Gaussian never settle, so the budget often decides.
	const tolerance = 1e-7
	work := float64(k) * (float64(data.rows)*float64(2*k+40) + 200*float64(k*k))
	g := newPanel(k, data.rows)
	previous := mat.NewDense(k, k, nil)
	for range affordable(budget, work, 20, 200) {
		// r ← Σ_t tanh(r·x) x − (1 − tanh²(r·x)) r, for each row r of the rotation.
		g.setProduct(byRows(rotation.RawMatrix().Data, k), data)
		squares := tanh(g)
		next := mat.NewDense(k, k, g.dots(data))
		for i := range k {
			floats.AddScaled(next.RawRowView(i), squares[i]-float64(data.rows), rotation.RawRowView(i))
		}
		previous.Copy(rotation)
		if !setNearestOrthogonal(rotation, next) {
			break
		}
		var turn float64
		for i := range k {
			turn = max(turn, 1-math.Abs(floats.Dot(rotation.RawRowView(i), previous.RawRowView(i))))
		}
		if turn < tolerance {
			break
		}
	}
	return rotation
}

// tanh replaces each y by tanh y = (e − 1)/(e + 1), where e = exp 2y, and returns
// each variable's sum of squares. Padding stays zero.
func tanh(y panel) []float64 {
	const saturated = 40 // 2y beyond which tanh y rounds to ±1
	below, sums := make([]vec.Lanes, y.variables), make([]vec.Lanes, y.variables)
	for _, block := range y.blocks() {
		vec.Add(block, block, block)
		vec.Clamp(block, block, -saturated, saturated)
		vec.Exp(block, block)
		vec.Affine(below, 1, block, 1)
		vec.Affine(block, 1, block, -1)
		vec.Div(block, block, below)
		vec.AddMul(sums, block, block)
	}
	squares := make([]float64, y.variables)
	for i := range sums {
		squares[i] = vec.Sum(&sums[i])
	}
	return squares
}

// setNearestOrthogonal sets dst = UVᵀ, where a = UΣVᵀ, and reports whether it could.
func setNearestOrthogonal(dst, a *mat.Dense) bool {
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDThin) {
		return false
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	dst.Mul(&u, v.T())
	return true
}
