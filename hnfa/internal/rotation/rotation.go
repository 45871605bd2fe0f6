// Package rotation turns a matrix of loadings, with a row for each column of data and a column
// for each source, towards a simple structure. Rows are not normalised.
package rotation

import (
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

func identity(n int) *mat.Dense {
	eye := mat.NewDense(n, n, nil)
	for j := range n {
		eye.Set(j, j, 1)
	}
	return eye
}

func column(m *mat.Dense, j int) blas64.Vector { return m.ColView(j).(*mat.VecDense).RawVector() }

// Varimax returns the orthogonal T for which the squares in each column of A·T vary most.
//
// It turns one pair of sources at a time by Kaiser's angle. With z = (x + iy)² for the loadings
// x and y of the pair in each of n rows, that is a quarter of the argument of Σz² − (Σz)²/n.
func Varimax(A mat.Matrix) *mat.Dense {
	const mostSweeps, settled = 200, 1e-7
	rows, k := A.Dims()
	L, T := mat.DenseCopyOf(A), identity(k)
	for sweep, largest := 0, math.Inf(1); sweep < mostSweeps && largest > settled; sweep++ {
		largest = 0
		for a := range k {
			for b := range a {
				var sum, squares complex128
				for i := range rows {
					z := complex(L.At(i, a), L.At(i, b))
					z *= z
					sum, squares = sum+z, squares+z*z
				}
				spread := squares - sum*sum/complex(float64(rows), 0)
				angle := math.Atan2(imag(spread), real(spread)) / 4
				sin, cos := math.Sincos(angle)
				blas64.Rot(column(L, a), column(L, b), cos, sin)
				blas64.Rot(column(T, a), column(T, b), cos, sin)
				largest = max(largest, math.Abs(angle))
			}
		}
	}
	return T
}

// Oblimin returns the T, with columns of unit length, whose [Pattern] has the least products of
// squares within each row (direct oblimin with γ = 0). The sources' correlations are then TᵀT.
// It is Jennrich's gradient projection, from start.
func Oblimin(A mat.Matrix, start *mat.Dense) *mat.Dense {
	const mostSteps, settled, mostHalvings = 1000, 1e-6, 30
	T, step := start, 1.0
	value, gradient := quartimin(A, T)
	for range mostSteps {
		slope := mat.Norm(gradient, 2)
		if !(slope > settled) {
			break
		}
		step *= 2
		for halvings := 0; ; halvings, step = halvings+1, step/2 {
			if halvings == mostHalvings {
				return T
			}
			var next mat.Dense
			next.Scale(-step, gradient)
			next.Add(&next, T)
			for j := range next.RawMatrix().Cols {
				blas64.Scal(1/blas64.Nrm2(column(&next, j)), column(&next, j))
			}
			if v, g := quartimin(A, &next); v < value-step*slope*slope/2 {
				T, value, gradient = &next, v, g
				break
			}
		}
	}
	return T
}

// quartimin returns ¼ Σᵢ Σ_{j≠k} Lᵢⱼ² Lᵢₖ² for the pattern L, and its gradient in T among
// matrices with columns of unit length. At a singular T the value is +Inf.
func quartimin(A mat.Matrix, T *mat.Dense) (value float64, gradient *mat.Dense) {
	var inverse, L mat.Dense
	if inverse.Inverse(T) != nil {
		return math.Inf(1), nil
	}
	L.Mul(A, inverse.T())
	rows, k := L.Dims()
	inL := mat.NewDense(rows, k, nil)
	for i := range rows {
		row := L.RowView(i)
		total := mat.Dot(row, row)
		for j, x := range L.RawRowView(i) {
			value += x * x * (total - x*x) / 4
			inL.Set(i, j, x*(total-x*x))
		}
	}
	gradient = new(mat.Dense)
	gradient.Product(inverse.T(), inL.T(), &L)
	gradient.Scale(-1, gradient)
	for j := range k {
		blas64.Axpy(-blas64.Dot(column(T, j), column(gradient, j)), column(T, j), column(gradient, j))
	}
	return value, gradient
}

// Pattern returns A·T⁻ᵀ: the loadings of the sources whose directions are the columns of T, which
// must not be singular. For an orthogonal T it is A·T.
func Pattern(A mat.Matrix, T *mat.Dense) *mat.Dense {
	var transposed mat.Dense
	_ = transposed.Solve(T, A.T()) // the only error is a warning of poor condition
	return mat.DenseCopyOf(transposed.T())
}

// Procrustes returns the orthogonal T that brings A·T nearest to target.
func Procrustes(A, target mat.Matrix) *mat.Dense {
	var cross, U, V, T mat.Dense
	var svd mat.SVD
	if cross.Mul(A.T(), target); !svd.Factorize(&cross, mat.SVDThin) {
		return identity(cross.RawMatrix().Rows)
	}
	svd.UTo(&U)
	svd.VTo(&V)
	T.Mul(&U, V.T())
	return &T
}

// Principal returns the orthogonal T that makes the columns of A·T orthogonal, the longest first.
func Principal(A mat.Matrix) *mat.Dense {
	var V mat.Dense
	var svd mat.SVD
	if !svd.Factorize(A, mat.SVDFullV) {
		_, k := A.Dims()
		return identity(k)
	}
	svd.VTo(&V)
	return &V
}
