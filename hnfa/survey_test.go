package hnfa_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// checklist has yes/no items that take turns among some traits, each with the same loading.
func checklist(rows, items, traits int, loading float64, seed uint64) *mat.Dense {
	rng := newRand(seed)
	trait := normals(rows, traits, rng)
	return matrix(rows, items, func(i, j int) float64 {
		threshold := 0.4 * float64(j%3-1)
		return math.Max(0, math.Copysign(1, loading*trait.At(i, j%traits)+math.Sqrt(1-loading*loading)*rng.NormFloat64()-threshold))
	})
}

func TestTheTraitsOfAChecklistAreAllFound(t *testing.T) {
	t.Parallel()
	const rows, items, traits, loading = 700, 20, 4, 0.6
	table := checklist(rows, items, traits, loading, 1)
	for _, fixed := range []int{0, traits} {
		f := must(must(hnfa.Preset("fa", items)).Fit(t.Context(), table, hnfa.Options{Seed: 1, Sources: fixed}))
		if units(f, 2) != traits || says(f, "the sampler found") != (fixed == 0) {
			t.Fatalf("with %d sources asked for, there are %d, and %q", fixed, units(f, 2), f.Summary().Diagnosis)
		}
		l := must(f.Loadings(hnfa.Unrotated))
		for trait := range traits {
			best := 0.0
			for source := range traits {
				sum := 0.0
				for j := trait; j < items; j += traits {
					sum += l.Mean.At(j, source)
				}
				best = max(best, sum*traits/items)
			}
			if !within(best-loading, 0.08) {
				t.Errorf("with %d sources asked for, trait %d has the mean loading %.2f", fixed, trait, best)
			}
		}
		if least, most := mat.Min(l.SD), mat.Max(l.SD); !(least > 0.015 && most < 0.1) { // a probit's standard error is near 0.05
			t.Errorf("with %d sources asked for, the sds of the loadings range from %.3f to %.3f", fixed, least, most)
		}
	}
}

func TestACurveDoesNotHideWhatTwoAnswersShare(t *testing.T) {
	t.Parallel()
	x, answers := normals(600, 5, newRand(1)), checklist(600, 2, 1, 0.9, 2)
	table := matrix(600, 6, func(i, j int) float64 {
		if j >= 4 {
			return answers.At(i, j-4)
		}
		s := x.At(i, 4)
		return []float64{s, -s, s * s, math.Sin(2 * s)}[j] + 0.2*x.At(i, j)
	})
	f := fitPreset(t, "hnfa", table)
	agreement := func(m mat.Matrix) float64 { return stat.Correlation(mat.Col(nil, 4, m), mat.Col(nil, 5, m), nil) }
	if got := agreement(must(f.Replicate(10_000, 1))); !within(got-agreement(table), 0.1) {
		t.Errorf("the answers correlate by %.2f in the fit, and by %.2f in the table", got, agreement(table))
	}
}

func TestAnUnrelatedAnswerDoesNotShrinkASamplesSigmas(t *testing.T) {
	t.Parallel()
	x := normals(400, 7, newRand(1))
	f := fitPreset(t, "fa", matrix(400, 6, func(i, j int) float64 {
		if j == 5 {
			return math.Max(0, math.Copysign(1, x.At(i, j)))
		}
		return 0.8*x.At(i, 6) + 0.6*x.At(i, j)
	}))
	sigmas := must(f.Sample(t.Context(), hnfa.SampleOptions{Chains: 2, Iterations: 400})).Hyperparameters()
	own := sigmas[slices.IndexFunc(sigmas, func(h hnfa.Hyperparameter) bool { return h.Prior == "A" && h.Unit == 0 })]
	if got, want := own.Posterior.Quantile(0.5), 0.8*math.Sqrt(5.0/6); !within(got-want, 0.1) {
		t.Errorf("the sigma is %.2f, for weights whose root mean square is %.2f", got, want)
	}
}

func TestAChecklistGetsNoTraitsThatItLacks(t *testing.T) {
	t.Parallel()
	for want, loading := range []float64{0, 0.6} {
		if f := fitPreset(t, "fa", checklist(500, 16, 1, loading, 2)); units(f, 2) != want {
			t.Errorf("%d sources for %d traits", units(f, 2), want)
		}
	}
}

func TestARareLevelIsNoMoreCellsThanACommonOne(t *testing.T) {
	t.Parallel()
	regions := func(rows int, seed uint64) *dataset.Table {
		values, _ := factors(rows, 4, 1, 0.6, 3)
		rng, text := newRand(seed), bytes.NewBufferString("a,b,c,d,region\n")
		for i := range rows {
			fmt.Fprintf(text, "%v,%v,%v,%v,r%d\n", values.At(i, 0), values.At(i, 1), values.At(i, 2), values.At(i, 3), rng.IntN(12))
		}
		return must(dataset.Read(text, dataset.Options{Categorical: []string{dataset.All}}))
	}
	table := regions(800, 4)
	var low []float64
	for _, s := range must(linearFit(t, table).Score(t.Context(), table, hnfa.UseOptions{Seed: 1})) {
		low = append(low, math.Max(0, math.Copysign(1, 0.05-s.PValue)))
	}
	if share := stat.Mean(low, nil); !within(share-0.05, 0.025) {
		t.Errorf("%.1f%% of the rows have p < 0.05", 100*share)
	}
}
