package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOneSweepDrawsAnEmptyRowFromThePriorWhereverItWas(t *testing.T) {
	const empty, sweeps = 1, 400
	for _, m := range wirings {
		rng := rand.New(rand.NewPCG(1, 2))
		n := m.planted(plainPriors, 20, 1).Chain(1, rng)
		if n.Timed() {
			continue
		}
		r, squares := NewRunner(n, 1), map[[2]int]float64{}
		for range sweeps {
			for _, l := range n.Hidden() {
				n.units[l][0].nodes[Value].Mean[empty] = 1e6
			}
			r.run(&sampling{seed: rng.Uint64(), learning: true})
			for _, l := range n.Hidden() {
				for _, part := range n.Layers[l].Parts() {
					e := n.Node(l, 0, part).Mean[empty] - n.Expected(l, 0, part, n.rows, n.Outputs())[empty]
					squares[[2]int{l, int(part)}] += e * e * math.Exp(n.logPrecisionOf(l, part, empty)) / sweeps
				}
			}
		}
		for node, square := range squares {
			if !(math.Abs(square-1) < 4*math.Sqrt(2.0/sweeps)) {
				t.Errorf("%s: the noise of layer and part %v has %.3g times its variance", m.name, node, square)
			}
		}
	}
}

// Nothing would bring it back, so a long chain would wander there until it overflowed.
func TestShiftsLeaveThePaddingAlone(t *testing.T) {
	n := wiringNamed("stochastic volatility").drawn(plainPriors, rand.New(rand.NewPCG(1, 2)))
	padding := func() (all []float64) {
		for _, u := range n.units[1] {
			all = slices.Concat(all, u.slow.Mean[n.span():], u.nodes[Variance].Mean[n.span():])
		}
		return slices.Concat(all, n.units[2][0].nodes[Value].Mean[n.span():])
	}
	before, w := padding(), newWeaver(n, NewRunner(n, 1).workers[0])
	for range 10 {
		w.shiftLevels()
	}
	if len(before) == 0 || !slices.Equal(padding(), before) {
		t.Errorf("the padding went from %v to %v", before, padding())
	}
}
