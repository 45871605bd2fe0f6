package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/prior"
)

// FromPrior returns one draw from the prior of the parameters, with every declared unit.
func FromPrior(a Architecture, rng *rand.Rand) *Parameters {
	p := empty(a)
	for l, plan := range a.Layers {
		for range plan.Units {
			p.grow(l, 0, 1)
		}
	}
	for _, t := range p.Trees() {
		t.Group = stepDown(t.top(), t.Prior.Group, rng)
		for j := range t.Sub {
			if t.Copies(j) {
				t.Sub[j] = t.Sub[j-1]
			} else if !t.Sub[j].isHeld() {
				t.Sub[j] = stepDown(t.Group, t.Prior.Subgroup, rng)
			}
		}
	}
	for _, link := range p.allLinks() {
		for i, row := range link.Weights {
			for j := range row {
				tail := stepDown(point(1), link.Tree.Prior.Parameter, rng)
				z := rng.NormFloat64()
				if link.Tree.Prior.TwoPoint {
					z = math.Copysign(1, z)
				}
				logPrecision := link.Tree.Sub[j].Log + tail.Log + p.adjustment(link, i).Log
				row[j] = Weight{Mean: z * math.Exp(-logPrecision/2), Tail: tail.Mean}
			}
		}
	}
	return p
}

// stepDown draws a precision from its prior, given its parent.
func stepDown(parent Precision, alpha float64, rng *rand.Rand) Precision {
	if omitted(alpha) {
		return parent
	}
	log := -2 * prior.StepDown(-parent.Log/2, alpha, rng)
	return Precision{Mean: math.Exp(log), Log: log, Inverse: math.Exp(-log)}
}

// Simulate draws rows from the top layer down, as one series, with the parameters at their means, given the inputs if it has any.
// It returns the data's values, by column and row, and a chain that holds every hidden node. Walks start at 0.
func (p *Parameters) Simulate(rows int, rng *rand.Rand, inputs ...Column) (values [][]float64, chain *Network) {
	return p.Stable().simulateBy(inOrder(rows), rng, inputs, (*Network).simulateLayer, p.origins())
}

// SimulateAnother is Simulate for one of several series, whose walks start as far apart as the fitted ones did.
func (p *Parameters) SimulateAnother(rows int, rng *rand.Rand, inputs ...Column) (values [][]float64, chain *Network) {
	origins := p.origins()
	for l, opening := range origins {
		for j, tau := range p.Layers[l].Opening.Sub {
			opening[0][j] = rng.NormFloat64() * math.Exp(-tau.Log/2) // its rows are all one
		}
	}
	return p.Stable().simulateBy(inOrder(rows), rng, inputs, (*Network).simulateLayer, origins)
}

// A layerSimulator draws the values of a layer, all but what their past adds, given the outputs of the layers above.
type layerSimulator func(n *Network, l int, outputs [][][]float64, rng *rand.Rand)

// simulateBy starts a layer with lags from any opening that is given for it, by layer, tick and unit.
func (p *Parameters) simulateBy(clock *Clock, rng *rand.Rand, inputs []Column, draw layerSimulator, openings map[int][][]float64) (values [][]float64, chain *Network) {
	rows := clock.Ticks()
	c := bare(p.Clone(), Drawn, rows, inputs)
	if c.Timed() {
		c.clock = clock
	}
	outputs := make([][][]float64, len(c.Layers))
	for l, layer := range slices.Backward(c.Layers) {
		if l != c.Inputs() {
			draw(c, l, outputs, rng)
		}
		c.simulateLags(l, openings[l], rng)
		for i := range layer.Size() {
			if l != Data {
				outputs[l] = append(outputs[l], c.Output(l, i).Mean)
			} else {
				values = append(values, c.units[Data][i].nodes[Value].Mean[:rows])
			}
		}
	}
	return values, c
}

func (n *Network) simulateLayer(l int, outputs [][][]float64, rng *rand.Rand) {
	for i := range n.units[l] {
		n.simulateUnit(l, i, outputs, rng)
	}
}

func (n *Network) simulateUnit(l, i int, outputs [][][]float64, rng *rand.Rand) {
	layer := n.Layers[l]
	u := &n.units[l][i]
	logPrecision := n.filled(layer.Noise.Sub[i].Log)
	if layer.heavyTailed() {
		u.tail = n.filled(1)
		for t := range n.rows {
			multiplier := stepDown(point(1), layer.Noise.Prior.Parameter, rng)
			u.tail[t], logPrecision[t] = multiplier.Mean, logPrecision[t]+multiplier.Log
		}
	}
	for part := layer.NoisyPart(); part >= Value; part-- {
		node := n.filled(0)
		if part == Variance && layer.Plan.Persistent {
			u.slow.Mean = n.simulateSlow(l, i, rng)
			copy(node, u.slow.Mean)
		}
		for t, expected := range n.Expected(l, i, part, n.rows, outputs) {
			node[t] += expected + rng.NormFloat64()*math.Exp(-logPrecision[t]/2)
		}
		u.nodes[part].Mean, logPrecision = node, node
	}
}

func (n *Network) simulateSlow(l, i int, rng *rand.Rand) []float64 {
	g, phi, sd := n.filled(0), n.Persistence(l, i), math.Exp(-n.Layers[l].Drift.Sub[i].Log/2)
	for t, row := range n.clock.order {
		if g[row] = sd * rng.NormFloat64(); n.clock.age[t] == 0 {
			g[row] *= math.Sqrt(slowOpening)
		} else {
			g[row] += phi * g[n.clock.order[t-1]]
		}
	}
	return g
}

// simulateLags adds the past to the values of a layer, if it has lags.
func (n *Network) simulateLags(l int, opening [][]float64, rng *rand.Rand) {
	link, lags, units := n.PastOf(l, Value), n.Layers[l].Plan.Lags, n.units[l]
	for t := 0; link != nil && t < n.span(); t++ {
		for i, weights := range link.Weights {
			s := &units[i].nodes[Value].Mean[n.clock.order[t]]
			if age := n.clock.age[t]; age < len(opening) {
				*s = opening[age][i]
				continue
			} else if age < lags {
				*s = rng.NormFloat64() * math.Exp(-n.Layers[l].Opening.Sub[i].Log/2)
				continue
			}
			for x := range weights {
				*s += n.phi(link, i, x) * units[x/lags].nodes[Value].Mean[n.clock.order[t-1-x%lags]]
			}
		}
	}
}
