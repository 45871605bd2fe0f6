package hnfa_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/internal/planted"
)

func problem(name string, seed uint64) planted.Instance {
	all := planted.Problems()
	return all[slices.IndexFunc(all, func(p planted.Problem) bool { return p.Name == name })].Draw(seed)
}

func autoFit(t *testing.T, table mat.Matrix) *hnfa.Fit {
	t.Helper()
	return must(hnfa.AutoFit(t.Context(), table, hnfa.Options{}))
}

func chosen(f *hnfa.Fit) string {
	stages := f.Summary().Stages
	return stages[slices.IndexFunc(stages, func(s hnfa.Stage) bool { return s.Chosen })].Name
}

func TestDefaultSolvesPlantedProblems(t *testing.T) {
	for _, name := range []string{"parabola", "vee", "circle", "saddle", "arm", "six curves", "half missing", "volatility and yes/no"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := problem(name, 7)
			f := autoFit(t, in.Table)
			if fault := must(in.Fault(t.Context(), f, must(in.Mark(t.Context(), f)))); fault != "" {
				t.Errorf("%s: %+v", fault, f.Summary().Stages)
			}
			if preset := must(hnfa.Preset(chosen(f), in.Columns)); f.Model().String() != preset.String() {
				t.Errorf("the stage %s is not its preset, but\n%v", chosen(f), f.Model())
			}
		})
	}
}

func TestDefaultCountsTheSourcesOfPlantedSeries(t *testing.T) {
	for _, name := range []string{"autoregressions", "cycles", "walks"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(3) {
				in := problem(name, seed)
				if fault := must(in.Fault(t.Context(), must(in.Fit(t.Context(), 1)), planted.Marks{})); fault != "" {
					t.Errorf("table %d: %s", seed, fault)
				}
			}
		})
	}
}

func TestDefaultBendsTheRobotArm(t *testing.T) {
	t.Parallel()
	measured := func(name string) *mat.Dense { // the angles and the position
		table := example(name)
		rows, _ := table.Dims()
		return matrix(rows, 4, func(i, j int) float64 { return table.At(i, []int{0, 1, 6, 7}[j]) })
	}
	truth := measured("robot-arm-test")
	gappy := mat.DenseCopyOf(truth)
	for i := range 1000 {
		gappy.Set(i, 2+i%2, math.NaN())
	}
	for seed := range uint64(3) {
		if got := mark(t, must(hnfa.AutoFit(t.Context(), measured("robot-arm"), hnfa.Options{Seed: seed})), gappy, truth); !below(got.rmse, 0.1) {
			t.Errorf("seed %d: the error is %.3f, and the noise 0.05", seed, got.rmse)
		}
	}
}

func TestUnrelatedYesNoColumnsLeaveTheVariancesModelled(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		storms, _ := stormy(400, seed)
		rng := newRand(seed + 30)
		f := autoFit(t, matrix(400, 10, func(i, j int) float64 {
			if j < 6 {
				return storms.At(i, j)
			}
			return float64(rng.IntN(5) / 4)
		}))
		if chosen(f) != "hvs" {
			t.Errorf("seed %d: chose %s", seed, chosen(f))
		}
	}
}

func TestTallTablesGetNoInventedSources(t *testing.T) {
	f := fitPreset(t, "fa", problem("tall factors", 0).Table)
	if units(f, 2) != 3 || !says(f, "nats higher with 2") {
		t.Errorf("%d sources of 3: %v", units(f, 2), f.Summary().Diagnosis)
	}
}

// The bound would shed the weak, and noise makes up further ones on a tall table.
func TestSourcesOfVarianceAreCounted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rows, columns, sources int
	}{{1000, 24, 3}, {15_000, 10, 1}} {
		table, _ := factors(c.rows, c.columns, 2, 0, 3)
		rng := newRand(12)
		volatility := normals(c.rows, c.sources, rng)
		table.Apply(func(i, j int, x float64) float64 {
			return x + 0.5*rng.NormFloat64()*math.Exp(0.3*(volatility.At(i, j%c.sources)+rng.NormFloat64()))
		}, table)
		if got := units(fitPreset(t, "hvs", table), 3); got != c.sources {
			t.Errorf("%+v: %d were found", c, got)
		}
	}
}

func TestSourcesCanBeGiven(t *testing.T) {
	table, _ := factors(150, 7, 3, 0.4, 1)
	found := fitPreset(t, "fa", table)
	for _, opts := range []hnfa.Options{{Sources: 1}, {Sources: 5}, {Sources: 5, From: found}} {
		f := must(hnfa.AutoFit(t.Context(), table, opts))
		layers := f.Structure().Layers
		if got := layers[slices.IndexFunc(layers, func(l hnfa.LayerInfo) bool { return l.Name == "sources" })].Units; got != opts.Sources {
			t.Errorf("%d sources, not %d", got, opts.Sources)
		}
	}
	if _, err := hnfa.AutoFit(t.Context(), table, hnfa.Options{Sources: 8}); err == nil || !strings.Contains(err.Error(), "at most 7") {
		t.Errorf("more sources than columns: %v", err)
	}
	if _, err := must(hnfa.Preset("hnfa-vm", 7)).Fit(t.Context(), table, hnfa.Options{Sources: 2}); err == nil || !strings.Contains(err.Error(), "has none") {
		t.Errorf("no linear layer: %v", err)
	}
}

func TestDefaultChoosesRaikosModelForBars(t *testing.T) {
	if testing.Short() {
		t.Skip("a whole search")
	}
	t.Parallel()
	if f := autoFit(t, example("bars")); chosen(f) != "hnfa-vm" || units(f, 2) < 18 || units(f, 2) > 20 || units(f, 3) != 2 {
		t.Errorf("%+v in %+v", f.Summary().Stages, f.Structure().Layers)
	}
}

func TestRowsFindTheirBranch(t *testing.T) {
	in := problem("six curves", 0)
	f := fitPreset(t, "hnfa", in.Table)
	if worst := slices.Max(must(in.Mark(t.Context(), f)).Losses); worst > 15 {
		t.Errorf("a fresh row's gap has the log density %.0f", -worst)
	}
	own, scores := must(f.Surprise()), must(f.Score(t.Context(), in.Table, hnfa.UseOptions{}))
	for row, score := range scores {
		if math.Abs(score.LogDensity-own[row].LogDensity) > 2 {
			t.Errorf("row %d scores %.1f afresh, and %.1f in the fit", row, score.LogDensity, own[row].LogDensity)
		}
	}
}

func TestBranchesThatARowCannotTellApartAreWeighed(t *testing.T) {
	f := fitPreset(t, "hnfa", problem("parabola", 0).Table)
	row := mat.NewDense(1, 2, []float64{math.NaN(), 2.25})
	for name, fit := range map[string]*hnfa.Fit{"fit": f, "sample": must(f.Sample(t.Context(), hnfa.SampleOptions{Iterations: 20}))} {
		for _, x := range []float64{-1.5, 1.5} {
			c := must(fit.Impute(t.Context(), row, mat.NewDense(1, 2, []float64{x, 2.25}), hnfa.UseOptions{})).Cells[0]
			if math.Abs(c.Mean) > 0.5 || math.Abs(c.SD-1.5) > 0.2 || c.LogDensity < 0 {
				t.Errorf("%s: x² = 2.25 gives %.2f ± %.2f, and the log density %.1f at %g", name, c.Mean, c.SD, c.LogDensity, x)
			}
		}
	}
}

func TestOneWildRowDecidesNothing(t *testing.T) {
	table, _ := factors(300, 8, 2, 0.4, 3)
	table.Apply(func(i, _ int, x float64) float64 {
		if i == 16 {
			return 1000 * x
		}
		return x
	}, table)
	f := autoFit(t, table)
	var means []float64
	for _, s := range f.Summary().Shares {
		means = append(means, s.Means)
	}
	if slices.Sort(means); len(means) < 2 || means[len(means)-2] < 0.15 || !says(f, "row 17") {
		t.Errorf("the shares of two sources are %.2f: %v", means, f.Summary().Diagnosis)
	}
}

func TestOneColumnsChangeOfSpreadIsSeen(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		table, _ := factors(365, 5, 1, 0.5, seed)
		rng := newRand(seed + 20)
		for i := range 365 {
			table.Set(i, 3, []float64{1, 3}[i/215]*rng.NormFloat64())
		}
		f := autoFit(t, table)
		if spread := must(f.Spread(3)); stat.Mean(spread[215:], nil) < 1.2*stat.Mean(spread[:215], nil) {
			t.Errorf("seed %d: %s has the spread %.2f before and %.2f after", seed, chosen(f), stat.Mean(spread[:215], nil), stat.Mean(spread[215:], nil))
		}
	}
}

func TestCompareRanksByPredictionNotByCost(t *testing.T) {
	table, _ := factors(1000, 8, 2, 0, 5)
	rng := newRand(6)
	table.Apply(func(_, _ int, x float64) float64 { // Student-t noise with 5 degrees of freedom
		return x + 0.5*rng.NormFloat64()/(mat.Norm(normals(5, 1, rng), 2)/math.Sqrt(5))
	}, table)
	fa, ifa := fitPreset(t, "fa", table), fitPreset(t, "ifa", table)
	for _, rival := range []*hnfa.Fit{ifa, ifa.WithoutData()} {
		if ranks := must(hnfa.Compare(t.Context(), hnfa.UseOptions{}, fa, rival)); ranks[0].Index != 1 || ranks[1].Behind < 2*ranks[1].SE || ranks[0].Cost < ranks[1].Cost {
			t.Errorf("ifa should predict better at a higher cost: %+v", ranks)
		}
	}
	if ranks := must(hnfa.Compare(t.Context(), hnfa.UseOptions{}, ifa.WithoutData(), fa.WithoutData())); ranks[0].Index != 1 || !math.IsNaN(ranks[1].Behind) {
		t.Errorf("without data only the cost is left: %+v", ranks)
	}
}

func TestCompareSeesThroughScaling(t *testing.T) {
	table, _ := factors(200, 5, 1, 0.5, 5)
	table.Scale(0.3, table)
	unscaled := must(hnfa.Preset("fa", 5))
	unscaled.Data.Unscaled = true
	ranks := must(hnfa.Compare(t.Context(), hnfa.UseOptions{}, fitPreset(t, "fa", table), must(unscaled.Fit(t.Context(), table, hnfa.Options{}))))
	if !(ranks[1].Behind < 0.02) {
		t.Errorf("the same model in other units is behind by %.3f", ranks[1].Behind)
	}
}

func TestInterruptedDefaultGoesOnChoosing(t *testing.T) {
	table, _ := stormy(200, 10)
	whole := autoFit(t, table)
	for _, budget := range []int{5, 30, 300} {
		short := reopen(t, must(hnfa.AutoFit(t.Context(), table, hnfa.Options{MaxSweeps: budget})))
		f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{From: short}))
		if !f.Summary().Converged || chosen(f) != chosen(whole) || !reflect.DeepEqual(f.Structure(), whole.Structure()) {
			t.Errorf("stopped at %d and continued: %+v, not %+v", budget, f.Structure().Layers, whole.Structure().Layers)
		}
	}
}

func TestContinuationThatIsCutShortLosesNothing(t *testing.T) {
	table, _ := factors(31000, 4, 1, 0.5, 2)
	start := fitPreset(t, "fa", table)
	for budget := 2; budget < 30; budget += 3 {
		if f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{From: start, MaxSweeps: budget})); !f.Summary().Converged && f.Cost() > start.Cost() {
			t.Errorf("in %d sweeps the cost went from %.1f to %.1f", budget, start.Cost(), f.Cost())
		}
	}
}

func TestSummariesClaimNoMoreThanTheDataShow(t *testing.T) {
	steady, _ := factors(60, 6, 2, 0.5, 3)
	f := fitPreset(t, "ifa", steady)
	if !says(f, "hardly move") || slices.ContainsFunc(f.Summary().Shares, func(s hnfa.Share) bool { return s.Variances > 0 }) {
		t.Errorf("steady variances: %+v", f.Summary())
	}
	nan := math.NaN()
	for _, short := range []mat.Matrix{normals(2, 30, newRand(1)), mat.NewDense(6, 2, []float64{2.2, 20, 3, nan, 4, 40, nan, 50, 6, 60, 7, 70})} {
		if f := autoFit(t, short); !says(f, "Too few rows to tell") {
			t.Error(f.Summary().Diagnosis)
		}
	}
	total := matrix(60, 6, func(i, j int) float64 {
		if j == 4 {
			return steady.At(i, 0) + steady.At(i, 1) + steady.At(i, 3)
		}
		return steady.At(i, j)
	})
	if f := fitPreset(t, "fa", total); !says(f, "source of its own: "+f.Columns()[4]+".") || says(fitPreset(t, "fa", steady), "combination") {
		t.Error(f.Summary().Diagnosis)
	}
}

// Variance neurons are hard on weak sources, and a lognormal variance magnifies any error in its spread.
func TestVolatilityCostsNeitherSpreadNorAccuracy(t *testing.T) {
	t.Parallel()
	const fitted, fresh, columns = 800, 20_000, 12
	rng := newRand(12)
	weights, sources := normals(7, columns, rng), normals(fitted+fresh, 7, rng)
	table := mat.NewDense(fitted+fresh, columns, nil)
	for i := range fitted + fresh {
		volatility := math.Exp(0.4 * rng.NormFloat64())
		for j := range columns {
			x := sources.At(i, 0) + 0.5*rng.NormFloat64() // one strong source, and six weak ones
			for k := 1; k < 7; k++ {
				x += 0.6 / float64(k+1) * weights.At(k, j) * sources.At(i, k)
			}
			table.Set(i, j, volatility*x)
		}
	}
	train, truth := table.Slice(0, fitted, 0, columns), table.Slice(fitted, fitted+1000, 0, columns)
	f := autoFit(t, train)
	if chosen(f) != "hvs" {
		t.Fatalf("chose %s", chosen(f))
	}
	simulated := must(f.Simulate(fresh, 1))
	for j := range columns {
		if ratio := stat.StdDev(mat.Col(nil, j, simulated), nil) / stat.StdDev(mat.Col(nil, j, table), nil); !within(ratio-1, 0.1) {
			t.Errorf("simulated column %d is %.2f times as wide as it should be", j, ratio)
		}
	}
	miss := func(f *hnfa.Fit) (norm float64) {
		for _, c := range must(f.Impute(t.Context(), withGaps(truth, 0.1, 1), nil, hnfa.UseOptions{})).Cells {
			norm = math.Hypot(norm, c.Mean-truth.At(c.Row, c.Column))
		}
		return norm
	}
	if ratio := miss(f) / miss(fitPreset(t, "fa", train)); !below(ratio, 1.02) {
		t.Errorf("the error is %.3f times that of a Gaussian", ratio)
	}
}
