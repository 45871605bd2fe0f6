package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Node gives the posterior of a unit's value or variance neuron in each row, which must not be changed.
// For the data's values it gives the cells, with a variance of 0 at gaps. In a chain, Var is nil.
func (n *Network) Node(l, j int, part Part) Node {
	node := n.Layers[l].units[j].nodes[part]
	if l == 0 && part == Value {
		node = Node{n.data[j].centre, n.data[j].variance}
	}
	return Node{node.Mean[:n.rows], node.Var[:min(len(node.Var), n.rows)]}
}

// Output gives the posterior of a hidden unit's output in each row, which must not be changed.
func (n *Network) Output(l, j int) Node {
	if n.Layers[l].Plan.Linear {
		return n.Node(l, j, Value)
	}
	u := &n.Layers[l].units[j]
	if n.Summarised {
		return Node{u.output.Mean[:n.rows], u.output.Var[:n.rows]}
	}
	value := u.nodes[Value]
	first, second := n.filled(0), n.filled(0)
	if value.Var != nil {
		copy(second, value.Var)
	}
	vec.Bump(vec.View(first), vec.View(second), vec.View(value.Mean), vec.View(second))
	for t, f := range first {
		second[t] = max(second[t]-f*f, 0)
	}
	return Node{first[:n.rows], second[:n.rows]}
}

// Outputs gives the expected outputs of every hidden unit, by layer, unit and row.
func (n *Network) Outputs() [][][]float64 {
	outputs := make([][][]float64, len(n.Layers))
	for l := 1; l < len(outputs); l++ {
		for j := range n.Layers[l].Size() {
			outputs[l] = append(outputs[l], n.Output(l, j).Mean)
		}
	}
	return outputs
}

// Expected gives W·x for one node in each of some rows, from outputs indexed by layer, unit and row.
func (n *Network) Expected(l, i int, part Part, rows int, outputs [][][]float64) []float64 {
	sum := make([]float64, rows)
	for _, link := range n.Links {
		if link.To != l || link.Part != part {
			continue
		}
		for j, w := range link.Weights[i] {
			if link.From == Constant {
				floats.AddConst(w.Mean, sum)
			} else {
				floats.AddScaled(sum, w.Mean, outputs[link.From][j])
			}
		}
	}
	return sum
}

// Precisions gives the expected precision of a node in each row, which is 0 at a gap.
func (n *Network) Precisions(l, i int, part Part) []float64 {
	layer := n.Layers[l]
	u, precisions := layer.units[i], make([]float64, n.rows)
	for t := range precisions {
		switch {
		case l == 0 && !n.data[i].Seen(t):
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
	if tails := layer.units[i].tail; tails != nil {
		shape := (layer.Noise.Prior.Parameter + 1) / 2
		multiplier := gammaPosterior(shape, shape, nil)
		variance := multiplier.logVariance()
		if n.drawn {
			multiplier.Log, variance = 0, 0
		}
		for t := range node.Mean {
			node.Mean[t] += math.Log(tails[t]) + multiplier.Log
			node.Var[t] += variance
		}
	}
	return node
}
