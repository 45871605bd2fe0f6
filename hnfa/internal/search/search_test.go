package search

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

const testRows = 400

// bumps is a table in which two patterns switch on independently, with an empty layer of gauss units above it.
func bumps() *engine.Network {
	rng := rand.New(rand.NewPCG(1, 1))
	var on [2][testRows]float64
	for p := range on {
		for t := range on[p] {
			on[p][t] = float64(rng.IntN(3)/2) * (1 + rng.Float64())
		}
	}
	var data []engine.Column
	for i := range 10 {
		data = append(data, engine.NewColumn(testRows, func(t int) engine.Cell { return engine.Bin(on[i/5][t]+0.1*rng.NormFloat64(), 1e-6) }))
	}
	in := func(spec string, role prior.Role) prior.Hierarchy {
		h, _ := prior.MustParse(spec).For(role, 1)
		return h
	}
	layer := engine.LayerPlan{Kind: engine.Observed, Units: 10, VarianceNeurons: true, Bias: in("5", prior.Bias), Noise: in("0.7::2", prior.Noise), Adjust: math.Inf(1)}
	links := []engine.LinkPlan{{From: 1, Prior: in("0.1::0.5", prior.Weights)}}
	hidden := layer
	hidden.Kind = engine.Gauss
	return engine.New(engine.Architecture{Layers: []engine.LayerPlan{layer, hidden}, Links: links}, testRows, data)
}

// started is a search whose layer has units that follow the given sums of columns.
func started(t *testing.T, sums ...[]int) *Search {
	t.Helper()
	s := New(t.Context(), bumps(), Options{Threads: 1, MaxSweeps: 5000, Offset: func([]engine.Column, int) float64 { return 0 }})
	s.settle(rough, settling)
	var seeds []seed
	for _, columns := range sums {
		activation := make([]float64, testRows)
		for _, i := range columns {
			for t, x := range s.Net.Node(0, i, engine.Value).Mean {
				activation[t] += x
			}
		}
		seeds = append(seeds, gaussSeed(activation))
	}
	m := move{kind: "start", layer: 1, hold: 10, edit: func(n *engine.Network) { plant(n, 1, seeds) }}
	s.adopt(m, s.attempt(m).State)
	s.settle(rough, window+1)
	return s
}

func TestEachMoveMendsItsFault(t *testing.T) {
	for name, c := range map[string]struct {
		start [][]int
		move  func(*Search, int) bool
	}{
		"add finds a missing pattern":         {[][]int{{0, 1}}, (*Search).add},
		"split parts two patterns":            {[][]int{{0, 1, 5, 6}}, (*Search).split},
		"merge joins duplicates":              {[][]int{{0, 1}, {2, 3}, {5, 6}}, (*Search).merge},
		"restart untangles a redundant layer": {[][]int{{0}, {1, 5}, {6}, {2, 7}}, (*Search).restart},
	} {
		s := started(t, c.start...)
		if before := s.Cost; !c.move(s, 1) || s.Net.Layers[1].Size() != 2 || s.Cost >= before {
			t.Errorf("%s: %d units, and the cost went from %.0f to %.0f", name, s.Net.Layers[1].Size(), before, s.Cost)
		}
	}
}

func TestAMoveThatFailsIsUndone(t *testing.T) {
	s := started(t, []int{0, 1}, []int{5, 6})
	net, cost := s.Net, s.Cost
	if s.try(removal(1, 0)) || s.Net != net || s.Cost > cost || net.Layers[1].Size() != 2 {
		t.Error("removing a pattern's only unit was not undone")
	}
}

func TestMomentumBeatsPlainSweeps(t *testing.T) {
	s := started(t, []int{0, 1}, []int{5, 6})
	plain, cost := engine.NewRunner(s.Net.Clone(), 1), 0.0
	for range 120 {
		cost = plain.Sweep()
	}
	from := len(s.Path.Costs)
	s.settle(0, 60)
	for k := from; k < len(s.Path.Costs); k++ {
		if s.Path.Costs[k] > s.Path.Costs[k-1] {
			t.Fatalf("the cost rose at sweep %d", s.Path.Sweeps[k])
		}
	}
	if s.Cost > cost {
		t.Errorf("60 sweeps with momentum reach %.1f, and 120 without %.1f", s.Cost, cost)
	}
}

func TestACostThatIsNotFiniteEndsTheSearch(t *testing.T) {
	s := started(t, []int{0, 1}, []int{5, 6})
	good, spoilAt, last := s.Net.Data(), s.Sweeps()+4, 0.0
	s.opts.Observer = func(sweep int, cost float64, best *engine.Network) {
		if sweep == spoilAt {
			spoilt := append([]engine.Column{engine.NewColumn(testRows, func(int) engine.Cell { return engine.Bin(math.Inf(1), 1) })}, good[1:]...)
			best.Observe(spoilt)
			last = cost
		}
	}
	s.Polish()
	s.Net.Observe(good)
	if !errors.Is(s.Err(), ErrNotFinite) || s.Cost != last || !(engine.NewRunner(s.Net, 1).Sweep() <= last) {
		t.Errorf("error %v at the cost %g; the last good one was %g", s.Err(), s.Cost, last)
	}
}
