package hnfa_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// sizedFactors has Gaussian sources whose loadings are of the given sizes, with random signs, and noise of sd 1.
func sizedFactors(rows, columns int, rng *rand.Rand, sizes ...float64) *mat.Dense {
	var table mat.Dense
	table.Mul(normals(rows, len(sizes), rng), matrix(len(sizes), columns, func(j, _ int) float64 { return math.Copysign(sizes[j], rng.NormFloat64()) }))
	table.Add(&table, normals(rows, columns, rng))
	return &table
}

// evidence is the mean likelihood of a table under so many sources, with noise of sd 1, over draws from the prior 0.5::4 of their weights.
func evidence(table *mat.Dense, sources int, rng *rand.Rand) float64 {
	const draws = 100_000
	rows, columns := table.Dims()
	var scatter, inverse mat.SymDense
	var factor mat.Cholesky
	scatter.SymOuterK(1, table.T())
	sum, weights := 0.0, mat.NewVecDense(columns, nil)
	for range draws {
		covariance := mat.NewSymDense(columns, nil)
		for i := range columns {
			covariance.SetSym(i, i, 1)
		}
		for range sources {
			for i := range columns {
				weights.SetVec(i, rng.NormFloat64())
			}
			covariance.SymRankOne(covariance, 0.25/distuv.Gamma{Alpha: 2, Beta: 2, Src: rng}.Rand(), weights)
		}
		factor.Factorize(covariance)
		_ = factor.InverseTo(&inverse)
		var product mat.Dense
		product.Mul(&inverse, &scatter)
		sum += math.Exp((mat.Trace(&scatter) - mat.Trace(&product) - float64(rows)*factor.LogDet()) / 2)
	}
	return sum / draws
}

func TestTheNumberOfSourcesFollowsTheMarginalLikelihoods(t *testing.T) {
	t.Parallel()
	rng := newRand(5)
	table := sizedFactors(25, 3, rng, 0.6)
	model := parse("layers: [{units: 3, activation: linear, variance_neurons: false, A: '0.5::4'}]\ndata: {scale: false, variance_neurons: false, bias: '0.0001', noise: '1'}")
	s := must(must(model.Fit(t.Context(), table, hnfa.Options{})).Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 200, Iterations: 2000}))
	got := s.Summary().Chains.Sources
	var want []float64
	for sources := range got {
		want = append(want, evidence(table, sources, rng)/math.Gamma(float64(sources+1)))
	}
	floats.Scale(1/floats.Sum(want), want)
	if len(got) < 3 || floats.Max(want) > 0.8 || !floats.EqualApprox(got, want, 0.04) {
		t.Errorf("the sample has the probabilities %.3f, and the marginal likelihoods give %.3f", got, want)
	}
}

func TestASampleCountsPlantedSources(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name        string
		third       float64 // the size of its loadings
		least, most float64 // of the probability that there are three sources or more
	}{{"absent", 0, 0, 0.3}, {"borderline", 0.23, 0.3, 0.95}, {"strong", 0.8, 0.99, 1.001}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			table := sizedFactors(300, 10, newRand(6), 1.5, 1, c.third)
			f := fitPreset(t, "fa", table)
			s := reopen(t, must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1})))
			if t.Log(f.Structure().Layers[1].Units, s.Summary().Diagnosis); !s.Summary().Converged || !says(s, "The number of linear sources is") {
				t.Fatal("the sample has not counted, or not mixed")
			}
			s = must(s.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 200, Iterations: 800})) // 100 effective draws leave an error of 0.05
			summary := s.Summary()
			p := summary.Chains.Sources
			if len(p) < 5 {
				t.Fatalf("the chains had room for %d sources", len(p)-1)
			}
			if three := floats.Sum(p[3:]); p[0]+p[1] > 0 || three < c.least || three > c.most || summary.Structure.Layers[1].Units != 2+int(math.Round(three)) {
				t.Errorf("the probabilities are %.3f, and %d sources are shown", p, summary.Structure.Layers[1].Units)
			}
			if !floats.EqualApprox(summary.Explained, f.Summary().Explained, 0.1) {
				t.Errorf("the sample explains %.2f, and the fit %.2f", summary.Explained, f.Summary().Explained)
			}
			checkSound(t, s, table)
		})
	}
}

func TestASourcesSigmaIsThatOfTheDrawsWhichHaveIt(t *testing.T) {
	t.Parallel()
	s := must(fitPreset(t, "fa", sizedFactors(300, 10, newRand(6), 1.5, 1, 0.23)).Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Iterations: 600}))
	if p := s.Summary().Chains.Sources; floats.MaxIdx(p) != 3 || p[2] < 0.1 {
		t.Fatalf("the probabilities are %.2f", p)
	}
	files := exported(t, s)
	weights, _, _ := zarrArray[float64](t, files, "posterior/A_2_to_1", 8)
	sigmas, _, _ := zarrArray[float64](t, files, "posterior/sigma_A_2_to_1_unit", 8)
	var present []float64
	for draw := range len(sigmas) / 3 {
		if weights[30*draw+2] != 0 {
			present = append(present, sigmas[3*draw+2])
		}
	}
	slices.Sort(present)
	for _, p := range []float64{0.25, 0.5, 0.75} {
		if got, want := s.Hyperparameters()[2].Posterior.Quantile(p), present[int(p*float64(len(present)))]; !within(got/want-1, 0.06) {
			t.Errorf("the quantile at %v is %.3f, and that of the draws which have the source %.3f", p, got, want)
		}
	}
}

func TestASamplesRemarksAreAboutItsOwnSources(t *testing.T) {
	t.Parallel()
	f := fitPreset(t, "fa", normals(100, 1, newRand(7))) // one column cannot tell a source from its noise, which the prior likes small
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 200, Iterations: 2000}))
	if !says(f, "No sources") || len(s.Summary().Shares) != 1 || says(s, "o sources") {
		t.Errorf("the fit says %q, and the sample of %d sources %q", f.Summary().Diagnosis, len(s.Summary().Shares), s.Summary().Diagnosis)
	}
}

func TestASourceThatASampleRegainsIsNotListedAsRemoved(t *testing.T) {
	t.Parallel()
	f := fitPreset(t, "fa", normals(100, 1, newRand(7)))
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 200, Iterations: 2000}))
	listed := func(f *hnfa.Fit) (sources int) {
		for _, h := range f.Hyperparameters() {
			if h.Prior == "A" && h.Unit >= 0 {
				sources++
			}
		}
		return sources
	}
	if units(s, 2) <= units(f, 2) || listed(f) == 0 || listed(s) != listed(f) {
		t.Errorf("the fit keeps %d sources and lists %d; the sample shows %d and lists %d", units(f, 2), listed(f), units(s, 2), listed(s))
	}
}

func TestASampleGoesOnCounting(t *testing.T) {
	t.Parallel()
	table := sizedFactors(100, 6, newRand(7), 1.5)
	s := must(fitPreset(t, "fa", table).Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 100, Iterations: 40}))
	for _, warmup := range []int{100, 10} { // the second is too short for flights
		before := s.Summary().Chains
		s = must(reopen(t, s).Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: warmup, Iterations: 40}))
		c := s.Summary().Chains
		last := c.Traces[len(c.Traces)-1]
		if c.Iterations != before.Iterations+40 || len(c.Sources) != len(before.Sources) || last.Name != "number of linear sources" || c.Sources[1] < 0.3 {
			t.Errorf("after %d iterations the probabilities are %.2f, and the last trace is the %s", c.Iterations, c.Sources, last.Name)
		}
	}
	checkSound(t, s, table)
	if files := exported(t, s); !strings.Contains(files["summary.json"], `"probability"`) || !strings.Contains(files["traces.json"], "number of linear sources") {
		t.Error("the export lacks the number of sources")
	}
}

func TestAFixedNumberOfSourcesIsNotCounted(t *testing.T) {
	t.Parallel()
	model := must(hnfa.Preset("fa", 6))
	model.Layers[0].Units, model.Layers[0].KeepAll = 3, true
	f := must(model.Fit(t.Context(), sizedFactors(100, 6, newRand(7), 1.5), hnfa.Options{}))
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Warmup: 100, Iterations: 20})).Summary()
	if s.Chains.Sources != nil || s.Structure.Layers[1].Units != 3 || slices.ContainsFunc(s.Diagnosis, func(remark string) bool { return strings.Contains(remark, "Counting") }) {
		t.Errorf("%d sources, and %q", s.Structure.Layers[1].Units, s.Diagnosis)
	}
}

func TestSourcesAreCountedInTime(t *testing.T) {
	t.Parallel()
	table := wandering(120, 0.9, 3)
	model := parse("layers: [{units: 3, activation: linear, variance: [], lags: 1, persistent: true}]\ndata: {persistent: true}")
	f := must(model.Fit(t.Context(), table, hnfa.Options{Seed: 1}))
	s := reopen(t, must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 300, Iterations: 100})))
	if p := s.Summary().Chains.Sources; len(p) != 4 || p[0] > 0 || p[1] < 0.5 {
		t.Fatalf("one planted source has the probabilities %.2f", p)
	}
	if sources := must(s.Transform(t.Context(), table, hnfa.UseOptions{})); len(sources.Columns) != 2 || !within(s.Dynamics()[0].Mean.At(0, 0)-0.9, 0.15) {
		t.Errorf("the sample shows %q, with the persistence %.2f", sources.Columns, s.Dynamics()[0].Mean.At(0, 0))
	}
	next := func(f *hnfa.Fit) hnfa.Outlook {
		return must(f.Forecast(t.Context(), table, hnfa.ForecastOptions{})).Series[0].Outlooks[0][3]
	}
	if got, want := next(s), next(f); !within(got.Mean-want.Mean, want.SD/3) || !within(got.SD/want.SD-1, 0.25) {
		t.Errorf("the sample forecasts %.2f ± %.2f, and its fit %.2f ± %.2f", got.Mean, got.SD, want.Mean, want.SD)
	}
	must(s.Simulate(20, 1))
	must(s.Score(t.Context(), table, hnfa.UseOptions{}))
}

// Under the prior of hvs a source cannot be small, so one comes or goes only if the others rearrange.
func TestChainsThatCannotAgreeOnANumberGiveUpCounting(t *testing.T) {
	t.Parallel()
	table := must(dataset.Example("macro"))
	f := must(must(hnfa.Preset("hvs", len(table.Columns))).Fit(t.Context(), table, hnfa.Options{Seed: 1}))
	for _, c := range []struct{ warmup, iterations, spent int }{{200, 300, 200 + 256}, {512, 20, 512 / 2}} {
		var last hnfa.Progress
		s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: c.warmup, Iterations: c.iterations, Observer: func(p hnfa.Progress) {
			if p.Fraction < last.Fraction || p.Sweep <= last.Sweep {
				t.Errorf("the progress went from %v to %v", last, p)
			}
			last = p
		}}))
		if got := s.Summary().Chains; got.Sources != nil || got.Iterations != c.iterations || units(s, 2) != units(f, 2) || !says(s, "came and went did not mix") {
			t.Errorf("%d sources after %d iterations, and %q", units(s, 2), got.Iterations, s.Summary().Diagnosis)
		}
		if spent := last.Sweep - c.warmup - c.iterations; spent != c.spent {
			t.Errorf("with a warm-up of %d, they gave up after %d iterations", c.warmup, spent)
		}
	}
}
