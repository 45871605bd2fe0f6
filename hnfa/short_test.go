package hnfa_test

import (
	"math"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func TestShortSeriesThatGrowAreForecastWithTheirDoubt(t *testing.T) {
	t.Parallel()
	const tables, steps, drift = 40, 4, 1.5
	var miss, covered float64
	for seed := range uint64(tables) {
		rows := 10 + int(seed)%10
		table := walks(rows+steps, seed, drift)
		o := must(autoFit(t, rowsOf(table, counting(0, rows))).Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series[0].Outlooks[steps-1][0]
		truth := table.At(rows+steps-1, 0)
		if miss += math.Abs(o.Mean-truth) / tables; o.Quantiles[1] < truth && truth < o.Quantiles[3] {
			covered += 1.0 / tables
		}
	}
	// With the drift known the mean error is 1.6, with the mean of the steps in its place 1.8, and without time 16.
	if !below(miss, 2.7) || !(covered > 0.8) {
		t.Errorf("the mean error is %.2f, and %.2f of the 90%% intervals cover", miss, covered)
	}
}

func TestAShortLineUnderNoiseKeepsItsSource(t *testing.T) {
	t.Parallel()
	const rows, slope = 14, 0.5
	timed := 0
	for seed := range uint64(20) {
		rng := newRand(seed)
		f := autoFit(t, daily(rows, 1, func(row int, cells []float64) { cells[0] = slope*float64(row) + rng.NormFloat64() }))
		if !f.Timed() {
			continue
		}
		timed++
		if o := must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{})).Series[0].Outlooks[0][0]; !within(o.Mean-slope*rows, 2.5) {
			t.Errorf("table %d goes on at %.1f, want about %g", seed, o.Mean, slope*rows)
		}
	}
	if timed < 18 {
		t.Errorf("only %d of 20 fits have time", timed)
	}
}

func TestOneWildCellOfAShortTableLeavesItsForecastsMoments(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		rng := newRand(seed)
		table := daily(15, 3, func(row int, cells []float64) {
			for j := range cells {
				cells[j] = 0.5*float64(row) + 0.3*rng.NormFloat64()
			}
		})
		table.Values.Set(7, 0, 24)
		f := autoFit(t, table)
		covariance := must(f.Covariance(t.Context(), nil, dataset.Span{}, hnfa.UseOptions{}))
		for step, outlooks := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 3})).Series[0].Outlooks {
			o := outlooks[0]
			if low, high := o.Quantiles[1], o.Quantiles[3]; !(low < o.Mean && o.Mean < high && o.SD < 2*(high-low) && math.Sqrt(covariance.At(0, 0)) < 2*(high-low)) {
				t.Errorf("table %d, step %d: the outlook is %.3g, and the next row's variance %.3g", seed, step+1, o, covariance.At(0, 0))
			}
		}
	}
}
