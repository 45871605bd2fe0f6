package engine

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Counted is the layer whose sources can come and go in a chain: the one linear layer that
// feeds the data's means, unless its size is fixed or it walks. It is Data if there is no such layer.
func (p *Parameters) Counted() int {
	feeding := slices.DeleteFunc(p.Hidden(), func(l int) bool { return p.Layers[l].Plan.Kind != Linear || p.Link(l, Data, Value) == nil })
	if len(feeding) != 1 || p.Layers[feeding[0]].Plan.KeepAll || p.Layers[feeding[0]].Plan.Walk {
		return Data
	}
	return feeding[0]
}

// Resize keeps the first so many units of a layer, or pads it with absent ones. An absent
// unit has no weights, in or out, so it changes no row's density. Its sigmas are its groups'.
func (n *Network) Resize(l, size int) {
	if size < n.Layers[l].Size() {
		n.Arrange(l, Spaced(size, size))
	}
	for n.Layers[l].Size() < size {
		before := n.Parameters.Clone().Trees()
		n.grow(l, 0, 1)
		for k, t := range n.Trees() {
			t.Group = before[k].Group
			for j := len(before[k].Sub); j < len(t.Sub); j++ {
				t.Sub[j] = t.Group
			}
		}
		if u := &n.units[l][len(n.units[l])-1]; n.form == Drawn {
			u.nodes[Value].Var, u.nodes[Variance].Var, u.slow.Var, u.site = nil, nil, nil, nil
		}
	}
}

// Present is the number of a layer's sources before the absent ones.
func (p *Parameters) Present(l int) int {
	size := p.Layers[l].Size()
	for size > 0 && !slices.ContainsFunc(p.Link(l, Data, Value).Weights, func(row []Weight) bool { return row[size-1].Mean != 0 }) {
		size--
	}
	return size
}

// label gives each unit its place as its label.
func (n *Network) label() {
	for _, units := range n.units {
		for j := range units {
			units[j].label = j
		}
	}
}

// conceive adds a source to a chain, with its parameters and its variance neuron drawn from their priors. Its values are 0.
func (n *Network) conceive(l, label int, rng *rand.Rand) {
	before, layer, j := n.Parameters.Clone(), n.Layers[l], n.Layers[l].Size()
	n.Resize(l, j+1)
	trees, links := before.Trees(), before.allLinks()
	for k, t := range n.Trees() {
		for s := len(trees[k].Sub); s < len(t.Sub); s++ {
			t.Sub[s] = stepDown(t.Group, t.Prior.Subgroup, rng)
		}
	}
	for k, link := range n.allLinks() {
		for i, row := range link.Weights {
			for s := range row {
				if i >= len(links[k].Weights) || s >= len(links[k].Tree.Sub) {
					row[s].Tail = stepDown(point(1), link.Tree.Prior.Parameter, rng).Mean
					row[s].Mean = rng.NormFloat64() / math.Sqrt(n.priorPrecision(link, i, s))
				}
			}
		}
	}
	u := &n.units[l][j]
	if u.label = label; !layer.Plan.VarianceNeurons {
		return
	}
	neuron := u.nodes[Variance].Mean
	if layer.Plan.Persistent {
		u.slow.Mean = n.simulateSlow(l, j, rng)
		copy(neuron, u.slow.Mean)
	}
	n.addExpected(neuron, 1, l, j, Variance, n.paddedOutputs())
	for t := range n.span() {
		multiplier := stepDown(point(1), layer.Noise.Prior.Parameter, rng).Mean
		if neuron[t] += rng.NormFloat64() / math.Sqrt(layer.Noise.Sub[j].Mean*multiplier); u.tail != nil {
			u.tail[t] = multiplier
		}
	}
}
