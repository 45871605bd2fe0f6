package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// parentOutputs gives the sources that bypass a gauss layer, the most important first within each layer.
func parentOutputs(n *engine.Network, l int) [][]float64 {
	var inputs [][]float64
	for _, p := range bypassers(n, l) {
		order := weakestFirst(n, p)
		slices.Reverse(order)
		for _, j := range order {
			inputs = append(inputs, n.Output(p, j).Mean)
		}
	}
	return inputs
}

// ridgeSeeds starts gauss units as bumps along random directions among their parents' outputs.
// It picks them one at a time, each for how much it explains beyond the parents and the units before it.
func (s *Search) ridgeSeeds(n *engine.Network, l int, inputs [][]float64, unexplained []signal, count int) []seed {
	const candidates, mostRows = 400, 2048
	rows := make([]int, min(n.Rows(), mostRows))
	for k := range rows {
		rows[k] = k * n.Rows() / len(rows)
	}
	sample := func(x []float64) []float64 {
		picked := make([]float64, len(rows))
		for k, t := range rows {
			picked[k] = x[t]
		}
		return picked
	}
	var few, targets [][]float64
	for _, input := range inputs {
		few = append(few, sample(input))
	}
	for _, signal := range unexplained {
		if signal.link.Part == engine.Value {
			targets = append(targets, sample(standardised(n, signal)))
		}
	}
	directions, bumps := make([]ridge, candidates), make([][]float64, candidates)
	for c := range bumps {
		directions[c] = s.randomRidge(few)
		bumps[c] = bump(directions[c].values(few))
	}
	g := greedy{candidates: bumps, targets: targets}
	g.exclude(slices.Repeat([]float64{1}, len(rows)))
	for _, input := range few {
		g.exclude(input)
	}
	for j := range n.Layers[l].Size() {
		g.exclude(sample(n.Output(l, j).Mean))
	}
	var seeds []seed
	for _, c := range g.choose(count) {
		seeds = append(seeds, seed{directions[c].values(inputs), ridgeVariance})
	}
	return seeds
}

var ridgeVariance = envf("RV", 0.002)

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

// ridge is an affine function of the inputs.
type ridge struct {
	weights []float64
	bias    float64
}

func (r ridge) values(inputs [][]float64) []float64 {
	values := slices.Repeat([]float64{r.bias}, len(inputs[0]))
	for j, w := range r.weights {
		floats.AddScaled(values, w, inputs[j])
	}
	return values
}

// randomRidge mixes a random number of the leading inputs, and crosses zero at a random row.
func (s *Search) randomRidge(inputs [][]float64) ridge {
	r := ridge{weights: make([]float64, int(math.Pow(float64(len(inputs)+1), s.rng.Float64())))}
	for j := range r.weights {
		r.weights[j] = s.rng.NormFloat64()
	}
	values := r.values(inputs)
	scale := (0.3 + 0.9*s.rng.Float64()) / max(stat.PopStdDev(values, nil), 1e-12)
	floats.Scale(scale, r.weights)
	r.bias = -scale * values[s.rng.IntN(len(values))]
	return r
}

func bump(values []float64) []float64 {
	padded := make([]float64, (len(values)/vec.Width+1)*vec.Width)
	for t, v := range values {
		padded[t] = -v * v
	}
	vec.Exp(vec.View(padded), vec.View(padded))
	return padded[:len(values)]
}

// greedy is orthogonal least squares: forward selection among candidate regressors for several targets.
type greedy struct {
	candidates, targets [][]float64
	basis               [][]float64 // orthonormal, and orthogonal to the candidates
}

// exclude takes the span of x out of the candidates, and returns the direction that this added.
func (g *greedy) exclude(x []float64) []float64 {
	x = slices.Clone(x)
	before := floats.Norm(x, 2)
	for _, b := range g.basis {
		floats.AddScaled(x, -floats.Dot(x, b), b)
	}
	if floats.Norm(x, 2) <= 1e-6*before {
		return nil
	}
	floats.Scale(1/floats.Norm(x, 2), x)
	g.basis = append(g.basis, x)
	for _, c := range g.candidates {
		floats.AddScaled(c, -floats.Dot(c, x), x)
	}
	return x
}

// choose returns up to count candidates, the best first.
func (g *greedy) choose(count int) []int {
	// A candidate whose novel part is this small a fraction of a bump would need enormous weights.
	faint := envf("FAINT", 1e-3) * float64(len(g.candidates[0]))
	var chosen []int
	for range count {
		best, most := -1, 0.0
		for c, x := range g.candidates {
			explained := 0.0
			for _, y := range g.targets {
				d := floats.Dot(x, y)
				explained += d * d
			}
			if explained /= floats.Dot(x, x) + faint; explained > most && !slices.Contains(chosen, c) {
				best, most = c, explained
			}
		}
		if best < 0 || g.exclude(g.candidates[best]) == nil {
			break
		}
		chosen = append(chosen, best)
	}
	return chosen
}
