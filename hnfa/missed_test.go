package hnfa_test

import (
	"math"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
)

func TestAFitSaysWhatRelationItMisses(t *testing.T) {
	t.Parallel()
	x := normals(300, 3, newRand(1))
	for size, want := range map[float64]bool{0: false, 2: true} {
		table := matrix(300, 3, func(i, j int) float64 {
			if j == 2 {
				return x.At(i, j) + size*math.Cos(2*x.At(i, 0))
			}
			return x.At(i, j)
		})
		if f := fitPreset(t, "fa", table); says(f, "x1 alone explains") != want || says(f, "sees no dependence") == want {
			t.Errorf("of a curve of the size %g, the fit says %q", size, f.Summary().Diagnosis)
		}
		if f := must(parse("layers: []").Fit(t.Context(), table, hnfa.Options{})); says(f, "misses a relation") {
			t.Errorf("a model without layers says %q", f.Summary().Diagnosis)
		}
	}
}

// The storm's source of variance expects more noise of the calm column than the whole column has.
func TestAStormDoesNotHideHowWellAColumnIsExplained(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		x := normals(200, 8, newRand(seed))
		f := fitPreset(t, "hvs", matrix(200, 6, func(i, j int) float64 {
			noise := 0.01 * x.At(i, j) * math.Exp(2.5*x.At(i, 7))
			if j == 0 {
				noise = min(max(noise, -0.3), 0.3)
			}
			return x.At(i, 6) + noise
		}))
		if explained := f.Summary().Explained[0]; !(explained > 0.9) {
			t.Errorf("seed %d: %.2f of it is explained, and not 0.98", seed, explained)
		}
	}
}
