package engine

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
)

// With variances that hardly move, a row is Gaussian given the earlier ones. The paths mingle their shocks going forwards,
// and the density weighs them going backwards, so the two share nothing but the covariance.
func TestTheDensityOfMingledShocksIsThatOfThePaths(t *testing.T) {
	t.Parallel()
	const rows, columns, batches = 400, 3, 4000
	m := model{
		layers: []shape{{columns, Observed, true}, {2, Linear, true}},
		links:  []wire{{1, 0, Value}, {Past, 0, Variance}, {Past, 1, Value}},
	}
	rng := rand.New(rand.NewPCG(5, 1))
	p := FromPrior(m.architecture(priors{"0.4", "0.001", "0.001", math.Inf(1)}), rng)
	var cells [rows][columns]float64
	for t := range cells {
		z := 1.5 * rng.NormFloat64()
		cells[t] = [columns]float64{z + 0.7*rng.NormFloat64(), -z + 0.7*rng.NormFloat64(), rng.NormFloat64()}
	}
	for _, last := range [][]float64{{2, -2, 0.3}, {1, 0.5, -1}, {2, -2}} { // the third has a gap
		data := make([]Column, columns)
		for i := range data {
			data[i] = NewColumn(rows, func(row int) Cell {
				if row == rows-1 && i < len(last) {
					return Bin(last[i], 1e-6)
				}
				return Bin(cells[row][i], 1e-6)
			}).Without(func(row int) bool { return row == rows-1 && i >= len(last) })
		}
		f, err := Filter(t.Context(), p, rows, data, FilterOptions{Origins: []int{rows - 2}, Threads: 1, Tight: true})
		if err != nil {
			t.Fatal(err)
		}
		logDensity := func() float64 {
			future, paths := NewFuture(f.States[0]), mat.NewDense(len(last), batches*Paths, nil)
			for k := range batches {
				future.Start(f.States[0], rng)
				for i, drawn := range future.Next(nil, Missing)[:len(last)] {
					copy(paths.RawRowView(i)[k*Paths:], drawn[:])
				}
			}
			var covariance mat.SymDense
			stat.CovarianceMatrix(&covariance, paths.T(), nil)
			var mean []float64
			for i := range last {
				mean = append(mean, stat.Mean(paths.RawRowView(i), nil))
			}
			normal, _ := distmv.NewNormal(mean, &covariance, nil)
			return normal.LogProb(last)
		}
		want := logDensity()
		f.States[0].shocks = recentShocks{}
		if got, independent := -f.Costs[rows-1], logDensity(); !(math.Abs(got-want) < 0.1) || !(math.Abs(independent-want) > 0.2) {
			t.Errorf("%v has the log density %.3f; the paths give %.3f, and %.3f with independent shocks", last, got, want, independent)
		}
	}
}

func TestShocksStayIndependentWhereTheModelIsRight(t *testing.T) {
	t.Parallel()
	const rows = 1500
	rng := rand.New(rand.NewPCG(2, 7))
	p := FromPrior(wiringNamed("stochastic volatility").architecture(priors{"0.4", "0.3", "0.1", math.Inf(1)}), rng).Stable()
	values, _ := p.Simulate(rows, rng)
	data := make([]Column, len(values))
	for i, x := range values {
		data[i] = NewColumn(rows, func(row int) Cell { return Bin(x[row], 1e-6) })
	}
	f, err := Filter(t.Context(), p, rows, data, FilterOptions{Origins: Spaced(rows, 50), Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	loss := 0.0 // a small error in the factor costs about half its square
	for _, state := range f.States {
		excess := state.shocks.mingling().excess.Data
		loss += floats.Dot(excess, excess) / 2 / float64(len(f.States)*len(data))
	}
	if !(loss < 0.01) {
		t.Errorf("following the shocks loses %.3f nats a cell", loss)
	}
}
