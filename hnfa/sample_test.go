package hnfa_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func TestSampleMatchesAConjugatePosterior(t *testing.T) {
	t.Parallel()
	// With a flat prior on the mean, the precision is Gamma((α + n − 1)/2, (α·w² + Σ(x − x̄)²)/2).
	const rows = 12
	table := normals(rows, 1, newRand(1))
	f := must(parse("layers: []\ndata: {scale: false, variance_neurons: false, bias: '1000', noise: '0.5::3'}").Fit(t.Context(), table, hnfa.Options{}))
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{}))
	exact := distuv.Gamma{Alpha: (3 + rows - 1) / 2.0, Beta: (3*0.25 + (rows-1)*stat.Variance(mat.Col(nil, 0, table), nil)) / 2}
	chains := s.Summary().Chains
	for _, p := range []float64{0.1, 0.5, 0.9} {
		sigma, share := 1/math.Sqrt(exact.Quantile(1-p)), 0.0
		for _, draws := range chains.Traces[0].Draws {
			for _, x := range draws {
				if x < sigma {
					share += 1 / float64(chains.Chains*chains.Draws)
				}
			}
		}
		if kept := s.Hyperparameters()[0].Posterior.Quantile(p); !within(share-p, 0.03) || !within(kept/sigma-1, 0.08) {
			t.Errorf("the %g quantile of sigma is %.3f; %.3f of the trace lies below it, and the kept draws put it at %.3f", p, sigma, share, kept)
		}
	}
	if !s.Summary().Converged || !says(s, "have mixed") || !says(s, "conditional on the structure") || !math.IsNaN(s.Cost()) {
		t.Errorf("%v", s.Summary().Diagnosis)
	}
}

func TestSampledSourcesAreAligned(t *testing.T) {
	t.Parallel()
	rng := newRand(2)
	sources := matrix(400, 3, func(int, int) float64 { return rng.NormFloat64() * math.Exp(0.7*rng.NormFloat64()) })
	var table mat.Dense
	table.Mul(sources, normals(3, 8, rng))
	table.Apply(func(_, _ int, x float64) float64 { return x + 0.2*rng.NormFloat64() }, &table)
	f := fitPreset(t, "ifa", &table)
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Iterations: 100}))
	for j := range 3 {
		got, best := must(s.Source(2, j)).Mean, 0.0
		for k := range 3 {
			best = max(best, math.Abs(stat.Correlation(got, mat.Col(nil, k, sources), nil)))
		}
		if r := stat.Correlation(got, must(f.Source(2, j)).Mean, nil); !below(0.98, r) || !below(0.97, best) {
			t.Errorf("source %d has a correlation of %.3f with the fit's, and %.3f with a planted one", j, r, best)
		}
	}
}

func TestInterruptKeepsTheDraws(t *testing.T) {
	t.Parallel()
	table, _ := stormy(100, 3)
	f := fitPreset(t, "hvs", table)
	sample := func(stop int) (*hnfa.Fit, error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		return f.Sample(ctx, hnfa.SampleOptions{Warmup: 10, Iterations: 1_000_000, Observer: func(p hnfa.Progress) {
			if p.Sweep == stop {
				cancel()
			}
		}})
	}
	if s, err := sample(5); s != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("during the warm-up: %v", err)
	}
	s, err := sample(140)
	if s == nil || !errors.Is(err, context.Canceled) || !s.Summary().Interrupted || s.Summary().Chains.Draws != 130 || s.Summary().Converged {
		t.Fatalf("after 130 iterations: %v", err)
	}
	checkSound(t, reopen(t, s), table)
}

func TestASampleClaimsNoMoreThanItShows(t *testing.T) {
	t.Parallel()
	table := must(dataset.New([]string{"mg/l"}, mat.NewDense(6, 1, []float64{0.3, -1.2, 0.8, 2.1, -0.4, 0.1})))
	alone := &hnfa.Model{Data: hnfa.Data{NoVarianceNeurons: true}}
	fit := must(alone.Fit(t.Context(), table, hnfa.Options{MaxSweeps: 1}))
	for chains, mixed := range map[int]bool{1: false, 2: true} {
		sample := must(fit.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: chains, Iterations: 1000}))
		if s := sample.Summary(); s.Converged != mixed || !strings.Contains(strings.Join(s.Diagnosis, " "), "had not converged") {
			t.Errorf("%d chains: converged %v, and %q", chains, s.Converged, s.Diagnosis)
		}
		if traces := exported(t, sample)["traces.json"]; !strings.Contains(traces, "spread of mg∕l") {
			t.Errorf("ArviZ would refuse the names in %.60s", traces)
		}
	}
}
