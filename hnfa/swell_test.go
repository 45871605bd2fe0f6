package hnfa_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func TestNoiseThatGrowsWithASourceIsTracedToIt(t *testing.T) {
	t.Parallel()
	const rows, columns, sources = 1500, 20, 5
	rng := newRand(1)
	planted := normals(rows, sources, rng)
	var table mat.Dense
	table.Mul(planted, normals(sources, columns, rng))
	table.Apply(func(i, _ int, x float64) float64 { return x + 0.4*rng.NormFloat64()*math.Exp(0.4*planted.At(i, 0)) }, &table)
	f := autoFit(t, &table)
	if chosen(f) != "hfa" || units(f, 3) > 0 {
		t.Fatalf("it chose %s, with %+v", chosen(f), f.Structure().Layers)
	}
	for _, s := range f.Summary().Shares {
		r := stat.Correlation(must(f.Source(s.Layer, s.Unit)).Mean, mat.Col(nil, 0, planted), nil)
		if !within(s.Variances-r*r, 0.15) {
			t.Errorf("source %d has %.2f of the variances, and %.2f of the source that drives them", s.Unit, s.Variances, r*r)
		}
	}
}

func TestASourceOfVarianceThatFollowsALevelIsNamed(t *testing.T) {
	t.Parallel()
	for _, follows := range []bool{true, false} {
		rng, level, other := newRand(1), 0.0, 0.0
		f := autoFit(t, daily(600, 6, func(_ int, cells []float64) {
			if level, other = 0.95*level+0.3*rng.NormFloat64(), 0.95*other+0.3*rng.NormFloat64(); follows {
				other = level
			}
			for j := range cells {
				cells[j] = level + 0.3*rng.NormFloat64()*math.Exp(0.5*other)
			}
		}))
		if says(f, "Source 3.1 goes with source 2.1") != follows || units(f, 3) == 0 {
			t.Errorf("where the noise follows the level (%v), it says %q", follows, f.Summary().Diagnosis)
		}
	}
}
