package vec

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
)

// eachShape covers every remainder of a tile, and more than one panel.
func eachShape(f func(rows, cols int)) {
	for _, rows := range []int{0, 1, 2, 3, 4, 5, 7, 36} {
		for _, cols := range []int{0, 1, 2, 3, 4, 5, 7, 10, 18, 31, 64, 65, 131} {
			f(rows, cols)
		}
	}
}

var reference gonum.Implementation

func TestApply(t *testing.T) {
	rng := newRand()
	eachShape(func(rows, cols int) {
		stride := max(rows, cols) + 2
		a, src, start := Matrix{scalars(rng, stride*stride), stride, 1}, normal(rng, cols), normal(rng, rows)
		for transpose, view := range map[blas.Transpose]Matrix{blas.NoTrans: a, blas.Trans: a.T()} {
			want := flat(start)
			if cols > 0 {
				reference.Dgemm(transpose, blas.NoTrans, rows, Width, cols, 1, a.Data, stride, flat(src), Width, 1, want, Width)
			}
			twins(t, 1e-13, func() []float64 {
				dst := fenced(t, start)
				Apply(dst, view, src)
				agree(t, fmt.Sprintf("%d×%d %c", rows, cols, transpose), flat(dst), want, 1e-13)
				return flat(dst)
			})
		}
	})
}

func TestDots(t *testing.T) {
	rng := newRand()
	eachShape(func(rows, cols int) {
		stride := cols + 3
		a, b, start := normal(rng, rows), normal(rng, cols), scalars(rng, (rows+1)*stride)
		want := slices.Clone(start)
		reference.Dgemm(blas.NoTrans, blas.Trans, rows, cols, Width, 1, flat(a), Width, flat(b), Width, 1, want, stride)
		twins(t, 1e-13, func() []float64 {
			dst := slices.Clone(start)
			Dots(dst[:max(0, (rows-1)*stride+cols)], stride, a, b)
			agree(t, fmt.Sprintf("%d×%d", rows, cols), dst, want, 1e-13)
			return dst
		})
	})
}

func TestSums(t *testing.T) {
	rng := newRand()
	for _, n := range []int{0, 1, 17} {
		x, y, start := normal(rng, n), normal(rng, n), normal(rng, 1)[0]
		want := start
		for r := range Width {
			want[r] += floats.Dot(lane(x, r), lane(y, r))
		}
		twins(t, 1e-13, func() []float64 {
			dst := start
			SumProducts(&dst, x, y)
			agree(t, "SumProducts", dst[:], want[:], 1e-13)
			agree(t, "Sum", []float64{Sum(&dst)}, []float64{floats.Sum(want[:])}, 1e-13)
			return append(dst[:], Sum(&dst))
		})
	}
}

func TestWeightedProducts(t *testing.T) {
	twins(t, 1e-13, func() []float64 {
		rng := newRand()
		x, y, weights, dst := draw(9, rng.NormFloat64), draw(9, rng.NormFloat64), flat(draw(1, rng.NormFloat64)), fenced(t, draw(1, rng.NormFloat64))
		want := dst[0]
		WeightedProducts(&dst[0], Matrix{Data: weights, RowStride: 3}, x, y)
		for r, got := range dst[0] {
			for i := range x {
				want[r] += weights[3*i] * x[i][r] * y[i][r]
			}
			if d := got - want[r]; d > 1e-13 || d < -1e-13 {
				t.Fatalf("lane %d: got %g, want %g", r, got, want[r])
			}
		}
		return flat(dst)
	})
}

func TestAddProduct(t *testing.T) {
	rng := newRand()
	eachShape(func(rows, cols int) {
		const inner = 5
		stride := cols + 3
		a, b, start := scalars(rng, inner*(rows+1)), scalars(rng, inner*stride), scalars(rng, (rows+1)*stride)
		want := slices.Clone(start)
		reference.Dgemm(blas.Trans, blas.NoTrans, rows, cols, inner, -2, a, rows+1, b, stride, 1, want, stride)
		twins(t, 1e-13, func() []float64 {
			dst := slices.Clone(start)
			AddProduct(Matrix{dst, stride, 1}, -2, Matrix{a, rows + 1, 1}.T(), Matrix{b, stride, 1}, rows, inner, cols)
			agree(t, fmt.Sprintf("%d×%d", rows, cols), dst, want, 1e-13)
			return dst
		})
	})
}
