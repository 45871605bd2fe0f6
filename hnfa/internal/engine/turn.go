package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Scales gives the standard deviations of a linear layer's sources. Without variance neurons they are 1, and heavy tails raise them.
func (n *Network) Scales(l int) []float64 {
	scales := slices.Repeat([]float64{1}, n.Layers[l].Size())
	for j := 0; n.Layers[l].Plan.VarianceNeurons && j < len(scales); j++ {
		scales[j] = n.OutputSpread(l, j)
	}
	return scales
}

// Turn is [Network.Rotate] for a fit that will learn no more, and is not in time: it keeps what is known of the old directions.
// A turned quantity has the variance Σ r²·(that of an old one). So, to first order, a source's variance neuron, that neuron's
// weights and the variance of its noise are the same averages of the old ones. The rows' neurons are then near their optimum, not at it.
//
// The sources turn in units of their [Network.Scales], or the new ones would be correlated, which the model could not say.
func (n *Network) Turn(l int, rotation *mat.Dense) {
	scales := n.Scales(l)
	for j, scale := range scales {
		n.rescale(l, j, 1/scale)
	}
	layer, old, units := n.Layers[l], n.Parameters.Clone(), slices.Clone(n.units[l])
	n.Rotate(l, rotation)
	shares := make([]float64, layer.Size())
	average := func(of func(k int) float64) (sum float64) {
		for k, share := range shares {
			sum += share * of(k)
		}
		return sum
	}
	for j := range shares {
		floats.MulTo(shares, rotation.RawRowView(j), rotation.RawRowView(j))
		for c, link := range n.Links {
			before := old.Links[c].Weights
			if link.From == l {
				for i, row := range link.Weights {
					row[j].Var = average(func(k int) float64 { return before[i][k].Var })
				}
			} else if link.To == l && link.Part == Variance {
				for p := range link.Weights[j] {
					link.Weights[j][p] = Weight{
						Mean: average(func(k int) float64 { return before[k][p].Mean }),
						Var:  average(func(k int) float64 { return before[k][p].Var }),
						Tail: average(func(k int) float64 { return before[k][p].Tail }),
					}
				}
			}
		}
		if !layer.Plan.VarianceNeurons {
			continue
		}
		noise, neuron := old.Layers[l].Noise.Sub, n.units[l][j].nodes[Variance]
		layer.Noise.Sub[j] = noise[j].scaled(1 / average(func(k int) float64 { return noise[j].Mean / noise[k].Mean }))
		clear(neuron.Var)
		for k, share := range shares {
			floats.AddScaled(neuron.Mean, share, units[k].nodes[Variance].Mean)
			floats.AddScaled(neuron.Var, share, units[k].nodes[Variance].Var)
		}
		n.rescale(l, j, math.Exp(average(func(k int) float64 { return math.Log(scales[k]) })))
	}
}
