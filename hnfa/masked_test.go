package hnfa_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// The effects here are clear, but lie behind something else: a source, a trend, a skew or many levels.

// withInputs has some targets a, b and so on, and then the inputs z and junk, which row is given as standard Gaussians.
func withInputs(rows, targets int, seed uint64, row func(t int, cells []float64, normal func() float64)) *dataset.Table {
	rng, values := newRand(seed), mat.NewDense(rows, targets+2, nil)
	for t := range rows {
		cells := values.RawRowView(t)
		cells[targets], cells[targets+1] = rng.NormFloat64(), rng.NormFloat64()
		row(t, cells, rng.NormFloat64)
	}
	names := slices.Concat([]string{"a", "b", "c", "d", "e"}[:targets], []string{"z", "junk"})
	return must(must(dataset.New(names, values)).Apply(dataset.Options{Inputs: []string{"z", "junk"}}))
}

// swayed has five columns with one strong source. Functions of z multiply that, and the noise of b.
func swayed(rows int, source, noise func(z float64) float64, seed uint64) *dataset.Table {
	return withInputs(rows, 5, seed, func(_ int, cells []float64, normal func() float64) {
		signal := 1.6 * normal() * source(cells[5])
		for j := range 5 {
			cells[j] = signal + 0.5*normal()
		}
		cells[1] = signal + 0.5*normal()*noise(cells[5])
	})
}

func level(float64) float64 { return 1 }

func TestAnInputIsFoundThatWidensOnlyASourceOrOnlyTheNoiseBesideOne(t *testing.T) {
	t.Parallel()
	rising, valley := func(z float64) float64 { return math.Exp(z / 2) }, func(z float64) float64 { return 0.2 + math.Abs(z) }
	for _, c := range []struct {
		name          string
		source, noise func(float64) float64
		b, c          bool // whether z drives their variances
	}{{"neither", level, level, false, false}, {"the noise", level, rising, true, false}, {"the source", rising, level, true, true}, {"at both ends", valley, level, true, true}} {
		for seed := range uint64(2) {
			f := must(hnfa.AutoFit(t.Context(), swayed(600, c.source, c.noise, seed), hnfa.Options{Seed: seed}))
			ofB, ofC := relevanceOf(f, "b", "variance"), relevanceOf(f, "c", "variance")
			if (ofB["z"].Share > 0.5) != c.b || (ofC["z"].Share > 0.5) != c.c || ofB["junk"].Share > 0.1 {
				t.Errorf("%s, seed %d: the variance of b has %v, and that of c %v", c.name, seed, ofB, ofC)
			}
		}
	}
}

func TestACurveIsFoundBehindATrend(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		table := withInputs(400, 1, seed, func(t int, cells []float64, normal func() float64) {
			cells[0] = float64(t)/10 + 1.5*math.Abs(cells[1]) + 0.3*normal()
		})
		table.Options.Time = "rows"
		f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: seed}))
		mean, variance := relevanceOf(f, "a", "mean")["z"].Share, relevanceOf(f, "a", "variance")["z"].Share
		if !within(mean/0.006-1, 0.3) || variance > 0.15 { // the curve has the variance 0.82, and the trend 133
			t.Errorf("seed %d: z has %.4f of the mean, and %.2f of the variance", seed, mean, variance)
		}
	}
}

func TestATargetIsReshapedOnlyForSkewThatItsInputsDoNotExplain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		target func(z, noise float64) float64
		kind   string
	}{
		"a sum":     {func(z, noise float64) float64 { return 2 + 3*z + noise/2 }, "positive"},
		"a product": {func(z, noise float64) float64 { return math.Pow(z, 1.5) * math.Exp(noise/2) }, "positive, skewed"},
	} {
		f := fitPreset(t, "fa", withInputs(600, 1, 1, func(_ int, cells []float64, normal func() float64) {
			cells[1] = math.Exp(cells[1])
			cells[0] = c.target(cells[1], normal())
		}))
		if kind := f.Kinds()[0]; kind != c.kind {
			t.Errorf("%s of a log-normal input is %s", name, kind)
		}
	}
}

func TestACurveIsFoundBesideManyLevels(t *testing.T) {
	t.Parallel()
	const levels = 40
	effects := normals(levels, 1, newRand(1))
	table := func(rows int, seed uint64) *dataset.Table {
		table := withInputs(rows, 1, seed, func(t int, cells []float64, normal func() float64) {
			cells[0], cells[2] = effects.At(t%levels, 0)+1.5*math.Sin(2*cells[1])+normal()/2, float64(t%levels)
		})
		return must(table.Apply(dataset.Options{Inputs: table.Options.Inputs, Categorical: []string{"junk"}}))
	}
	f := must(hnfa.AutoFit(t.Context(), table(600, 2), hnfa.Options{Seed: 1}))
	if errors := must(f.Predict(t.Context(), table(600, 3), []string{"a"}, hnfa.UseOptions{})).Accuracy[0].Fit; errors.RMSE > 0.62 {
		t.Errorf("beside noise of 0.5, the errors are %+v", errors)
	}
}

func TestMoreRowsBringTheSourcesThatTheyShow(t *testing.T) {
	t.Parallel()
	rng := newRand(1)
	sources := normals(800, 2, rng)
	table := matrix(800, 6, func(i, j int) float64 {
		return sources.At(i, 0) + float64(min(i/200, 1)*(j%2*2-1))*0.5*sources.At(i, 1) + 0.5*rng.NormFloat64()
	})
	first := fitPreset(t, "fa", table.Slice(0, 200, 0, 6))
	f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: 1, From: first}))
	if before, after := first.Structure().Layers[1].Units, f.Structure().Layers[1].Units; before != 1 || after != 2 {
		t.Errorf("the first rows have %d sources, and all of them %d", before, after)
	}
}

func TestCopiedRowsAreNamedButAnswersThatAgreeAreNot(t *testing.T) {
	t.Parallel()
	own := questionnaire(100, 0.9, 1)
	copied := fitPreset(t, "fa", matrix(400, 12, func(i, j int) float64 { return own.At(i%100, j) }))
	coarse := fitPreset(t, "fa", matrix(100, 3, func(i, j int) float64 { return math.Round(own.At(i, j) / float64(j+1)) }))
	if !says(copied, "75% of the rows are exact copies") || says(coarse, "copies") {
		t.Error(copied.Summary().Diagnosis, coarse.Summary().Diagnosis)
	}
}
