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

// signedPatterns gives the patterns of the data's independent components, of unit length and with both signs. It gives
// nil unless most of the variance lies in components that have a heavy tail on either side: parts that only
// add have one, and suit a non-negative factorisation.
func (s *Search) signedPatterns() (patterns [][]float64) {
	const heavy = 2.25 // E y⁴ over one side, which is 1.5 for a Gaussian and 3 for a Laplace variable
	if !mayBeSparse(s.Net.Architecture()) {
		return nil
	}
	values, axes, scores, _ := factor.Principal(columns(s.Net), (s.Net.Layers[sparseLayer].Plan.Units-1)/2)
	if len(values) == 0 {
		return nil
	}
	white := whitened(scores)
	rotation, balance := factor.IndependentInFull(white, rand.New(rand.NewPCG(s.opts.Seed, 0x51a9))), 0.0
	for j := range values {
		pattern, y := make([]float64, len(axes[0])), make([]float64, s.Net.Rows())
		for k, r := range mat.Row(nil, j, rotation) {
			floats.AddScaled(pattern, r*math.Sqrt(values[k]), axes[k])
			floats.AddScaled(y, r, white[k])
		}
		var above, below float64
		for _, v := range y {
			above, below = above+math.Pow(max(v, 0), 4), below+math.Pow(min(v, 0), 4)
		}
		balance += math.Copysign(floats.Dot(pattern, pattern), min(above, below)-heavy*float64(len(y)))
		floats.Scale(1/floats.Norm(pattern, 2), pattern)
		patterns = append(patterns, pattern, floats.ScaleTo(make([]float64, len(pattern)), -1, pattern))
	}
	if !(balance > 0) {
		return nil
	}
	return patterns
}

// divideByContrast divides each row by its root mean square, which it returns, and puts 0 in the gaps.
func divideByContrast(x [][]float64) []float64 {
	contrast := make([]float64, len(x[0]))
	for t := range contrast {
		squares, count := 0.0, 0.0
		for i := range x {
			if math.IsNaN(x[i][t]) {
				x[i][t] = 0
			} else {
				squares, count = squares+x[i][t]*x[i][t], count+1
			}
		}
		contrast[t] = math.Sqrt(squares / max(count, 1))
	}
	typical := stat.Mean(contrast, nil)
	for t, c := range contrast {
		if contrast[t] = max(c, 1e-3*typical); c == 0 { // a row of gaps
			contrast[t] = typical
		}
	}
	for i := range x {
		floats.Div(x[i], contrast)
	}
	return contrast
}

// startSparse starts the wide layer from a sparse code of the rows, each in units of its own contrast, with one
// more unit for the noise. A gauss layer above starts with it, since it is what lets the features be small in a faint row.
//
// The cost is hard on a feature whose prior does not yet say when to expect it. So the data's weights and noise stay
// still while those priors are learnt, and the noise starts too low, which keeps the features well determined meanwhile.
func (s *Search) startSparse(patterns [][]float64) {
	const (
		threshold, quieter = 1.3, 0.8 // of a row's contrast, and of what the code leaves
		// The precisions of variance neurons. Those of the data could stand in for features, and those of features cost each row if they are loose.
		dataNeurons, featureNeurons, groupNeurons = 30, 50, 10
		above                                     = sparseLayer + 1
	)
	x := columns(s.Net)
	contrast := divideByContrast(x)
	code := factor.Sparse(x, patterns, threshold)
	logNoise := make([]float64, len(contrast))
	for t, left := range code.Left {
		logNoise[t] = math.Log(quieter * contrast[t] * math.Sqrt(max(left, 1e-3)))
	}
	n, started := s.Net.Clone(), []int{sparseLayer}
	activity, groups := activities(code), [][]float64(nil)
	if n.Link(above, sparseLayer, engine.Value) != nil && n.Layers[above].Plan.Kind == engine.Gauss {
		groups = factor.Nonnegative(activity, n.Layers[above].Plan.Units-1, s.rng)
		seeds := []seed{gaussSeed(logNoise)}
		for _, group := range groups {
			seeds = append(seeds, gaussSeed(group))
		}
		plant(n, above, s.pad(seeds, n.Layers[above].Plan))
		n.SteadyNeurons(above, groupNeurons)
		started = append(started, above)
	}
	for j, pattern := range patterns {
		plantFeature(n, pattern, code.Amounts[j], explained(activity[j], groups), contrast)
	}
	plantNoise(n, logNoise)
	rest := n.Layers[sparseLayer].Plan
	rest.Units -= n.Layers[sparseLayer].Size()
	plant(n, sparseLayer, s.pad(nil, rest))
	n.SteadyNeurons(engine.Data, dataNeurons)
	n.SteadyNeurons(sparseLayer, featureNeurons)

	s.replace(n)
	for _, l := range started {
		s.Mark("start", l)
	}
	s.learnPriors(started)
}

// learnPriors sweeps with the data's weights and noise held, and lets the values of some layers go one after the other.
func (s *Search) learnPriors(started []int) {
	n := s.Net
	runner, fixed := engine.NewRunner(n, s.opts.Threads), n.Parameters.Clone()
	for _, stage := range []struct {
		sweeps int
		held   []int
	}{{2, started}, {6, started[1:]}, {6, nil}} {
		for k := 0; k < stage.sweeps && s.spend(); k++ {
			runner.Sweep(stage.held...)
			n.SetInto(engine.Data, fixed)
		}
	}
}

// activities says by how much each pattern's response stands out in each row. Patterns that are alike respond together, although the code takes only one.
func activities(code factor.Code) [][]float64 {
	const usual = 1.5
	for _, response := range code.Responses {
		for t, r := range response {
			response[t] = max(math.Abs(r)-usual, 0)
		}
	}
	return code.Responses
}

// explained is the part of an activity that rises with those of the groups.
func explained(activity []float64, groups [][]float64) []float64 {
	part := make([]float64, len(activity))
	for _, group := range groups {
		if _, slope := stat.LinearRegression(group, activity, nil, false); slope > 0 {
			floats.AddScaled(part, slope, group)
		}
	}
	return part
}

// plantFeature adds a unit far out on the flank of exp(−s²), where its output is about log-normal and a parent multiplies it.
// In a row that does not use it, it idles at a level that rises with the activity that is expected of it.
func plantFeature(n *engine.Network, pattern, amounts, expected, contrast []float64) {
	const (
		idle, rise = 0.03, 60 // of a row's contrast, and for each unit of activity
		headroom   = 30       // the top of the bump over the largest output
		doubt      = 1.2      // the sd of the logarithm of the output
	)
	means := make([]float64, len(amounts))
	for t, amount := range amounts {
		means[t] = contrast[t] * max(amount, min(idle*(1+rise*expected[t]), 1))
	}
	gain := headroom * floats.Max(means)
	for t, size := range means {
		means[t] = math.Sqrt(-math.Log(size / gain))
	}
	j := n.AddUnit(sparseLayer, means, math.Pow(doubt/(2*stat.Mean(means, nil)), 2))
	for i, row := range n.Link(sparseLayer, engine.Data, engine.Value).Weights {
		row[j].Mean = gain * pattern[i]
	}
}

// plantNoise adds a unit that gives every column of a row the same noise.
func plantNoise(n *engine.Network, logNoise []float64) {
	seed := gaussSeed(logNoise)
	j := n.AddUnit(sparseLayer, seed.means, seed.variance)
	level, slope := stat.LinearRegression(n.Output(sparseLayer, j).Mean, logNoise, nil, false)
	for i, row := range n.Link(sparseLayer, engine.Data, engine.Variance).Weights {
		row[j].Mean, n.Link(engine.Constant, engine.Data, engine.Variance).Weights[i][0].Mean = -2*slope, -2*level
	}
}
