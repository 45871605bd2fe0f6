package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Under the usual draws of Φ, one source's shift hardly touches another's innovations. Here either can all but undo the other.
func TestShiftsOfEntangledSourcesKeepTheJointDistribution(t *testing.T) {
	levels := func(n *Network) []float64 {
		a, b := stat.Mean(n.Node(1, 0, Value).Mean, nil), stat.Mean(n.Node(1, 1, Value).Mean, nil)
		return []float64{math.Tanh(a * a), math.Tanh(b * b), math.Tanh(4 * (a + b) * (a + b)), math.Tanh((a - b) * (a - b) / 4)}
	}
	for _, name := range []string{"a state space", "stochastic volatility"} {
		m := wiringNamed(name)
		start := func(rng *rand.Rand) *Network {
			p := FromPrior(m.architecture(tamePriors), rng)
			lags := p.Layers[1].Plan.Lags
			for i, row := range p.PastOf(1, Value).Weights {
				for x := range row {
					row[x].Mean = 0
				}
				row[i*lags].Mean, row[(1-i)*lags].Mean = 0.5, -0.45
			}
			_, n := p.simulate(tangledClock(gewekeRows), rng, nil)
			m.redraw(n, rng)
			return n
		}
		z, moves := geweke(2000, start, levels, func(r *Runner, rng *rand.Rand) {
			r.workers[0].key(rng.Uint64(), 0, -1)
			w := newWeaver(r.net, r.workers[0])
			for range 3 {
				w.shiftSources(1)
			}
		})
		if t.Logf("%s: largest |z| %.1f", name, z); !(z < gewekeLimit) || moves[ofLevel].refused > 0.8*moves[ofLevel].tried {
			t.Errorf("%s: the levels drift from the joint distribution, or hardly move", name)
		}
	}
}

// A bias is one parameter beside many rows, so only the scale of the weights, in many chains, shows a fault in its Jacobian.
func TestChangesOfAWalksScaleKeepTheJointDistribution(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	m := model{"a plain walk", []shape{{3, Observed, false}, {2, Linear, false}}, []wire{{1, 0, Value}, {Past, 1, Value}, {Constant, 1, Value}}}
	scale := func(n *Network) []float64 {
		w := n.Link(1, Data, Value).Weights
		return []float64{math.Log(w[0][0].square() + w[1][0].square() + w[2][0].square())}
	}
	if z, _ := geweke(10_000, func(rng *rand.Rand) *Network { return m.drawn(tamePriors, rng) }, scale, func(r *Runner, rng *rand.Rand) {
		for range 5 {
			m.redraw(r.net, rng)
			r.Draw(rng.Uint64())
		}
	}); !(z < gewekeLimit) {
		t.Errorf("the scale drifts from the joint distribution: |z| is %.1f", z)
	}
}

func TestLoweringAWalkKeepsItsSteps(t *testing.T) {
	n := wiringNamed("walks").drawn(tamePriors, rand.New(rand.NewPCG(1, 1)))
	steps := func() []float64 {
		all := n.Innovations(1)
		for j := range all {
			floats.AddConst(-n.Link(Constant, 1, Value).Weights[j][0].Mean, all[j])
			n.silenceOpenings(all[j], 1)
		}
		return slices.Concat(all...)
	}
	before := steps()
	if n.Lower(1, 0, 50); !floats.EqualApprox(steps(), before, 1e-10) {
		t.Errorf("the steps were %.2f, and are %.2f", before, steps())
	}
}
