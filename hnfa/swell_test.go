package hnfa_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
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

// proportional has two sources with four columns each, whose noise is a share of their level.
func proportional(rows int, share float64, seed uint64) *mat.Dense {
	z := normals(rows, 10, newRand(seed))
	return matrix(rows, 8, func(i, j int) float64 { return max(10+2.5*z.At(i, j/4), 0.5) * (1 + share*z.At(i, 2+j)) })
}

func TestIntervalsHoldWhereNoiseIsAShareOfTheLevel(t *testing.T) {
	t.Parallel()
	f, fresh := autoFit(t, proportional(1500, 0.15, 1)), proportional(3000, 0.15, 2)
	for _, side := range []float64{-1, 1} {
		gappy := matrix(3000, 8, func(i, j int) float64 {
			if j == 0 && side*(stat.Mean(fresh.RawRowView(i)[1:4], nil)-10) > 2 {
				return math.NaN()
			}
			return fresh.At(i, j)
		})
		if m := mark(t, f, gappy, fresh); !within(m.coverage-0.9, 0.045) {
			t.Errorf("on side %g of the mean, %s has %+v", side, chosen(f), m)
		}
	}
}

func TestAQuietRowFarFromTheMeanDoesNotPassForANoisyOne(t *testing.T) {
	t.Parallel()
	z := normals(1000, 5, newRand(1))
	f := fitPreset(t, "hfa", matrix(1000, 4, func(i, j int) float64 { return z.At(i, 4) + 0.4*z.At(i, j)*math.Exp(0.7*z.At(i, 4)) }))
	quiet := matrix(10, 4, func(i, j int) float64 { return -2 - float64(i)/10 + 0.05*z.At(i, j) })
	gappy := mat.DenseCopyOf(quiet)
	gappy.SetCol(0, slices.Repeat([]float64{math.NaN()}, 10))
	if m := mark(t, f, gappy, quiet); !below(m.rmse, 0.3) {
		t.Errorf("the fills have %+v", m)
	}
}

func TestAGrossCellDoesNotCarryItsRowsVariancesAway(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		z, w := normals(600, 8, newRand(1+seed)), normals(5, 3, newRand(7+seed))
		cell := func(i, j int) float64 {
			sources := z.RawRowView(i)[5:]
			return floats.Dot(w.RawRowView(j), sources) + 0.05*z.At(i, j)*math.Exp(sources[j%3])
		}
		f, spoilt := fitPreset(t, "hfa", matrix(600, 5, cell)), matrix(12, 5, cell)
		for i, gross := range []float64{-10, -100, -1000, 10, 100, 1000} {
			spoilt.Set(i, 0, gross)
			spoilt.Set(6+i, 1, gross)
		}
		for i, s := range must(f.Score(t.Context(), spoilt, hnfa.UseOptions{})) {
			if !(s.LogDensity > -1e5) {
				t.Errorf("seed %d: row %d has the log density %g", seed, i+1, s.LogDensity)
			}
		}
	}
}

// The second column repeats the first, and the source behind them has heavy tails.
func TestNoiseThatFollowsASourceStaysWithinReach(t *testing.T) {
	t.Parallel()
	z := normals(400, 6, newRand(1))
	table := matrix(400, 5, func(i, j int) float64 {
		source := z.At(i, 0) * math.Exp(z.At(i, 5)/2)
		switch j {
		case 0, 1:
			return source
		case 2:
			return min(max(math.Round(3+z.At(i, j)), 1), 5)
		}
		return 0.5*source + z.At(i, j)*math.Exp(source/2)
	})
	f := fitPreset(t, "hfa", table)
	for seed := range uint64(3) {
		simulated := must(f.Simulate(20_000, seed))
		if got, seen := mat.Norm(simulated.Values.ColView(4), math.Inf(1)), mat.Norm(table.ColView(4), math.Inf(1)); !below(got, 5*seen) {
			t.Errorf("a simulated cell reaches %g, and a real one %g", got, seen)
		}
	}
	for i := range 40 {
		table.Set(i, 1, table.At(i, 0)+float64(i-20)/4+0.1)
	}
	for i, s := range must(f.Score(t.Context(), table, hnfa.UseOptions{}))[:40] {
		if math.IsInf(s.LogDensity, 0) || !(s.PValue < 0.01) {
			t.Errorf("row %d, whose columns disagree, has the score %+v", i+1, s)
		}
	}
}
