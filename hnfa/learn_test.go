package hnfa_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/recovery"
	"github.com/hnfalab/hnfalab/prior"
)

func says(f *hnfa.Fit, words string) bool {
	return strings.Contains(strings.Join(f.Summary().Diagnosis, "\n"), words)
}

func TestBarsAreRecovered(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("a whole search")
	}
	table, truth := dataset.Bars(1000, 42)
	f := must(parse("layers: [{units: 30}, {units: 5}]").Fit(t.Context(), table, hnfa.Options{}))
	bars, varianceBars := recovery.Found(f, truth.Bars, truth.VarianceBars)
	areas := must(recovery.Separation(f, 3, truth.Horizontal, truth.Vertical))
	if bars != 12 || varianceBars != 6 || units(f, 2) > 20 || units(f, 3) > 3 || !below(0.93, slices.Min(areas)) {
		t.Errorf("%d bars and %d variance bars in %d and %d units, with areas %.3f", bars, varianceBars, units(f, 2), units(f, 3), areas)
	}
	checkShares(t, f)
}

func checkShares(t *testing.T, f *hnfa.Fit) {
	t.Helper()
	var means, variances float64
	shares := f.Summary().Shares
	for k, s := range shares {
		means, variances = means+s.Means, variances+s.Variances
		if k > 0 && s.Layer == shares[k-1].Layer && !below(s.Means+s.Variances, shares[k-1].Means+shares[k-1].Variances+1e-9) {
			t.Errorf("layer %d: unit %d matters more than the one before it", s.Layer, s.Unit)
		}
	}
	if !(means > 0 && means <= 1 && variances >= 0 && variances <= 1+1e-12) {
		t.Errorf("the shares add up to %g of the means and %g of the variances", means, variances)
	}
}

func TestSignedPatternsAreRecovered(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("a whole search")
	}
	table, means, variances := recovery.Patterns(1200, 25, 7, 3, 5)
	f := must(parse("layers: [{units: 20}]").Fit(t.Context(), table, hnfa.Options{}))
	if a, b := recovery.Found(f, means, variances); a != 7 || b != 3 || units(f, 2) > 11 {
		t.Errorf("%d of 7 patterns and %d of 3 variance patterns, in %d units", a, b, units(f, 2))
	}
}

func TestNoiseHasNoSources(t *testing.T) {
	t.Parallel()
	noise := normals(400, 8, newRand(1))
	fits := map[string]*hnfa.Fit{"the default": must(hnfa.AutoFit(t.Context(), noise, hnfa.Options{}))}
	for _, p := range hnfa.Presets() {
		fits[p.Name] = fitPreset(t, p.Name, noise)
	}
	for name, f := range fits {
		if len(f.Summary().Shares) > 0 || !says(f, "No sources") {
			t.Errorf("%s: %+v", name, f.Summary())
		}
		if err := f.Export(t.TempDir()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSubgroupAlphaSwitchesSourcesOff(t *testing.T) {
	t.Parallel()
	table, _ := factors(500, 12, 3, 0.5, 2)
	strong := func(spec string) (count int, f *hnfa.Fit) {
		f = must(parse("prune: false\ndata: {variance_neurons: false}\npriors: {A: '"+spec+"'}\n"+
			"layers: [{units: 8, activation: linear, variance_neurons: false}]").Fit(t.Context(), table, hnfa.Options{}))
		for _, h := range f.Hyperparameters() {
			if h.Prior == "A" && h.Posterior.Quantile(0.5) > 0.05 {
				count++
			}
		}
		return count, f
	}
	on, with := strong("0.01::0.5")
	if _, without := strong("0.5"); on != 3 || units(with, 2) != 8 || !below(with.Cost(), without.Cost()-50) {
		t.Errorf("%d of %d sources are on, at a cost of %.0f against %.0f under one sigma", on, units(with, 2), with.Cost(), without.Cost())
	}

	pruned, removed := fitPreset(t, "fa", table), 0
	for _, h := range pruned.Hyperparameters() {
		if h.Removed && h.Level == prior.Subgroup && h.Posterior.Quantile(0.5) < 0.1 {
			removed++
		}
	}
	if units(pruned, 2) != 3 || removed != 8 {
		t.Errorf("%d sources were kept, and %d are shown as switched off", units(pruned, 2), removed)
	}
}

func TestSourcesAreCountedUnderUnevenNoise(t *testing.T) {
	t.Parallel()
	for seed, size := range [][3]int{{200, 10, 2}, {5000, 12, 3}, {1000, 30, 6}} {
		table, _ := factors(size[0], size[1], size[2], 0.3, uint64(seed))
		rng := newRand(uint64(seed) + 9)
		table.Apply(func(_, j int, x float64) float64 { return x + 0.3*float64(j%4)*rng.NormFloat64() }, table)
		if f := fitPreset(t, "fa", table); units(f, 2) != size[2] {
			t.Errorf("%d sources of %d, in %d × %d", units(f, 2), size[2], size[0], size[1])
		}
	}
}

func TestStudentNoiseResistsOutliers(t *testing.T) {
	t.Parallel()
	clean, _ := factors(400, 10, 2, 0.2, 3)
	rng := newRand(4)
	spoilt := matrix(400, 10, func(i, j int) float64 {
		if rng.Float64() < 0.03 {
			return clean.At(i, j) + 12*rng.NormFloat64()
		}
		return clean.At(i, j)
	})
	miss := func(noise string) float64 {
		f := must(parse("data: {variance_neurons: false, noise: '"+noise+"'}\n"+
			"layers: [{units: 4, activation: linear, variance_neurons: false}]").Fit(t.Context(), spoilt, hnfa.Options{}))
		var d mat.Dense
		d.Sub(must(f.Denoise(t.Context(), spoilt, hnfa.UseOptions{})), clean)
		return mat.Norm(&d, 2) / math.Sqrt(4000)
	}
	if student, gaussian := miss("0.1:1:1:3"), miss("0.1:1:1"); !below(student, 0.3) || !below(2.5*student, gaussian) {
		t.Errorf("the clean table is missed by %.2f with Student-t noise and %.2f with Gaussian", student, gaussian)
	}
}

func TestDefaultFindsVolatility(t *testing.T) {
	t.Parallel()
	table, logVolatility := stormy(800, 5)
	f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{}))
	top := len(f.Structure().Layers)
	if top != 3 || units(f, 2) < 2 || units(f, 3) != 1 {
		t.Fatalf("%+v", f.Summary())
	}
	if r := stat.Correlation(must(f.Source(3, 0)).Mean, logVolatility, nil); !below(0.85, r) {
		t.Errorf("the variance source has a correlation of %.2f with the planted volatility", r)
	}
	checkShares(t, f)
}

func TestDefaultFindsCurves(t *testing.T) {
	t.Parallel()
	truth := curved(800, 6)
	gappy := withGaps(truth, 0.08, 7)
	linear := mark(t, fitPreset(t, "fa", gappy), gappy, truth)
	if got := mark(t, must(hnfa.AutoFit(t.Context(), gappy, hnfa.Options{})), gappy, truth); !below(got.rmse, 0.6*linear.rmse) || !below(got.nlpd, linear.nlpd-0.7) {
		t.Errorf("the default scores %+v, and factor analysis %+v", got, linear)
	}
}

func TestGrowthIsCalmerAfterTheMidEighties(t *testing.T) {
	t.Parallel()
	table := example("macro")
	for seed := range uint64(8) {
		spread := must(must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: seed})).Spread(slices.Index(table.Columns, "gdp")))
		quarter := func(date string) int { return slices.Index(table.Labels[0].Values, date) }
		before, after := stat.Mean(spread[:quarter("1984-01-01")], nil), stat.Mean(spread[quarter("1985-01-01"):quarter("2007-01-01")], nil)
		if !below(after, 0.8*before) {
			t.Errorf("seed %d: spread %.2f before, %.2f after", seed, before, after)
		}
	}
}

func TestShiftAndScaleChangeOnlyTheUnits(t *testing.T) {
	t.Parallel()
	table, _ := stormy(300, 8)
	scales, shifts := []float64{1e-12, 1e12, 1, 3, 1, 1, 1, 1}, []float64{0, 0, 1e9, -40, 0, 0, 0, 0}
	moved := matrix(300, 8, func(i, j int) float64 { return shifts[j] + scales[j]*table.At(i, j) })
	a, b := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{})), must(hnfa.AutoFit(t.Context(), moved, hnfa.Options{}))
	if !reflect.DeepEqual(a.Structure(), b.Structure()) || !within(b.Cost()-a.Cost()-300*math.Log(3), 1) {
		t.Fatalf("cost %.2f and %v, but %.2f and %v", a.Cost(), a.Structure(), b.Cost()-300*math.Log(3), b.Structure())
	}
	if r := stat.Correlation(must(a.Source(2, 0)).Mean, must(b.Source(2, 0)).Mean, nil); !below(0.999, r) {
		t.Errorf("the first sources have a correlation of %.4f", r)
	}
}

func TestSeedAloneFixesTheResult(t *testing.T) {
	t.Parallel()
	table := withGaps(curved(300, 9), 0.05, 1)
	run := func(threads int) []any {
		f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: 3, Threads: threads}))
		s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 3, Threads: threads, Chains: 2, Warmup: 80, Iterations: 10}))
		return []any{f.History(), f.Weights(), s.Weights(), must(f.Impute(t.Context(), table, curved(300, 9), hnfa.UseOptions{Threads: threads})).Cells}
	}
	if !reflect.DeepEqual(run(1), run(9)) {
		t.Error("nine threads give another result than one")
	}
}

func TestStoppedFitIsKeptAndContinues(t *testing.T) {
	t.Parallel()
	table, _ := stormy(200, 10)
	model := must(hnfa.Preset("hvs", 8))
	whole := must(model.Fit(t.Context(), table, hnfa.Options{}))

	short := must(model.Fit(t.Context(), table, hnfa.Options{MaxSweeps: 30}))
	if s := short.Summary(); s.Converged || s.Sweeps != 30 || !says(short, "budget") {
		t.Errorf("%+v", s)
	}
	more := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{From: short}))
	if !more.Summary().Converged || !below(more.Cost(), short.Cost()-100) || units(more, 3) != units(whole, 3) {
		t.Errorf("continued from %.1f to %.1f, with %d variance sources", short.Cost(), more.Cost(), units(more, 3))
	}

	for name, fit := range map[string]func(context.Context, mat.Matrix, hnfa.Options) (*hnfa.Fit, error){"hvs": model.Fit, "default": hnfa.AutoFit} {
		for stop := 1; stop < whole.Summary().Sweeps; stop += 1 + stop/3 {
			ctx, cancel := context.WithCancel(t.Context())
			f, err := fit(ctx, table, hnfa.Options{Observer: func(p hnfa.Progress) {
				if p.Sweep == stop {
					cancel()
				}
			}})
			cancel()
			if !errors.Is(err, context.Canceled) || f == nil || !f.Summary().Interrupted || !says(f, "interrupted") || math.IsNaN(f.Cost()*0) {
				t.Fatalf("%s, stopped at sweep %d: %v", name, stop, err)
			}
			if again := reopen(t, f); again.Cost() != f.Cost() || len(again.Hyperparameters()) == 0 {
				t.Fatalf("%s, stopped at sweep %d: it does not survive saving", name, stop)
			}
		}
	}
}

func TestFromAddsLayers(t *testing.T) {
	t.Parallel()
	table, _ := stormy(400, 11)
	first := fitPreset(t, "fa", table)
	for _, from := range []*hnfa.Fit{first, first.WithoutData(), must(first.Sample(t.Context(), hnfa.SampleOptions{Iterations: 10}))} {
		f := must(must(hnfa.Preset("hvs", 8)).Fit(t.Context(), table, hnfa.Options{From: from}))
		if ranks := must(hnfa.Compare(t.Context(), hnfa.UseOptions{}, first, f)); units(f, 3) != 1 || ranks[0].Index != 1 || !below(4*ranks[1].SE, ranks[1].Behind) {
			t.Errorf("%d variance sources, and the ranks %+v", units(f, 3), ranks)
		}
	}
	if _, err := must(hnfa.Preset("hnfa-vm", 8)).Fit(t.Context(), table, hnfa.Options{From: first}); err == nil || !strings.Contains(err.Error(), "linear in the fit") {
		t.Errorf("building gauss units on linear ones: %v", err)
	}
}

func TestFromRaisesABoundThatWasReached(t *testing.T) {
	t.Parallel()
	table, _ := factors(300, 14, 5, 0.3, 13)
	fit := func(bound int, from *hnfa.Fit) *hnfa.Fit {
		model := must(hnfa.Preset("fa", 14))
		model.Layers[0].Units = bound
		return must(model.Fit(t.Context(), table, hnfa.Options{From: from}))
	}
	few := fit(2, nil)
	if more := fit(8, few); !says(few, "upper bound") || units(more, 2) != 5 || says(more, "upper bound") {
		t.Errorf("%d sources of 5: %v", units(more, 2), more.Summary().Diagnosis)
	}
}

func TestFromALayerThatHasNoChildren(t *testing.T) {
	t.Parallel()
	noise := normals(100, 4, newRand(1))
	first := must(parse("layers: [{units: 2}, {units: 2, prune: false}]").Fit(t.Context(), noise, hnfa.Options{}))
	if f := must(parse("layers: [{units: 2}, {units: 2}]").Fit(t.Context(), noise, hnfa.Options{From: first})); units(f, 3) != 0 {
		t.Errorf("%d units feed nothing", units(f, 3))
	}
}

func TestLongTableIsFittedWhole(t *testing.T) {
	t.Parallel()
	const rows = 31000
	table, loadings := factors(rows, 6, 2, 0.3, 12)
	f := fitPreset(t, "fa", table)
	var covariance mat.SymDense
	covariance.SymOuterK(1, loadings.T())
	for j := range 6 {
		covariance.SetSym(j, j, covariance.At(j, j)+0.09)
	}
	logDet, _ := mat.LogDet(&covariance)
	entropy := (logDet + 6*math.Log(2*math.Pi*math.E)) / 2
	if len(must(f.Source(2, 1)).Mean) != rows || !within(f.Cost()/rows-entropy, 0.03) || !f.Summary().Converged {
		t.Errorf("cost %.3f a row, where the planted Gaussian has the entropy %.3f", f.Cost()/rows, entropy)
	}
}

// It is not parallel, since it lowers the memory limit of the whole process.
func TestRefusals(t *testing.T) {
	table, _ := factors(20, 3, 1, 0.3, 1)
	for want, attempt := range map[string]func() error{
		"simulated but not learnt": func() error {
			_, err := parse("layers: [{units: 2}]\npriors: {A: '1!'}").Fit(t.Context(), table, hnfa.Options{})
			return err
		},
		"between 1e-100 and 1e100": func() error {
			_, err := parse("layers: [{units: 200}]\npriors: {A: 'x1::0.01'}").Fit(t.Context(), table, hnfa.Options{})
			return err
		},
		"GB of memory": func() error {
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
			_, err := parse("layers: [{units: 256}, {units: 256}]").Fit(t.Context(), normals(200000, 3, newRand(1)), hnfa.Options{})
			return err
		},
		"not of the same cells": func() error {
			_, err := hnfa.Compare(t.Context(), hnfa.UseOptions{}, fitPreset(t, "fa", table), fitPreset(t, "fa", withGaps(table, 0.1, 1)))
			return err
		},
	} {
		if err := attempt(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestVariancesAreSharedOutToWhatMovesThem(t *testing.T) {
	t.Parallel()
	const rows, columns = 1000, 10
	for _, stormy := range []int{2, columns} {
		signal, _ := factors(rows, columns, 2, 0, 1)
		noise := normals(rows, columns+1, newRand(2))
		table := matrix(rows, columns, func(i, j int) float64 {
			if j < stormy {
				return signal.At(i, j) + 0.4*noise.At(i, j)*math.Exp(0.7*noise.At(i, columns))
			}
			return signal.At(i, j) + 0.4*noise.At(i, j)
		})
		var volatility float64
		for _, s := range fitPreset(t, "hvs", table).Summary().Shares {
			if s.Layer == 3 {
				volatility += s.Variances
			}
		}
		if !within(volatility-1, 0.05) {
			t.Errorf("one source moves the noise of %d columns, and nothing else moves, but it has the share %.2f", stormy, volatility)
		}
	}
}
