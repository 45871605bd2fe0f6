package engine

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// One source persists, and two columns say on which side of a cut it lies. The exact filter is a sum over a grid.
func TestStatesBehindWindowsAgreeWithQuadrature(t *testing.T) {
	t.Parallel()
	const rows, phi, opening, noise = 120, 0.97, 4.0, 0.7
	a := model{layers: []shape{{2, Observed, false}, {1, Linear, false}}, links: []wire{{1, 0, Value}, {Past, 1, Value}}}.architecture(plainPriors)
	rng := rand.New(rand.NewPCG(1, 1))
	p := FromPrior(a, rng)
	p.PastOf(1, Value).Weights[0][0].Mean, p.Layers[1].Opening.Sub[0] = phi, point(1/(opening*opening))
	path := []float64{opening * rng.NormFloat64()}
	for len(path) < rows {
		path = append(path, phi*path[len(path)-1]+rng.NormFloat64())
	}
	var data []Column
	for i, cuts := range [][]float64{{0}, {-3, 3}} {
		p.Link(1, Data, Value).Weights[i][0].Mean, p.Link(Constant, Data, Value).Weights[i][0].Mean, p.Layers[Data].Noise.Sub[i] = 1, 0, point(1/(noise*noise))
		data = append(data, NewColumn(rows, func(row int) Cell { return between(path[row]+noise*rng.NormFloat64(), cuts...) }))
	}
	f, err := Filter(t.Context(), p, rows, data, FilterOptions{Origins: Spaced(rows, rows), Threads: 1})
	if err != nil {
		t.Fatal(err)
	}

	grid := floats.Span(make([]float64, 201), -20, 20)
	density, misses := make([]float64, len(grid)), 0.0
	for row, state := range f.States {
		last := append([]float64(nil), density...)
		for k, s := range grid {
			if density[k] = 0; row == 0 {
				density[k] = distuv.UnitNormal.Prob(s / opening)
			}
			for j, before := range grid {
				density[k] += last[j] * distuv.UnitNormal.Prob(s-phi*before)
			}
			for _, column := range data {
				cell, latent := column.Cell(row), distuv.Normal{Mu: s, Sigma: noise}
				density[k] *= latent.CDF(cell.Upper) - latent.CDF(cell.Lower)
			}
		}
		floats.Scale(1/floats.Sum(density), density)
		mean, sd := stat.PopMeanStdDev(grid, density)
		got := state.sources[1]
		if ratio := math.Sqrt(got.covariance[0]) / sd; !(ratio > 0.7 && ratio < 1.2) {
			t.Errorf("after row %d the sd is %.2f times the true one", row+1, ratio)
		}
		misses += math.Abs(got.mean[0]-mean) / sd / rows
	}
	if !(misses < 0.1) {
		t.Errorf("the means are off by %.2f sd on average", misses)
	}
}
