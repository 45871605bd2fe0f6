package hnfa_test

import (
	"strings"
	"testing"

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
