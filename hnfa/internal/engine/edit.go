package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// AddUnit appends a unit without weights to a hidden layer, and returns its index.
// Its values start at the given means, one a row, with the given posterior variance.
func (n *Network) AddUnit(l int, means []float64, variance float64) int {
	centre, spread := stat.PopMeanVariance(means, nil)
	if n.Layers[l].Plan.Linear {
		centre, spread = 0, 1
	}
	n.grow(l, centre, spread+variance)
	j := n.Layers[l].Size() - 1
	n.SetValues(l, j, means, variance)
	return j
}

// SetValues puts a hidden unit's values at the given means, with the given posterior variance.
func (n *Network) SetValues(l, j int, means []float64, variance float64) {
	value := n.Layers[l].units[j].nodes[Value]
	copy(value.Mean, means)
	for t := range value.Var {
		value.Var[t] = variance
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
	layer.units = pick(layer.units, order)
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

// Flip negates a hidden unit's values and the weights that make up for it, which leaves the posterior as probable as it was.
func (n *Network) Flip(l, j int) {
	floats.Scale(-1, n.Layers[l].units[j].nodes[Value].Mean)
	for _, link := range n.Links {
		if link.To == l && link.Part == Value {
			for k := range link.Weights[j] {
				link.Weights[j][k].Mean *= -1
			}
		}
		if link.From == l && n.Layers[l].Plan.Linear {
			for _, row := range link.Weights {
				row[j].Mean *= -1
			}
		}
	}
}

// Rotate replaces the values s of a linear layer by R·s, for an orthogonal R, and its weights W by W·Rᵀ.
// What described the old directions alone starts afresh.
func (n *Network) Rotate(l int, rotation *mat.Dense) {
	layer, size := n.Layers[l], n.Layers[l].Size()
	old := slices.Clone(layer.units)
	for j := range layer.units {
		layer.units[j] = n.newUnit(l, 0, 0, 0)
		value := layer.units[j].nodes[Value]
		for k, r := range rotation.RawRowView(j) {
			floats.AddScaled(value.Mean, r, old[k].nodes[Value].Mean)
			floats.AddScaled(value.Var, r*r, old[k].nodes[Value].Var)
		}
		if layer.Plan.VarianceNeurons && layer.Noise.LearnsSub() {
			layer.Noise.Sub[j] = point(startingVarianceNoise)
		}
	}
	rotate := func(weight func(j int) *Weight) {
		means := make([]float64, size)
		for j := range means {
			means[j] = weight(j).Mean
		}
		for j := range means {
			weight(j).Mean = floats.Dot(rotation.RawRowView(j), means)
		}
	}
	for _, link := range n.Links {
		switch {
		case link.From == l:
			for _, row := range link.Weights {
				rotate(func(j int) *Weight { return &row[j] })
			}
			n.updateLink(link, tally{make([]float64, size), make([]float64, size)}, nil)
		case link.To == l && link.Part == Value:
			for k := range link.Tree.Sub {
				rotate(func(j int) *Weight { return &link.Weights[j][k] })
			}
		case link.To == l:
			for _, row := range link.Weights {
				clear(row)
				for k := range row {
					row[k].Tail = 1
				}
			}
		}
	}
}

// Centre gives a linear layer's sources a mean of 0 without changing the likelihood. Its children's biases take up
// the change; a linear child has none, so its variance neuron shifts, and the child is rescaled to match.
// That fails where a linear layer's mean has parents, so in such a network it does nothing.
func (n *Network) Centre(l int) {
	linked := func(link *Link) bool {
		return link.Part == Value && !link.Empty() && n.Layers[link.To].Plan.Linear
	}
	if slices.ContainsFunc(n.Links, linked) {
		return
	}
	for j, u := range n.Layers[l].units {
		mean := stat.Mean(u.nodes[Value].Mean[:n.rows], nil)
		floats.AddConst(-mean, u.nodes[Value].Mean)
		for _, link := range n.LinksFrom(l) {
			for i, row := range link.Weights {
				if bias := n.Link(Constant, link.To, link.Part); bias != nil {
					bias.Weights[i][0].Mean += row[j].Mean * mean
				} else {
					n.rescale(link.To, i, math.Exp(row[j].Mean*mean/2))
				}
			}
		}
	}
}

// rescale multiplies a linear source by c, with its variance neuron and its weights to match.
func (n *Network) rescale(l, j int, c float64) {
	u := n.Layers[l].units[j]
	floats.Scale(c, u.nodes[Value].Mean)
	floats.AddConst(-2*math.Log(c), u.nodes[Variance].Mean)
	for _, link := range n.LinksFrom(l) {
		for _, row := range link.Weights {
			row[j].Mean, row[j].Var = row[j].Mean/c, row[j].Var/(c*c)
		}
		if link.Tree.LearnsSub() {
			link.Tree.Sub[j] = link.Tree.Sub[j].scaled(c * c)
		}
	}
}

// Rewire returns a network of another architecture that keeps all that the two have in common.
// Its layer l continues the old layer origin[l], or starts empty where that is negative.
func (n *Network) Rewire(a Architecture, origin []int) *Network {
	c := empty(a)
	c.rows, c.data = n.rows, n.data
	for l, o := range origin {
		if o < 0 {
			continue
		}
		layer, old := c.Layers[l], n.Layers[o]
		same := layer.Plan.VarianceNeurons == old.Plan.VarianceNeurons
		for j := range old.units {
			c.grow(l, 0, math.Exp(-n.level(o, j)))
			from := old.units[j].columns()
			for k, column := range layer.units[j].columns() {
				if same || k < 2 { // the value comes first
					copy(*column, *from[k])
				}
			}
		}
		if same {
			layer.Noise.adopt(old.Noise)
		}
		layer.Adjust.adopt(old.Adjust)
	}
	for _, link := range c.Links {
		from := Constant
		if link.From != Constant {
			if from = origin[link.From]; from < 0 {
				continue
			}
		}
		if old := n.Link(from, origin[link.To], link.Part); old != nil {
			link.adopt(old)
		}
	}
	return c
}

// adopt takes over the posterior of a tree that has the same prior.
func (t *Tree) adopt(old Tree) {
	if t.Prior == old.Prior {
		*t = old.clone()
	}
}

func (l *Link) adopt(old *Link) {
	l.Tree.adopt(old.Tree)
	l.Removed = slices.Clone(old.Removed)
	for i, row := range old.Weights {
		for j, w := range row {
			if omitted(l.Tree.Prior.Parameter) {
				w.Tail = 1
			}
			l.Weights[i][j] = w
		}
	}
}
