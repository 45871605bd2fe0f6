package hnfa_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
)

// mixtures has the spectra of three substances, the last of them faint, and then a column with the amount of one, whose sd is 1.
func mixtures(rows, wavelengths, assayed int) *mat.Dense {
	rng := newRand(1)
	amounts, strengths, peaks := normals(rows, 3, rng), []float64{1, 0.6, 0.01}, []float64{0.3, 0.7, 0.5}
	return matrix(rows, wavelengths+1, func(i, j int) (x float64) {
		if j == wavelengths {
			return amounts.At(i, assayed) + 0.02*rng.NormFloat64()
		}
		for k, peak := range peaks {
			x += amounts.At(i, k) * strengths[k] * math.Exp(-math.Pow((float64(j)/float64(wavelengths)-peak)/0.3, 2))
		}
		return x + 0.001*rng.NormFloat64()
	})
}

func TestASubstanceIsPredictedHoweverFaintItsSpectrum(t *testing.T) {
	t.Parallel()
	const rows, fresh, wavelengths = 50, 100, 100
	for assayed, faint := range map[int]bool{0: false, 2: true} {
		table := mixtures(rows+fresh, wavelengths, assayed)
		f := reopen(t, must(hnfa.AutoFit(t.Context(), table.Slice(0, rows, 0, wavelengths+1), hnfa.Options{Seed: 1})))
		truth := table.Slice(rows, rows+fresh, 0, wavelengths+1)
		spectra := mat.DenseCopyOf(truth)
		for i := range fresh {
			spectra.Set(i, wavelengths, math.NaN())
		}
		if m := mark(t, f, spectra, truth); !below(m.rmse, 0.15) || m.coverage < 0.8 || says(f, "has adjustments") != faint {
			t.Errorf("substance %d has %+v, and %q", assayed, m, f.Summary().Diagnosis)
		}
	}
}

func TestPValuesFromFewRowsAreCalibrated(t *testing.T) {
	t.Parallel()
	const rows, fresh, columns, tables = 25, 200, 30, 4
	var low []float64
	for seed := range uint64(tables) {
		table, _ := factors(rows+fresh, columns, 2, 0.7, seed)
		f := fitPreset(t, "fa", table.Slice(0, rows, 0, columns))
		for _, s := range must(f.Score(t.Context(), table.Slice(rows, rows+fresh, 0, columns), hnfa.UseOptions{Seed: 1})) {
			low = append(low, math.Max(0, math.Copysign(1, 0.05-s.PValue)))
		}
	}
	if share := stat.Mean(low, nil); !within(share-0.05, 0.035) {
		t.Errorf("%.1f%% of fresh rows have p < 0.05", 100*share)
	}
}
