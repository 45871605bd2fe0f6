package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Network is the state of inference: parameters, attached to rows of data, with the posterior of each row's nodes.
type Network struct {
	*Parameters

	form  Form
	rows  int
	data  []Column
	units [][]unit // by layer
	clock *Clock   // nil unless the parameters are timed
}

// Form says what a network holds for each node.
type Form int

// The forms.
const (
	Variational Form = iota // the moments of q
	Drawn                   // one draw
	Summarised              // the moments of many draws
)

// unit holds one number for each row, padded to whole blocks, of everything that is latent in a unit.
type unit struct {
	nodes [2]Node
	site  []float64 // the curvature z that the value lends to its variance neuron, where that is joint with a source
	tail  []float64 // the Student-t multiplier of the noise, where the prior has that level

	slow Node // the slow part g of a persistent variance neuron

	// In a summary, these do not follow from the moments of the values and the weights.
	output  Node         // of a unit that bends
	signals [2][]float64 // W·x, of each node that such a unit feeds

	label int // by which a chain's flights know it, while other units come and go
}

// Node is the marginal posterior of a value or a variance neuron in each row.
type Node struct{ Mean, Var []float64 }

// Spread is the standard deviation of a node over the rows, its doubt in each included.
func (n Node) Spread() float64 {
	return math.Sqrt(stat.PopVariance(n.Mean, nil) + floats.Sum(n.Var)/float64(len(n.Mean)))
}

// New returns a network whose hidden layers are empty, with each column of data at its own level.
func New(a Architecture, rows int, data []Column) *Network {
	n := bare(empty(a), Variational, rows, data)
	n.growInputs()
	for _, column := range n.Modelled() {
		mean, variance := column.moments()
		n.grow(Data, mean, variance)
	}
	n.keepCells()
	return n
}

// bare returns a network whose units hold nothing yet.
func bare(p *Parameters, form Form, rows int, data []Column) *Network {
	n := &Network{Parameters: p, form: form, rows: rows, data: data}
	if p.Timed() {
		if n.clock = ClockOf(data); n.clock == nil {
			n.clock = inOrder(rows)
		}
	}
	for _, layer := range p.Layers {
		n.units = append(n.units, make([]unit, layer.Size()))
	}
	return n
}

// Attach returns a copy of the parameters attached to rows, whose nodes start at their priors.
func (p *Parameters) Attach(form Form, rows int, data []Column) *Network {
	n := bare(p.Clone(), form, rows, data)
	for l, units := range n.units {
		for j := range units {
			level := n.level(l, j)
			units[j] = n.newUnit(l, n.bias(l, Value, j), min(math.Exp(-level), 1), level)
		}
	}
	n.keepCells()
	return n
}

// Rows is the number of rows that the network is attached to.
func (n *Network) Rows() int { return n.rows }

// Data gives the columns that the network is attached to, inputs last, which must not be changed.
func (n *Network) Data() []Column { return n.data }

// Observe replaces the data by the same rows with other cells seen.
func (n *Network) Observe(data []Column) {
	if n.data = data; n.clock != nil {
		n.data = n.clock.Stamp(data)
	}
	n.keepCells()
}

func (n *Network) blocks() int { return (n.span() + vec.Width - 1) / vec.Width }

// filled returns one copy of x for each row, padded to whole blocks.
func (n *Network) filled(x float64) []float64 {
	return slices.Repeat([]float64{x}, n.blocks()*vec.Width)
}

// newUnit returns rows in which the value is N(mean, variance), with a variance neuron at level.
func (n *Network) newUnit(l int, mean, variance, level float64) unit {
	var u unit
	layer := n.Layers[l]
	if layer.Plan.Hidden() {
		u.nodes[Value] = Node{n.filled(mean), n.filled(variance)}
	}
	if layer.Plan.VarianceNeurons {
		u.nodes[Variance] = Node{n.filled(level), n.filled(0.01)}
	}
	if layer.Plan.Persistent {
		u.slow = Node{n.filled(0), n.filled(0.01)}
	}
	if n.hasSites(l) {
		u.site = n.filled(0.5)
	}
	if layer.heavyTailed() {
		u.tail = n.filled(1)
	}
	if n.form == Summarised && layer.Plan.Kind.traits().bends {
		u.output = Node{n.filled(0), n.filled(0)}
	}
	for _, link := range n.Links {
		if n.form == Summarised && link.To == l && link.From > Data && n.Layers[link.From].Plan.Kind.traits().bends && len(link.Tree.Sub) > 0 {
			u.signals[link.Part] = n.filled(0)
		}
	}
	return u
}

// grow adds a unit that has no weights yet, and whose values have the given mean and variance.
func (n *Network) grow(l int, mean, variance float64) {
	n.Parameters.grow(l, mean, variance)
	n.units[l] = append(n.units[l], n.newUnit(l, mean, variance, -math.Log(variance)))
}
