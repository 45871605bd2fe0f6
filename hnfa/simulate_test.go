package hnfa_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// spells is a table of two sources, whose scale is 1 but for the first rows of every hundred.
func spells(rows, length int, scale float64) *dataset.Table {
	table, _ := factors(rows, 6, 2, 0.4, 4)
	table.Apply(func(i, _ int, x float64) float64 {
		if i%100 < length {
			return scale * x
		}
		return x
	}, table)
	return must(dataset.New(nil, table))
}

func sd(x []float64) float64 { return stat.StdDev(x, nil) }

func central90(x []float64) float64 {
	slices.Sort(x)
	return stat.Quantile(0.95, stat.Empirical, x, nil) - stat.Quantile(0.05, stat.Empirical, x, nil)
}

// misfit is the largest factor by which the width of a column differs between two tables.
func misfit(a, b mat.Matrix, width func([]float64) float64) (worst float64) {
	_, columns := a.Dims()
	for j := range columns {
		ratio := width(mat.Col(nil, j, a)) / width(mat.Col(nil, j, b))
		worst = max(worst, ratio, 1/ratio)
	}
	return worst
}

func TestSimulatedRowsHaveTheTablesSpreadThoughItsVariancesAreNotLogNormal(t *testing.T) {
	t.Parallel()
	calm, bursts, timed := spells(1000, 30, 0.1), spells(1000, 4, 10), spells(1000, 30, 0.1)
	timed.Options.Time = "rows"
	fit := fitPreset(t, "hvs", calm)
	for name, f := range map[string]*hnfa.Fit{
		"calm spells": fit, "bursts": fitPreset(t, "hvs", bursts), "time": autoFit(t, timed),
		"sample": must(fit.Sample(t.Context(), hnfa.SampleOptions{Chains: 1, Warmup: 40, Iterations: 20})),
	} {
		if off := misfit(must(f.Simulate(50_000, 1)), f.Table(), sd); !below(off, 1.1) {
			t.Errorf("%s: a simulated column's sd is off by a factor of %.2f", name, off)
		}
		if off := misfit(must(f.Replicate(20_000, 1)), f.Table(), sd); below(off, 1.15) {
			t.Errorf("%s: replicates hide the model's misfit, and are off by a factor of only %.2f", name, off)
		}
	}
}

func TestASampleThatCountsItsSourcesSimulatesWithThemAll(t *testing.T) {
	t.Parallel()
	table, _ := stormy(120, 3)
	fit := must(parse("layers: [{units: 5, activation: linear, variance: []}]").Fit(t.Context(), table, hnfa.Options{}))
	s := must(fit.Sample(t.Context(), hnfa.SampleOptions{Chains: 2, Warmup: 100, Iterations: 60}))
	if off := misfit(must(s.Simulate(20_000, 1)), table, sd); s.Summary().Chains.Sources == nil || !below(off, 1.15) {
		t.Errorf("with the probabilities %.2f, a simulated column's sd is off by a factor of %.2f", s.Summary().Chains.Sources, off)
	}
}

// The rows of one draw fit another badly where the noise is tiny.
func TestASampleOfColumnsThatDetermineEachOtherSimulatesTheirSpread(t *testing.T) {
	t.Parallel()
	table := products(200, 0)
	s := must(fitPreset(t, "hnfa-hvs", table).Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 70, Iterations: 100}))
	if off := misfit(must(s.Simulate(5000, 1)), table, sd); !below(off, 1.5) {
		t.Errorf("a simulated column's sd is off by a factor of %.3g", off)
	}
}

// Each pulse ends by an innovation that undoes the one that began it.
func TestPulsesDoNotLeaveASimulatedSeriesRinging(t *testing.T) {
	t.Parallel()
	table := wandering(1500, 0.95, 1)
	plain := mat.DenseCopyOf(table.Values)
	pulse := mat.Row(nil, floats.MaxIdx(mat.Col(nil, 0, plain)), plain)
	table.Values.Apply(func(i, j int, x float64) float64 {
		if i%30 < 2 {
			return x + pulse[j]
		}
		return x
	}, plain)
	if off := misfit(must(fitInTime(t, table).Simulate(50_000, 1)), table, sd); !below(off, 1.2) {
		t.Errorf("a simulated column's sd is off by a factor of %.2f", off)
	}
}

func TestOneWildRowDoesNotWidenTheSimulatedOnes(t *testing.T) {
	t.Parallel()
	table := spells(600, 30, 0.3)
	for j, x := range table.Values.RawRowView(50) {
		table.Values.Set(50, j, 1000*x)
	}
	if off := misfit(must(fitPreset(t, "hvs", table).Simulate(20_000, 1)), table, central90); !below(off, 1.5) {
		t.Errorf("a column's central 90%% is off by a factor of %.2f", off)
	}
}

// A third of the rows lie apart, which a curve follows, although its source's prior knows no clusters.
func TestRowsOfACurveGatherWhereTheFittedOnesDo(t *testing.T) {
	t.Parallel()
	rng := newRand(1)
	source := matrix(600, 1, func(i, _ int) float64 { return 0.5*rng.NormFloat64() + 4*float64(i%3/2) })
	table := matrix(600, 4, func(i, j int) float64 {
		s := source.At(i, 0)
		return []float64{s, -s, math.Abs(s - 1.5), s + 2*math.Sin(s)}[j] + 0.1*rng.NormFloat64()
	})
	f := fitPreset(t, "hnfa", table)
	var want, simulated mat.SymDense
	stat.CovarianceMatrix(&want, table, nil)
	stat.CovarianceMatrix(&simulated, must(f.Simulate(20_000, 1)), nil)
	for name, got := range map[string]*mat.SymDense{"simulated": &simulated, "given": must(f.Covariance(t.Context(), nil, dataset.Span{}, hnfa.UseOptions{}))} {
		correlation := func(c *mat.SymDense) float64 { return c.At(0, 2) / math.Sqrt(c.At(0, 0)*c.At(2, 2)) }
		if !within(correlation(got)-correlation(&want), 0.05) {
			t.Errorf("the %s correlation is %.2f, and the table's %.2f", name, correlation(got), correlation(&want))
		}
	}
}

func TestSimulatedRowsAreNoCopies(t *testing.T) {
	t.Parallel()
	for preset, all := range map[string]*mat.Dense{"hvs": spells(2200, 30, 0.3).Values, "hnfa": curved(2200, 1)} {
		_, columns := all.Dims()
		table := mat.DenseCopyOf(all.Slice(0, 200, 0, columns))
		nearest := func(rows mat.Matrix) (mean float64) { // the distance to the nearest fitted row, for the row's length
			for i := range 2000 {
				row, least := mat.Row(nil, i, rows), math.Inf(1)
				for k := range 200 {
					least = min(least, floats.Distance(row, table.RawRowView(k), 2))
				}
				mean += least / floats.Norm(row, 2) / 2000
			}
			return mean
		}
		if ratio := nearest(must(fitPreset(t, preset, table).Simulate(2000, 1))) / nearest(all.Slice(200, 2200, 0, columns)); !within(ratio-1, 0.15) {
			t.Errorf("under %s, simulated rows are %.2f times as far from the fitted ones as fresh rows are", preset, ratio)
		}
	}
}
