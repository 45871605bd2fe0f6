package factor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func random(variables, rows int, draw func() float64) [][]float64 {
	x := newTable(variables, rows)
	for i := range x {
		for t := range x[i] {
			x[i][t] = draw()
		}
	}
	return x
}

// mix returns Σ_j patterns[j] sources[j]ᵀ plus Gaussian noise.
func mix(patterns, sources [][]float64, noise float64, rng *rand.Rand) [][]float64 {
	x := random(len(patterns[0]), len(sources[0]), func() float64 { return noise * rng.NormFloat64() })
	for j, pattern := range patterns {
		for i, weight := range pattern {
			floats.AddScaled(x[i], weight, sources[j])
		}
	}
	return x
}

// hide returns a copy of x with about the given fraction of gaps.
func hide(x [][]float64, fraction float64, rng *rand.Rand) [][]float64 {
	out := make([][]float64, len(x))
	for i := range x {
		out[i] = slices.Clone(x[i])
		for t := range x[i] {
			if rng.Float64() < fraction {
				out[i][t] = math.NaN()
			}
		}
	}
	return out
}

// worstMatch is the least, over the true sources, of the best |correlation| with one that was found.
func worstMatch(truth, found [][]float64) float64 {
	worst := 1.0
	for _, source := range truth {
		var best float64
		for _, f := range found {
			best = max(best, math.Abs(stat.Correlation(source, f, nil)))
		}
		worst = min(worst, best)
	}
	return worst
}

// awkwardTables are finite tables on which every factorisation must stay sound.
func awkwardTables() map[string][][]float64 {
	rng := seeded(1)
	v := random(2, 70, rng.Float64)
	return map[string][][]float64{
		"no variables":    nil,
		"no rows":         {{}, {}},
		"one cell":        {{3}},
		"one row":         {{1}, {2}, {3}},
		"two rows":        random(5, 2, rng.Float64),
		"one variable":    v[:1],
		"zeros":           newTable(3, 40),
		"wide zeros":      newTable(200, 5),
		"constant":        {v[0], slices.Repeat([]float64{0.1}, 70), v[1]},
		"duplicates":      {v[0], v[1], v[0], v[0]},
		"wide":            random(300, 7, rng.Float64),
		"wide duplicates": slices.Repeat(v, 100),
		"tiny":            random(4, 50, func() float64 { return 1e-12 * rng.Float64() }),
		"huge":            random(4, 50, func() float64 { return 1e12 * rng.Float64() }),
	}
}

func allFinite(x ...[]float64) bool {
	sum := floats.Sum(slices.Concat(x...))
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

// plantedParts mixes sparse non-negative sources through overlapping non-negative patterns.
func plantedParts(variables, rows, k int, rng *rand.Rand) (x, sources [][]float64) {
	sparse := func() float64 {
		if rng.Float64() < 0.25 {
			return rng.ExpFloat64()
		}
		return 0
	}
	sources = random(k, rows, sparse)
	return mix(random(k, variables, sparse), sources, 0.05, rng), sources
}

func TestNonnegativeRecoversParts(t *testing.T) {
	for _, size := range [][3]int{{72, 1000, 15}, {400, 150, 8}} {
		for seed := range uint64(3) {
			x, sources := plantedParts(size[0], size[1], size[2], seeded(seed))
			found := Nonnegative(x, size[2], seeded(seed))
			if match := worstMatch(sources, found); !(match > 0.97) {
				t.Errorf("size %v, seed %d: a source is matched only to %.3f", size, seed, match)
			}
			if !reflect.DeepEqual(found, Nonnegative(x, size[2], seeded(seed))) {
				t.Error("the same seed gave another result")
			}
		}
	}
}

func TestNonnegativeScalesAndOrdersByContribution(t *testing.T) {
	got := Nonnegative([][]float64{{1, 0, 2, 0}, {0, 3, 0, 6}, {0, 4, 0, 8}}, 2, seeded(1))
	if want := []float64{0, 5, 0, 10, 1, 0, 2, 0}; !floats.EqualApprox(slices.Concat(got...), want, 1e-3) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Nonnegative(newTable(3, 9), 2, seeded(1)); len(got) != 0 {
		t.Errorf("zeros have the components %v", got)
	}
}

func TestNonnegativeOnAwkwardTables(t *testing.T) {
	for name, x := range awkwardTables() {
		for _, k := range []int{0, 1, 10} {
			found := Nonnegative(x, k, seeded(1))
			if signal := floats.Sum(slices.Concat(x...)) > 0; len(found) > k || (len(found) > 0) != (signal && k > 0) {
				t.Errorf("%s: %d components of %d", name, len(found), k)
			}
			for _, a := range found {
				if len(a) != rowsOf(x) || !allFinite(a) || slices.Min(a) < 0 || slices.Max(a) == 0 {
					t.Errorf("%s, k = %d: %v", name, k, a)
				}
			}
		}
	}
}

// plantedFactors mixes Gaussian sources whose scales fall by the given ratio.
func plantedFactors(variables, rows, k int, ratio, noise float64, rng *rand.Rand) [][]float64 {
	patterns := random(k, variables, rng.NormFloat64)
	for j := range patterns {
		floats.Scale(math.Pow(ratio, float64(j)), patterns[j])
	}
	x := mix(patterns, random(k, rows, rng.NormFloat64), noise, rng)
	for i := range x {
		floats.AddConst(float64(i), x[i])
	}
	return x
}

// The reference is gonum's SVD of the table before any cell was hidden.
func TestPrincipalAgreesWithTheCompleteTable(t *testing.T) {
	for name, c := range map[string]struct {
		variables, rows, k            int
		ratio, noise, gaps, tolerance float64
	}{
		"complete":        {20, 301, 5, 0.7, 0.1, 0, 1e-9},
		"complete, wide":  {500, 60, 5, 0.7, 0.1, 0, 1e-6},
		"gaps":            {20, 1000, 5, 0.7, 0.02, 0.2, 0.02},
		"almost singular": {100, 215, 8, 0.35, 1e-4, 0.1, 0.25},
		"wide":            {300, 100, 5, 0.7, 0.1, 0.1, 0.05},
		"few rows":        {60, 50, 3, 0.6, 0.1, 0.1, 0.1},
		"long":            {10, 9000, 3, 0.6, 0.1, 0.1, 0.1},
		"long and wide":   {170, 5000, 3, 0.6, 0.1, 0.1, 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			rng := seeded(2)
			x := plantedFactors(c.variables, c.rows, c.k, c.ratio, c.noise, rng)
			values, axes, scores, rest := Principal(hide(x, c.gaps, rng), c.k)
			if len(values) != c.k {
				t.Fatalf("%d components", len(values))
			}
			for i := range x {
				floats.AddConst(-stat.Mean(x[i], nil), x[i])
			}
			var svd mat.SVD
			var u, v mat.Dense
			if !svd.Factorize(mat.NewDense(c.variables, c.rows, slices.Concat(x...)), mat.SVDThin) {
				t.Fatal("no reference")
			}
			svd.UTo(&u)
			svd.VTo(&v)
			singular := svd.Values(nil)
			near := func(what string, got, want float64) {
				if !(math.Abs(got/want-1) < c.tolerance) {
					t.Errorf("%s is %g, want %g", what, got, want)
				}
			}
			for j := range values {
				near(fmt.Sprint("value ", j), values[j], singular[j]*singular[j]/float64(c.rows))
				cosine := floats.Dot(axes[j], mat.Col(nil, j, &u))
				near(fmt.Sprint("cosine of axis ", j), math.Abs(cosine), 1)
				want := mat.Col(nil, j, &v)
				floats.Scale(math.Copysign(singular[j], cosine), want)
				if wrong := floats.Distance(scores[j], want, 2) / singular[j]; !(wrong < max(2*c.tolerance, 1e-4)) {
					t.Errorf("scores %d are wrong by %g of their size", j, wrong)
				}
			}
			near("rest", rest, floats.Dot(singular[c.k:], singular[c.k:])/float64(c.rows*(c.variables-c.k)))
		})
	}
}

func TestPrincipalOnAwkwardTables(t *testing.T) {
	ranks := map[string]int{
		"two rows": 1, "one variable": 1, "constant": 2, "duplicates": 2, "wide": 6, "wide duplicates": 2, "tiny": 4, "huge": 4,
	}
	for name, complete := range awkwardTables() {
		if values, _, _, rest := Principal(complete, 10); len(values) != ranks[name] || len(values) > 0 && rest > 1e-12*values[0] {
			t.Errorf("%s: values %v and rest %g, want rank %d", name, values, rest, ranks[name])
		}
		for _, gaps := range []float64{0, 0.1, 0.7, 1} {
			for _, k := range []int{0, 1, 10} {
				values, axes, scores, rest := Principal(hide(complete, gaps, seeded(3)), k)
				if len(values) > k || len(axes) != len(values) || len(scores) != len(values) || !(rest >= 0) || !allFinite(values) || !allFinite(scores...) {
					t.Fatalf("%s, gaps %v, k = %d: values %v, rest %v", name, gaps, k, values, rest)
				}
				for j, axis := range axes {
					if len(axis) != len(complete) || len(scores[j]) != rowsOf(complete) || !(math.Abs(floats.Norm(axis, 2)-1) < 1e-9) || values[j] <= 0 {
						t.Errorf("%s, gaps %v, k = %d: component %d has value %v and axis %v", name, gaps, k, j, values[j], axis)
					}
				}
			}
		}
	}
}

// plantedSources rotates white sources, by turns heavy-tailed and uniform.
func plantedSources(k, rows int, rng *rand.Rand) (x, sources [][]float64) {
	for j := range k {
		draw := func() float64 { return (rng.ExpFloat64() - rng.ExpFloat64()) / math.Sqrt2 }
		if j%2 == 1 {
			draw = func() float64 { return (rng.Float64() - 0.5) * math.Sqrt(12) }
		}
		sources = append(sources, random(1, rows, draw)...)
	}
	values, _, x, _ := Principal(mix(random(k, k, rng.NormFloat64), sources, 0, rng), k)
	for j := range x {
		floats.Scale(1/math.Sqrt(values[j]), x[j])
	}
	return x, sources
}

func TestIndependentUnmixes(t *testing.T) {
	for seed, size := range [][2]int{{2, 1001}, {8, 3000}, {20, 6000}} {
		rng := seeded(uint64(seed))
		x, sources := plantedSources(size[0], size[1], rng)
		rotation := Independent(x, rng)
		var columns [][]float64
		for j := range x {
			columns = append(columns, mat.Col(nil, j, rotation))
		}
		if match := worstMatch(sources, mix(columns, x, 0, rng)); !(match > 0.98) {
			t.Errorf("size %v: a source is matched only to %.3f", size, match)
		}
	}
}

func TestIndependentIsAlwaysOrthogonal(t *testing.T) {
	for name, x := range awkwardTables() {
		x = x[:min(len(x), 12)]
		rotation := Independent(x, seeded(1))
		if r, c := rotation.Dims(); r != len(x) || c != len(x) {
			t.Fatalf("%s: the rotation is %d×%d", name, r, c)
		}
		for i := range x {
			for j := range i + 1 {
				dot := floats.Dot(rotation.RawRowView(i), rotation.RawRowView(j))
				if i == j {
					dot--
				}
				if !(math.Abs(dot) < 1e-12) {
					t.Errorf("%s: rows %d and %d are off by %g", name, i, j, dot)
				}
			}
		}
	}
}

func Benchmark(b *testing.B) {
	for _, size := range [][2]int{{72, 1000}, {64, 3000}, {2000, 300}} {
		rng := seeded(1)
		parts, _ := plantedParts(size[0], size[1], 18, rng)
		gapped := hide(parts, 0.1, rng)
		gaussian := random(30, size[1], rng.NormFloat64) // the slowest case: it never settles
		for _, method := range []struct {
			name string
			run  func()
		}{
			{"Nonnegative", func() { Nonnegative(parts, 30, rng) }},
			{"Principal", func() { Principal(gapped, 30) }},
			{"Independent", func() { Independent(gaussian, rng) }},
		} {
			b.Run(fmt.Sprintf("%s/%dx%d", method.name, size[0], size[1]), func(b *testing.B) {
				for b.Loop() {
					method.run()
				}
			})
		}
	}
}
