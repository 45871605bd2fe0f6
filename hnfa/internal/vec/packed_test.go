package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func lane(x []Lanes, r int) []float64 {
	values := make([]float64, len(x))
	for i := range x {
		values[i] = x[i][r]
	}
	return values
}

// definite returns packed matrices that a heavy diagonal makes positive definite.
func definite(rng *rand.Rand, n int) []Lanes {
	a := draw(Pairs(n), func() float64 { return 2*rng.Float64() - 1 })
	for j := range n {
		for r := range Width {
			a[Pair(j, j)][r] += 3 + 2*math.Sqrt(float64(n))
		}
	}
	return a
}

// pack lists the lower triangle of m by rows.
func pack(m mat.Matrix) []float64 {
	var values []float64
	n, _ := m.Dims()
	for j := range n {
		values = append(values, mat.Row(nil, j, m)[:j+1]...)
	}
	return values
}

func TestPackedAgainstGonum(t *testing.T) {
	for _, n := range []int{1, 2, 3, 4, 5, 6, 7, 12, 13, 22, 63, 100} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			rng := newRand()
			a, x := definite(rng, n), normal(rng, n)
			var want [Width][]float64
			for r := range Width {
				want[r] = packedByGonum(t, lane(a, r), lane(x, r))
			}
			twins(t, 1e-13, func() []float64 {
				junk := draw(len(a), math.NaN)
				outer, l, inverse, work := fenced(t, junk), fenced(t, a), fenced(t, junk), fenced(t, junk)
				forward, backward := fenced(t, x), fenced(t, x)
				Outer(outer, x)
				Cholesky(l, n)
				Forward(l, forward)
				Backward(l, backward)
				Invert(inverse, l, work, n)
				got := slices.Concat(outer, l, forward, backward, inverse)
				for r := range Width {
					agree(t, "Outer, Cholesky, Forward, Backward and Invert", lane(got, r), want[r], 1e-13)
				}
				return flat(got)
			})
		})
	}
}

// packedByGonum returns x xᵀ, L, L⁻¹x, L⁻ᵀx and a⁻¹, one after the other.
func packedByGonum(t *testing.T, packed, values []float64) []float64 {
	n := len(values)
	a, x := mat.NewSymDense(n, nil), mat.NewVecDense(n, values)
	for j := range n {
		for k := range j + 1 {
			a.SetSym(j, k, packed[Pair(j, k)])
		}
	}
	var (
		cholesky          mat.Cholesky
		l, lInverse       mat.TriDense
		outer, inverse    mat.Dense
		forward, backward mat.VecDense
	)
	if !cholesky.Factorize(a) {
		t.Fatal("not positive definite")
	}
	cholesky.LTo(&l)
	if err := lInverse.InverseTri(&l); err != nil {
		t.Fatal(err)
	}
	outer.Outer(1, x, x)
	forward.MulVec(&lInverse, x)
	backward.MulVec(lInverse.T(), x)
	inverse.Mul(lInverse.T(), &lInverse)
	for j := range n {
		l.SetTri(j, j, 1/l.At(j, j))
	}
	return slices.Concat(pack(&outer), pack(&l), forward.RawVector().Data, backward.RawVector().Data, pack(&inverse))
}

func TestCholeskyRaisesLostPivots(t *testing.T) {
	for n := range 6 {
		twins(t, 1e-15, func() []float64 {
			// A matrix of fours has rank one, and every pivot but the first is exactly zero.
			l := draw(Pairs(n), func() float64 { return 4 })
			Cholesky(l, n)
			for j := 1; j < n; j++ {
				agree(t, "1/L_jj", l[Pair(j, j)][:], slices.Repeat([]float64{1 / math.Sqrt(4e-15)}, Width), 1e-15)
			}
			return flat(l)
		})
	}
}

func TestCholeskyOfSingularMatricesStaysNearThem(t *testing.T) {
	const n, rank = 17, 7
	twins(t, 0, func() []float64 {
		rng, a, term := newRand(), make([]Lanes, Pairs(n)), make([]Lanes, Pairs(n))
		for range rank {
			Outer(term, normal(rng, n))
			Add(a, a, term)
		}
		l := slices.Clone(a)
		Cholesky(l, n)
		for j := range n {
			Reciprocal(l[Pair(j, j):][:1], l[Pair(j, j):][:1])
			var product Lanes
			SumProducts(&product, l[Pairs(j):Pairs(j+1)], l[Pairs(j):Pairs(j+1)])
			agree(t, "the diagonal of L Lᵀ", product[:], a[Pair(j, j)][:], 1e-6)
		}
		return nil
	})
}

func TestPackedAcceptsEmpty(t *testing.T) {
	twins(t, 0, func() []float64 {
		empty := fenced(t, nil)
		Outer(empty, empty)
		Cholesky(empty, 0)
		Forward(empty, empty)
		Backward(empty, empty)
		Invert(empty, empty, empty, 0)
		return nil
	})
}

func TestCholeskyFindsPivotsOfAnySizeToRounding(t *testing.T) {
	rng := newRand()
	for range 200 {
		diagonal := draw(2, func() float64 { return math.Exp(1200 * (rng.Float64() - 0.5)) })
		l := []Lanes{diagonal[0], {}, diagonal[1]}
		Cholesky(l, 2)
		for j, entries := range diagonal {
			for r, d := range entries {
				if miss := l[Pair(j, j)][r]*math.Sqrt(d) - 1; !(math.Abs(miss) < 5e-16) {
					t.Fatalf("pivot %d of %g is off by %g", j, d, miss)
				}
			}
		}
	}
}
