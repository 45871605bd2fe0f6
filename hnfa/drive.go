package hnfa

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Drive says how strongly the units of one hidden layer rouse those of a lower one, through A and B together. It has a row for each
// lower unit and a column for each higher one, and is nil if no weights join them. An entry is the slope of the logarithm
// of the lower unit's output against the higher unit's, in a typical row. For a linear unit, whose output has a sign, it is that of its size.
func (f *Fit) Drive(from, to int) *mat.Dense {
	var drive *mat.Dense
	for _, link := range f.net.Links {
		if link.From != from-1 || link.To != to-1 || link.From < 1 || link.To == engine.Data || link.Empty() {
			continue
		}
		if drive == nil {
			drive = mat.NewDense(len(link.Weights), len(link.Tree.Sub), nil)
		}
		means, variances := f.typical(link.To)
		for i, row := range link.Weights {
			slopes := [2]float64{engine.Value: 1 / math.Sqrt(variances[i]), engine.Variance: -0.5}
			linear := f.net.Layers[link.To].Plan.Kind == engine.Linear
			if m, v, w := means[i], variances[i], 1+2*variances[i]; !linear { // ln E f = −m²/w − ½ ln w
				slopes = [2]float64{engine.Value: -2 * m / w, engine.Variance: -v * (2*m*m/w - 1) / w}
			}
			for j, weight := range row {
				if linear && link.Part == engine.Value {
					weight.Mean = math.Abs(weight.Mean)
				}
				drive.Set(i, j, drive.At(i, j)+slopes[link.Part]*weight.Mean)
			}
		}
	}
	return drive
}

// typical gives the mean and variance of each value in a hidden layer when its parents give their typical outputs.
func (f *Fit) typical(l int) (means, variances []float64) {
	layer := f.net.Layers[l]
	nodes := [2][]float64{make([]float64, layer.Size()), make([]float64, layer.Size())}
	for _, link := range f.net.Links {
		if link.To != l || link.From != engine.Constant && f.net.Layers[link.From].Plan.Kind != engine.Gauss {
			continue // other outputs are about 0
		}
		outputs := []float64{1}
		if link.From != engine.Constant {
			m, v := f.typical(link.From)
			outputs = slices.Clone(m)
			for j := range m {
				outputs[j] = math.Exp(-m[j]*m[j]/(1+2*v[j])) / math.Sqrt(1+2*v[j])
			}
		}
		for i, row := range link.Weights {
			for j, w := range row {
				nodes[link.Part][i] += w.Mean * outputs[j]
			}
		}
	}
	for i, u := range nodes[engine.Variance] {
		if !layer.Plan.VarianceNeurons {
			u = layer.Noise.Sub[i].Log
		}
		variances = append(variances, math.Exp(-u))
	}
	return nodes[engine.Value], variances
}
