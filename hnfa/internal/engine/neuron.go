package engine

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// neuronBlock is what a block holds of a layer's variance neurons, besides their marginals. Given the sources r
// that it is joint with, a neuron has the variance conditionalVar, and its mean follows the fraction gain of a change in B·r.
type neuronBlock struct {
	site, gain, conditionalVar lanes
	lead                       lanes // Var(B·r + g)

	groups []*neurons
}

// neurons is the conditional of a few variance neurons u. Each has the prior N(centre, 1/precision),
// and its value adds the energy halfSquare·exp(u) − half·u, where half is ½, or 0 at a gap.
// The centre varies by lead, a variance, with the sources that the neuron is joint with.
type neurons struct {
	from, to int  // the units
	apart    bool // each neuron stops solving by itself, so that no row affects another

	centre, precision, halfSquare, half, lead lanes

	level, curvature lanes // w = ln E exp(u), and z = halfSquare·exp(w)
	gain, variance   lanes // precision/(precision + z), and the variance given the sources, 1/(precision + z)

	excess, slope, term     lanes // of Newton's method
	proposal, before, after lanes // of the sampler
}

// neuronsAtOnce is as many units as keep the workspace in the first-level cache.
const neuronsAtOnce = 6

func newNeuronBlock(l *layerBlock) neuronBlock {
	var nb neuronBlock
	allocate(l.Size(), &nb.site, &nb.gain, &nb.conditionalVar, &nb.lead)
	space := make(lanes, 11*neuronsAtOnce) // the groups take turns in it
	for from := 0; from < l.Size(); from += neuronsAtOnce {
		to := min(from+neuronsAtOnce, l.Size())
		n := &neurons{from: from, to: to, lead: nb.lead[from:to], curvature: nb.site[from:to], gain: nb.gain[from:to], variance: nb.conditionalVar[from:to]}
		for k, array := range []*lanes{&n.centre, &n.precision, &n.halfSquare, &n.half, &n.level, &n.excess, &n.slope, &n.term, &n.proposal, &n.before, &n.after} {
			*array = space[k*neuronsAtOnce:][:to-from]
		}
		nb.groups = append(nb.groups, n)
	}
	return nb
}

// own cuts an array of the whole layer down to the group's units.
func (n *neurons) own(x lanes) lanes { return x[n.from:n.to] }

// condition reads the prior and the values' energy from the layer.
func (n *neurons) condition(l *layerBlock) {
	u := &l.nodes[Variance]
	vec.Sub(n.centre, n.own(u.mean), n.own(u.residual))
	for i, scale := range u.scale[n.from:n.to] {
		vec.Times(at(n.precision, i), scale, at(l.tail, n.from+i))
	}
	vec.Times(n.halfSquare, 0.5, n.own(l.squares()))
	vec.Times(n.half, 0.5, n.own(l.seen))
}

// mean is the optimal E u for the current curvature: centre + (half − z)/precision.
func (n *neurons) mean(dst lanes) {
	vec.Sub(dst, n.half, n.curvature)
	vec.Div(dst, dst, n.precision)
	vec.Add(dst, dst, n.centre)
}

// marginalVariance is Var u for the current curvature: gain²·lead + variance.
func (n *neurons) marginalVariance(dst lanes) {
	vec.Square(dst, n.gain)
	vec.Mul(dst, dst, n.lead)
	vec.Add(dst, dst, n.variance)
}

// linearise works out the curvature at the current level, and the variance and gain that follow from it.
func (n *neurons) linearise() {
	vec.Clamp(n.level, n.level, -largestLog, largestLog)
	vec.Exp(n.curvature, n.level)
	vec.Mul(n.curvature, n.curvature, n.halfSquare)
	vec.Add(n.gain, n.precision, n.curvature)
	vec.Reciprocal(n.variance, n.gain)
	vec.Mul(n.gain, n.precision, n.variance)
}

// What solve looks for.
const bestGaussian, mode = true, false

// solve finds the optimal Gaussian posterior, or the mode. The cost is convex, and at its minimum the mean
// and variance are functions of the level alone, so this is Newton's method on one increasing function:
//
//	excess = w − E u − ½ Var u
//	slope  = 1 + z/precision + z·variance·(Var u − ½ variance)
//
// The mode has no terms in Var u. It stops after a step from where the excess was within near of 0, which leaves about the square of that.
func (n *neurons) solve(gaussian bool, near float64) {
	const mostSteps, largestRise = 200, 2
	n.linearise()
	moving := n.proposal // 1 until a neuron that is apart has stopped
	if n.apart {
		vec.Fill(moving, 1)
	}
	for range mostSteps {
		n.mean(n.excess)
		vec.Sub(n.excess, n.level, n.excess)
		vec.Div(n.slope, n.curvature, n.precision)
		if gaussian {
			n.marginalVariance(n.term)
			vec.AddScaled(n.excess, -0.5, n.term)
			vec.AddScaled(n.term, -0.5, n.variance)
			vec.Mul(n.term, n.term, n.variance)
			vec.AddMul(n.slope, n.term, n.curvature)
		}
		vec.Plus(n.slope, n.slope, 1)
		var squares vec.Lanes
		vec.SumProducts(&squares, n.excess, n.excess)

		fall := n.term
		vec.Div(fall, n.excess, n.slope)
		vec.Clamp(fall, fall, -largestRise, math.Inf(1))
		if n.apart {
			vec.Mul(fall, fall, moving)
			n.stopWithin(near, moving)
		}
		vec.Sub(n.level, n.level, fall)
		n.linearise()
		if n.apart && !slices.ContainsFunc(moving, func(x vec.Lanes) bool { return x != vec.Lanes{} }) ||
			!n.apart && !(vec.Sum(&squares) > near*near*float64(len(fall))) {
			return
		}
	}
}

// stopWithin clears moving where the excess is within near of 0, or is NaN.
func (n *neurons) stopWithin(near float64, moving lanes) {
	square, limit, zero := n.excess, n.before, n.after
	vec.Square(square, n.excess)
	vec.Fill(limit, near*near)
	clear(zero)
	vec.Where(moving, limit, square, moving, zero)
}

// improve gives the neurons their optimal posterior, starting from the level E u + ½ Var u. The variance
// of u − E B·x is then (1 − gain)²·lead + variance, which it leaves in the node's square.
func (n *neurons) improve(u *nodeBlock) {
	mean, variance, square := n.own(u.mean), n.own(u.variance), n.own(u.square)
	vec.Times(n.level, 0.5, variance)
	vec.Add(n.level, n.level, mean)
	n.solve(bestGaussian, 0.02)
	n.mean(mean)
	n.marginalVariance(variance)

	vec.Minus(square, 1, n.gain)
	vec.Square(square, square)
	vec.Mul(square, square, n.lead)
	vec.Add(square, square, n.variance)
}

// guessMode gives a level near the mode that does not depend on u. The mode lies below the centre, and
// cannot lie far above the value's own optimum, −ln(2·halfSquare), however sharp the prior:
//
//	w = min(centre, −ln(2·halfSquare) + max(ln(precision + half), 0) + 2).
func (n *neurons) guessMode() {
	logSquare, reach := n.excess, n.term
	vec.Affine(logSquare, 2, n.halfSquare, tiny)
	vec.Log(logSquare, logSquare)
	vec.Add(reach, n.precision, n.half)
	vec.Log(reach, reach)
	vec.Clamp(reach, reach, 0, largestLog)
	vec.Sub(n.level, reach, logSquare)
	vec.Plus(n.level, n.level, 2)
	vec.Min(n.level, n.centre, n.level)
}

// draw is an independence Metropolis–Hastings move. Its proposal, N(mean, 1/precision), replaces exp(u) by
// its tangent at w, near the mode, so the importance weight exp(−z·(exp(u−w) − 1 − (u−w))) is at most 1.
func (n *neurons) draw(b *block, node *nodeBlock) {
	n.guessMode()
	n.solve(mode, 1)

	noise, root := n.excess, n.term
	clear(noise)
	addNoise(noise, b.rng)
	vec.Sqrt(root, n.precision)
	vec.Div(noise, noise, root)
	n.mean(n.proposal)
	vec.Add(n.proposal, n.proposal, noise)

	u := n.own(node.mean)
	n.shortfall(n.before, u)
	n.shortfall(n.after, n.proposal)
	for i := range u {
		half, before, after := &n.half[i], &n.before[i], &n.after[i]
		b.try(fromTangent)
		for t, proposal := range &n.proposal[i] {
			if half[t] == 0 || proposal <= highestNeuron && b.accept(fromTangent, t, before[t]-after[t]) { // at a gap the proposal is exact
				u[i][t] = proposal
			}
		}
	}
	clear(n.own(node.square))
}

// shortfall is minus the log importance weight of u, up to a constant: z·(exp(u−w) − u).
func (n *neurons) shortfall(dst, u lanes) {
	vec.Sub(dst, u, n.level)
	vec.Exp(dst, dst)
	vec.Sub(dst, dst, u)
	vec.Mul(dst, dst, n.curvature)
}

// updateNeurons updates the layer's variance neurons given everything else, and with them
// E (u − B·x)² = Var(u − E B·x) + e² + the doubt about B·x.
func (l *layerBlock) updateNeurons() {
	u := &l.nodes[Variance]
	if !l.b.drawn() {
		clear(l.neurons.lead)
		copy(l.neurons.lead, l.slowVariance)
		for _, e := range u.parents {
			if e.joint {
				e.from.addSpread(l.neurons.lead, e.matrix)
			}
		}
	}
	for _, n := range l.neurons.groups {
		n.condition(l)
		if l.b.drawn() {
			n.draw(l.b, u)
		} else {
			n.improve(u)
		}
		residual := n.own(u.residual)
		vec.Sub(residual, n.own(u.mean), n.centre)
		vec.AddMul(n.own(u.square), residual, residual)
	}
	l.addDoubt(u.square, Variance)
	l.weigh(Value)
}
