package hnfa_test

import (
	"math"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func TestAFitDoubtsTheSigmasOfVariancesAboutAsASampleDoes(t *testing.T) {
	t.Parallel()
	rng, slow := newRand(1), 0.0
	table := daily(1000, 2, func(_ int, cells []float64) {
		slow = 0.95*slow + 0.3*rng.NormFloat64()
		cells[0], cells[1] = rng.NormFloat64()*math.Exp(slow/2), rng.NormFloat64()*math.Exp(rng.NormFloat64()/2)
	})
	f := must((&hnfa.Model{Data: hnfa.Data{Persistent: true}}).Fit(t.Context(), table, hnfa.Options{Seed: 1}))
	sampled := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: 2, Iterations: 500})).Hyperparameters()
	width := func(s hnfa.Sigma) float64 { return math.Log(s.Quantile(0.95) / s.Quantile(0.05)) }
	for k, h := range f.Hyperparameters() {
		if ratio := width(h.Posterior) / width(sampled[k].Posterior); h.Unit >= 0 && !(ratio > 0.5 && ratio < 2.2) {
			t.Errorf("the interval of the %s of column %d is %.2f times as wide as the sample's", h.Prior, h.Unit+1, ratio)
		}
	}
}

// A Gaussian cell gives Fisher's information ½ on its log variance, so a slope on a standardised input has the standard error √(2/n).
func TestAWeightOnAVarianceHasItsStandardError(t *testing.T) {
	t.Parallel()
	const rows = 800
	x := normals(rows, 2, newRand(1))
	table := must(dataset.New([]string{"y", "wild"}, matrix(rows, 2, func(i, j int) float64 { return x.At(i, j) * math.Exp(x.At(i, 1)/2*float64(1-j)) })))
	table.Options.Inputs = []string{"wild"}
	weights := must((&hnfa.Model{}).Fit(t.Context(), table, hnfa.Options{Seed: 1})).WithoutData().Weights()
	if b := weights[len(weights)-1]; b.Matrix != "B" || !within(b.SD.At(0, 0)/math.Sqrt(2.0/rows)-1, 0.15) {
		t.Errorf("the weight of %s has the sd %.4f, not %.4f", b.Matrix, b.SD.At(0, 0), math.Sqrt(2.0/rows))
	}
}
