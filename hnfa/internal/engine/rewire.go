package engine

import (
	"math"
	"slices"
)

// Rewire returns a network of another architecture that keeps all that the two have in common.
// Its layer l continues the old layer origin[l], or starts empty where that is negative.
func (n *Network) Rewire(a Architecture, origin []int) *Network {
	c := bare(empty(a), n.form, n.rows, n.data)
	for l, o := range origin {
		if o < 0 {
			continue
		}
		layer, old := c.Layers[l], n.Layers[o]
		same := layer.Plan.VarianceNeurons == old.Plan.VarianceNeurons
		for j := range old.Size() {
			c.grow(l, 0, math.Exp(-n.level(o, j)))
			from := n.units[o][j].columns()
			for k, column := range c.units[l][j].columns() {
				if same || k < 2 { // the value comes first
					copy(*column, *from[k])
				}
			}
		}
		if same {
			layer.Noise.adopt(old.Noise)
		}
		layer.Adjust.adopt(old.Adjust)
		c.adoptPast(l, n.Parameters, o)
	}
	c.growInputs()
	for i, u := range n.units[Data] {
		c.units[Data][i].nodes[Value] = u.clone().nodes[Value]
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
