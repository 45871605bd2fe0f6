package regress

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// The weights out of one input, or of one unit, share a precision, whose prior is Neal's width::alpha.
const width, alpha = 0.02, 0.5

// The precision of every bias, and that of a weight which the model lacks.
const biasPrecision, silent = 1.0 / 25, 1e12

// A trainer lowers a function's losses by Levenberg and Marquardt's method. Every few steps it sets the
// precisions of the weights and of the noise as MacKay's evidence framework does, which silences idle inputs and units.
type trainer struct {
	function
	problem
	priorIn, priorOut []float64 // the precision of each entry of a row of in, and of out
	damping           float64
	axes              mat.Matrix // whose columns the targets are in terms of those that were given, or nil
}

// newTrainer starts from no effect at all, with units that point at random, each through one of the rows.
func newTrainer(p problem, units int, rng *rand.Rand) *trainer {
	inputs, variables := len(p.x), float64(len(p.x))
	for _, tied := range p.tied { // the indicators of a category together vary less than one number
		if tied {
			variables--
		}
	}
	tr := &trainer{problem: p, function: function{in: newTable(units, inputs+1), out: newTable(len(p.y), units+inputs+1)}, damping: 1}
	tr.priorIn = append(slices.Repeat([]float64{variables}, inputs), biasPrecision)
	tr.priorOut = append(slices.Repeat([]float64{1}, units+inputs), biasPrecision)
	for k := range inputs {
		if p.indirect {
			tr.priorOut[units+k] = silent
		}
	}
	for _, weights := range tr.in {
		through := rng.IntN(p.rows())
		for k, x := range p.x {
			weights[k] = rng.NormFloat64() / math.Sqrt(4*variables)
			weights[inputs] -= weights[k] * x[through]
		}
	}
	for _, y := range p.y {
		variance := 1.0
		if seen := slices.DeleteFunc(slices.Clone(y), math.IsNaN); len(seen) > 1 {
			variance = max(stat.Variance(seen, nil), leastVariance)
		}
		tr.noise = append(tr.noise, 1/variance)
	}
	tr.turn()
	floats.Scale(hope, tr.noise)
	return tr
}

// hope is how many times smaller than a target's variance its noise is first taken to be, lest the priors flatten the units at once.
const hope = 10

// leastVariance keeps the noise of a target that the inputs determine exactly from vanishing.
const leastVariance = 1e-10

// train goes on until the function has settled, or ctx ends.
func (tr *trainer) train(ctx context.Context) *trainer {
	const stepsARound, mostRounds = 4, 40
	const free = 5 // rounds in which the priors stay as they started, while the units find something to do
	last := math.Inf(1)
	for round := 0; round < mostRounds && ctx.Err() == nil; round++ {
		for range stepsARound {
			if !tr.descend() {
				break
			}
		}
		tr.turn()
		tr.reweigh(round >= free)
		tr.bury()
		now := floats.Sum(tr.losses(tr.problem))
		if round > free && math.Abs(now-last) < 1e-4*float64(tr.rows()*len(tr.y)) {
			break
		}
		last = now
	}
	return tr
}

// energy is minus the log posterior density of a function's weights, up to a constant.
func (tr *trainer) energy(f function) float64 {
	energy := floats.Sum(f.losses(tr.problem))
	add := func(table [][]float64, priors []float64) {
		for _, weights := range table {
			for k, w := range weights {
				energy += priors[k] * w * w / 2
			}
		}
	}
	add(f.in, tr.priorIn)
	add(f.out, tr.priorOut)
	return energy
}

// evidence is Laplace's approximation to the log density of the targets given the precisions, up to a constant:
// −energy + ½ Σ ln (a weight's prior precision) − ½ ln det (the curvature).
func (tr *trainer) evidence() float64 {
	s := tr.factor(newQuadratic(tr.function, tr.problem), 0)
	if s == nil {
		return math.Inf(-1)
	}
	evidence := -tr.energy(tr.function) - s.logDet/2
	for _, prior := range slices.Concat(s.priorIn, slices.Repeat(s.priorOut, len(tr.out))) {
		evidence += math.Log(prior) / 2
	}
	return evidence
}

func (tr *trainer) factor(q *quadratic, damping float64) *system {
	return q.factor(slices.Repeat(tr.priorIn, tr.units()), tr.priorOut, damping)
}

// descend takes one step, damped as much as it takes to lower the energy. It reports whether that gained anything to speak of.
func (tr *trainer) descend() bool {
	const tries, negligible = 12, 1e-3
	q, before := newQuadratic(tr.function, tr.problem), tr.energy(tr.function)
	for try, damping := 0, tr.damping; try < tries; try, damping = try+1, damping*4 {
		if s := tr.factor(q, damping); s != nil {
			next := s.step()
			if gain := before - tr.energy(next); gain >= 0 {
				tr.function, tr.damping = next, max(damping/3, 1e-3)
				return gain > negligible
			}
		}
	}
	return false
}

// reweigh updates the noise and, if asked, the priors. With γ the number of a sub-group's weights that the data determine,
// its precision becomes (γ + alpha)/(Σ w² + alpha·width²). A target's noise has as many fewer cells as it determines weights.
func (tr *trainer) reweigh(priors bool) {
	q := newQuadratic(tr.function, tr.problem)
	s := tr.factor(q, 0)
	if s == nil {
		return
	}
	in, out := s.determined()
	for i, count := range q.counts {
		used := floats.Sum(out[i]) + floats.Sum(in)*count/max(floats.Sum(q.counts), 1)
		tr.noise[i] = 1 / max(q.squares[i]/max(count-used, 1), leastVariance)
	}
	if priors {
		shrink(tr.priorIn, tr.in, slices.Collect(slices.Chunk(in, len(tr.priorIn))), tr.tied)
		tied := make([]bool, tr.units())
		if !tr.indirect {
			tied = append(tied, tr.tied...)
		}
		shrink(tr.priorOut, tr.out, out, tied)
	}
}

// shrink sets the precision of each of the first len(tied) columns of some weights.
func shrink(priors []float64, weights, determined [][]float64, tied []bool) {
	for from := range tied {
		if tied[from] {
			continue
		}
		to := from + 1
		for to < len(tied) && tied[to] {
			to++
		}
		count, squares := alpha, alpha*width*width
		for i, row := range weights {
			count, squares = count+floats.Sum(determined[i][from:to]), squares+floats.Dot(row[from:to], row[from:to])
		}
		for k := from; k < to; k++ {
			priors[k] = count / squares
		}
	}
}

// bury removes the units that are worth less than a nat, and leaves their average effect in the biases.
func (tr *trainer) bury() {
	outputs, _ := tr.features(tr.x)
	for j, output := range slices.Backward(outputs) {
		mean, variance := stat.PopMeanVariance(output, nil)
		worth := 0.0
		for i, weights := range tr.out {
			worth += tr.noise[i] * weights[j] * weights[j] * variance * float64(tr.rows()) / 2
		}
		if worth >= 1 {
			continue
		}
		for i, weights := range tr.out {
			weights[len(weights)-1] += weights[j] * mean
			tr.out[i] = slices.Delete(weights, j, j+1)
		}
		tr.in, tr.priorOut = slices.Delete(tr.in, j, j+1), slices.Delete(tr.priorOut, j, j+1)
	}
}
