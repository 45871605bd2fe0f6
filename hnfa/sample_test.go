package hnfa_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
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
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Iterations: 2000}))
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

// nearlyExact has two Gaussian factors, of which the first column shows one almost without noise.
func nearlyExact() *mat.Dense {
	rng := newRand(4)
	var table mat.Dense
	table.Mul(normals(200, 2, rng), normals(2, 6, rng))
	table.Apply(func(_, j int, x float64) float64 { return x + min(0.01+float64(j), 0.5)*rng.NormFloat64() }, &table)
	return &table
}

func TestDefaultSampleRunsUntilItMixesThoughANoiseIsTiny(t *testing.T) {
	t.Parallel()
	f, last := fitPreset(t, "fa", nearlyExact()), hnfa.Progress{}
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Observer: func(p hnfa.Progress) { last = p }}))
	chains := s.Summary().Chains
	if !s.Summary().Converged || chains.Iterations > 2000 || last.Sweep <= chains.Iterations {
		t.Errorf("after %d sweeps: %s", last.Sweep, chains.Verdict)
	}
	for _, kind := range []string{"residual spread of", "largest loading of", "noise sigma of", "A sigma into layer 1 of"} {
		if !slices.ContainsFunc(chains.Traces, func(t hnfa.Trace) bool { return strings.HasPrefix(t.Name, kind) }) {
			t.Errorf("the verdict does not cover the %s anything", kind)
		}
	}
	// The chains wander among rotations, which would blur the weights towards 0 unless each draw were turned back.
	if got, want := mat.Norm(s.Weights()[0].Mean, 2), mat.Norm(f.Weights()[0].Mean, 2); !within(got/want-1, 0.03) {
		t.Errorf("the sample's weights have the norm %.3f, and the fit's %.3f", got, want)
	}
	if own, fits := s.Summary().Explained, f.Summary().Explained; slices.Equal(own, fits) || !floats.EqualApprox(own, fits, 0.05) {
		t.Errorf("the sample explains %.3f, and the fit %.3f", own, fits)
	}
}

func TestASampleGoesOn(t *testing.T) {
	t.Parallel()
	f := must(must(hnfa.Preset("fa", 6)).Fit(t.Context(), nearlyExact(), hnfa.Options{MaxSweeps: 30}))
	short := reopen(t, must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: 3, Warmup: 100, Iterations: 25})))
	before := short.Summary()
	if before.Converged || !says(short, "after 25 iterations each") {
		t.Fatal(before.Diagnosis)
	}
	longer := must(short.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Iterations: 200}))
	after := longer.Summary()
	if c := after.Chains; c.Chains != 3 || c.Iterations != 225 || !slices.Equal(c.Traces[0].Draws[2][:25], before.Chains.Traces[0].Draws[2]) ||
		slices.Equal(c.Traces[0].Draws[2][25:50], before.Chains.Traces[0].Draws[2]) {
		t.Errorf("%d chains of %d iterations, which should start with the old draws and go on with new ones", c.Chains, c.Iterations)
	}
	if len(after.Diagnosis) != len(before.Diagnosis) || !slices.Equal(after.Diagnosis[3:], before.Diagnosis[3:]) || !says(longer, "had not converged") {
		t.Errorf("the remarks were %q, and are %q", before.Diagnosis, after.Diagnosis)
	}
	checkSound(t, reopen(t, longer), nearlyExact())
	if _, err := short.Sample(t.Context(), hnfa.SampleOptions{Chains: 4}); err == nil {
		t.Error("three chains went on as four")
	}
}

// The source's variance falls steadily, so its slow part is near a random walk, and only the priors know its scale.
func TestASampleKeepsTheSpreadsAndTheDoubtOfSourcesThatTurnFreely(t *testing.T) {
	t.Parallel()
	in := problem("factors", 1) // whose sources are Gaussian
	model := must(hnfa.Preset("ifa", in.Columns))
	f := must(model.Fit(t.Context(), in.Table, hnfa.Options{Seed: 1, Sources: 3}))
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 200, Iterations: 400}))
	for j := range in.Columns {
		if got, want := stat.Mean(must(s.Spread(j)), nil), stat.StdDev(mat.Col(nil, j, in.Table), nil); !within(got/want-1, 0.06) {
			t.Errorf("column %d has the spread %.3f, and the standard deviation %.3f", j, got, want)
		}
	}
	if own, fixed := mat.Sum(must(s.Loadings(hnfa.Unrotated)).SD), mat.Sum(must(s.Loadings(hnfa.Varimax)).SD); !(own > 2*fixed) {
		t.Errorf("the doubt in the sources' own loadings is %.2f times that in a given rotation", own/fixed)
	}
}

func TestASampleKeepsTheStepsOfSourcesThatTurnFreely(t *testing.T) {
	t.Parallel()
	const rows, columns, step = 200, 3, 0.5
	rng, values := newRand(1), make([]float64, columns)
	model := must(hnfa.ParseModel([]byte("layers: [{units: 3, prune: false, activation: linear, variance: [], lags: 1, persistent: true}]")))
	f := must(model.Fit(t.Context(), daily(rows, columns, func(_ int, cells []float64) {
		for j := range values {
			values[j] += step * rng.NormFloat64()
		}
		copy(cells, values)
	}), hnfa.Options{Seed: 1}))
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 200, Iterations: 400}))
	for j := range columns {
		if got := stat.Mean(must(s.Spread(j)), nil); !within(got/step-1, 3/math.Sqrt(2*rows)) {
			t.Errorf("column %d has steps of %g, and the spread %.3f", j, step, got)
		}
	}
	own, again := must(s.Source(2, 0)).Mean, must(s.Transform(t.Context(), f.Table(), hnfa.UseOptions{})).Column("source_2_1")
	if apart := floats.Distance(own, again, 2) / floats.Norm(own, 2); !below(apart, 0.05) {
		t.Errorf("the transformed rows differ from the sample's own sources by %.3f of their size", apart)
	}
}

func TestASampleInTimeDoesNotWanderWithTheScalesOfItsSources(t *testing.T) {
	t.Parallel()
	const rows = 300
	rng, planted := newRand(1), make([]float64, rows)
	table := daily(rows, 4, func(t int, cells []float64) {
		planted[t] = math.Exp(-3*float64(t)/rows) * rng.NormFloat64()
		for j := range cells {
			cells[j] = planted[t] + 0.1*rng.NormFloat64()
		}
	})
	s := must(fitInTime(t, table).Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: 2, Warmup: 100, Iterations: 150}))
	for _, how := range []hnfa.Rotation{hnfa.Unrotated, hnfa.Varimax} {
		l := must(s.Loadings(how))
		for j, column := range table.Columns {
			want := stat.Correlation(table.Column(column), planted, nil)
			if mean, sd := math.Abs(l.Mean.At(j, 0)), l.SD.At(j, 0); !within(mean-want, 0.03) || !below(sd, 0.04) {
				t.Errorf("%s, column %d: the loading is %.3f ± %.3f, and %.3f was planted", how, j, mean, sd, want)
			}
		}
	}
	own, again := must(s.Source(2, 0)), must(s.Transform(t.Context(), table, hnfa.UseOptions{}))
	if apart := floats.Distance(own.Mean, again.Column("source_2_1"), 2) / floats.Norm(own.Mean, 2); !below(apart, 0.05) {
		t.Errorf("the transformed rows differ from the sample's own sources by %.3f of their size", apart)
	}
	if doubt := floats.Norm(again.Column("source_2_1_sd"), 2) / floats.Norm(own.SD, 2); !within(doubt-1, 0.2) {
		t.Errorf("their standard deviations are %.2f times the sample's own", doubt)
	}
}

func TestChainsGoOnFromWhereTheyWereThoughTheNoiseIsTiny(t *testing.T) {
	t.Parallel()
	const iterations, near = 100, 10
	s := must(fitPreset(t, "hnfa-hvs", products(200, 0)).Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 70, Iterations: iterations}))
	s = must(s.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 20, Iterations: near}))
	var rises []float64
	for _, trace := range s.Summary().Chains.Traces {
		for k := 0; strings.HasPrefix(trace.Name, "noise sigma") && k < len(trace.Draws); k++ {
			rises = append(rises, floats.Sum(trace.Draws[k][iterations:])/floats.Sum(trace.Draws[k][iterations-near:iterations]))
		}
	}
	if rise := stat.GeometricMean(rises, nil); !below(rise, 1.5) {
		t.Errorf("the noise of the gauss units rose by a factor of %.3g", rise)
	}
}
