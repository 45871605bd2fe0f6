package hnfa_test

import (
	"math"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func briefSample(t *testing.T, f *hnfa.Fit) *hnfa.Fit {
	t.Helper()
	return must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: 2, Warmup: 300, Iterations: 200}))
}

// The chains take the variance of the cycle's innovations ever lower, far from the level at which new rows start.
func TestASampleForecastsACycleAsSharplyAsItsNoiseAllows(t *testing.T) {
	t.Parallel()
	const rows, steps, period, noise = 200, 24, 24, 0.5
	rng, wave := newRand(1), func(row int) float64 { return 3 * math.Sin(2*math.Pi*float64(row)/period) }
	table := daily(rows, 3, func(row int, cells []float64) {
		for j, weight := range []float64{1, 0.7, -1.3} {
			cells[j] = weight*wave(row) + noise*rng.NormFloat64()
		}
	})
	model := must(hnfa.ParseModel([]byte("layers: [{units: 1, activation: linear, variance: [], lags: 2, persistent: true}]")))
	s := briefSample(t, must(model.Fit(t.Context(), table, hnfa.Options{Seed: 1})))
	for step, outlooks := range must(s.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series[0].Outlooks {
		o := outlooks[0]
		if width := (o.Quantiles[3] - o.Quantiles[1]) / (3.29 * noise); !within(o.Mean-wave(rows+step), 0.4) || !within(width-1, 0.3) {
			t.Fatalf("step %d is %.2f, want %.2f, and its interval is %.2f times that of the noise", step+1, o.Mean, wave(rows+step), width)
		}
	}
}

// A tank drains evenly, and is refilled at once.
func TestForecastsKeepUpWithALevelThatLeaps(t *testing.T) {
	t.Parallel()
	const rows, fitted, period = 400, 300, 47
	for seed := range uint64(2) {
		rng, level := newRand(seed), func(row int) float64 { return -2 * float64(row%period) }
		table := daily(rows, 2, func(row int, cells []float64) {
			cells[0], cells[1] = level(row)+rng.NormFloat64(), level(row)/10+0.3*rng.NormFloat64()
		})
		f := autoFit(t, rowsOf(table, counting(0, fitted)))
		for _, fit := range []*hnfa.Fit{f, briefSample(t, f)} {
			b := must(fit.Backtest(t.Context(), table, hnfa.BacktestOptions{From: dataset.Span{First: fitted + 1}}))
			var miss, width float64
			for k, row := range b.Rows {
				if o := b.Forecasters[0].Outlooks[k][0]; row%period > 0 {
					miss, width = miss+math.Abs(o.Mean-level(row))/(rows-fitted), width+(o.Quantiles[3]-o.Quantiles[1])/(rows-fitted)
				}
			}
			if !below(miss, 3) || !below(width, 15) {
				t.Errorf("table %d, sampled %t: between refills the forecasts miss by %.1f, and their intervals are %.1f wide", seed, fit.Sampled(), miss, width)
			}
		}
	}
}
