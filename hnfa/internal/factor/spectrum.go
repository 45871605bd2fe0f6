package factor

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// maxExact is the most variables whose whole covariance is decomposed or inverted.
	maxExact = 160
	// roundoff is the ratio to the largest eigenvalue at which another is rounding error.
	roundoff = 4e-15
)

// A spectrum is the leading eigenvalues of a symmetric matrix, in descending order
// and all positive, with their unit eigenvectors.
type spectrum struct {
	values []float64
	axes   [][]float64
}

// decompose returns the spectrum of a symmetric n×n matrix.
func decompose(matrix []float64, n int) spectrum {
	var s spectrum
	var eigen mat.EigenSym
	if n == 0 || !eigen.Factorize(mat.NewSymDense(n, matrix), true) {
		return s
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	for j := n - 1; j >= 0 && values[j] > roundoff*values[n-1]; j-- {
		s.values, s.axes = append(s.values, values[j]), append(s.axes, mat.Col(nil, j, &vectors))
	}
	return s
}

func (s spectrum) first(k int) spectrum {
	k = min(k, len(s.values))
	return spectrum{s.values[:k], s.axes[:k]}
}

// project returns the coordinates of x's rows along the axes.
func project(axes [][]float64, x panel) panel {
	scores := newPanel(len(axes), x.rows)
	scores.setProduct(byRows(slices.Concat(axes...), x.variables), x)
	return scores
}

// leading returns the spectrum of x xᵀ to at least k values, or as many as there
// are. With many variables it is approximate, by subspace iteration.
func leading(x panel, k int, rng *rand.Rand) spectrum {
	if x.variables <= maxExact {
		return decompose(x.dots(x), x.variables)
	}
	const spare, steps = 8, 4 // spare axes speed up the last ones that are wanted
	s := spectrum{axes: newTable(min(k+spare, x.variables, x.rows), x.variables)}
	for _, axis := range s.axes {
		for i := range axis {
			axis[i] = rng.NormFloat64()
		}
	}
	for range steps {
		s = s.refine(x)
	}
	return s
}

// refine takes one step of subspace iteration on x xᵀ, and returns the spectrum
// within the new subspace.
func (s spectrum) refine(x panel) spectrum {
	if len(s.axes) == 0 {
		return s
	}
	basis := orthonormal(slices.Collect(slices.Chunk(project(s.axes, x).dots(x), x.variables)))
	if len(basis) == 0 {
		return spectrum{}
	}
	scores := project(basis, x)
	s = decompose(scores.dots(scores), len(basis))
	s.axes = project(s.axes, pack(basis)).unpack()
	return s
}

// orthonormal applies Gram–Schmidt in place, and leaves out dependent vectors.
func orthonormal(vectors [][]float64) [][]float64 {
	var basis [][]float64
	for _, v := range vectors {
		before := floats.Dot(v, v)
		for range 2 { // the second pass removes the rounding error of the first
			for _, u := range basis {
				floats.AddScaled(v, -floats.Dot(u, v), u)
			}
		}
		if after := floats.Dot(v, v); after > roundoff*roundoff*before {
			floats.Scale(1/math.Sqrt(after), v)
			basis = append(basis, v)
		}
	}
	return basis
}
