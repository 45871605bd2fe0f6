package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Steerable reports whether a layer is of linear sources whose rotation only their variance neurons know.
func (n *Network) Steerable(l int) bool {
	return n.Layers[l].Plan.Kind == Linear && n.Layers[l].Plan.VarianceNeurons && n.centrable()
}

// Step is the standard deviation of a source's innovation in a typical row.
func (n *Network) Step(l, j int) float64 {
	return math.Exp(-stat.Mean(n.LogPrecision(l, j).Mean, nil) / 2)
}

// Steer rotates the first sources of such a layer, in units of their steps, for a draw that is to be summarised. That keeps the
// means of their children, and the covariance in a typical row. Each source keeps its variance neuron. How far a weight has moved
// becomes its variance, so that a summary still has the doubt about the rotation.
func (n *Network) Steer(l int, turn *mat.Dense) {
	size, before := n.Layers[l].Size(), n.Parameters.Clone().LinksFrom(l)
	steps, rotation := make([]float64, size), mat.DenseCopyOf(mat.NewDiagDense(size, slices.Repeat([]float64{1}, size)))
	rotation.Copy(turn)
	for j := range steps {
		steps[j] = n.Step(l, j)
		n.rescale(l, j, 1/steps[j])
	}
	n.rotateValues(l, rotation)
	for j, step := range steps {
		n.rescale(l, j, step)
	}
	for k, link := range n.LinksFrom(l) {
		for i, row := range link.Weights {
			for j, old := range before[k].Weights[i] {
				row[j].Var = (row[j].Mean - old.Mean) * (row[j].Mean - old.Mean)
			}
		}
	}
}
