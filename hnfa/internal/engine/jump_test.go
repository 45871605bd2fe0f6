package engine

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// countProbes are bounded functions of a network with any number of sources in a layer: sums over those of their own probes.
func countProbes(n *Network, l int) []float64 {
	layer, outputs := n.Layers[l], n.Outputs()
	x := []float64{float64(layer.Size()), min(float64(layer.Size()), 1)}
	add := func(of func(j int) float64) {
		odd, even := 0.0, 0.0
		for j := range layer.Size() {
			odd, even = odd+math.Tanh(of(j)), even+math.Tanh(of(j)*of(j)/2)
		}
		x = append(x, odd, even)
	}
	for _, link := range n.allLinks() {
		if link.From == l || link.From == Past && link.To == l && link.Part == Value {
			add(func(j int) float64 { return link.Tree.Sub[j].Log - link.Tree.Group.Log })
			add(func(j int) float64 { return link.Weights[0][j].Mean * math.Sqrt(n.priorPrecision(link, 0, j)) })
		}
		if link.To == l {
			add(func(j int) float64 { return link.Weights[j][0].Mean * math.Sqrt(n.priorPrecision(link, j, 0)) })
		}
	}
	for _, t := range append(layer.timeTrees(), &layer.Noise, &layer.Adjust) {
		add(func(j int) float64 { return t.Sub[j].Log - t.Group.Log })
	}
	for _, part := range layer.Parts() {
		add(func(j int) float64 { return n.Node(l, j, part).Mean[5] })
	}
	misfit := 0.0
	for t, expected := range n.Expected(Data, 0, Value, n.rows, outputs) {
		if n.data[0].Seen(t) {
			misfit += math.Tanh(math.Pow(n.Node(Data, 0, Value).Mean[t]-expected, 2) * math.Exp(n.logPrecisionOf(Data, Value, t)))
		}
	}
	return append(x, misfit)
}

// gewekeOfJumps is [geweke] for chains that start with a Poisson number of sources, of the given mean, and make only jumps.
func gewekeOfJumps(m model, p priors, mean float64) (float64, acceptance) {
	const most, chains = 3, 1000
	l := empty(m.architecture(p)).Counted()
	m.layers = slices.Clone(m.layers)
	m.layers[l].units = most
	guide := m.surveyed(p)
	start := func(rng *rand.Rand) *Network {
		n := m.drawn(p, rng)
		size := most + 1
		for size > most {
			size = int(distuv.Poisson{Lambda: mean, Src: rng}.Rand())
		}
		n.Resize(l, size)
		_, n = n.simulate(tangledClock(gewekeRows), rng, n.Given())
		m.redraw(n, rng)
		return n
	}
	return geweke(chains, start, func(n *Network) []float64 { return countProbes(n, l) }, func(r *Runner, rng *rand.Rand) {
		pilot := &Pilot{pool: guide.pool, most: most, courses: []*course{{integrated: l, curvature: guide.courses[0].curvature, length: 0.5}}}
		r.net.label()
		for j, label := range rng.Perm(most)[:r.net.Layers[l].Size()] {
			r.net.units[l][j].label = label
		}
		pilot.courses[0].flights = []*flight{pilot.courses[0].launch(r)}
		for range 4 {
			r.sampling.seed = rng.Uint64()
			pilot.Jump(context.Background(), 1)
			r.DrawRows(rng.Uint64(), nil) // for the nodes that a flight integrates out
		}
	})
}

func TestJumpsKeepTheJointDistribution(t *testing.T) {
	skipIfShort(t)
	check := func(m model, p priors) {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			z, moves := gewekeOfJumps(m, p, 1)
			if t.Logf("largest |z| %.1f, jumps %v", z, moves[ofCount]); !(z < gewekeLimit) || moves[ofCount].refused > 0.95*moves[ofCount].tried {
				t.Error("the chains drift from the joint distribution, or hardly move")
			}
		})
	}
	for _, m := range wirings {
		if empty(m.architecture(tamePriors)).Counted() != Data {
			check(m, tamePriors)
		}
	}
	check(wiringNamed("factor analysis"), priors{"0.4:6", "1", "0.8", math.Inf(1)}) // no sub-groups
	t.Run("from a wrong prior", func(t *testing.T) {
		t.Parallel()
		if z, _ := gewekeOfJumps(wiringNamed("factor analysis"), priors{"0.15::6", "1", "1", math.Inf(1)}, 1.5); z < gewekeLimit {
			t.Errorf("the test does not notice: the largest |z| is %.1f", z)
		}
	})
}
