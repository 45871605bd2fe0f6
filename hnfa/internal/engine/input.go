package engine

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// input is the kind whose values are given. They are parents of other nodes and children of none,
// so the layer has no nodes of its own and no cost. It is the last layer, and always has all its units.
type input struct{}

func (input) String() string         { return "input" }
func (input) traits() traits         { return traits{anchored: true, given: true} }
func (input) output(value Node) Node { return value }
func (input) work(float64) float64   { return 0 }

type inputValues struct {
	*layerBlock
	known
}

func (input) open(l *layerBlock) values {
	allocate(l.Size(), &l.output, &l.outputSquare)
	return &inputValues{layerBlock: l}
}

func (v *inputValues) load() {
	for j, c := range v.b.net.Given() {
		v.output[j] = *v.b.part(c.centre)
	}
	vec.Square(v.outputSquare, v.output)
}

func (*inputValues) prepare(bool)        {}
func (*inputValues) improve()            {}
func (*inputValues) draw()               {}
func (*inputValues) twiceCost(dst lanes) { clear(dst) }

// NewInput reads the values of one unit of the inputs. Such columns follow those of the data
// wherever a network takes columns. None of their cells counts as seen, since none is modelled.
func NewInput(rows int, value func(row int) float64) Column {
	return NewColumn(rows, func(t int) Cell { return Cell{Value: value(t)} })
}

// Inputs is the number of the layer of inputs, or -1 if there is none.
func (p *Parameters) Inputs() int {
	if last := len(p.Layers) - 1; p.Layers[last].Plan.Kind == Input {
		return last
	}
	return -1
}

// RestingInputs gives so many rows in which every input is 0, which is its mean.
func (p *Parameters) RestingInputs(rows int) (inputs []Column) {
	for l := p.Inputs(); l >= 0 && len(inputs) < p.Layers[l].Size(); {
		inputs = append(inputs, NewInput(rows, func(int) float64 { return 0 }))
	}
	return inputs
}

// Given is the part of [Network.Data] that holds the inputs.
func (n *Network) Given() []Column { return n.data[len(n.Modelled()):] }

// Modelled is the rest of it: a column for each unit of the data.
func (n *Network) Modelled() []Column {
	if l := n.Inputs(); l >= 0 {
		return n.data[:max(len(n.data)-n.Layers[l].Plan.Units, 0)]
	}
	return n.data
}

// growInputs gives the layer of inputs, if there is one, the units that it lacks.
func (n *Network) growInputs() {
	for l := n.Inputs(); l >= 0 && n.Layers[l].Size() < n.Layers[l].Plan.Units; {
		n.grow(l, 0, 1)
	}
}

// Features reports whether a layer is of gauss units that lie straight between the inputs and the data, with no other parent and no variance neurons.
//
// Variational learning leaves the means of their weights and noise precisions where they were put. The bound charges each weight as if
// its unit had been observed, which for a unit of little noise is far too much: lowering it there prunes what predicts well.
func (p *Parameters) Features(l int) bool {
	fed := func(from int) bool { return p.Link(from, l, Value) != nil }
	return p.Layers[l].Plan.Kind == Gauss && !p.Layers[l].Plan.VarianceNeurons && p.Inputs() >= 0 && fed(p.Inputs()) && !slices.ContainsFunc(p.Hidden(), fed) &&
		(p.Link(l, Data, Value) != nil || p.Link(l, Data, Variance) != nil)
}

// updateAtMeans is [Tree.update] for sub-groups whose means are pinned: it gives each the best Gamma that has its mean.
func (t *Tree) updateAtMeans(counts []float64) {
	for j, sub := range t.Sub {
		shape := (t.Prior.Subgroup + counts[j]) / 2
		t.Sub[j] = gammaPosterior(shape, shape/sub.Mean, nil)
	}
	if t.LearnsGroup() {
		t.updateAboveSubs(nil)
	}
}

// AddFeature appends to a gauss layer a unit whose value is weights·inputs + bias, plus noise of the given variance.
func (n *Network) AddFeature(l int, weights []float64, bias, variance float64) {
	n.grow(l, bias, variance)
	j := n.Layers[l].Size() - 1
	for k, w := range weights {
		n.Link(n.Inputs(), l, Value).Weights[j][k].Mean = w
	}
	n.SetValues(l, j, n.Expected(l, j, Value, n.rows, n.Outputs()), variance)
}

// Shift adds to the biases of a part of the data. Variance neurons move along.
func (n *Network) Shift(part Part, shifts []float64) {
	for i, row := range n.Link(Constant, Data, part).Weights {
		if row[0].Mean += shifts[i]; part == Variance {
			floats.AddConst(shifts[i], n.units[Data][i].nodes[Variance].Mean)
		}
	}
}

// Feed gives a link that has been idle these weights, a row for each unit that it reaches.
// Variance neurons move along. The precisions of the weights out of the layer, and into it from the inputs, are made to suit.
func (n *Network) Feed(from, to int, part Part, weights mat.Matrix) {
	link, outputs := n.Link(from, to, part), n.paddedOutputs()[from]
	for i, row := range link.Weights {
		for j := range row {
			if row[j].Mean = weights.At(i, j); part == Variance {
				floats.AddScaled(n.units[to][i].nodes[Variance].Mean, row[j].Mean, outputs[j])
			}
		}
	}
	for _, l := range []*Link{link, n.Link(n.Inputs(), from, Value)} {
		if l != nil {
			n.suitSigmas(l)
		}
	}
}
