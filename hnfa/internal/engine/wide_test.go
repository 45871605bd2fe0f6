package engine

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var wideWiring = model{"wide", []shape{{40, Observed, true}, {Wide + 2, Gauss, true}, {2, Gauss, true}},
	[]wire{{1, 0, Value}, {1, 0, Variance}, {2, 1, Value}, {2, 1, Variance}}}

// exactCost prices a network row by row, with no Gram matrix. It improves the rows first, as the next sweep would.
func exactCost(n *Network) float64 {
	cost := floats.Sum(RowCosts(n, 1))
	for _, link := range n.Links {
		cost += n.linkCost(link)
	}
	for _, layer := range n.Layers {
		cost += layer.Noise.cost() + layer.Adjust.cost()
	}
	return cost
}

func TestWideSweepsLowerABoundThatBecomesTight(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, p := range []priors{plainPriors, everyLevel} { // under the second, variance neurons have Student-t noise
		r := NewRunner(wideWiring.planted(p, 64, 1), 1)
		if !r.regressions[Data][Value].wide() || !r.regressions[Data][Variance].wide() {
			t.Fatal("the regressions are not wide")
		}
		last := math.Inf(1)
		for sweep := range 300 {
			cost := r.Sweep()
			if !(cost <= last+1e-9*math.Abs(last)) {
				t.Fatalf("%v: sweep %d took the cost from %.6f to %.6f", p, sweep, last, cost)
			}
			if sweep%50 == 49 || sweep < 5 {
				if slack := cost - exactCost(r.net); !(slack > -1e-6) || sweep > 200 && slack > 2*(last-cost)+1e-6 {
					t.Errorf("%v: after sweep %d, which gained %g, the cost is %g above that of the rows", p, sweep, last-cost, slack)
				}
			}
			last = cost
		}
	}
}

func TestWideStepsEndWhereTheExactOneDoes(t *testing.T) {
	n := wideWiring.planted(plainPriors, 200, 2)
	NewRunner(n, 1).Sweep()
	bounded, exact := NewRunner(n.Clone(), 1), NewRunner(n.Clone(), 1)
	for _, r := range exact.all {
		r.level = nil
		r.total, exact.widest = newMoments(r), max(exact.widest, r.width)
	}
	exact.workers[0] = newBlock(exact.wiring)
	exact.learnFrom(still{})
	for range 60 {
		bounded.learnFrom(still{})
	}
	for k, link := range exact.net.Links {
		for i, row := range link.Weights {
			for j, want := range row {
				if got := bounded.net.Links[k].Weights[i][j]; math.Abs(got.Mean-want.Mean) > 0.01*math.Sqrt(want.Var) || math.Abs(got.Var/want.Var-1) > 1e-9 {
					t.Fatalf("link %d, weight (%d, %d) is %v, and %v when solved exactly", k, i, j, got, want)
				}
			}
		}
	}
}

// still is a pass that moves no node.
type still struct{}

func (still) visit(b *block) {
	b.load()
	for _, l := range b.layers {
		l.squares()
	}
}

func TestThreadsDoNotChangeTheBitsOfAWideLayer(t *testing.T) { checkThreads(t, wideWiring) }
