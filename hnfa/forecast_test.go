package hnfa_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// So few rows leave the persistence of values and of variances in doubt, and a few draws would make far tails that are theirs alone.
func TestSamplesOfOnePosteriorForecastAlike(t *testing.T) {
	t.Parallel()
	table := wandering(60, 0.8, 2)
	table.Values.Apply(func(_, _ int, x float64) float64 { return math.Exp(x / 10) }, table.Values)
	f := fitInTime(t, must(table.Apply(dataset.Options{Log: []string{dataset.All}})))
	var widths, sds []float64
	for seed := range uint64(4) {
		s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: seed, Warmup: 200, Iterations: 1000}))
		o := must(s.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 20})).Series[0].Outlooks[19][3]
		widths, sds = append(widths, math.Log(o.Quantiles[3]/o.Quantiles[1])), append(sds, o.SD)
		if !(o.Quantiles[1] < o.Mean && o.Mean < o.Quantiles[3]) {
			t.Errorf("seed %d has the outlook %v", seed, o)
		}
	}
	if !(floats.Max(widths) < 1.15*floats.Min(widths)) || !(floats.Max(sds) < 2*floats.Min(sds)) {
		t.Errorf("the 90%% intervals are %.2f wide, and the sds are %.2f", widths, sds)
	}
}

func TestTheMomentsOfALoggedColumnAreALogNormals(t *testing.T) {
	t.Parallel()
	const sigma = 0.5
	rng := newRand(3)
	table := must(daily(5000, 1, func(_ int, cells []float64) { cells[0] = math.Exp(sigma * rng.NormFloat64()) }).Apply(dataset.Options{Log: []string{dataset.All}}))
	f := must(parse("layers: []\ndata: {variance_neurons: false}").Fit(t.Context(), table, hnfa.Options{}))
	o, mean := must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{})).Series[0].Outlooks[0][0], math.Exp(sigma*sigma/2)
	if sd := mean * math.Sqrt(math.Expm1(sigma*sigma)); !within(o.Mean/mean-1, 0.02) || !within(o.SD/sd-1, 0.04) {
		t.Errorf("%.3f ± %.3f, not %.3f ± %.3f", o.Mean, o.SD, mean, sd)
	}
}
