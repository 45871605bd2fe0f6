package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

func TestARefusedLeapLeavesItsRowsAsTheyWere(t *testing.T) {
	for _, slope := range []float64{1e30, math.Inf(1), math.NaN()} {
		r := NewRunner(wiringNamed("everything").drawn(plainPriors, rand.New(rand.NewPCG(1, 2))), 1)
		r.DrawRows(1, nil)
		b := r.workers[0]
		state := func() (all lanes) {
			for _, l := range b.layers {
				all = slices.Concat(all, l.output, l.nodes[Value].mean, l.nodes[Value].residual, l.nodes[Variance].residual)
			}
			return all
		}
		b.index = 0
		b.load()
		before, ridge := state(), b.ridgeBlocks[0]
		ridge.prepare()
		ridge.linearise()
		vec.Fill(ridge.model.slope, slope)
		if ridge.leap(); !slices.Equal(state(), before) {
			t.Errorf("a step of %g left its mark", slope)
		}
	}
}

// Gauss units that feed nothing are Gaussian given their sources, so the ridge's model is exact, and its proposals keep the density.
func TestLeapsInTimeAreExactWhereTheirModelIs(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	n := wiringNamed("curves in time").drawn(plainPriors, rng)
	for _, row := range n.Link(1, Data, Value).Weights {
		for j := range row {
			row[j].Mean = 0
		}
	}
	r := NewRunner(n, 1)
	for range 20 {
		r.DrawRows(rng.Uint64(), nil)
		ridge := r.lagged[2].ridge
		ridge.draw()
		for _, s := range ridge.stretches {
			if !(math.Abs(s.logRatio) < 1e-6) {
				t.Fatalf("the ticks from %d to %d have the log ratio %g", s.from, s.to, s.logRatio)
			}
		}
	}
}
