package engine

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
	"github.com/hnfalab/hnfalab/prior"
)

// Network is the state of inference: the units there are now, the posterior of their parameters
// and, where it is attached to data, the posterior of each row's nodes.
type Network struct {
	Layers []*Layer
	Links  []*Link

	// Summarised says that the network holds the moments of many draws, not a variational posterior.
	Summarised bool

	rows  int
	data  []Column
	drawn bool // the rows hold a draw, not a distribution
}

// Layer is a vector of units. Layer 0 is the data.
type Layer struct {
	Plan   LayerPlan
	Noise  Tree // a sub-group for each unit: the noise of its variance neuron or else of its value
	Adjust Tree // a sub-group for each unit: its adjustment

	units []unit
}

// unit holds one number for each row, padded to whole blocks, of everything that is latent in a unit.
type unit struct {
	nodes [2]Node
	site  []float64 // the curvature z that the value lends to its variance neuron, where that is joint with a source
	tail  []float64 // the Student-t multiplier of the noise, where the prior has that level

	output Node // of a gauss unit in a summary, where it does not follow from the value's moments
}

// Node is the marginal posterior of a value or a variance neuron in each row.
type Node struct{ Mean, Var []float64 }

// Constant is the layer that biases come from: one unit whose output is 1.
const Constant = -1

// Link is a matrix of weights, or a vector of biases, under one of Neal's priors.
type Link struct {
	From, To int
	Part     Part
	Tree     Tree       // a sub-group for each unit of From
	Weights  [][]Weight // [unit of To][unit of From]
	Removed  []Removal  // the units that were removed from From
}

// Removal is the last posterior of a removed unit's sub-group precision, with the prior that it had then.
type Removal struct {
	Prior prior.Hierarchy
	Sub   Precision
}

// Weight is a Gaussian posterior, with the Student-t multiplier of its prior precision.
type Weight struct{ Mean, Var, Tail float64 }

// New returns a network whose hidden layers are empty, with each column of data at its own level.
func New(a Architecture, rows int, data []Column) *Network {
	n := empty(a)
	n.rows, n.data = rows, data
	for _, column := range data {
		mean, variance := column.moments()
		n.grow(0, mean, variance)
	}
	return n
}

// empty returns a network with no units at all.
func empty(a Architecture) *Network {
	n := &Network{}
	for _, l := range a.Links {
		n.Links = append(n.Links, &Link{From: l.From, To: l.To, Part: l.Part, Tree: newTree(l.Prior)})
	}
	for l, plan := range a.Layers {
		noise, adjust := plan.Noise, fixedPrior
		if plan.Linear && !plan.VarianceNeurons {
			noise = fixedPrior
		}
		adjust.Subgroup = plan.Adjust
		layer := &Layer{Plan: plan, Noise: newTree(noise), Adjust: newTree(adjust)}
		n.Layers = append(n.Layers, layer)
		if plan.Linear {
			continue
		}
		for _, part := range layer.Parts() {
			bias := &Link{From: Constant, To: l, Part: part, Tree: newTree(plan.Bias)}
			bias.Tree.grow(1)
			n.Links = append(n.Links, bias)
		}
	}
	return n
}

// Rows is the number of rows that the network is attached to.
func (n *Network) Rows() int { return n.rows }

// Data gives the columns that the network is attached to, which must not be changed.
func (n *Network) Data() []Column { return n.data }

// Sizes gives the number of units in each layer.
func (n *Network) Sizes() []int {
	sizes := make([]int, len(n.Layers))
	for l, layer := range n.Layers {
		sizes[l] = layer.Size()
	}
	return sizes
}

// Curved reports whether the network has any gauss unit, which gives a row's posterior several modes.
func (n *Network) Curved() bool {
	return slices.ContainsFunc(n.Layers[1:], func(l *Layer) bool { return !l.Plan.Linear && l.Size() > 0 })
}

// Size is the number of units that the layer has now.
func (l *Layer) Size() int { return len(l.Noise.Sub) }

var bothParts = []Part{Value, Variance}

// Parts lists the nodes that each of the layer's units has.
func (l *Layer) Parts() []Part { return bothParts[:l.NoisyPart()+1] }

// NoisyPart is the node whose precision the layer's Noise governs.
func (l *Layer) NoisyPart() Part {
	if l.Plan.VarianceNeurons {
		return Variance
	}
	return Value
}

func (l *Layer) heavyTailed() bool { return !omitted(l.Noise.Prior.Parameter) }

// Empty reports whether the link has no weights.
func (l *Link) Empty() bool { return len(l.Weights) == 0 || len(l.Tree.Sub) == 0 }

// Link finds the weights from one layer into a part of another, or nil.
func (n *Network) Link(from, to int, part Part) *Link {
	for _, l := range n.Links {
		if l.From == from && l.To == to && l.Part == part {
			return l
		}
	}
	return nil
}

// LinksFrom lists the links out of a layer.
func (n *Network) LinksFrom(from int) []*Link {
	var links []*Link
	for _, l := range n.Links {
		if l.From == from {
			links = append(links, l)
		}
	}
	return links
}

// joint reports whether the posterior keeps the variance neurons that a link feeds jointly Gaussian
// with its sources. The cost has a closed form when these are linear and reach no mean of the same units.
func (n *Network) joint(l *Link) bool {
	return l.Part == Variance && l.From != Constant && n.Layers[l.From].Plan.Linear && n.Link(l.From, l.To, Value) == nil
}

// hasSites reports whether any link is joint with the layer's variance neurons.
func (n *Network) hasSites(layer int) bool {
	for _, l := range n.Links {
		if l.To == layer && n.joint(l) {
			return true
		}
	}
	return false
}

func (n *Network) blocks() int { return (n.rows + vec.Width - 1) / vec.Width }

// filled returns one copy of x for each row, padded to whole blocks.
func (n *Network) filled(x float64) []float64 {
	column := make([]float64, n.blocks()*vec.Width)
	for t := range column {
		column[t] = x
	}
	return column
}

// newUnit returns rows in which the value is N(mean, variance), with a variance neuron at level.
func (n *Network) newUnit(l int, mean, variance, level float64) unit {
	var u unit
	layer := n.Layers[l]
	if l > 0 {
		u.nodes[Value] = Node{n.filled(mean), n.filled(variance)}
	}
	if layer.Plan.VarianceNeurons {
		u.nodes[Variance] = Node{n.filled(level), n.filled(0.01)}
	}
	if n.hasSites(l) {
		u.site = n.filled(0.5)
	}
	if layer.heavyTailed() {
		u.tail = n.filled(1)
	}
	if n.Summarised && l > 0 && !layer.Plan.Linear {
		u.output = Node{n.filled(0), n.filled(0)}
	}
	return u
}

// startingVarianceNoise is the precision at which a new variance neuron starts: free enough to move.
const startingVarianceNoise = 4

// grow adds a unit that has no weights yet, and whose values have the given mean and variance.
func (n *Network) grow(l int, mean, variance float64) {
	layer := n.Layers[l]
	level := -math.Log(variance)
	layer.units = append(layer.units, n.newUnit(l, mean, variance, level))
	layer.Adjust.grow(1)
	if layer.Plan.VarianceNeurons {
		layer.Noise.grow(startingVarianceNoise)
	} else {
		layer.Noise.grow(1 / variance)
	}
	for _, link := range n.Links {
		switch l {
		case link.To:
			row := make([]Weight, len(link.Tree.Sub))
			for j := range row {
				row[j].Tail = 1
			}
			if link.From == Constant {
				row[0].Mean = [2]float64{mean, level}[link.Part]
			}
			link.Weights = append(link.Weights, row)
		case link.From:
			link.Tree.grow(1)
			for i := range link.Weights {
				link.Weights[i] = append(link.Weights[i], Weight{Tail: 1})
			}
		}
	}
}
