package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/factor"
)

// A seed is the starting posterior of a new unit's values.
type seed struct {
	means    []float64
	variance float64
	returns  bool // in a layer that walks, it starts free to return to a level
}

func plant(n *engine.Network, l int, seeds []seed) {
	for _, seed := range seeds {
		if n.AddUnit(l, seed.means, seed.variance); seed.returns {
			n.SetWalks(l, n.Layers[l].Size()-1, false)
		}
	}
}

// A signal is what is left unexplained of one node that a layer feeds, with NaN at gaps.
type signal struct {
	link     *engine.Link
	unit     int
	residual []float64
}

func signals(n *engine.Network, l int) []signal {
	var all []signal
	outputs := n.Outputs()
	for _, link := range n.LinksFrom(l) {
		for i := range link.Weights {
			residual := n.Expected(link.To, i, link.Part, n.Rows(), outputs)
			floats.SubTo(residual, n.Node(link.To, i, link.Part).Mean, residual)
			for t := range residual {
				if link.To == 0 && !n.Data()[i].Seen(t) {
					residual[t] = math.NaN()
				}
			}
			all = append(all, signal{link, i, residual})
		}
	}
	return all
}

// seeds proposes up to count new units for a layer, from what its children leave unexplained.
func (s *Search) seeds(n *engine.Network, l, count int) []seed {
	unexplained := signals(n, l)
	switch {
	case len(unexplained) == 0:
		return nil
	case n.Layers[l].Plan.Lags > 0 && !slices.ContainsFunc(unexplained, func(s signal) bool { return s.link.Part == engine.Value }):
		return slowSeeds(unexplained, n.Clock(), count)
	case n.Layers[l].Plan.Walk:
		return walkSeeds(unexplained, n.Clock(), count)
	case n.Layers[l].Plan.Kind == engine.Linear:
		return principalSeeds(unexplained, count)
	}
	return s.partSeeds(unexplained, count)
}

// pad fills a layer that must keep all its units with ones that the data do not ask for.
func (s *Search) pad(seeds []seed, plan engine.LayerPlan) []seed {
	for plan.KeepAll && len(seeds) < plan.Units {
		means := make([]float64, s.Net.Rows())
		for t := range means {
			means[t] = 0.3 * s.rng.NormFloat64()
			if plan.Kind != engine.Linear {
				means[t]++
			}
		}
		seeds = append(seeds, seed{means: means, variance: 0.5})
	}
	return seeds
}

// standardised is a signal in units of its noise, with 0 at gaps.
func standardised(n *engine.Network, signal signal) []float64 {
	scaled := n.Precisions(signal.link.To, signal.unit, signal.link.Part)
	for t, r := range signal.residual {
		if scaled[t] > 0 {
			scaled[t] = r * math.Sqrt(scaled[t])
		}
	}
	return scaled
}

// principalSeeds is the posterior of probabilistic PCA. With the noise level σ² that the components
// leave, one with eigenvalue λ has the variance σ²/λ and the mean score·√(λ − σ²)/λ.
func principalSeeds(unexplained []signal, count int) []seed {
	var x [][]float64
	for _, signal := range unexplained {
		x = append(x, signal.residual)
	}
	count = min(count, max(len(x)-1, 1))
	levelNoise(x, count)
	values, _, scores, noise := factor.Principal(x, count)
	if len(values) == 0 {
		return nil
	}
	if !(noise > 1e-12*values[0]) { // the components leave nothing to measure the noise by
		noise = values[len(values)-1] * 0.01
	}
	var seeds []seed
	for k, value := range values {
		if value > noise {
			floats.Scale(math.Sqrt(value-noise)/value, scores[k])
			seeds = append(seeds, seed{means: scores[k], variance: noise / value})
		}
	}
	return seeds
}

// levelNoise divides each variable by its standard deviation given all the others, which is near to that of its
// noise. PCA takes the noise to be the same in all, and would spend components on making it so.
func levelNoise(x [][]float64, count int) {
	values, axes, _, rest := factor.Principal(x, count)
	if len(values) == 0 || !(rest > 1e-12*values[0]) {
		return
	}
	for i := range x {
		precision, left := 0.0, 1.0
		for k, axis := range axes {
			precision, left = precision+axis[i]*axis[i]/values[k], left-axis[i]*axis[i]
		}
		floats.Scale(math.Sqrt(precision+max(left, 0)/rest), x[i])
	}
}

// excesses splits signals into non-negative parts, measured from their medians: how far each value
// lies above and below, and how far each variance neuron lies on the side of more variance.
func excesses(unexplained []signal) [][]float64 {
	var parts [][]float64
	for _, signal := range unexplained {
		seen := slices.DeleteFunc(slices.Clone(signal.residual), math.IsNaN)
		if len(seen) == 0 {
			continue
		}
		slices.Sort(seen)
		median, signs := seen[len(seen)/2], []float64{-1, 1}
		if signal.link.Part == engine.Variance {
			signs = signs[:1]
		}
		for _, sign := range signs {
			part := make([]float64, len(signal.residual))
			for t, r := range signal.residual {
				if excess := sign * (r - median); excess > 0 {
					part[t] = excess
				}
			}
			parts = append(parts, part)
		}
	}
	return parts
}

// partSeeds starts gauss units, whose outputs are never negative, as the parts of a non-negative factorisation.
func (s *Search) partSeeds(unexplained []signal, count int) []seed {
	var seeds []seed
	for _, activation := range factor.Nonnegative(excesses(unexplained), count, s.rng) {
		seeds = append(seeds, gaussSeed(activation))
	}
	return seeds
}

// gaussSeed gives the values whose outputs follow an activation, scaled to lie well inside (0, 1).
func gaussSeed(activation []float64) seed {
	const lowest, highest = 0.02, 0.95
	least, most := floats.Min(activation), floats.Max(activation)
	means := make([]float64, len(activation))
	for t, a := range activation {
		means[t] = math.Sqrt(-math.Log(lowest + (highest-lowest)*(a-least)/max(most-least, 1e-300)))
	}
	return seed{means: means, variance: 0.01 * (stat.PopVariance(means, nil) + 1e-3)}
}
