package search

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// handOver starts a new link to some variance neurons. Their sources of variance may have stood in for it, and would give
// way only slowly. So each hands over the part of itself that the link's parents predict, which leaves the neurons' means as they were.
func handOver(n *engine.Network, link *engine.Link) {
	parents := mat.NewDense(n.Rows(), n.Layers[link.From].Size(), nil)
	for j := range n.Layers[link.From].Size() {
		parents.SetCol(j, n.Output(link.From, j).Mean)
	}
	for _, v := range n.Hidden() {
		old := n.Link(v, link.To, engine.Variance)
		if old == nil || n.Layers[v].Plan.Kind != engine.Linear || n.Link(v, link.To, engine.Value) != nil || old == link {
			continue
		}
		for j := range n.Layers[v].Size() {
			source := n.Output(v, j)
			var slopes, rest mat.VecDense
			if slopes.SolveVec(parents, mat.NewVecDense(n.Rows(), source.Mean)) != nil {
				return
			}
			rest.MulVec(parents, &slopes)
			n.SetValues(v, j, floats.SubTo(rest.RawVector().Data, source.Mean, rest.RawVector().Data), floats.Sum(source.Var)/float64(n.Rows()))
			for i, row := range link.Weights {
				for k := range row {
					row[k].Mean += old.Weights[i][j].Mean * slopes.AtVec(k)
				}
			}
		}
	}
}
