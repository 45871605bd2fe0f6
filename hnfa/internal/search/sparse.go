package search

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/factor"
)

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
		threshold = 1.3 // the least amount of a feature, in units of the row's contrast
		quieter   = 0.8 // the noise, over what the code leaves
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
