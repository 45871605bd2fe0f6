package vec

import (
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
)

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// draw returns n Lanes of values from f.
func draw(n int, f func() float64) []Lanes {
	x := make([]Lanes, n)
	for i := range x {
		for r := range Width {
			x[i][r] = f()
		}
	}
	return x
}

func normal(rng *rand.Rand, n int) []Lanes { return draw(n, rng.NormFloat64) }

func scalars(rng *rand.Rand, n int) []float64 { return flat(normal(rng, n/Width+1))[:n:n] }

func flat(x []Lanes) []float64 {
	var values []float64
	for i := range x {
		values = append(values, x[i][:]...)
	}
	return values
}

// fenced returns a copy of x between two Lanes that must be intact when the test ends.
func fenced(t *testing.T, x []Lanes) []Lanes {
	fence := normal(newRand(), 1)
	all := slices.Concat(fence, x, fence)
	t.Cleanup(func() {
		if all[0] != fence[0] || all[len(x)+1] != fence[0] {
			t.Errorf("a kernel wrote outside its %d Lanes", len(x))
		}
	})
	return all[1 : len(x)+1 : len(x)+1]
}

// agree fails unless got is want, to within tolerance·(1+|want|).
func agree(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		near := !math.IsInf(w, 0) && math.Abs(g-w) <= tolerance*(1+math.Abs(w))
		if g != w && !near && (!math.IsNaN(g) || !math.IsNaN(w)) {
			t.Fatalf("%s, accelerated %t: value %d is %v, want %v", what, Accelerated(), i, g, w)
		}
	}
}

// twins runs f with the plain kernels and then with the assembly, if the
// processor has it, and compares what it returns. The two widths of that must agree exactly.
func twins(t *testing.T, tolerance float64, f func() []float64) {
	t.Helper()
	defer SetAccelerated(SetAccelerated(false))
	plain := f()
	SetAccelerated(true)
	fast := f()
	agree(t, "against the plain kernel", fast, plain, tolerance)
	if wide {
		wide = false
		defer func() { wide = true }()
		agree(t, "against the wide kernel", f(), fast, 0)
	}
}

func TestSwitch(t *testing.T) {
	defer SetAccelerated(SetAccelerated(false))
	if Accelerated() || SetAccelerated(true) || Accelerated() != supported {
		t.Error("SetAccelerated does not switch")
	}
	if peak := Peak(); (peak > 0) != supported {
		t.Errorf("Peak() = %v with AVX2 support %t", peak, supported)
	}
}

func TestMismatchPanics(t *testing.T) {
	one, two, three, data := make([]Lanes, 1), make([]Lanes, 2), make([]Lanes, 3), make([]float64, 6)
	calls := map[string]func(){
		"Apply, short":       func() { Apply(two, Matrix{data[:5], 3, 1}, three) },
		"Apply, negative":    func() { Apply(two, Matrix{data, -1, 1}, three) },
		"Apply, overflowing": func() { Apply(three, Matrix{data, math.MinInt, 1}, two) },
		"Dots, short":        func() { Dots(data, 4, two, three) },
		"Dots, negative":     func() { Dots(data, -1, two, three) },
		"SumProducts":        func() { SumProducts(&one[0], two, three) },
		"Outer":              func() { Outer(two, two) },
		"Cholesky":           func() { Cholesky(two, 2) },
		"Cholesky, negative": func() { Cholesky(three, -3) },
		"Forward":            func() { Forward(two, two) },
		"Backward":           func() { Backward(two, two) },
		"Invert, dst":        func() { Invert(two, three, three, 2) },
		"Invert, l":          func() { Invert(three, two, three, 2) },
		"Invert, work":       func() { Invert(three, three, two, 2) },
	}
	for _, k := range elementwise {
		for short := range k.inputs {
			in := [][]Lanes{two, two, two, two}
			in[short] = one
			calls[k.name+", input "+string(rune('0'+short))] = func() { k.kernel(two, in) }
		}
	}
	for name, call := range calls {
		twins(t, 0, func() []float64 {
			defer func() {
				if r := recover(); r != "vec: lengths disagree" {
					t.Errorf("%s: recovered %v", name, r)
				}
			}()
			call()
			return nil
		})
	}
}

func TestArgumentsStayOnTheStack(t *testing.T) {
	twins(t, 0, func() []float64 {
		allocations := testing.AllocsPerRun(3, func() {
			var (
				x, y       [3]Lanes
				a, b, work [6]Lanes
				data       [9]float64
			)
			Fill(x[:], 1)
			Add(y[:], x[:], x[:])
			Sub(y[:], x[:], x[:])
			Mul(y[:], x[:], x[:])
			Div(y[:], x[:], x[:])
			Min(y[:], x[:], x[:])
			Max(y[:], x[:], x[:])
			AddMul(y[:], x[:], x[:])
			Affine(y[:], 1, x[:], 1)
			AddScaled(y[:], 1, x[:])
			Clamp(y[:], x[:], 0, 1)
			Where(y[:], x[:], x[:], x[:], x[:])
			Sqrt(y[:], x[:])
			Exp(y[:], x[:])
			Log(y[:], x[:])
			Bump(x[:], y[:], x[:], y[:])
			Apply(y[:], Matrix{data[:], 3, 1}, x[:])
			Dots(data[:], 3, x[:], y[:])
			SumProducts(&a[0], x[:], y[:])
			Sum(&a[0])
			Outer(a[:], x[:])
			Cholesky(a[:], 3)
			Forward(a[:], x[:])
			Backward(a[:], x[:])
			Invert(b[:], a[:], work[:], 3)
		})
		if allocations > 0 {
			t.Errorf("%v allocations, accelerated %t", allocations, Accelerated())
		}
		return nil
	})
}

// A processor that lacks an extension would stop at its first instruction.
func TestKernelsNeedTheirExtensions(t *testing.T) {
	if supported && !cpu.X86.HasAVX2 || wide && !cpu.X86.HasAVX512F {
		t.Fatalf("assembly %t and wide %t, with AVX2 %t and AVX-512 %t", supported, wide, cpu.X86.HasAVX2, cpu.X86.HasAVX512F)
	}
	if !supported || os.Getenv("GODEBUG") != "" {
		return
	}
	for _, setting := range []string{"cpu.avx2=off", "cpu.avx512f=off"} {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$") //nolint:gosec // it is this test
		again.Env = append(os.Environ(), "GODEBUG="+setting)
		if output, err := again.CombinedOutput(); err != nil {
			t.Errorf("under %s: %s", setting, output)
		}
	}
}
