package band

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestAStretchAgreesWithADenseMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][3]int{{1, 1, 9}, {1, 1, 1}, {1, 3, 7}, {3, 1, 6}, {7, 2, 5}, {4, 3, 2}, {19, 0, 1}} {
		k, reach, steps := shape[0], shape[1], shape[2]
		whole := New(k, reach, steps+2)
		for i := range whole.Data {
			whole.Data[i] = rng.NormFloat64()
		}
		m, n := whole.Stretch(1, steps+1), k*steps
		each := func(visit func(i, j int, entry *float64)) {
			for i := range n {
				for j := i; j < min(i/k*k+m.Width(), n); j++ {
					visit(i, j, &m.Data[i*m.Width()+j-i/k*k])
				}
			}
		}
		dense, x := mat.NewSymDense(n, nil), make([]float64, n)
		each(func(i, j int, entry *float64) {
			if i == j {
				*entry, x[i] = *entry+2*float64(m.Width())+2, rng.NormFloat64()
			}
			dense.SetSym(i, j, *entry)
		})
		var factor mat.Cholesky
		var inverse mat.SymDense
		var want mat.VecDense
		if !factor.Factorize(dense) || factor.InverseTo(&inverse) != nil || factor.SolveVecTo(&want, mat.NewVecDense(n, slices.Clone(x))) != nil {
			t.Fatal("the dense matrix is singular")
		}
		m.Factor()
		m.Forward(x)
		m.Backward(x)
		if !floats.EqualApprox(x, want.RawVector().Data, 1e-12) || !(math.Abs(m.LogDet()-factor.LogDet()) < 1e-10) {
			t.Errorf("%v: solution %v and log determinant %g, want %v and %g", shape, x, m.LogDet(), want.RawVector().Data, factor.LogDet())
		}
		m.Invert()
		each(func(i, j int, entry *float64) {
			if !(math.Abs(*entry-inverse.At(i, j)) < 1e-12) {
				t.Errorf("%v: the inverse has %g at (%d, %d), want %g", shape, *entry, i, j, inverse.At(i, j))
			}
		})
	}
}
