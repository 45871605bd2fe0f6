package engine

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// AddUnit appends a unit without weights to a hidden layer, and returns its index.
// Its values start at the given means, one a row, with the given posterior variance.
func (n *Network) AddUnit(l int, means []float64, variance float64) int {
	centre, spread := stat.PopMeanVariance(means, nil)
	if n.Layers[l].Plan.Kind.traits().anchored {
		centre, spread = 0, 1
	}
	n.grow(l, centre, spread+variance)
	j := n.Layers[l].Size() - 1
	n.SetValues(l, j, means, variance)
	return j
}

// SetValues puts a hidden unit's values at the given means, with the given posterior variance.
func (n *Network) SetValues(l, j int, means []float64, variance float64) {
	value := n.units[l][j].nodes[Value]
	copy(value.Mean, means)
	for t := range value.Var {
		value.Var[t] = variance
	}
}

// SteadyNeurons puts the noise of a layer's variance neurons at a precision, as far as the prior lets it. Sweeps raise it only slowly.
func (p *Parameters) SteadyNeurons(l int, precision float64) {
	if layer := p.Layers[l]; layer.Plan.VarianceNeurons {
		units := layer.Size()
		for layer.Noise.Sub = nil; len(layer.Noise.Sub) < units; {
			layer.Noise.grow(precision)
		}
	}
}

// SetInto copies the weights and biases into a layer, and its noise, from parameters of the same shape.
func (p *Parameters) SetInto(l int, from *Parameters) {
	p.Layers[l].Noise = from.Layers[l].Noise.clone()
	for k, link := range p.Links {
		for i := 0; link.To == l && i < len(link.Weights); i++ {
			copy(link.Weights[i], from.Links[k].Weights[i])
		}
	}
}

// Remember takes over what a trial of the same architecture knows of the units that were removed from a layer.
func (p *Parameters) Remember(trial *Parameters, l int) {
	for _, link := range trial.LinksFrom(l) {
		p.Link(l, link.To, link.Part).Removed = link.Removed
	}
}

// Regain is Remember for a layer that has gained units, each of which takes the place of one that was removed last.
func (p *Parameters) Regain(before *Parameters, l int) {
	p.Remember(before, l)
	gained := max(p.Layers[l].Size()-before.Layers[l].Size(), 0)
	for _, link := range p.LinksFrom(l) {
		link.Removed = slices.Clone(link.Removed[:max(len(link.Removed)-gained, 0)])
	}
}

// RemoveUnits removes hidden units, and leaves their average effect in their children's biases.
func (n *Network) RemoveUnits(l int, units ...int) {
	for _, j := range units {
		output := stat.Mean(n.Output(l, j).Mean, nil)
		for _, link := range n.LinksFrom(l) {
			if link.Tree.LearnsSub() && link.Tree.Sub[j].Rate > 0 {
				link.Removed = append(link.Removed, Removal{link.Tree.Prior, link.Tree.Sub[j]})
			}
			if bias := n.Link(Constant, link.To, link.Part); bias != nil {
				for i, row := range link.Weights {
					bias.Weights[i][0].Mean += row[j].Mean * output
				}
			}
		}
	}
	var kept []int
	for j := range n.Layers[l].Size() {
		if !slices.Contains(units, j) {
			kept = append(kept, j)
		}
	}
	n.Arrange(l, kept)
	for _, link := range n.LinksFrom(l) { // remember no more units than were declared
		link.Removed = link.Removed[max(len(link.Removed)+len(kept)-n.Layers[l].Plan.Units, 0):]
	}
}

// Arrange keeps the listed units of a hidden layer, in the order of the list.
func (n *Network) Arrange(l int, order []int) {
	layer := n.Layers[l]
	n.units[l] = pick(n.units[l], order)
	n.arrangePast(l, order)
	layer.Noise.Sub, layer.Adjust.Sub = pick(layer.Noise.Sub, order), pick(layer.Adjust.Sub, order)
	for _, link := range n.Links {
		switch l {
		case link.To:
			link.Weights = pick(link.Weights, order)
		case link.From:
			link.Tree.Sub = pick(link.Tree.Sub, order)
			for i, row := range link.Weights {
				link.Weights[i] = pick(row, order)
			}
		}
	}
}

func pick[T any](x []T, order []int) []T {
	picked := make([]T, len(order))
	for k, j := range order {
		picked[k] = x[j]
	}
	return picked
}
