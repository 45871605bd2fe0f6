package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// cut drops the rows that pad a node to whole blocks.
func (n *Network) cut(node Node) Node {
	return Node{node.Mean[:n.rows], node.Var[:min(len(node.Var), n.rows)]}
}

// padded is a node in every row of every block.
func (n *Network) padded(l, j int, part Part) Node {
	if node := n.units[l][j].nodes[part]; node.Mean != nil {
		return node
	}
	columns := n.data
	if l != Data {
		columns = n.Given()
	}
	return Node{columns[j].centre, columns[j].variance}
}

func (n *Network) paddedOutput(l, j int) Node {
	if summary := n.units[l][j].output; summary.Mean != nil {
		return summary
	}
	return n.Layers[l].Plan.Kind.output(n.padded(l, j, Value))
}

func (n *Network) paddedOutputs() [][][]float64 {
	outputs := make([][][]float64, len(n.Layers))
	for l := Data + 1; l < len(outputs); l++ {
		for j := range n.Layers[l].Size() {
			outputs[l] = append(outputs[l], n.paddedOutput(l, j).Mean)
		}
	}
	return outputs
}

// Node gives the posterior of a unit's value or variance neuron in each row, which must not be changed.
// For the data's values it gives the cells, with a variance of 0 at gaps. In a chain, Var is nil.
func (n *Network) Node(l, j int, part Part) Node { return n.cut(n.padded(l, j, part)) }

// Output gives the posterior of a unit's output in each row, which must not be changed.
func (n *Network) Output(l, j int) Node { return n.cut(n.paddedOutput(l, j)) }

// OutputSpread is the standard deviation of a unit's output over the rows. Under q a source is independent of the cells in
// windows, and so keeps too little of its doubt. There a linear one has at least the spread that the model gives its innovations.
func (n *Network) OutputSpread(l, j int) float64 {
	spread := n.Output(l, j).Spread()
	if n.form != Variational || n.Layers[l].Plan.Kind != Linear || !slices.ContainsFunc(n.Modelled(), Column.Windowed) {
		return spread
	}
	variance := 0.0
	for _, u := range n.LogPrecision(l, j).Mean {
		variance += math.Exp(-u) / float64(n.rows)
	}
	return max(spread, math.Sqrt(variance))
}

// Outputs gives the expected outputs of every unit above the data, by layer, unit and row.
func (n *Network) Outputs() [][][]float64 {
	outputs := n.paddedOutputs()
	for _, layer := range outputs {
		for j, output := range layer {
			layer[j] = output[:n.rows]
		}
	}
	return outputs
}

// Expected gives W·x for one node in each of some rows, from outputs indexed by layer, unit and row.
func (p *Parameters) Expected(l, i int, part Part, rows int, outputs [][][]float64) []float64 {
	sum := make([]float64, rows)
	p.addExpected(sum, 1, l, i, part, outputs)
	return sum
}

// Signal gives the posterior mean of W·x for one node in each row, from the network's outputs. In a sample, gauss
// units trade their parts of a curve, so that the product of the mean weights and the mean outputs is far from it.
func (n *Network) Signal(l, i int, part Part, outputs [][][]float64) []float64 {
	if kept := n.units[l][i].signals[part]; kept != nil {
		return slices.Clone(kept[:n.rows])
	}
	return n.Expected(l, i, part, n.rows, outputs)
}

// addExpected adds factor·W·x for one node down all the rows, as a block does across its nodes.
func (p *Parameters) addExpected(dst []float64, factor float64, l, i int, part Part, outputs [][][]float64) {
	for _, link := range p.Links {
		if link.To != l || link.Part != part {
			continue
		}
		for j, w := range link.Weights[i] {
			if link.From == Constant {
				floats.AddConst(factor*w.Mean, dst)
			} else {
				floats.AddScaled(dst, factor*w.Mean, outputs[link.From][j])
			}
		}
	}
}

// Precisions gives the expected precision of a node in each row, which is 0 at a gap.
func (n *Network) Precisions(l, i int, part Part) []float64 {
	layer := n.Layers[l]
	u, precisions := n.units[l][i], make([]float64, n.rows)
	for t := range precisions {
		switch {
		case l == Data && !n.data[i].Seen(t):
		case part != layer.NoisyPart():
			precisions[t] = math.Exp(u.nodes[Variance].Mean[t] + u.nodes[Variance].Var[t]/2)
		case u.tail != nil:
			precisions[t] = layer.Noise.Sub[i].Mean * u.tail[t]
		default:
			precisions[t] = layer.Noise.Sub[i].Mean
		}
	}
	return precisions
}

// LogPrecision gives the posterior of the log precision of a unit's value in each row: its variance
// neuron or, without one, its noise level times the row's Student-t multiplier. It must not be changed.
func (n *Network) LogPrecision(l, i int) Node {
	layer := n.Layers[l]
	if layer.Plan.VarianceNeurons {
		return n.Node(l, i, Variance)
	}
	noise := layer.Noise.Sub[i]
	node := Node{n.filled(noise.Log)[:n.rows], n.filled(noise.logVariance())[:n.rows]}
	if tails := n.units[l][i].tail; tails != nil {
		shape := (layer.Noise.Prior.Parameter + 1) / 2
		multiplier := gammaPosterior(shape, shape, nil)
		variance := multiplier.logVariance()
		if n.form == Drawn {
			multiplier.Log, variance = 0, 0
		}
		for t := range node.Mean {
			node.Mean[t] += math.Log(tails[t]) + multiplier.Log
			node.Var[t] += variance
		}
	}
	return node
}
