package main

import (
	"iter"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// mixtures yields rows that mix heavy-tailed sources linearly, with heavy-tailed noise and a share of gaps.
// It reuses the slice, so that a table of any length takes no memory.
func mixtures(rows, columns, sources int, gaps float64) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		rng := rand.New(rand.NewPCG(1, 0xbe7c))
		heavy := func(spread float64) float64 { return rng.NormFloat64() * math.Exp(spread*rng.NormFloat64()/2) }
		weights := mat.NewDense(sources, columns, nil)
		weights.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, weights)
		cells := make([]float64, columns)
		for t := range rows {
			for i := range cells {
				if cells[i] = 0.5 * heavy(0.7); rng.Float64() < gaps {
					cells[i] = math.NaN()
				}
			}
			for j := range sources {
				floats.AddScaled(cells, heavy(1), weights.RawRowView(j))
			}
			if !yield(t, cells) {
				return
			}
		}
	}
}

// mixtureTable holds the rows of mixtures.
func mixtureTable(rows, columns, sources int, gaps float64) *mat.Dense {
	table := mat.NewDense(rows, columns, nil)
	for t, cells := range mixtures(rows, columns, sources, gaps) {
		table.SetRow(t, cells)
	}
	return table
}
