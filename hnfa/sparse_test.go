package hnfa_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
)

// signedFeatures plants features of either sign in two families, of which a row has one, at a contrast of its own. A few cells are gaps.
func signedFeatures(rows, columns, count int, seed uint64) (table, features *mat.Dense) {
	rng := newRand(seed)
	table, features = normals(rows, columns, rng), normals(count, columns, rng)
	for t := range rows {
		row, family := table.RawRowView(t), rng.IntN(2)
		for j := family; j < count; j += 2 {
			if rng.IntN(4) == 0 {
				floats.AddScaled(row, 2*rng.ExpFloat64()*float64(2*rng.IntN(2)-1), features.RawRowView(j))
			}
		}
		floats.Scale(math.Exp(0.5*rng.NormFloat64()), row)
		if t%10 == 0 {
			row[rng.IntN(columns)] = math.NaN()
		}
	}
	return table, features
}

func TestAWideLayerFindsSignedFeaturesAndTheirFamilies(t *testing.T) {
	if testing.Short() {
		t.Skip("long")
	}
	t.Parallel()
	const columns, count = 36, 24
	table, features := signedFeatures(3000, columns, count, 1)
	m := &hnfa.Model{Layers: []hnfa.Layer{{Units: 70}, {Units: 4}}}
	f := must(m.Fit(t.Context(), table, hnfa.Options{Seed: 1}))
	learnt := f.Weights()[0].Mean
	_, units := learnt.Dims()
	families := slices.Repeat([]int{-1}, units)
	for j := range count {
		for _, sign := range []float64{1, -1} {
			cosines := make([]float64, units)
			for k := range cosines {
				cosines[k] = sign * mat.Dot(features.RowView(j), learnt.ColView(k)) / mat.Norm(features.RowView(j), 2) / mat.Norm(learnt.ColView(k), 2)
			}
			if families[floats.MaxIdx(cosines)] = j % 2; floats.Max(cosines) < 0.95 {
				t.Errorf("feature %d with the sign %g is matched by %.2f", j, sign, floats.Max(cosines))
			}
		}
	}
	if s := f.Summary(); units > 2*count+6 || !s.Converged || s.Sweeps > 400 {
		t.Errorf("%d units for %d features after %d sweeps; converged: %v", units, count, s.Sweeps, s.Converged)
	}
	drive, parted := f.Drive(3, 2), false
	for unit := range drive.RawMatrix().Cols {
		var driven [2][]float64
		for k, family := range families {
			if family >= 0 {
				driven[family] = append(driven[family], drive.At(k, unit))
			}
		}
		parted = parted || floats.Min(driven[0]) > floats.Max(driven[1]) || floats.Min(driven[1]) > floats.Max(driven[0])
	}
	if !parted {
		t.Error("no higher unit rouses all of one family more than any of the other")
	}
	again := must(m.Fit(t.Context(), table, hnfa.Options{Seed: 1, From: f}))
	if again.Summary().Sweeps > 60 || again.Cost() > f.Cost() {
		t.Errorf("continuing took %d sweeps, from the cost %.0f to %.0f", again.Summary().Sweeps, f.Cost(), again.Cost())
	}
}

func TestASparseStartCanBeCutShortOrKeepEveryUnit(t *testing.T) {
	t.Parallel()
	table, _ := signedFeatures(300, 12, 10, 2)
	for _, sweeps := range []int{1, 9, 20} {
		m := &hnfa.Model{KeepAll: true, Layers: []hnfa.Layer{{Units: 50}, {Units: 3}}}
		one, two := must(m.Fit(t.Context(), table, hnfa.Options{MaxSweeps: sweeps, Threads: 1})), must(m.Fit(t.Context(), table, hnfa.Options{MaxSweeps: sweeps, Threads: 2}))
		if events := one.History().Events; len(events) != 2 || events[1].Sweep != 0 {
			t.Errorf("%d sweeps: the layers did not start together: %v", sweeps, events)
		}
		if layers := one.Structure().Layers; layers[1].Units != 50 || layers[2].Units != 3 || one.Summary().Converged || one.Cost() != two.Cost() {
			t.Errorf("%d sweeps: %v, at the cost %v on one thread and %v on two", sweeps, layers, one.Cost(), two.Cost())
		}
	}
}
