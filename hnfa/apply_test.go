package hnfa_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// gaussianTruth is a factor analysis of a long table, and the Gaussian that the table came from.
func gaussianTruth(t *testing.T) (*hnfa.Fit, *distmv.Normal) {
	t.Helper()
	table, loadings := factors(8000, 6, 2, 0.5, 21)
	var covariance mat.SymDense
	covariance.SymOuterK(1, loadings.T())
	for j := range 6 {
		covariance.SetSym(j, j, covariance.At(j, j)+0.25)
	}
	normal, _ := distmv.NewNormal(make([]float64, 6), &covariance, newRand(1))
	return fitPreset(t, "fa", table), normal
}

func TestPredictionsMatchAKnownGaussian(t *testing.T) {
	t.Parallel()
	f, normal := gaussianTruth(t)
	truth := mat.NewDense(20, 6, nil)
	for i := range 20 {
		normal.Rand(truth.RawRowView(i))
	}
	scores := must(f.Score(t.Context(), truth, hnfa.UseOptions{}))
	for i, s := range scores {
		if want := normal.LogProb(truth.RawRowView(i)); !within(s.LogDensity-want, 0.3) || s.Observed != 6 {
			t.Errorf("row %d scores %+v, not %.3f", i, s, want)
		}
	}
	gappy := mat.DenseCopyOf(truth)
	gappy.SetCol(0, slices.Repeat([]float64{math.NaN()}, 20))
	cells := must(f.Impute(t.Context(), gappy, truth, hnfa.UseOptions{})).Cells
	if len(scores) != 20 || len(cells) != 20 {
		t.Fatalf("%d scores and %d cells for 20 rows", len(scores), len(cells))
	}
	for i, c := range cells {
		given, _ := normal.ConditionNormal([]int{1, 2, 3, 4, 5}, truth.RawRowView(i)[1:], nil)
		want := given.MarginalNormalSingle(0, nil)
		got := []float64{c.Mean, c.SD, c.Q05, c.Q95}
		if !floats.EqualApprox(got, []float64{want.Mu, want.Sigma, want.Quantile(0.05), want.Quantile(0.95)}, 0.07) ||
			!within(c.LogDensity-want.LogProb(truth.At(i, 0)), 0.2) {
			t.Errorf("row %d: %+v, not %+v", i, c, want)
		}
	}

	var want, got mat.SymDense
	normal.CovarianceMatrix(&want)
	stat.CovarianceMatrix(&got, must(f.Simulate(20000, 1)), nil)
	if !mat.EqualApprox(&got, &want, 0.12) {
		t.Errorf("simulated rows have the covariance\n%.2f, not\n%.2f", mat.Formatted(&got), mat.Formatted(&want))
	}
	correlation := want.At(0, 1) / math.Sqrt(want.At(0, 0)*want.At(1, 1))
	if r, sd := must(f.Correlation(0, 1))[0], must(f.Spread(0))[0]; !within(r-correlation, 0.03) || !within(sd*sd/want.At(0, 0)-1, 0.05) {
		t.Errorf("correlation %.3f and spread %.3f, not %.3f and %.3f", r, sd, correlation, math.Sqrt(want.At(0, 0)))
	}
}

func TestHeavyTailedIntervalsAreHonest(t *testing.T) {
	t.Parallel()
	truth, _ := stormy(1500, 22)
	gappy := withGaps(truth, 0.12, 1)
	f := fitPreset(t, "hvs", gappy)
	gaussian := mark(t, fitPreset(t, "fa", gappy), gappy, truth)
	for _, f := range []*hnfa.Fit{f, must(f.Sample(t.Context(), hnfa.SampleOptions{Iterations: 50}))} {
		if m := mark(t, f, gappy, truth); !within(m.coverage-0.9, 0.03) || !below(m.nlpd, gaussian.nlpd-0.15) {
			t.Errorf("sampled: %v, %+v, against %+v for a Gaussian", f.Sampled(), m, gaussian)
		}
	}
}

func TestTruthChangesOnlyTheDensity(t *testing.T) {
	t.Parallel()
	truth, _ := stormy(100, 23)
	gappy := withGaps(truth, 0.1, 1)
	f := fitPreset(t, "ifa", gappy)
	with, without := must(f.Impute(t.Context(), gappy, truth, hnfa.UseOptions{})), must(f.Impute(t.Context(), gappy, nil, hnfa.UseOptions{}))
	for k, c := range without.Cells {
		if !math.IsNaN(c.LogDensity) {
			t.Fatal("a density without a true value")
		}
		if c.LogDensity, c.Truth = with.Cells[k].LogDensity, with.Cells[k].Truth; !reflect.DeepEqual(c, with.Cells[k]) || with.Table.At(c.Row, c.Column) != c.Mean {
			t.Fatalf("%+v and %+v", c, with.Cells[k])
		}
	}
}

func TestNoiseWithoutAVarianceHasQuantiles(t *testing.T) {
	t.Parallel()
	table := withGaps(normals(200, 2, newRand(1)), 0.1, 1)
	f := must(parse("layers: []\ndata: {variance_neurons: false, noise: '1:::1'}").Fit(t.Context(), table, hnfa.Options{}))
	// Standardised Cauchy noise has its 95% point at tan(0.45π).
	c := must(f.Impute(t.Context(), table, nil, hnfa.UseOptions{})).Cells[0]
	if half := (c.Q95 - c.Q05) / 2 / f.Scales()[c.Column]; !math.IsInf(c.SD, 1) || !within(half/math.Tan(0.45*math.Pi)-1, 0.03) {
		t.Errorf("%+v has the half-width %g", c, half)
	}
}

func TestColumnsAreMatchedByName(t *testing.T) {
	t.Parallel()
	wine := example("wine")
	f := fitPreset(t, "fa", wine)
	rows, columns := wine.Dims()
	names := slices.Clone(wine.Columns)
	slices.Reverse(names)
	reversed := must(dataset.New(names, matrix(rows, columns, func(i, j int) float64 { return wine.At(i, columns-1-j) })))
	a, b := must(f.Transform(t.Context(), wine, hnfa.UseOptions{})), must(f.WithoutData().Transform(t.Context(), reversed, hnfa.UseOptions{}))
	if !mat.Equal(a, b) || !reflect.DeepEqual(a.Labels[0].Values, wine.Labels[0].Values) {
		t.Error("the order of the columns changed the sources, or the labels were lost")
	}
	if !floats.EqualApprox(a.Column("source_2_1"), must(f.Source(2, 0)).Mean, 0.01) {
		t.Error("the training rows transform into other sources than the fit's")
	}
	reversed.Columns[0] = "other"
	if _, err := f.Score(t.Context(), reversed, hnfa.UseOptions{}); err == nil || !strings.Contains(err.Error(), wine.Columns[columns-1]) {
		t.Errorf("a missing column: %v", err)
	}
}

func TestSimulatingFromThePrior(t *testing.T) {
	t.Parallel()
	// Each column is ±2 + ±3·s + noise of 0.5, so its variance over the rows is 9.25.
	model := parse("layers: [{units: 1, activation: linear, variance_neurons: false}]\ndata: {variance_neurons: false}\n" +
		"priors: {A: '3!', bias: '2!', noise: '0.5'}")
	table := must(model.Simulate(20000, 3, 1))
	for _, name := range table.Columns {
		if mean, variance := stat.MeanVariance(table.Column(name), nil); !within(math.Abs(mean)-2, 0.1) || !within(variance-9.25, 0.4) {
			t.Errorf("%s has the mean %.2f and the variance %.2f", name, mean, variance)
		}
	}
}
