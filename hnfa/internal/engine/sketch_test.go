package engine

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestASketchIsTheLineOfItsSoundings(t *testing.T) {
	const rows, wild = 3, 1e3
	k, h := [rows]float64{0.5, 4, 0}, [rows]float64{-1, 2, 0.3}
	rng := rand.New(rand.NewPCG(1, 2))
	f := newFlight(NewRunner(wirings[2].planted(everyLevel, rows, 1).Chain(1, rng), 1), 1)
	f.takeOff()
	f.nodes = f.nodes[:1]
	node, found := f.nodes[0], curvature{}
	node.gradient = f.net.filled(0)
	for sounding := range 2000 {
		for row := range rows {
			node.live[row], node.home[row] = 1, 3+rng.NormFloat64()
			if node.said[row] = h[row] - k[row]*node.home[row]; sounding == 0 { // before the chain has settled
				node.said[row] += wild
			}
		}
		found.addSounding(f)
	}
	s := found.nodes[node.name]
	s.redraw()
	for row := range rows {
		if math.Abs(s.precision[row]-k[row]) > 0.02 || math.Abs(s.pull[row]-h[row]) > 0.06 {
			t.Errorf("row %d has k = %.3f and h = %.3f, not %g and %g", row, s.precision[row], s.pull[row], k[row], h[row])
		}
	}
}

// The force on a parameter varies as the nodes do, and that is what slows it in a flight.
func TestSketchesSteadyTheForceOnNoiseAndDrift(t *testing.T) {
	const draws = 300
	untailed := priors{"0.25:12:12", "0.7:8:8", "0.4:12:12", math.Inf(1)} // a flight holds the multipliers of tails, which a sweep would move
	layers := []shape{{4, Observed, true}, {1, Linear, false}}
	for _, m := range []model{{"noise", layers, []wire{{1, 0, Value}}}, {"drift", layers, []wire{{1, 0, Value}, {Past, 0, Variance}}}} {
		var logRatios []float64
		for seed := range uint64(5) {
			n := m.drawn(untailed, rand.New(rand.NewPCG(seed, 2)))
			for i, cells := range n.units[Data] { // and likewise cells in their bins
				n.data[i] = NewColumn(n.rows, func(t int) Cell { return Bin(cells.nodes[Value].Mean[t], 1e-6) })
			}
			n.label()
			r := NewRunner(n, 1)
			f, found := newFlight(r, r.mainSources()), curvature{}
			first := f.noises[Data]
			if f.drifts[Data] != Missing {
				first = f.drifts[Data]
			}
			unsteadiness := func() (sum float64) {
				forces := make([][]float64, r.net.Layers[Data].Size())
				for range draws {
					r.DrawRows(seed, nil)
					f.sound()
					found.addSounding(f)
					for j := range forces {
						forces[j] = append(forces[j], f.sounded[first+j])
					}
				}
				for _, force := range forces {
					sum += stat.Variance(force, nil)
				}
				return sum
			}
			blank := unsteadiness()
			for _, s := range found.nodes {
				s.redraw()
			}
			f.inform(&found)
			logRatios = append(logRatios, math.Log(unsteadiness()/blank))
		}
		if ratio := math.Exp(stat.Mean(logRatios, nil)); !(ratio < 0.25) {
			t.Errorf("%s: the force's variance is %.2f of that without sketches", m.name, ratio)
		}
	}
}

func TestAWildSketchLosesNoNodeInRounding(t *testing.T) {
	n := wirings[0].drawn(tamePriors, rand.New(rand.NewPCG(1, 2)))
	n.label()
	f, found := newFlight(NewRunner(n, 1), Data), curvature{}
	f.sound()
	for _, node := range f.nodes {
		for row := range node.said {
			node.said[row] = 1e15
		}
	}
	found.addSounding(f)
	for _, s := range found.nodes {
		s.redraw()
	}
	f.inform(&found)
	before := n.Clone()
	f.takeOff()
	f.land()
	for _, node := range f.nodes {
		for row, want := range before.Node(node.layer, node.unit, node.part).Mean {
			if got := node.home[row]; !(math.Abs(got-want) < 1e-9) {
				t.Fatalf("node %v in row %d went from %g to %g", node.name, row, want, got)
			}
		}
	}
}
