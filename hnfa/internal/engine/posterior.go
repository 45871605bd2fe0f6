package engine

import "math/rand/v2"

// Posterior is what is known about the parameters, by either kind of inference.
type Posterior struct {
	Moments *Parameters   // a variational posterior, or the summary of Draws
	Draws   []*Parameters // the sampler's, aligned with Moments, or none
}

// Sampled reports whether the posterior is a sample.
func (p Posterior) Sampled() bool { return len(p.Draws) > 0 }

// Draw gives one set of parameters, which must not be changed.
func (p Posterior) Draw(rng *rand.Rand) *Parameters {
	if p.Sampled() {
		return p.Draws[rng.IntN(len(p.Draws))]
	}
	drawn := p.Moments.Clone()
	drawn.Collapse(1, rng)
	return drawn
}

// Components gives at most count sets of parameters whose even mixture stands for the posterior.
func (p Posterior) Components(count int) []*Parameters {
	if !p.Sampled() {
		return []*Parameters{p.Moments}
	}
	return pick(p.Draws, Spaced(len(p.Draws), count))
}

// A Starter finds the rows of a network afresh under one of a sample's draws, for a chain to start from. Rows
// that are left as they were under other parameters fit so badly, where the noise is small, that they inflate it.
type Starter func(draw *Parameters, like *Network) *Network

// Spaced picks at most so many of the indices below count: the middles of equal stretches.
func Spaced(count, most int) []int {
	picked := make([]int, min(count, most))
	for k := range picked {
		picked[k] = (2*k + 1) * count / (2 * len(picked))
	}
	return picked
}
