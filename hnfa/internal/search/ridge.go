package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/factor"
)

// Linear sources hide a curved table's bends in their weaker directions, so these do not show in the
// residuals, and gauss units started there die. They are started instead by a triangular regression: each
// principal component of the data in turn on bumps of what was new in the stronger ones.
// The sources then start afresh, on what the bumps leave.

// bends is such a start for a gauss layer.
type bends struct {
	seeds   []seed
	weights *mat.Dense // columns × units
}

// findBends proposes up to count gauss units for the layer that a linear one of so many sources bypasses.
func (s *Search) findBends(sources, count int) bends {
	const mostComponents, mostInputs, candidates, mostPerInput, variance = 64, 8, 120, 4, 0.001
	var cells [][]float64
	for _, column := range s.Net.Modelled() {
		values := make([]float64, s.Net.Rows())
		for t := range values {
			if values[t] = column.Cell(t).Value; !column.Seen(t) {
				values[t] = math.NaN()
			}
		}
		cells = append(cells, values)
	}
	_, axes, scores, _ := factor.Principal(cells, mostComponents)
	if len(scores) < 2 {
		return bends{}
	}
	var found bends
	var inputs, outputs [][]float64
	g := newGreedy(scores)
	for len(inputs) < min(mostInputs, sources, len(scores)-1) && len(outputs) < count {
		input := g.promote()
		if input == nil {
			break
		}
		inputs = append(inputs, input)
		ridges, bumps := make([][]float64, candidates), make([][]float64, candidates)
		for c := range ridges {
			ridges[c] = s.randomRidge(inputs)
			bumps[c] = bump(ridges[c])
		}
		chosen := g.choose(bumps, min(count-len(outputs), mostPerInput))
		for _, c := range chosen {
			found.seeds, outputs = append(found.seeds, seed{ridges[c], variance}), append(outputs, bump(ridges[c]))
		}
	}
	if len(outputs) == 0 {
		return bends{}
	}
	var coefficients mat.Dense
	if coefficients.Solve(columnsOf(slices.Concat(outputs, inputs, g.basis[:1])), columnsOf(scores)) != nil {
		return bends{}
	}
	found.weights = new(mat.Dense)
	found.weights.Mul(columnsOf(axes), coefficients.Slice(0, len(outputs), 0, len(scores)).T())
	return found
}

func columnsOf(x [][]float64) mat.Matrix {
	return mat.NewDense(len(x), len(x[0]), slices.Concat(x...)).T()
}

// plantBends gives an empty gauss layer its units, and starts the sources that bypass it afresh.
func (s *Search) plantBends(n *engine.Network, l, sources int, b bends) {
	// With all the sources back, the noise would start so low that the doubt about a bump's output
	// would cost more than the bump saves, before the weights had settled.
	count := (7*n.Layers[sources].Size() + 9) / 10
	n.Arrange(sources, nil)
	plant(n, l, b.seeds)
	n.Connect(l, engine.Data, b.weights)
	direct := slices.DeleteFunc(signals(n, sources), func(x signal) bool { return x.link.To != 0 || x.link.Part != engine.Value })
	plant(n, sources, s.pad(principalSeeds(direct, count), n.Layers[sources].Plan))
}

// randomRidge is a random mixture of inputs of unit length, the last of them above all, that crosses zero at a random row.
func (s *Search) randomRidge(inputs [][]float64) []float64 {
	values := make([]float64, len(inputs[0]))
	for j, input := range inputs {
		if j == len(inputs)-1 || s.rng.IntN(3) > 0 {
			floats.AddScaled(values, s.rng.NormFloat64(), input)
		}
	}
	floats.Scale((0.25+0.6*s.rng.Float64())/stat.PopStdDev(values, nil), values)
	floats.AddConst(-values[s.rng.IntN(len(values))], values)
	return values
}

func bump(values []float64) []float64 {
	outputs := make([]float64, len(values))
	for t, v := range values {
		outputs[t] = math.Exp(-v * v)
	}
	return outputs
}
