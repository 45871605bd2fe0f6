package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Chain returns a copy of the network for the sampler. Its rows are drawn from their marginal
// posteriors, widened by the factor dispersion; its parameters stay as they are.
func (n *Network) Chain(dispersion float64, rng *rand.Rand) *Network {
	c := bare(n.Parameters.Clone(), Drawn, n.rows, n.data)
	for l, units := range n.units {
		for j, old := range units {
			u := &c.units[l][j]
			u.tail, u.slow.Mean = slices.Clone(old.tail), slices.Clone(old.slow.Mean)
			for part, node := range old.nodes {
				if l == Data && Part(part) == Value {
					continue
				}
				u.nodes[part].Mean = slices.Clone(node.Mean)
				for t, variance := range node.Var {
					u.nodes[part].Mean[t] += dispersion * math.Sqrt(variance) * rng.NormFloat64()
				}
			}
			neuron := vec.View(u.nodes[Variance].Mean)
			vec.Clamp(neuron, neuron, math.Inf(-1), highestNeuron)
		}
	}
	for i, column := range c.Modelled() {
		if column.Windowed() || slices.Max(column.variance) > negligibleBin*math.Exp(-n.level(Data, i)) {
			c.units[Data][i].nodes[Value].Mean = slices.Clone(column.centre)
		}
	}
	return c
}

// negligibleBin is the ratio of a bin's variance to the noise's below which the sampler leaves a cell at its centre.
const negligibleBin = 1e-5
