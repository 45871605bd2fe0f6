package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// pressed gives a chain whose data's variance neurons, and those of its sources that persist, crowd against the ceiling.
func (m model) pressed(rng *rand.Rand) *Network {
	p := FromPrior(m.architecture(priors{"0.25", "30", "1", math.Inf(1)}), rng)
	for _, row := range p.Link(Constant, Data, Value).Weights {
		row[0].Mean = 0
	}
	for _, row := range p.Link(Constant, Data, Variance).Weights {
		row[0].Mean = highestNeuron - 1
	}
	_, n := p.simulate(tangledClock(gewekeRows), rng, m.inputs(gewekeRows, rng))
	m.redraw(n, rng)
	for l, units := range n.units {
		for _, u := range units {
			neuron := u.nodes[Variance].Mean
			if l != Data && u.slow.Mean != nil && n.Layers[l].Plan.Kind == Linear {
				rise := highestNeuron - floats.Max(neuron)
				floats.AddConst(rise, neuron)
				floats.Scale(math.Exp(-rise/2), u.nodes[Value].Mean)
			}
			for t := range neuron {
				neuron[t] = min(neuron[t], highestNeuron-1e-6)
			}
		}
	}
	return n
}

func TestNoMoveTakesAVarianceNeuronAboveTheCeiling(t *testing.T) {
	for _, m := range wirings {
		if !m.layers[Data].neurons {
			continue
		}
		rng := rand.New(rand.NewPCG(1, 2))
		for range 10 {
			r := NewRunner(m.pressed(rng), 1)
			w := newWeaver(r.net, r.workers[0])
			sweep := func() {
				if math.IsNaN(r.Draw(rng.Uint64())) {
					t.Fatalf("%s: the chain broke", m.name)
				}
			}
			r.workers[0].key(rng.Uint64(), 0, -1)
			for _, move := range slices.Repeat([]func(){w.shiftLevels, r.drawTracks, sweep}, 4) { // a sweep could undo what the others do
				move()
				for l, layer := range r.net.Layers {
					for i := 0; layer.Plan.VarianceNeurons && i < layer.Size(); i++ {
						if room := w.headroom(l, i); room < -1e-9 {
							t.Fatalf("%s: unit %d of layer %d is %g above it", m.name, i, l, -room)
						}
					}
				}
			}
		}
	}
}

func TestFlightsHaveNoDensityAboveTheCeiling(t *testing.T) {
	n := wiringNamed("variance sources").pressed(rand.New(rand.NewPCG(1, 2)))
	f := NewPilot(nil, NewRunner(n, 1)).courses[0].flights[0]
	at := func(column, row int, u float64) float64 {
		neuron := &n.units[Data][column].nodes[Variance].Mean[row]
		defer func(old float64) { *neuron = old }(*neuron)
		*neuron = u
		f.takeOff()
		defer f.land()
		return f.Gradient(make([]float64, len(f.position)), f.position)
	}
	if below, above := at(0, 1, highestNeuron-0.01), at(0, 1, highestNeuron+0.01); !(below > -1e20 && above < -1e90) {
		t.Errorf("the log density is %g just below it, and %g just above", below, above)
	}
}
