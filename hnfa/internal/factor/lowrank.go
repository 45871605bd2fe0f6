package factor

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// estimateLowRank never forms the covariance. It alternates a step of subspace
// iteration with filling the gaps from the leading components, each shrunk by its
// share of noise.
func estimateLowRank(x gapped, k int) components {
	// The start of the iteration is arbitrary, and fixed so that Principal needs no seed.
	s := leading(x.panel, k, rand.New(rand.NewPCG(0, 0)))
	dimensions := min(x.variables, x.rows-1)
	// Half of the dimensions are left to noise: with none, gaps would reproduce themselves.
	rank := min(k, dimensions/2)
	const budget = 2e9
	width := float64(len(s.axes))
	steps := affordable(budget, width*(5*float64(x.variables)*(float64(x.rows)+5*width)+100*width*width), 5, 30)

	shift := make([]float64, x.variables)
	var signal spectrum
	var shrinkage []float64
	for step := 0; step < steps && x.gaps != nil; step++ {
		signal = s.first(rank)
		noise := x.residual(signal) / float64(dimensions-len(signal.values))
		shrinkage = shrinkage[:0]
		for _, value := range signal.values {
			shrinkage = append(shrinkage, max(0, 1-noise/value))
		}
		x.reconstruct(signal.axes, shrinkage)
		means := x.means()
		x.subtract(means)
		floats.Add(shift, means)
		s = s.refine(x.panel)
	}

	s = s.first(k)
	// Filled gaps carry no noise, so the residual is that of the other cells.
	observed := 1.0
	for _, g := range x.gaps {
		observed -= float64(len(g.variables)) / float64(x.variables*x.rows)
	}
	residual := x.residual(s) / observed / float64(x.rows)
	floats.Scale(1/float64(x.rows), s.values)
	return components{s, residual, func(more gapped) {
		more.subtract(shift)
		for range steps {
			more.reconstruct(signal.axes, shrinkage)
		}
	}}
}

// residual is the sum of squares of x that is left outside a spectrum of x xᵀ.
func (x gapped) residual(s spectrum) float64 {
	var squares vec.Lanes
	vec.SumProducts(&squares, x.lanes, x.lanes)
	return max(0, vec.Sum(&squares)-floats.Sum(s.values))
}

// reconstruct sets the gaps to those of Σ_j shrinkage_j v_j v_jᵀ x, for the axes v.
func (x gapped) reconstruct(axes [][]float64, shrinkage []float64) {
	if len(axes) == 0 || x.gaps == nil {
		return
	}
	shrunk := slices.Concat(axes...)
	for j, factor := range shrinkage {
		floats.Scale(factor, shrunk[j*x.variables:][:x.variables])
	}
	fitted := newPanel(x.variables, x.rows)
	fitted.setProduct(byRows(shrunk, x.variables).T(), project(axes, x.panel))
	for _, g := range x.gaps {
		for _, i := range g.variables {
			*x.at(i, g.row) = *fitted.at(i, g.row)
		}
	}
}
