package vec

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

func precise(x float64) *big.Float { return big.NewFloat(x).SetPrec(128) }

// preciseExp is exp(x) to some 100 bits: a Taylor series at x/2¹⁶, squared 16 times.
func preciseExp(x float64) *big.Float {
	sum, r := precise(1), precise(x/(1<<16))
	for i := 14.0; i > 0; i-- {
		sum.Mul(sum, r).Quo(sum, precise(i)).Add(sum, precise(1))
	}
	for range 16 {
		sum.Mul(sum, sum)
	}
	return sum
}

// excess returns a/b − 1.
func excess(a, b *big.Float) float64 {
	e, _ := a.Quo(a, b).Sub(a, precise(1)).Float64()
	return e
}

// checkULP fails if the error of kernel, which miss gives, is anywhere above 2 ulp.
func checkULP(t *testing.T, kernel func(dst, x []Lanes), x []Lanes, miss func(x, y float64) float64) {
	t.Helper()
	twins(t, 1e-15, func() []float64 {
		dst := make([]Lanes, len(x))
		kernel(dst, x)
		in, out, worst := flat(x), flat(dst), 0.0
		for i, y := range out {
			ulp := max(math.Abs(y-math.Nextafter(y, 0)), math.SmallestNonzeroFloat64)
			worst = max(worst, math.Abs(miss(in[i], y))/ulp)
			if worst > 2 || math.IsNaN(worst) {
				t.Fatalf("accelerated %t: f(%v) = %v is off by %.3g ulp", Accelerated(), in[i], y, worst)
			}
		}
		t.Logf("accelerated %t: at most %.2f ulp", Accelerated(), worst)
		return out
	})
}

func TestExpAccuracy(t *testing.T) {
	rng := newRand()
	x := slices.Concat(
		normal(rng, 100),
		draw(100, func() float64 { return -690 + 1399*rng.Float64() }),
		draw(10, func() float64 { return 709.7827 - rng.Float64() }),
	)
	checkULP(t, Exp, x, func(x, y float64) float64 { return y * excess(preciseExp(x), precise(y)) })
}

func TestLogAccuracy(t *testing.T) {
	rng := newRand()
	x := slices.Concat(
		draw(100, func() float64 { return 0.25 + 2*rng.Float64() }),
		draw(20, func() float64 { return 1 + math.Ldexp(rng.NormFloat64(), -4-rng.IntN(40)) }),
		draw(100, func() float64 { return math.Ldexp(1+rng.Float64(), rng.IntN(2098)-1074) }),
	)
	copy(x[0][:], []float64{math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022, math.Sqrt2, math.Sqrt2 / 2, 1, 2})
	checkULP(t, Log, x, func(x, y float64) float64 { return excess(preciseExp(y), precise(x)) })
}

func TestExpAtTheEndsOfItsRange(t *testing.T) {
	rng := newRand()
	low := draw(50, func() float64 { return -700 - 50*rng.Float64() })
	high := draw(50, func() float64 { return 709.7828 + rng.Float64() })
	low[0][0], high[0][0] = -math.MaxFloat64, math.MaxFloat64
	twins(t, 1e-300, func() []float64 {
		y := slices.Concat(low, high)
		Exp(y, y)
		for _, v := range flat(y[:len(low)]) {
			if normal := 0x1p-1022 <= v && v < 1e-300; v != 0 && !normal {
				t.Fatalf("accelerated %t: underflow gives %v", Accelerated(), v)
			}
		}
		if v := slices.Min(flat(y[len(low):])); !math.IsInf(v, 1) {
			t.Fatalf("accelerated %t: overflow gives %v", Accelerated(), v)
		}
		return flat(y)
	})
}

func TestBumpAgainstQuadrature(t *testing.T) {
	rng := newRand()
	m, v := normal(rng, 2), draw(2, func() float64 { return 0.01 + 3*rng.Float64() })
	var want []float64
	for _, order := range []float64{1, 2} {
		for i, mean := range flat(m) {
			s := distuv.Normal{Mu: mean, Sigma: math.Sqrt(v[i/Width][i%Width])}
			integrand := func(x float64) float64 { return math.Exp(-order*x*x) * s.Prob(x) }
			want = append(want, quad.Fixed(integrand, mean-9*s.Sigma, mean+9*s.Sigma, 300, nil, 0))
		}
	}
	twins(t, 1e-15, func() []float64 {
		first, second := fenced(t, m), fenced(t, v)
		Bump(first, second, first, second)
		got := flat(slices.Concat(first, second))
		agree(t, "Bump", got, want, 1e-12)
		return got
	})
}

func TestBumpAtExtremes(t *testing.T) {
	m, v := []Lanes{{0, 100, 1e200, math.NaN(), 0, 1}}, []Lanes{{0, 0, 0, 0, math.NaN(), math.Inf(1)}}
	want := []float64{0, -200, -200, math.NaN(), math.NaN(), math.Inf(-1)}
	twins(t, 1e-15, func() []float64 {
		Bump(nil, nil, nil, nil)
		moments := make([]Lanes, 2)
		Bump(moments[:1], moments[1:], m, v)
		Log(moments, moments)
		agree(t, "log of first", moments[0][:len(want)], want, 1e-15)
		agree(t, "log of second", moments[1][:len(want)], want, 1e-15)
		return flat(moments)
	})
}

func TestAddLogs(t *testing.T) {
	for n := range 10 {
		twins(t, 1e-13, func() []float64 {
			rng := newRand()
			x, sum := fenced(t, draw(n, func() float64 { return math.Pow(10, 150*rng.Float64()-75) })), draw(1, rng.NormFloat64)
			want := sum[0]
			for i := range x {
				for r, value := range x[i] {
					want[r] += math.Log(value)
				}
			}
			AddLogs(&sum[0], x)
			for r, got := range sum[0] {
				if !(math.Abs(got-want[r]) < 1e-12) {
					t.Fatalf("%d logarithms, lane %d: got %g, want %g", n, r, got, want[r])
				}
			}
			return nil
		})
	}
}

func TestInPlaceTakesAnyLength(t *testing.T) {
	for _, n := range []int{0, 1, Width, 2*Width + 5} {
		x := make([]float64, n+1)
		for i := range x {
			x[i] = float64(i * i)
		}
		InPlace(Sqrt, x[:n])
		for i, got := range x {
			if i < n && got != float64(i) || i == n && got != float64(i*i) {
				t.Fatalf("of %d numbers, number %d became %g", n, i, got)
			}
		}
	}
}
