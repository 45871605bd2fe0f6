package branch

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Translate gives a sample's rows in the terms of one of its draws, whose sources have levels and scales of their own.
// Linear sources take the values that give their children most nearly the same means, and gauss units follow their parents.
func Translate(summary *engine.Network, draw *engine.Parameters) *engine.Network {
	rows := summary.Rows()
	n, linear := draw.Attach(engine.Variational, rows, summary.Data()), func(l int) bool { return draw.Layers[l].Plan.Kind == engine.Linear }
	for _, l := range n.Hidden() {
		for j := 0; !linear(l) && j < n.Layers[l].Size(); j++ {
			n.SetValues(l, j, summary.Node(l, j, engine.Value).Mean, startVariance)
		}
	}
	for _, l := range slices.Backward(n.Hidden()) {
		switch size := n.Layers[l].Size(); {
		case size == 0 || !n.FeedsMeans(l):
		case linear(l):
			for j, values := range matching(n, summary, l) {
				n.SetValues(l, j, values, startVariance)
			}
		case slices.ContainsFunc(n.Links, func(k *engine.Link) bool { return k.To == l && k.Part == engine.Value && k.From != engine.Constant }):
			for j, outputs := 0, n.Outputs(); j < size; j++ {
				n.SetValues(l, j, n.Expected(l, j, engine.Value, rows, outputs), startVariance)
			}
		}
	}
	return n
}

// matching gives by least squares the values of a linear layer, now 0, with which its children have the means that they have in another network.
func matching(n, other *engine.Network, l int) [][]float64 {
	const ridge = 1e-9 // for a source without weights
	size, rows, own, theirs := n.Layers[l].Size(), n.Rows(), n.Outputs(), other.Outputs()
	gram, pulls, weights := mat.NewSymDense(size, nil), mat.NewDense(size, rows, nil), mat.NewVecDense(size, nil)
	for j := range size {
		gram.SetSym(j, j, ridge)
	}
	for _, link := range n.LinksFrom(l) {
		for i := 0; link.Part == engine.Value && i < min(len(link.Weights), other.Layers[link.To].Size()); i++ {
			for j, w := range link.Weights[i] {
				weights.SetVec(j, w.Mean)
			}
			lack := other.Expected(link.To, i, engine.Value, rows, theirs)
			floats.Sub(lack, n.Expected(link.To, i, engine.Value, rows, own))
			gram.SymRankOne(gram, 1, weights)
			pulls.RankOne(pulls, 1, weights, mat.NewVecDense(rows, lack))
		}
	}
	var values mat.Dense
	_ = values.Solve(gram, pulls) // a poor condition still gives a start
	return slices.Collect(slices.Chunk(values.RawMatrix().Data, rows))
}
