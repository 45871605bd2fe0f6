package hnfa_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
)

// The counts come twice, as do the readings, and the sampler takes the noise of all those far below their windows and bins.
func TestGapsAmongColumnsThatRepeatOneAnotherAreFilledWithinReason(t *testing.T) {
	t.Parallel()
	const rows = 90
	for seed := range uint64(4) {
		rng, truth := newRand(seed), mat.NewDense(rows, 8, nil)
		for row := range rows {
			warmth, busy := rng.NormFloat64(), rng.NormFloat64()
			high, low := math.Round(6*math.Exp(0.4*warmth)), math.Round(4*math.Exp(0.3*warmth+0.3*rng.NormFloat64()))
			riders, weekday := math.Round(300+50*warmth+50*busy), max(math.Copysign(1, busy+0.5), 0)
			truth.SetRow(row, []float64{high, high, low, low, riders, riders, weekday, weekday})
		}
		table := mat.DenseCopyOf(truth)
		table.Apply(func(_, _ int, x float64) float64 {
			if rng.Float64() < 0.15 {
				return math.NaN()
			}
			return x
		}, table)
		for _, c := range must(autoFit(t, table).Impute(t.Context(), table, truth, hnfa.UseOptions{})).Cells {
			if span := mat.Max(truth.ColView(c.Column)) - mat.Min(truth.ColView(c.Column)); !within(c.Mean-c.Truth, span) || !below(c.SD, span) {
				t.Fatalf("table %d: the gap %+v is in a column that spans %g", seed, c, span)
			}
		}
	}
}

func TestAnswersThatDetermineAnotherHaveSources(t *testing.T) {
	t.Parallel()
	const rows = 240
	for seed := range uint64(3) {
		rng, table := newRand(seed), mat.NewDense(rows, 3, nil)
		for row := range rows {
			merit := rng.NormFloat64()
			offer := func(bar float64) float64 { return max(math.Copysign(1, merit+0.6*rng.NormFloat64()-bar), 0) }
			a, b := offer(0.4), offer(0.9)
			table.SetRow(row, []float64{a, b, b - a})
		}
		p := must(autoFit(t, table).Predict(t.Context(), table, []string{"x2"}, hnfa.UseOptions{}))
		if a := p.Accuracy[0]; !below(a.Fit.NLPD, 0.7*a.Baseline.NLPD) {
			t.Errorf("table %d: the second answer is predicted with %+v", seed, a)
		}
	}
}
