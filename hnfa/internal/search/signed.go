package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/factor"
)

// sparseLayer is the layer that starts from a sparse code, if any does.
const sparseLayer = 1

// RowsToStart is the number of rows that the start of a network needs, or 0 if any will do.
// A sparse feature is active in few of them, and must pay for its weights out of those.
func RowsToStart(a engine.Architecture) int {
	const perFeature = 50
	if !mayBeSparse(a) {
		return 0
	}
	return perFeature * a.Layers[sparseLayer].Units
}

// mayBeSparse reports whether a wide layer of gauss units alone feeds the data's means and variances.
func mayBeSparse(a engine.Architecture) bool {
	own := 0
	for _, link := range a.Links {
		if link.To == engine.Data && link.From != sparseLayer || a.Layers[link.From].Kind == engine.Input {
			return false
		} else if link.To == engine.Data {
			own++
		}
	}
	return own == 2 && !a.Timed() && a.Layers[sparseLayer].Kind == engine.Gauss && a.Layers[sparseLayer].Units > engine.Wide
}

// columns gives the data less their means, with NaN at gaps.
func columns(n *engine.Network) [][]float64 {
	x := make([][]float64, len(n.Modelled()))
	for i, column := range n.Modelled() {
		x[i] = slices.Clone(n.Node(engine.Data, i, engine.Value).Mean)
		seen := make([]float64, n.Rows())
		for t := range seen {
			if column.Seen(t) {
				seen[t] = 1
			}
		}
		mean := stat.Mean(x[i], seen)
		for t := range seen {
			if x[i][t] -= mean; seen[t] == 0 {
				x[i][t] = math.NaN()
			}
		}
	}
	return x
}

// signedPatterns gives the patterns of the data's independent components, of unit length and with both signs. It gives nil unless
// the components, weighted by their variances, are signed, and more sparse than the columns are correlated. Parts that only add suit
// a non-negative factorisation, and factors that are in every row need units that are nearly linear.
func (s *Search) signedPatterns() (patterns [][]float64) {
	const signed = 3.0 / 8 // of a component's variance on its lesser side, where symmetry gives a half
	if !mayBeSparse(s.Net.Architecture()) {
		return nil
	}
	x := columns(s.Net)
	values, axes, scores, rest := factor.Principal(x, (s.Net.Layers[sparseLayer].Plan.Units-1)/2)
	if len(values) == 0 {
		return nil
	}
	white := whitened(scores)
	rotation := factor.IndependentInFull(white, rand.New(rand.NewPCG(s.opts.Seed, 0x51a9)))
	var variances, sparsities, sides []float64
	for j := range values {
		pattern, y := make([]float64, len(x)), make([]float64, s.Net.Rows())
		for k, r := range mat.Row(nil, j, rotation) {
			floats.AddScaled(pattern, r*math.Sqrt(values[k]), axes[k])
			floats.AddScaled(y, r, white[k])
		}
		variances, sparsities, sides = append(variances, floats.Dot(pattern, pattern)), append(sparsities, sparsity(y)), append(sides, lesserSide(y))
		floats.Scale(1/floats.Norm(pattern, 2), pattern)
		patterns = append(patterns, pattern, floats.ScaleTo(make([]float64, len(pattern)), -1, pattern))
	}
	spectrum := slices.Concat(values, slices.Repeat([]float64{rest}, len(x)-len(values)))
	if stat.Mean(sides, variances) > signed && stat.Mean(sparsities, variances) > correlation(spectrum) {
		return patterns
	}
	return nil
}

// sparsity is about how many nats a sparse density gains over a Gaussian on a standardised variable.
// It is Hyvärinen's approximation of the negentropy, (√(2/π) − E|y|)²/(2 − 6/π).
func sparsity(y []float64) float64 {
	short := max(math.Sqrt(2/math.Pi)-floats.Norm(y, 1)/float64(len(y)), 0)
	return short * short / (2 - 6/math.Pi)
}

// lesserSide is the share of a standardised variable's variance that lies on the side of 0 that has less.
func lesserSide(y []float64) float64 {
	above := 0.0
	for _, v := range y {
		above += v * max(v, 0) / float64(len(y))
	}
	return min(above, 1-above)
}

// correlation is how many nats a column a Gaussian with the given eigenvalues gains over one that is
// the same in all directions. It leaves out exact constraints, such as that of centred patches.
func correlation(spectrum []float64) float64 {
	exact := 1e-6 * stat.Mean(spectrum, nil)
	spectrum = slices.DeleteFunc(spectrum, func(value float64) bool { return value < exact })
	return math.Log(stat.Mean(spectrum, nil)/stat.GeometricMean(spectrum, nil)) / 2
}
