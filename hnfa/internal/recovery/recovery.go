// Package recovery measures how much of a planted structure a fit has found, for tests and benchmarks.
package recovery

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Found counts the planted patterns, the rows of means and of variances, that each have a unit of their own
// in layer 2: one whose column of A, or of B, has an absolute cosine of at least 0.9 with the pattern.
func Found(f *hnfa.Fit, means, variances *mat.Dense) (inMeans, inVariances int) {
	var taken []int
	count := func(matrix hnfa.Matrix, patterns *mat.Dense) (found int) {
		all := f.Weights()
		k := slices.IndexFunc(all, func(w hnfa.Weights) bool { return w.Link == hnfa.Link{Matrix: matrix, From: 2, To: 1} })
		if k < 0 {
			return 0
		}
		for p := range patterns.RawMatrix().Rows {
			pattern, best, closest := patterns.RawRowView(p), -1, 0.9
			for j := range all[k].Mean.RawMatrix().Cols {
				weights := mat.Col(nil, j, all[k].Mean)
				cosine := math.Abs(floats.Dot(weights, pattern)) / floats.Norm(weights, 2) / floats.Norm(pattern, 2)
				if cosine >= closest && !slices.Contains(taken, j) {
					best, closest = j, cosine
				}
			}
			if best >= 0 {
				taken, found = append(taken, best), found+1
			}
		}
		return found
	}
	return count(hnfa.A, means), count(hnfa.B, variances)
}

// Separation gives, for each planted switch, the best area under the ROC curve that
// the output of a unit of the layer reaches, either way up. No unit serves two switches.
func Separation(f *hnfa.Fit, layer int, switches ...[]bool) ([]float64, error) {
	areas, taken := make([]float64, len(switches)), []int{}
	for k, on := range switches {
		best := -1
		for j := range f.Structure().Layers[layer-1].Units {
			source, err := f.Source(layer, j)
			if err != nil {
				return nil, err
			}
			if a := area(source.Output.Mean, slices.Clone(on)); a > areas[k] && !slices.Contains(taken, j) {
				best, areas[k] = j, a
			}
		}
		taken = append(taken, best)
	}
	return areas, nil
}

func area(scores []float64, on []bool) float64 {
	stat.SortWeightedLabeled(scores, on, nil)
	hits, falseAlarms, _ := stat.ROC(nil, scores, on, nil)
	a := 0.0
	for k := 1; k < len(hits); k++ {
		a += (falseAlarms[k] - falseAlarms[k-1]) * (hits[k] + hits[k-1]) / 2
	}
	return max(a, 1-a)
}
