package hnfa_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// With one column and no sources, a gap in a logged column is log-normal.
func TestGapsInALoggedColumnAreInTheFilesUnits(t *testing.T) {
	t.Parallel()
	for shift, options := range []dataset.Options{{Log: []string{"x1"}}, {Log1p: []string{"x1"}}} {
		shift, want := float64(shift), distuv.LogNormal{Mu: 2, Sigma: 0.5}
		const rows = 2000
		values := matrix(rows, 1, func(i, _ int) float64 { return want.Quantile((float64(i)+0.5)/rows) - shift })
		table := must(must(dataset.New(nil, values)).Apply(options))
		f := must(parse("layers: []\ndata: {variance_neurons: false}").Fit(t.Context(), table, hnfa.Options{}))
		gap, truth := mat.NewDense(1, 1, []float64{math.NaN()}), mat.NewDense(1, 1, []float64{12 - shift})
		filled := must(f.Impute(t.Context(), gap, truth, hnfa.UseOptions{}))
		c := filled.Cells[0]
		got := []float64{filled.Table.At(0, 0) + shift, c.Mean + shift, c.SD, c.Q05 + shift, c.Q95 + shift, c.LogDensity}
		if !floats.EqualApprox(got, []float64{want.Median(), want.Median(), want.Median() * want.Sigma, want.Quantile(0.05), want.Quantile(0.95), want.LogProb(12)}, 0.02) {
			t.Errorf("%+v: %+v", options, c)
		}
		drawn := must(f.Simulate(rows, 1)).Column("x1")
		if slices.Sort(drawn); !within((drawn[rows/2]+shift)/want.Median()-1, 0.05) {
			t.Errorf("%+v: simulated rows have the median %g", options, drawn[rows/2])
		}
	}
}

func TestRowsMayComeLoggedOrNot(t *testing.T) {
	t.Parallel()
	f := fixture("format2-logged-fit")
	raw := f.Table().Unlogged()
	bare := must(dataset.New(f.Columns(), raw.Values))
	want := must(f.Impute(t.Context(), f.Table(), nil, hnfa.UseOptions{})).Table
	for name, rows := range map[string]mat.Matrix{"unlogged": raw, "without options": bare, "a matrix": raw.Values} {
		if got := must(f.Impute(t.Context(), rows, nil, hnfa.UseOptions{})).Table; !mat.Equal(got, want) {
			t.Errorf("%s, the rows are filled otherwise", name)
		}
		more := must(hnfa.AutoFit(t.Context(), rows, hnfa.Options{From: f, MaxSweeps: 2}))
		if _, err := hnfa.Compare(t.Context(), hnfa.UseOptions{}, f, reopen(t, more)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for i, x := range raw.Column("price") {
		if !math.IsNaN(x) && want.Column("price")[i] != x {
			t.Errorf("row %d's price changed from %v to %v", i, x, want.Column("price")[i])
		}
	}
}

func TestAnswersCanBeGivenBackToTheFit(t *testing.T) {
	t.Parallel()
	rng := newRand(1)
	values := matrix(40, 5, func(_, j int) float64 { return []float64{math.Exp(rng.NormFloat64()), 3}[j/4] })
	options := dataset.Options{Log: []string{"x1", "x5"}, Log1p: []string{"x2", "x3"}, Diff: []string{"x3"}, LogReturn: []string{"x4"}}
	f := fitPreset(t, "fa", must(must(dataset.New(nil, values)).Apply(options)))
	for _, answer := range []*dataset.Table{must(f.Simulate(5, 1)), must(f.Denoise(t.Context(), f.Table(), hnfa.UseOptions{}))} {
		named, err := f.Score(t.Context(), answer, hnfa.UseOptions{})
		if err != nil || !slices.Equal(named, must(f.Score(t.Context(), answer.Values, hnfa.UseOptions{}))) || named[0].Observed != 4 {
			t.Errorf("%v, %v", named, err)
		}
		if x := answer.At(0, 4); x != 3 {
			t.Errorf("a constant 3 came back as %v", x)
		}
	}
}
