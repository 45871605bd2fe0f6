package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// neurons is the conditional of some variance neurons u. Each has the prior N(centre, 1/precision),
// and its value adds the energy halfSquare·exp(u) − half·u, where half is ½, or 0 at a gap.
// The centre varies by lead, a variance, with the sources that the neuron is joint with.
type neurons struct {
	centre, precision, halfSquare, half, lead []vec.Lanes

	level, curvature []vec.Lanes // w = ln E exp(u), and z = halfSquare·exp(w)
	gain, variance   []vec.Lanes // precision/(precision + z), and the variance given the sources, 1/(precision + z)

	work [3][]vec.Lanes
}

// neuronsAtOnce is as many units as keep the workspace in the first-level cache.
const neuronsAtOnce = 6

// neuronSpace is the memory of a neurons.
type neuronSpace [8][neuronsAtOnce]vec.Lanes

// neuronsOf gives the conditional of a layer's units [from, to). Their curvature, gain and variance are the layer's own.
func (b *block) neuronsOf(l, from, to int, lead []vec.Lanes) neurons {
	lb, space, count := &b.layers[l], &b.neuronSpace, to-from
	node := &lb.nodes[Variance]
	n := neurons{
		centre: space[0][:count], precision: space[1][:count], halfSquare: space[2][:count], half: space[3][:count], lead: lead[from:to],
		level: space[4][:count], curvature: lb.site[from:to], gain: lb.gain[from:to], variance: lb.conditionalVar[from:to],
		work: [3][]vec.Lanes{space[5][:count], space[6][:count], space[7][:count]},
	}
	vec.Sub(n.centre, node.mean[from:to], node.residual[from:to])
	for i, scale := range b.regressions[l][Variance].scale[from:to] {
		vec.Affine(at(n.precision, i), scale, at(lb.tail, from+i), 0)
	}
	vec.Affine(n.halfSquare, 0.5, b.squares(l)[from:to], 0)
	vec.Affine(n.half, 0.5, lb.seen[from:to], 0)
	return n
}

// mean is the optimal E u for the current curvature: centre + (half − z)/precision.
func (n *neurons) mean(dst []vec.Lanes) {
	vec.Sub(dst, n.half, n.curvature)
	vec.Div(dst, dst, n.precision)
	vec.Add(dst, dst, n.centre)
}

// marginalVariance is Var u for the current curvature: variance + gain²·lead.
func (n *neurons) marginalVariance(dst []vec.Lanes) {
	vec.Mul(dst, n.gain, n.gain)
	vec.Mul(dst, dst, n.lead)
	vec.Add(dst, dst, n.variance)
}

// linearise works out the curvature at the current level, and what follows from it.
func (n *neurons) linearise() {
	vec.Clamp(n.level, n.level, -largestLog, largestLog)
	vec.Exp(n.curvature, n.level)
	vec.Mul(n.curvature, n.curvature, n.halfSquare)
	vec.Add(n.gain, n.precision, n.curvature)
	vec.Fill(n.variance, 1)
	vec.Div(n.variance, n.variance, n.gain)
	vec.Mul(n.gain, n.precision, n.variance)
}

// solve finds the optimal Gaussian posterior. The cost is convex, and at its minimum the mean and
// variance are functions of the level alone, so this is Newton's method on one increasing function,
// w − E u − ½ Var u. Where the neuron is a point, as for the sampler, it finds the mode instead.
// It stops after a step from where the function was within near of 0, which leaves about the square of that.
func (n *neurons) solve(gaussian bool, near float64) {
	const mostSteps, largestRise = 200, 2
	excess, slope, term := n.work[0], n.work[1], n.work[2]
	n.linearise()
	for range mostSteps {
		n.mean(excess)
		vec.Sub(excess, n.level, excess)
		vec.Div(slope, n.curvature, n.precision)
		if gaussian {
			n.marginalVariance(term)
			vec.AddScaled(excess, -0.5, term)
			vec.AddScaled(term, -0.5, n.variance)
			vec.Mul(term, term, n.variance)
			vec.AddMul(slope, term, n.curvature)
		}
		var squares vec.Lanes
		vec.SumProducts(&squares, excess, excess)
		vec.Affine(slope, 1, slope, 1)
		vec.Div(excess, excess, slope)
		vec.Clamp(excess, excess, -largestRise, math.Inf(1))
		vec.Sub(n.level, n.level, excess)
		n.linearise()
		if !(vec.Sum(&squares) > near*near*float64(len(excess))) {
			return
		}
	}
}

// updateNeurons updates a layer's variance neurons, given everything else.
func (b *block) updateNeurons(l int) {
	lb, r := &b.layers[l], b.regressions[l][Variance]
	node, squares := &lb.nodes[Variance], b.squares(l)
	lead, _, _ := b.scratch(len(squares))
	clear(lead)
	for _, m := range r.inputs {
		if m.joint && b.rng == nil {
			b.addSpread(lead, m)
		}
	}
	for from := 0; from < len(squares); from += neuronsAtOnce {
		to := min(from+neuronsAtOnce, len(squares))
		n := b.neuronsOf(l, from, to, lead)
		mean, variance, residual, square := node.mean[from:to], node.variance[from:to], node.residual[from:to], node.square[from:to]
		if b.rng != nil {
			b.drawNeurons(&n, mean)
			clear(square)
		} else {
			vec.Affine(n.level, 0.5, variance, 0)
			vec.Add(n.level, n.level, mean)
			n.solve(true, 0.02)
			n.mean(mean)
			n.marginalVariance(variance)

			// E (u − B·x)² = (1 − gain)²·lead + variance + residual²
			vec.Affine(square, -1, n.gain, 1)
			vec.Mul(square, square, square)
			vec.Mul(square, square, n.lead)
			vec.Add(square, square, n.variance)
		}
		vec.Sub(residual, mean, n.centre)
		vec.AddMul(square, residual, residual)
	}
	b.addDoubt(node.square, r)
	b.weigh(l, Value)
}

// drawNeurons is an independence Metropolis–Hastings move. Its proposal replaces exp(u) by its
// tangent at w, near the mode, so the importance weight exp(−z·(exp(u−w) − 1 − (u−w))) is at most 1.
func (b *block) drawNeurons(n *neurons, u []vec.Lanes) {
	// The tangent must not depend on u. The mode lies between the centre and the value's own optimum.
	own := n.work[0]
	vec.Affine(own, 2, n.halfSquare, tiny)
	vec.Log(own, own)
	vec.Affine(own, -1, own, 0)
	vec.Add(n.level, n.precision, n.half)
	vec.Log(n.level, n.level)
	vec.Clamp(n.level, n.level, 0, largestLog)
	vec.Add(own, own, n.level)
	vec.Affine(own, 1, own, 2)
	vec.Min(n.level, n.centre, own)
	n.solve(false, 1)

	proposal, noise := n.work[0], n.work[1]
	clear(proposal)
	addNoise(proposal, b.rng)
	vec.Sqrt(noise, n.precision)
	vec.Div(noise, proposal, noise)
	n.mean(proposal)
	vec.Add(proposal, proposal, noise)

	before, after := n.work[1], n.work[2]
	n.shortfall(before, u)
	n.shortfall(after, proposal)
	for i := range proposal {
		for t, p := range &proposal[i] {
			if n.half[i][t] == 0 || b.accept(before[i][t]-after[i][t]) {
				u[i][t] = p
			}
		}
	}
}

// shortfall is minus the log importance weight of u, up to a constant: z·(exp(u−w) − u).
func (n *neurons) shortfall(dst, u []vec.Lanes) {
	vec.Sub(dst, u, n.level)
	vec.Exp(dst, dst)
	vec.Sub(dst, dst, u)
	vec.Mul(dst, dst, n.curvature)
}
