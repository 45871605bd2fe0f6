package engine

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Chain returns a copy of the network for the sampler. Its rows are drawn from their marginal
// posteriors, widened by the factor dispersion; its parameters stay as they are.
func (n *Network) Chain(dispersion float64, rng *rand.Rand) *Network {
	c := n.Parameters()
	c.rows, c.data, c.drawn = n.rows, n.data, true
	for l, layer := range n.Layers {
		for j, old := range layer.units {
			u := &c.Layers[l].units[j]
			u.tail = slices.Clone(old.tail)
			for part, node := range old.nodes {
				u.nodes[part].Mean = slices.Clone(node.Mean)
				for t, variance := range node.Var {
					u.nodes[part].Mean[t] += dispersion * math.Sqrt(variance) * rng.NormFloat64()
				}
			}
		}
	}
	for i, column := range c.data {
		if slices.Max(column.variance) > negligibleBin*math.Exp(-n.level(0, i)) {
			c.Layers[0].units[i].nodes[Value].Mean = slices.Clone(column.centre)
		}
	}
	return c
}

// negligibleBin is the ratio of a bin's variance to the noise's below which the sampler leaves a cell at its centre.
const negligibleBin = 1e-5

// DrawParameters replaces each weight's posterior by a draw from it, widened by the factor
// dispersion, and each precision's by its mean.
func (n *Network) DrawParameters(dispersion float64, rng *rand.Rand) {
	for _, link := range n.Links {
		for _, row := range link.Weights {
			for j, w := range row {
				row[j] = Weight{Mean: w.Mean + dispersion*math.Sqrt(w.Var)*rng.NormFloat64(), Tail: w.Tail}
			}
		}
	}
	for _, t := range n.Trees() {
		t.Group = point(t.Group.Mean)
		for j, sub := range t.Sub {
			t.Sub[j] = point(sub.Mean)
		}
	}
}

// Trees lists every hierarchy: each link's, and then each layer's noise and adjustments.
func (n *Network) Trees() []*Tree {
	var trees []*Tree
	for _, link := range n.Links {
		trees = append(trees, &link.Tree)
	}
	for _, layer := range n.Layers {
		trees = append(trees, &layer.Noise, &layer.Adjust)
	}
	return trees
}
