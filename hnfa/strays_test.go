package hnfa_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func TestASlippedPointSpoilsNoOtherCellAndIsNotLost(t *testing.T) {
	t.Parallel()
	const row, column, slipped = 76, 2, 20_000
	clean, _ := factors(300, 6, 2, 0.3, 1)
	gappy := withGaps(clean, 0.1, 2)
	want := mark(t, fitPreset(t, "fa", gappy), gappy, clean)
	gappy.Set(row, column, slipped)
	f := reopen(t, fitPreset(t, "fa", gappy))
	if got := mark(t, f, gappy, clean); !within(got.rmse/want.rmse-1, 0.02) || !within(got.nlpd-want.nlpd, 0.02) || !says(f, "in row 77") {
		t.Errorf("the fills have %+v, and without the mistake %+v; it says %q", got, want, f.Summary().Diagnosis)
	}
	if kept := must(f.Impute(t.Context(), gappy, nil, hnfa.UseOptions{})).Table.At(row, column); kept != slipped {
		t.Errorf("the cell came back as %g", kept)
	}
	for _, scores := range [][]hnfa.Score{must(f.Surprise()), must(f.Score(t.Context(), gappy, hnfa.UseOptions{}))} {
		if !below(scores[row].PValue, 1e-6) {
			t.Errorf("its row has %+v", scores[row])
		}
	}
	if a := must(f.Attribute(dataset.Span{}, nil)); a.Columns[column] < 0.5 {
		t.Errorf("the sources explain %g of its column", a.Columns[column])
	}

	trusted := must(dataset.New(nil, mat.DenseCopyOf(gappy)))
	trusted.Options.Real = trusted.Columns
	g := fitPreset(t, "fa", trusted)
	if _, err := hnfa.Compare(t.Context(), hnfa.UseOptions{}, f, g); says(g, "for mistakes") || err == nil || !strings.Contains(err.Error(), "--real") {
		t.Errorf("under --real it says %q, and a comparison %v", g.Summary().Diagnosis, err)
	}
}

func TestAFarCellInAShockedRowGivesItsColumnNoShape(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		clean, _ := factors(600, 8, 2, 0.3, seed)
		clean.Apply(func(_, _ int, x float64) float64 { return x + 20 }, clean)
		gappy := withGaps(clean, 0.1, seed+1)
		for j := range 2 + 2*int(seed) {
			gappy.Set(76, j, 1000*clean.At(76, j))
		}
		if m := mark(t, autoFit(t, gappy), gappy, clean); !below(m.rmse, 1) {
			t.Errorf("seed %d: the fills have %+v", seed, m)
		}
	}
}

func TestASlipInANewRowIsPassedOverButAFarRowIsNot(t *testing.T) {
	t.Parallel()
	clean, loadings := factors(500, 6, 1, 0.3, 1)
	f := fitPreset(t, "fa", clean)
	truth := matrix(2, 6, func(i, j int) float64 { return []float64{1, 15}[i] * loadings.At(0, j) })
	given := mat.DenseCopyOf(truth)
	given.Set(0, floats.MaxIdx(loadings.RawRowView(0)[1:])+1, 500)
	given.SetCol(0, []float64{math.NaN(), math.NaN()})
	drawn := must(f.ImputeDraws(t.Context(), given, 1, hnfa.UseOptions{}))
	filled := must(f.Impute(t.Context(), given, nil, hnfa.UseOptions{}))
	if len(filled.Slips) != 1 || filled.Slips[0].Row != 0 {
		t.Errorf("the slips are %v", filled.Slips)
	}
	for i, c := range filled.Cells {
		if want := truth.At(i, 0); !within(c.Mean-want, 0.5) || !within(drawn.At(i, 0)-want, 2) {
			t.Errorf("row %d is filled with %g and drawn as %g, not %g", i, c.Mean, drawn.At(i, 0), want)
		}
	}
}

func TestAStrayInputIsAGap(t *testing.T) {
	t.Parallel()
	z := normals(400, 2, newRand(1))
	table := must(dataset.New([]string{"weight", "height"}, matrix(400, 2, func(i, j int) float64 {
		return []float64{70 + 8*z.At(i, 0) + 4*z.At(i, 1), 170 + 9*z.At(i, 0)}[j]
	})))
	table.Options.Inputs = []string{"height"}
	table.Values.Set(50, 1, 17_000)
	f := reopen(t, autoFit(t, table))
	r := must(f.Response("height", "weight", 1))
	slope := (r.Mean[len(r.X)-1] - r.Mean[0]) / (r.X[len(r.X)-1] - r.X[0])
	if !within(slope-8.0/9, 0.1) || floats.Max(r.X) > 250 || !says(f, "height in row 51") {
		t.Errorf("the slope is %g up to %g, and it says %q", slope, floats.Max(r.X), f.Summary().Diagnosis)
	}
	far := table.WithValues(mat.NewDense(1, 2, []float64{math.NaN(), 30_000}))
	if p := must(f.Predict(t.Context(), far, nil, hnfa.UseOptions{})).Cells[0]; !within(p.Mean/(30_000*8/9)-1, 0.15) {
		t.Errorf("another far input, which the fit never saw, gives %g", p.Mean)
	}
}

func TestAFarValueThatRecursIsDrawnAsOftenAsItWasSeen(t *testing.T) {
	t.Parallel()
	const rows, timeout = 600, 30_000
	z := normals(rows, 3, newRand(1))
	table := matrix(rows, 3, func(i, j int) float64 {
		switch {
		case j > 0:
			return z.At(i, j)
		case i%15 == 0:
			return timeout
		}
		return 150 * math.Exp(0.4*z.At(i, 0))
	})
	drawn, piled, between := must(autoFit(t, table).Simulate(10_000, 1)), 0.0, 0.0
	for i := range 10_000 {
		if x := drawn.At(i, 0); x == timeout {
			piled += 1e-4
		} else if x > 1000 {
			between += 1e-4
		}
	}
	if !within(piled-1.0/15, 0.015) || between > 0.003 {
		t.Errorf("%.3f of the draws are timeouts, and %.3f lie where no cell does", piled, between)
	}
}
