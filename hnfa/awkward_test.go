package hnfa_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
)

func TestAwkwardTables(t *testing.T) {
	t.Parallel()
	base, _ := factors(60, 5, 2, 0.3, 1)
	edit := func(cell func(i, j int, x float64) float64) *mat.Dense {
		return matrix(60, 5, func(i, j int) float64 { return cell(i, j, base.At(i, j)) })
	}
	where := func(in func(i, j int) bool, value func(i int) float64) *mat.Dense {
		return edit(func(i, j int, x float64) float64 {
			if in(i, j) {
				return value(i)
			}
			return x
		})
	}
	second, gap := func(_, j int) bool { return j == 1 }, func(int) float64 { return math.NaN() }
	wide, _ := factors(8, 40, 2, 0.1, 2)
	for name, table := range map[string]*mat.Dense{
		"constant column":        where(second, func(int) float64 { return 7 }),
		"empty column":           where(second, gap),
		"duplicated column":      where(second, func(i int) float64 { return base.At(i, 0) }),
		"column that is a sum":   where(second, func(i int) float64 { return base.At(i, 0) + base.At(i, 2) }),
		"column with two cells":  where(func(i, j int) bool { return j == 1 && i > 1 }, gap),
		"mostly zeros":           where(func(i, _ int) bool { return i%4 > 0 }, func(int) float64 { return 0 }),
		"empty rows":             where(func(i, _ int) bool { return i%10 == 3 }, gap),
		"fifty-sigma outlier":    where(func(i, j int) bool { return i == 5 && j == 2 }, func(int) float64 { return 75 }),
		"repeated rows":          matrix(60, 5, func(i, j int) float64 { return base.At(i%3, j) }),
		"binary":                 edit(func(_, _ int, x float64) float64 { return math.Copysign(1, x) }),
		"huge":                   edit(func(_, _ int, x float64) float64 { return 1e200 * x }),
		"two rows":               matrix(2, 5, base.At),
		"one column":             matrix(60, 1, base.At),
		"more columns than rows": wide,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, f := range []*hnfa.Fit{
				must(hnfa.AutoFit(t.Context(), table, hnfa.Options{})),
				must(parse("layers: [{units: 9}, {units: 2}]").Fit(t.Context(), table, hnfa.Options{})),
			} {
				checkSound(t, reopen(t, f), table)
				checkSound(t, must(f.Sample(t.Context(), hnfa.SampleOptions{Warmup: 80, Iterations: 8, Chains: 1})), table)
			}
		})
	}
}

// checkSound uses a fit in every way, and looks for numbers that are not finite where the table has values.
func checkSound(t *testing.T, f *hnfa.Fit, table *mat.Dense) {
	t.Helper()
	rows, columns := table.Dims()
	finite := func(what string, x ...float64) {
		t.Helper()
		if slices.ContainsFunc(x, func(v float64) bool { return math.IsNaN(v * 0) }) {
			t.Errorf("%s is not finite", what)
		}
	}
	if !f.Sampled() {
		if finite("the cost", f.Cost()); !f.Summary().Converged {
			t.Error(f.Summary().Diagnosis)
		}
	}
	gappy := withGaps(table, 0.2, 3)
	filled, clean := must(f.Impute(t.Context(), gappy, nil, hnfa.UseOptions{})).Table, must(f.Denoise(t.Context(), table, hnfa.UseOptions{}))
	for j := range columns {
		if !slices.ContainsFunc(mat.Col(nil, j, table), func(x float64) bool { return !math.IsNaN(x) }) {
			continue
		}
		finite("an imputation", mat.Col(nil, j, filled)...)
		finite("a denoised column", mat.Col(nil, j, clean)...)
		finite("a spread", must(f.Spread(j))...)
		finite("a reconstruction", must(f.Reconstruction(j)).SD...)
	}
	scores := must(f.Surprise())
	for _, s := range scores {
		finite("a score", s.LogDensity)
	}
	if len(scores) != rows || units(f, 1) != columns {
		t.Errorf("%d rows and %d columns of %d and %d", len(scores), units(f, 1), rows, columns)
	}
	for _, h := range f.Hyperparameters() {
		finite("a hyperparameter", h.Posterior.Quantile(0.5))
	}
	if err := f.Export(t.TempDir()); err != nil {
		t.Error(err)
	}
}

func TestTablesWithNothingToLearnAreRefused(t *testing.T) {
	t.Parallel()
	for want, table := range map[string]mat.Matrix{
		"no column has two different values": matrix(9, 3, func(_, j int) float64 { return float64(j) }),
		"infinite":                           matrix(9, 3, func(i, j int) float64 { return 1 / float64(i*j) }),
		"empty":                              &mat.Dense{},
	} {
		if _, err := hnfa.AutoFit(t.Context(), table, hnfa.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestRepeatedValuesDoNotCollapseAVariance(t *testing.T) {
	t.Parallel()
	table, _ := factors(500, 6, 2, 0.5, 4)
	table.Apply(func(_, _ int, x float64) float64 { return max(math.Round(2*x), 0) }, table)
	f := fitPreset(t, "hvs", table)
	for j := range 6 {
		if least := slices.Min(must(f.Variance(1, j)).Sigma); !below(0.02, least) {
			t.Errorf("column %d of integers has a sigma of %g", j, least)
		}
	}
}

// Nothing in the rows bounds the precision of columns that determine one another. An unfinished fit leaves a chain to find that out.
func TestASampleKeepsNoiseAboveTheFinestBin(t *testing.T) {
	t.Parallel()
	base := normals(300, 5, newRand(1))
	table := matrix(300, 5, func(i, j int) float64 {
		x := base.RawRowView(i)
		return math.Exp(0.7*x[4]) * []float64{x[0], x[1], x[2], x[0] - x[2] + x[3]/2, x[0] + x[1]}[j]
	})
	fit := must(must(hnfa.Preset("hvs", 5)).Fit(t.Context(), table, hnfa.Options{MaxSweeps: 100}))
	traces := must(fit.Sample(t.Context(), hnfa.SampleOptions{Warmup: 400, Iterations: 400, Chains: 1})).Summary().Chains.Traces
	least := math.Inf(1)
	for _, trace := range traces {
		if strings.HasPrefix(trace.Name, "residual spread") {
			least = min(least, slices.Min(trace.Draws[0]))
		}
	}
	if !(1e-7 < least && least < 1e-5) {
		t.Errorf("the least residual spread is %g, and the finest bin a millionth of a column's spread", least)
	}
}

// A floor that lies a hundred sds below the other cells gives the noise tails that reach far above them too.
func TestTailsBeyondAllTheCellsDoNotDecideAFill(t *testing.T) {
	t.Parallel()
	const rows, level = 60, 300
	rng, table := newRand(1), mat.NewDense(rows, 2, nil)
	for row := range rows {
		table.SetRow(row, []float64{level + 2*rng.NormFloat64(), rng.NormFloat64()})
		switch row % 6 {
		case 0:
			table.Set(row, 0, 0)
		case 1:
			table.Set(row, 0, math.NaN())
		}
	}
	f := must(must(hnfa.Preset("ifa", 2)).Fit(t.Context(), table, hnfa.Options{Seed: 1}))
	for _, c := range must(f.Impute(t.Context(), table, nil, hnfa.UseOptions{})).Cells {
		if !(level/2 < c.Fill && c.Fill < 1.1*level) {
			t.Fatalf("the gap is %+v", c)
		}
	}
}
