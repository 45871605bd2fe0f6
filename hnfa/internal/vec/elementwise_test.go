package vec

import (
	"math"
	"slices"
	"testing"
)

// elementwise pairs each kernel with its formula for one value, of which d is the old dst.
var elementwise = []struct {
	name    string
	inputs  int
	kernel  func(dst []Lanes, x [][]Lanes)
	formula func(d float64, x []float64) float64
}{
	{"Add", 2, func(d []Lanes, x [][]Lanes) { Add(d, x[0], x[1]) }, func(_ float64, x []float64) float64 { return x[0] + x[1] }},
	{"Sub", 2, func(d []Lanes, x [][]Lanes) { Sub(d, x[0], x[1]) }, func(_ float64, x []float64) float64 { return x[0] - x[1] }},
	{"Mul", 2, func(d []Lanes, x [][]Lanes) { Mul(d, x[0], x[1]) }, func(_ float64, x []float64) float64 { return x[0] * x[1] }},
	{"Div", 2, func(d []Lanes, x [][]Lanes) { Div(d, x[0], x[1]) }, func(_ float64, x []float64) float64 { return x[0] / x[1] }},
	{"Min", 2, func(d []Lanes, x [][]Lanes) { Min(d, x[0], x[1]) }, func(_ float64, x []float64) float64 { return slices.Min(x) }},
	{"Max", 2, func(d []Lanes, x [][]Lanes) { Max(d, x[0], x[1]) }, func(_ float64, x []float64) float64 { return slices.Max(x) }},
	{"AddMul", 2, func(d []Lanes, x [][]Lanes) { AddMul(d, x[0], x[1]) }, func(d float64, x []float64) float64 { return d + x[0]*x[1] }},
	{"Affine", 1, func(d []Lanes, x [][]Lanes) { Affine(d, 0.3, x[0], -2) }, func(_ float64, x []float64) float64 { return 0.3*x[0] - 2 }},
	{"AddScaled", 1, func(d []Lanes, x [][]Lanes) { AddScaled(d, 0.3, x[0]) }, func(d float64, x []float64) float64 { return d + 0.3*x[0] }},
	{"AddScaledMul", 2, func(d []Lanes, x [][]Lanes) { AddScaledMul(d, 0.3, x[0], x[1]) }, func(d float64, x []float64) float64 { return d + 0.3*x[0]*x[1] }},
	{"Fill", 0, func(d []Lanes, _ [][]Lanes) { Fill(d, 7) }, func(float64, []float64) float64 { return 7 }},
	{"Reciprocal", 1, func(d []Lanes, x [][]Lanes) { Reciprocal(d, x[0]) }, func(_ float64, x []float64) float64 { return 1 / x[0] }},
	{"Sqrt", 1, func(d []Lanes, x [][]Lanes) { Sqrt(d, x[0]) }, func(_ float64, x []float64) float64 { return math.Sqrt(x[0]) }},
	{"Exp", 1, func(d []Lanes, x [][]Lanes) { Exp(d, x[0]) }, func(_ float64, x []float64) float64 { return math.Exp(x[0]) }},
	{"Log", 1, func(d []Lanes, x [][]Lanes) { Log(d, x[0]) }, func(_ float64, x []float64) float64 { return math.Log(x[0]) }},
	{"Clamp", 1, func(d []Lanes, x [][]Lanes) { Clamp(d, x[0], -0.5, 1) }, func(_ float64, x []float64) float64 { return max(-0.5, min(1, x[0])) }},
	{"Where", 4, func(d []Lanes, x [][]Lanes) { Where(d, x[0], x[1], x[2], x[3]) }, func(_ float64, x []float64) float64 {
		if x[0] < x[1] {
			return x[2]
		}
		return x[3]
	}},
}

func TestScale(t *testing.T) {
	twins(t, 0, func() []float64 {
		rng := newRand()
		x, c, dst := draw(5, rng.NormFloat64), draw(1, rng.NormFloat64), fenced(t, make([]Lanes, 5))
		Scale(dst, x, &c[0])
		for i := range dst {
			for r, got := range dst[i] {
				if got != x[i][r]*c[0][r] {
					t.Fatalf("element %d, lane %d: got %g", i, r, got)
				}
			}
		}
		return flat(dst)
	})
}

func TestStreamCopiesOneBlock(t *testing.T) {
	twins(t, 0, func() []float64 {
		x, dst := draw(2, newRand().NormFloat64), fenced(t, make([]Lanes, 2))
		if Stream(&dst[0], &x[1]); dst[0] != x[1] || dst[1] != (Lanes{}) {
			t.Fatalf("got %g", dst)
		}
		return flat(dst)
	})
}

func TestElementwise(t *testing.T) {
	special := []float64{0, math.Copysign(0, -1), 1, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, k := range elementwise {
		for _, n := range []int{0, 1, 40} {
			// The last of the arguments is dst, which takes the place of each input in turn.
			for alias := range k.inputs + 1 {
				twins(t, 1e-15, func() []float64 {
					rng := newRand()
					var args [][]Lanes
					var before [][]float64
					for i := range k.inputs + 1 {
						args = append(args, fenced(t, draw(n, func() float64 {
							if rng.IntN(3) == 0 {
								return special[rng.IntN(len(special))]
							}
							return rng.NormFloat64()
						})))
						before = append(before, flat(args[i]))
					}
					want := make([]float64, n*Width)
					for e := range want {
						x := make([]float64, k.inputs)
						for i := range x {
							x[i] = before[i][e]
						}
						want[e] = k.formula(before[alias][e], x)
					}
					k.kernel(args[alias], args)
					agree(t, k.name, flat(args[alias]), want, 1e-15)
					return flat(args[alias])
				})
			}
		}
	}
}
