package engine

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func filtered(t *testing.T, n *Network, data []Column, origins ...int) *Filtered {
	t.Helper()
	f, err := Filter(t.Context(), n.Parameters, n.rows, data, FilterOptions{Origins: origins, Threads: 2, Tight: true})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestFilterAgreesWithADenseCalculation(t *testing.T) {
	t.Parallel()
	s := newStateSpace(16)
	for _, tick := range []int{0, 1, 2, 5, 9, 12} {
		f, sum := filtered(t, s.Network, s.data, s.clock.order[tick]), 0.0
		for _, row := range s.clock.order[:tick+1] {
			if row < s.rows {
				sum -= f.Costs[row]
			}
		}
		state := f.States[0].sources[1]
		mean, variance, logDensity := s.given(tick+1, tick*s.k+1)
		if !near(state.mean[1], mean) || !near(state.covariance[len(state.mean)+1], variance) || !near(sum, logDensity) {
			t.Errorf("tick %d: N(%g, %g) and the log density %g, want N(%g, %g) and %g",
				tick, state.mean[1], state.covariance[len(state.mean)+1], sum, mean, variance, logDensity)
		}

		const ahead, batches = 3, 500
		future, rng, draws := NewFuture(f.States[0]), rand.New(rand.NewPCG(1, 1)), []float64{}
		for range batches {
			future.Start(f.States[0], rng)
			for range ahead - 1 {
				future.Next(nil, Missing)
			}
			draws = append(draws, future.Next(nil, Missing)[2][:]...)
		}
		mean, variance, _ = s.given(tick+1, s.cell(tick+ahead, 2))
		if m, v := stat.PopMeanVariance(draws, nil); !near(m, mean) || !(math.Abs(v/variance-1) < 0.07) {
			t.Errorf("from tick %d: forecast N(%g, %g), want N(%g, %g)", tick, m, v, mean, variance)
		}
	}
}

func TestLaterRowsChangeNothingEarlier(t *testing.T) {
	t.Parallel()
	const rows, cut = 70, 50
	for _, m := range wirings {
		n := m.planted(plainPriors, rows, 2)
		if !n.Timed() {
			continue
		}
		r := NewRunner(n, 1)
		for range 10 {
			r.Sweep()
		}
		changed := slices.Clone(n.data)
		for i, column := range n.Modelled() {
			changed[i] = NewColumn(rows, func(row int) Cell {
				if row > cut {
					return Bin(30*float64(row%3), 0.1)
				}
				return column.Cell(row)
			})
		}
		a, b := filtered(t, n, n.data, cut), filtered(t, n, n.clock.Stamp(changed), cut)
		if !slices.Equal(a.Costs[:cut+1], b.Costs[:cut+1]) || !reflect.DeepEqual(a.States, b.States) || !(a.Costs[cut+1] != b.Costs[cut+1]) {
			t.Errorf("%s: the costs differ by %v", m.name, floats.SubTo(a.Costs, a.Costs, b.Costs))
		}
	}
}

// The first row of a series has a density that plain Monte Carlo over the model's own draws can find.
func TestTightenedDensityAgreesWithMonteCarlo(t *testing.T) {
	t.Parallel()
	const series, draws = 400, 200_000
	m := wiringNamed("stochastic volatility")
	a, rng := m.architecture(plainPriors), rand.New(rand.NewPCG(3, 4))
	a.Layers[1].Lags = 0
	p := FromPrior(a, rng)
	for i := range 3 {
		p.Link(Constant, Data, Variance).Weights[i][0].Mean = 0.5
	}
	row, data := []float64{1.5, -2, 0.7}, make([]Column, 3)
	for i, x := range row {
		data[i] = NewColumn(series, func(int) Cell { return Bin(x, 1e-6) })
	}
	mean := func(tight bool) float64 {
		f, err := Filter(t.Context(), p, series, NewClock(series).Stamp(data), FilterOptions{Threads: 1, Tight: tight})
		if err != nil {
			t.Fatal(err)
		}
		floats.Scale(-1, f.Costs)
		return floats.LogSumExp(f.Costs) - math.Log(series)
	}

	_, chain := p.simulate(NewClock(draws), rng, nil)
	logs, outputs := make([]float64, draws), chain.Outputs()
	for i, x := range row {
		u := chain.Node(Data, i, Variance).Mean
		for k, expected := range chain.Expected(Data, i, Value, draws, outputs) {
			logs[k] += distuv.Normal{Mu: expected, Sigma: math.Exp(-u[k] / 2)}.LogProb(x)
		}
	}
	want := floats.LogSumExp(logs) - math.Log(draws)
	if bound, tight := mean(false), mean(true); !(bound < want-0.1 && math.Abs(tight-want) < 0.05) {
		t.Errorf("the bound is %.3f and the estimate %.3f, for a log density of %.3f", bound, tight, want)
	}
}

// After a calm, one wild cell asks its variance neuron to fall a long way. An exponential can then throw a Newton step far off.
func TestAWildCellCostsWhatItsTailsSay(t *testing.T) {
	t.Parallel()
	const rows, wild = 40, 1000.0
	a := model{layers: []shape{{1, Observed, true}}, links: []wire{{Past, 0, Variance}}}.architecture(priors{"1", "0.001", "0.1", math.Inf(1)})
	p := FromPrior(a, rand.New(rand.NewPCG(1, 1)))
	data := []Column{NewColumn(rows, func(row int) Cell {
		if row == rows-1 {
			return Bin(wild, 1e-6)
		}
		return Bin(float64(row%2*2-1), 1e-6)
	})}
	f, err := Filter(t.Context(), p, rows, data, FilterOptions{Origins: []int{rows - 2}, Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	g, phi := f.States[0].slow[Data], p.Persistence(Data, 0)
	u := distuv.Normal{Mu: phi * g.Mean[0], Sigma: math.Sqrt(phi*phi*g.Var[0] + 1/p.Layers[Data].Drift.Sub[0].Mean + 1/p.Layers[Data].Noise.Sub[0].Mean)}
	var logs []float64
	const step = 0.001
	for x := -20.0; x < 0; x += step {
		logs = append(logs, u.LogProb(x)+distuv.Normal{Sigma: math.Exp(-x / 2)}.LogProb(wild))
	}
	if got, want := f.Costs[rows-1], -floats.LogSumExp(logs)-math.Log(step); !(got > want-0.1 && got < want+1) {
		t.Errorf("the cell costs %.2f, and %.2f by quadrature", got, want)
	}
}
