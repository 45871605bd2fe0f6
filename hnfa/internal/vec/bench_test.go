package vec

import (
	"fmt"
	"math"
	"testing"
	"time"
)

// fastest returns the nanoseconds that f takes in the best of many short batches,
// which other work on the machine disturbs least.
func fastest(more func() bool, f func()) float64 {
	best, calls := math.Inf(1), 1
	for more() {
		start := time.Now()
		for range calls {
			f()
		}
		elapsed := time.Since(start)
		if elapsed < 20*time.Microsecond {
			calls *= 2
			continue
		}
		best = min(best, float64(elapsed)/float64(calls))
	}
	return best
}

func times(n int) func() bool { return func() bool { n--; return n >= 0 } }

// measure reports the time of f, its gain over the plain kernel and, if it does
// a known number of multiply-adds in each lane, its share of the peak. The time
// of restore, which f needs before each call, is taken off.
func measure(b *testing.B, name string, multiplyAdds int, restore, f func()) {
	b.Run(name, func(b *testing.B) {
		whole, overhead := f, 0.0
		if restore != nil {
			whole, overhead = func() { restore(); f() }, fastest(times(200), restore)
		}
		previous := SetAccelerated(false)
		plain := fastest(times(40), whole) - overhead
		SetAccelerated(previous)
		peak := Peak()
		ns := fastest(b.Loop, whole) - overhead
		b.ReportMetric(ns, "ns/op")
		b.ReportMetric(plain/ns, "×plain")
		if multiplyAdds > 0 {
			gflops := float64(2*Width*multiplyAdds) / ns
			b.ReportMetric(gflops, "GFLOP/s")
			if peak > 0 {
				b.ReportMetric(100*gflops/peak, "%peak")
			}
		}
	})
}

func BenchmarkApply(b *testing.B) {
	for _, s := range [][2]int{{2016, 64}, {64, 2016}, {253, 23}, {23, 253}, {36, 31}, {1, 36}, {36, 1}, {13, 4}} {
		rng, rows, cols := newRand(), s[0], s[1]
		dst, src, data := normal(rng, rows), normal(rng, cols), scalars(rng, rows*cols)
		name := fmt.Sprintf("%dx%d", rows, cols)
		measure(b, name, rows*cols, nil, func() { Apply(dst, Matrix{data, cols, 1}, src) })
		measure(b, name+"T", rows*cols, nil, func() { Apply(dst, Matrix{data, rows, 1}.T(), src) })
	}
}

func BenchmarkDots(b *testing.B) {
	for _, s := range [][2]int{{64, 2080}, {36, 496}, {23, 276}, {1, 496}, {13, 600}, {36, 31}} {
		rng, rows, cols := newRand(), s[0], s[1]
		x, y, dst := normal(rng, rows), normal(rng, cols), scalars(rng, rows*cols)
		measure(b, fmt.Sprintf("%dx%d", rows, cols), rows*cols, nil, func() { Dots(dst, cols, x, y) })
	}
}

func BenchmarkPacked(b *testing.B) {
	for _, n := range []int{12, 22, 63} {
		rng := newRand()
		a, l, dst, work := definite(rng, n), make([]Lanes, Pairs(n)), make([]Lanes, Pairs(n)), make([]Lanes, Pairs(n))
		x, y := normal(rng, n), make([]Lanes, n)
		cubic := (n - 1) * n * (n + 1) / 6
		measure(b, fmt.Sprint("Cholesky/", n), cubic, func() { copy(l, a) }, func() { Cholesky(l, n) })
		copy(l, a)
		Cholesky(l, n)
		measure(b, fmt.Sprint("Invert/", n), 2*cubic+Pairs(n), nil, func() { Invert(dst, l, work, n) })
		measure(b, fmt.Sprint("Forward/", n), Pairs(n-1), func() { copy(y, x) }, func() { Forward(l, y) })
		measure(b, fmt.Sprint("Backward/", n), Pairs(n-1), func() { copy(y, x) }, func() { Backward(l, y) })
		measure(b, fmt.Sprint("Outer/", n), 0, nil, func() { Outer(dst, x) })
	}
}

func BenchmarkElementwise(b *testing.B) {
	for _, n := range []int{1, 24} {
		rng := newRand()
		dst, second, x, positive := normal(rng, n), normal(rng, n), normal(rng, n), normal(rng, n)
		Exp(positive, positive)
		measure(b, fmt.Sprint("Mul/", n), 0, nil, func() { Mul(dst, x, positive) })
		measure(b, fmt.Sprint("Exp/", n), 0, nil, func() { Exp(dst, x) })
		measure(b, fmt.Sprint("Log/", n), 0, nil, func() { Log(dst, positive) })
		measure(b, fmt.Sprint("Bump/", n), 0, nil, func() { Bump(dst, second, x, positive) })
	}
}
