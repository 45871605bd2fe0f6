package hnfa_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// itemLoading is that of an item of a questionnaire on its own trait, which is item/4. Every fourth is reversed.
func itemLoading(item int) float64 {
	return []float64{1, 1, 1, -1}[item%4] * (0.8 - 0.07*float64(item/4))
}

// questionnaire has four items for each of three traits, whose correlations are all r.
func questionnaire(rows int, r float64, seed uint64) *mat.Dense {
	rng := newRand(seed)
	s := normals(rows, 4, rng)
	return matrix(rows, 12, func(i, j int) float64 {
		trait, loading := math.Sqrt(1-r)*s.At(i, j/4)+math.Sqrt(r)*s.At(i, 3), itemLoading(j)
		return float64(1+j) * (loading*trait + math.Sqrt(1-loading*loading)*rng.NormFloat64())
	})
}

// traitsAlone counts the traits that have a source of their own.
func traitsAlone(loadings *mat.Dense) int {
	traits := map[int]bool{}
	for j := range loadings.RawMatrix().Cols {
		column := mat.Col(nil, j, loadings)
		for trait := range 3 {
			if floats.Norm(column[4*trait:][:4], 2) > 0.97*floats.Norm(column, 2) {
				traits[trait] = true
			}
		}
	}
	return len(traits)
}

func checkSimple(t *testing.T, name string, l *hnfa.Loadings) {
	t.Helper()
	want := matrix(12, 3, func(i, j int) float64 {
		if i/4 != j {
			return 0
		}
		return itemLoading(i)
	})
	if len(l.Sources) != 3 || !mat.EqualApprox(l.Mean, want, 0.08) || !(mat.Min(l.SD) > 0.003 && mat.Max(l.SD) < 0.05) {
		t.Errorf("%s: the loadings are\n%.2f, with the sds\n%.3f", name, mat.Formatted(l.Mean), mat.Formatted(l.SD))
	}
}

func TestFreeSourcesComeOutSimple(t *testing.T) {
	t.Parallel()
	table := questionnaire(2000, 0, 1)
	f := fitPreset(t, "fa", table)
	own := must(f.Loadings(""))
	checkSimple(t, "the fit", own)
	checkSimple(t, "without data", must(f.WithoutData().Loadings("")))
	sample := must(f.Sample(t.Context(), hnfa.SampleOptions{Chains: 2, Warmup: 20, Iterations: 60}))
	checkSimple(t, "a sample", must(sample.Loadings("")))
	checkSimple(t, "its own sources", must(sample.Loadings(hnfa.Unrotated)))
	if drives := slices.Sorted(slices.Values(f.Summary().Shares[0].Drives)); !slices.Equal(drives, []string{"x1", "x2", "x3", "x4"}) {
		t.Errorf("the first source drives %v", drives)
	}
	sources := must(f.Transform(t.Context(), table, hnfa.UseOptions{}))
	if !floats.EqualApprox(sources.Column("source_2_2"), must(f.Source(2, 1)).Mean, 0.02) {
		t.Error("the rows' sources were not turned with the weights")
	}
	if again := must(f.Model().Fit(t.Context(), table, hnfa.Options{From: f, MaxSweeps: 1})); !below(again.Cost(), f.Cost()+0.5) {
		t.Errorf("a sweep more takes the cost from %.2f to %.2f", f.Cost(), again.Cost())
	}
}

func TestSourcesOfVarianceComeOutSimple(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		rng := newRand(seed)
		latent := normals(600, 3, rng)
		f := fitPreset(t, "hvs", matrix(600, 10, func(i, j int) float64 {
			return latent.At(i, 2) + 0.5*math.Exp(0.7*latent.At(i, j/5))*rng.NormFloat64()
		}))
		k := slices.IndexFunc(f.Weights(), func(w hnfa.Weights) bool { return w.From == 3 && w.To == 1 })
		b := f.Weights()[k].Mean
		for j := range 10 { // each has −1.4 from one source, and 0 from the other
			if row := b.RawRowView(j); len(row) != 2 || min(math.Abs(row[0]), math.Abs(row[1])) > 0.3 || floats.Norm(row, 2) < 0.9 {
				t.Fatalf("seed %d: the weights are\n%.2f", seed, mat.Formatted(b.T()))
			}
		}
	}
}

func TestASourceOfVarianceDrivesOnlyWhatItMoves(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		x := normals(800, 11, newRand(seed))
		table := matrix(800, 8, func(i, j int) float64 {
			return x.At(i, 8+j/4) + 0.5*x.At(i, j)*math.Exp(0.7*x.At(i, 10)*float64(1-j%4/2))
		})
		drives := fitPreset(t, "hvs", table).Summary().Shares[2].Drives
		if slices.Sort(drives); !slices.Equal(drives, []string{"x1", "x2", "x5", "x6"}) {
			t.Errorf("seed %d: it drives %q", seed, drives)
		}
	}
}

func TestNoGaussUnitStandsInForASourceThatWasNotAskedFor(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		if f := must(hnfa.AutoFit(t.Context(), questionnaire(500, 0, seed), hnfa.Options{Sources: 2})); strings.HasPrefix(chosen(f), "hnfa") {
			t.Errorf("seed %d: %s has %+v", seed, chosen(f), f.Structure().Layers)
		}
	}
	if f := must(hnfa.AutoFit(t.Context(), curved(400, 1), hnfa.Options{Sources: 2})); !strings.HasPrefix(chosen(f), "hnfa") {
		t.Errorf("the curves of two sources are fitted by %s", chosen(f))
	}
}

func TestASourceThatTheRowsDoNotNeedDrivesNothing(t *testing.T) {
	t.Parallel()
	f := must(must(hnfa.Preset("fa", 12)).Fit(t.Context(), questionnaire(1000, 0, 2), hnfa.Options{Seed: 1, Sources: 6}))
	shares := f.Summary().Shares
	if last := shares[len(shares)-1]; len(shares[2].Drives) != 4 || len(last.Drives) > 0 {
		t.Errorf("the shares are %+v", shares)
	}
}

func TestASampleKeepsTheSimpleStructureOfSourcesWithVarianceNeurons(t *testing.T) {
	t.Parallel()
	f := must(must(hnfa.Preset("ifa", 12)).Fit(t.Context(), questionnaire(300, 0, 6), hnfa.Options{Seed: 1, Sources: 3}))
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: 2, Warmup: 200, Iterations: 100}))
	if got, want := must(s.Loadings(hnfa.Unrotated)).Mean, must(f.Loadings(hnfa.Unrotated)).Mean; !mat.EqualApprox(got, want, 0.06) {
		t.Errorf("the sample's loadings are\n%.2f, and the fit's\n%.2f", mat.Formatted(got), mat.Formatted(want))
	}
}

func TestObliminFindsCorrelatedTraits(t *testing.T) {
	t.Parallel()
	l := must(fitPreset(t, "fa", questionnaire(3000, 0.4, 2)).Loadings(hnfa.Oblimin))
	checkSimple(t, "oblimin", l)
	if want := mat.NewSymDense(3, []float64{1, 0.4, 0.4, 0.4, 1, 0.4, 0.4, 0.4, 1}); !mat.EqualApprox(l.Correlations, want, 0.06) {
		t.Errorf("the correlations are\n%.2f", mat.Formatted(l.Correlations))
	}
}

func TestAPeriodIsPutDownToItsSource(t *testing.T) {
	t.Parallel()
	table := questionnaire(1500, 0, 3)
	for i := 100; i < 110; i++ { // the third trait runs wild
		shock := float64(10*(i%2) - 5)
		for j := 8; j < 12; j++ {
			table.Set(i, j, table.At(i, j)+float64(1+j)*itemLoading(j)*shock)
		}
	}
	f := fitPreset(t, "fa", withGaps(table, 0.02, 1))
	third := floats.MaxIdx(must(f.Loadings("")).Mean.RawRowView(8))
	if a := must(f.Attribute(dataset.Span{First: 101, Last: 110}, nil)); !below(0.8*(1-a.Noise), a.Sources[third].Share) || !below(1.5, a.Spread) {
		t.Errorf("in the wild period: %+v", a)
	}

	// The portfolio x1 + x2/2 is 1.6 times the first trait, plus noise of variance 0.72.
	first := floats.MaxIdx(must(f.Loadings("")).Mean.RawRowView(0))
	a := must(f.Attribute(dataset.Span{}, &hnfa.Portfolio{Weights: map[string]float64{"x1": 1, "x2": 0.5}}))
	if !within(a.Sources[first].Share-2.56/3.28, 0.04) || !within(a.Noise-0.72/3.28, 0.04) || !within(a.Spread-1, 1e-9) ||
		!within(a.Columns[0]-0.5, 0.03) || !within(floats.Sum(a.Columns[:2])-1, 1e-9) {
		t.Errorf("of the portfolio: %+v", a)
	}
	if whole := must(f.Attribute(dataset.Span{}, nil)); !within(1-whole.Noise-stat.Mean(f.Summary().Explained, nil), 0.02) {
		t.Errorf("over all rows the noise has %.3f, but the columns are explained by %.3f", whole.Noise, f.Summary().Explained)
	}
	if _, err := f.Attribute(dataset.Span{}, &hnfa.Portfolio{Weights: map[string]float64{"gold": 1}}); err == nil {
		t.Error("took a weight for no column")
	}
}

// Respondents differ in how far out they answer, so every source has variance neurons that pay, and the fit
// has some direction in which they pay a little more.
func TestSourcesWithVarianceNeuronsComeOutSimpleWhereTheDataLetThem(t *testing.T) {
	t.Parallel()
	table, rng := questionnaire(2000, 0, 4), newRand(5)
	for i := range 2000 {
		floats.Scale(math.Exp(0.25*rng.NormFloat64()), table.RawRowView(i))
	}
	for _, preset := range []string{"ifa", "hvs"} {
		f := must(must(hnfa.Preset(preset, 12)).Fit(t.Context(), table, hnfa.Options{Seed: 1, Sources: 3}))
		checkSimple(t, preset, must(f.Loadings("")))
		sources := must(f.Transform(t.Context(), table, hnfa.UseOptions{}))
		if !floats.EqualApprox(sources.Column("source_2_2"), must(f.Source(2, 1)).Mean, 0.05) {
			t.Errorf("%s: the rows' sources were not turned with the weights", preset)
		}
		checkSimple(t, "a sample of "+preset, must(must(f.Sample(t.Context(), hnfa.SampleOptions{Chains: 2, Warmup: 20, Iterations: 60})).Loadings("")))
	}
}

// In few rows, the fit can point its sources at the respondents who answer farthest out.
func TestAFewExtremeRespondentsDoNotMixTheTraits(t *testing.T) {
	t.Parallel()
	const rows = 400
	for seed := range uint64(12) {
		table, rng := questionnaire(rows, 0, 10+seed), newRand(seed)
		for i := range rows {
			answers := table.RawRowView(i)
			floats.Scale(math.Exp(0.4*rng.NormFloat64()), answers)
			for j, x := range answers {
				answers[j] = min(max(math.Round(x/float64(1+j)*1.4), -2), 2)
			}
		}
		loadings := must(must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: 1, Sources: 3})).Loadings("")).Mean
		if traitsAlone(loadings) != 3 {
			t.Errorf("seed %d: the loadings are\n%.2f", seed, mat.Formatted(loadings))
		}
	}
}

func TestASpikySourceKeepsItsDirectionWhileTheTraitsTurn(t *testing.T) {
	t.Parallel()
	table, rng := questionnaire(2000, 0, 6), newRand(7)
	spikes := make([]float64, 2000)
	for i := range spikes {
		spikes[i] = rng.NormFloat64() * math.Exp(rng.NormFloat64()-1)
		for j := range 12 { // it lies across all the traits
			table.Set(i, j, table.At(i, j)+float64(1+j)*spikes[i]*(0.5*itemLoading(j)+0.4*float64(j%2)))
		}
	}
	f := must(must(hnfa.Preset("ifa", 12)).Fit(t.Context(), table, hnfa.Options{Seed: 1, Sources: 4}))
	loadings, spiky := must(f.Loadings("")).Mean, 0
	for j := range 4 {
		if math.Abs(stat.Correlation(must(f.Source(2, j)).Mean, spikes, nil)) > 0.85 {
			spiky++
		}
	}
	if traits := traitsAlone(loadings); spiky != 1 || traits != 3 {
		t.Errorf("%d sources are the spikes, and %d traits have a source of their own:\n%.2f", spiky, traits, mat.Formatted(loadings))
	}
}

func TestSourcesThatFeedGaussUnitsComeOutSimple(t *testing.T) {
	t.Parallel()
	base := questionnaire(1000, 0, 8)
	table := matrix(1000, 13, func(i, j int) float64 {
		if j < 12 {
			return base.At(i, j)
		}
		trait := base.At(i, 0) + base.At(i, 1)/2 + base.At(i, 2)/3
		return math.Exp(-trait*trait/8) + 0.05*math.Sin(float64(i*i))
	})
	f := must(must(hnfa.Preset("hnfa", 13)).Fit(t.Context(), table, hnfa.Options{Seed: 1, Sources: 3}))
	if f.Structure().Layers[1].Units == 0 {
		t.Fatal("the fit has no gauss units")
	}
	own, turned := must(f.Loadings("")), must(f.Loadings(hnfa.Varimax))
	for j := range 3 {
		factor, best := mat.Col(nil, j, turned.Mean), 0.0
		for k := range own.Sources {
			source := mat.Col(nil, k, own.Mean)
			best = max(best, math.Abs(floats.Dot(factor, source))/floats.Norm(factor, 2)/floats.Norm(source, 2))
		}
		if best < 0.97 {
			t.Errorf("no source is nearer to factor %d than %.2f:\n%.2f", j+1, best, mat.Formatted(own.Mean))
		}
	}
}
