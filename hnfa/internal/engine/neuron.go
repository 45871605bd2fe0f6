package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// neurons is the conditional of some variance neurons u. Each has the prior N(centre, 1/precision),
// and its value adds the energy halfSquare·exp(u) − half·u, where half is ½, or 0 at a gap.
// The centre varies by lead, a variance, with the sources that the neuron is joint with.
type neurons struct {
	centre, precision, halfSquare, half, lead single

	level, curvature single // w = ln E exp(u), and z = halfSquare·exp(w)
	gain, variance   single // precision/(precision + z), and the variance given the sources, 1/(precision + z)
}

// mean is the optimal E u for the current curvature: centre + (half − z)/precision.
func (n *neurons) mean(dst []vec.Lanes) {
	vec.Sub(dst, n.half[:], n.curvature[:])
	vec.Div(dst, dst, n.precision[:])
	vec.Add(dst, dst, n.centre[:])
}

// marginalVariance is Var u for the current curvature: variance + gain²·lead.
func (n *neurons) marginalVariance(dst []vec.Lanes) {
	vec.Mul(dst, n.gain[:], n.gain[:])
	vec.Mul(dst, dst, n.lead[:])
	vec.Add(dst, dst, n.variance[:])
}

// linearise works out the curvature at the current level, and what follows from it.
func (n *neurons) linearise() {
	vec.Clamp(n.level[:], n.level[:], -largestLog, largestLog)
	vec.Exp(n.curvature[:], n.level[:])
	vec.Mul(n.curvature[:], n.curvature[:], n.halfSquare[:])
	vec.Add(n.gain[:], n.precision[:], n.curvature[:])
	vec.Fill(n.variance[:], 1)
	vec.Div(n.variance[:], n.variance[:], n.gain[:])
	vec.Mul(n.gain[:], n.precision[:], n.variance[:])
}

// solve finds the optimal Gaussian posterior. The cost is convex, and at its minimum the mean and
// variance are functions of the level alone, so this is Newton's method on one increasing function,
// w − E u − ½ Var u. Where the neuron is a point, as for the sampler, it finds the mode instead.
func (n *neurons) solve(gaussian bool, tolerance float64) {
	const mostSteps, largestRise = 200, 2
	var excess, slope, term single
	for range mostSteps {
		n.linearise()
		n.mean(excess[:])
		vec.Sub(excess[:], n.level[:], excess[:])
		vec.Div(slope[:], n.curvature[:], n.precision[:])
		if gaussian {
			n.marginalVariance(term[:])
			vec.AddScaled(excess[:], -0.5, term[:])
			vec.AddScaled(term[:], -0.5, n.variance[:])
			vec.Mul(term[:], term[:], n.variance[:])
			vec.AddMul(slope[:], term[:], n.curvature[:])
		}
		vec.Mul(term[:], excess[:], excess[:])
		if !(vec.Sum(&term[0]) > tolerance*tolerance) {
			return
		}
		vec.Affine(slope[:], 1, slope[:], 1)
		vec.Div(excess[:], excess[:], slope[:])
		vec.Clamp(excess[:], excess[:], -largestRise, math.Inf(1))
		vec.Sub(n.level[:], n.level[:], excess[:])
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
	var n neurons
	for i := range squares {
		mean, variance, residual, square := at(node.mean, i), at(node.variance, i), at(node.residual, i), at(node.square, i)
		vec.Sub(n.centre[:], mean, residual)
		vec.Affine(n.precision[:], r.scale[i], at(lb.tail, i), 0)
		vec.Affine(n.halfSquare[:], 0.5, at(squares, i), 0)
		vec.Affine(n.half[:], 0.5, at(lb.seen, i), 0)
		if b.rng != nil {
			b.drawNeurons(&n, mean)
			vec.Sub(residual, mean, n.centre[:])
			vec.Mul(square, residual, residual)
			continue
		}
		n.lead[0] = lead[i]
		vec.Affine(n.level[:], 0.5, variance, 0)
		vec.Add(n.level[:], n.level[:], mean)
		n.solve(true, 1e-4)
		n.mean(mean)
		n.marginalVariance(variance)
		lb.site[i], lb.gain[i], lb.conditionalVar[i] = n.curvature[0], n.gain[0], n.variance[0]

		// E (u − B·x)² = residual² + variance + (1 − gain)²·lead
		vec.Sub(residual, mean, n.centre[:])
		vec.Affine(square, -1, n.gain[:], 1)
		vec.Mul(square, square, square)
		vec.Mul(square, square, n.lead[:])
		vec.Add(square, square, n.variance[:])
		vec.AddMul(square, residual, residual)
	}
	b.addDoubt(node.square, r)
	b.weigh(l, Value)
}

// drawNeurons is an independence Metropolis–Hastings move. Its proposal replaces exp(u) by its
// tangent at w, near the mode, so the importance weight exp(−z·(exp(u−w) − 1 − (u−w))) is at most 1.
func (b *block) drawNeurons(n *neurons, u []vec.Lanes) {
	// The tangent must not depend on u. The mode lies between the centre and the value's own optimum.
	var own single
	vec.Affine(own[:], 2, n.halfSquare[:], tiny)
	vec.Log(own[:], own[:])
	vec.Affine(own[:], -1, own[:], 0)
	vec.Add(n.level[:], n.precision[:], n.half[:])
	vec.Log(n.level[:], n.level[:])
	vec.Clamp(n.level[:], n.level[:], 0, largestLog)
	vec.Add(own[:], own[:], n.level[:])
	vec.Affine(own[:], 1, own[:], 2)
	vec.Min(n.level[:], n.centre[:], own[:])
	n.solve(false, 0.3)

	var proposal, spread single
	n.mean(proposal[:])
	vec.Sqrt(spread[:], n.precision[:])
	for t, s := range &spread[0] {
		proposal[0][t] += b.rng.NormFloat64() / s
	}
	var before, after single
	n.shortfall(before[:], u)
	n.shortfall(after[:], proposal[:])
	for t, p := range &proposal[0] {
		if n.half[0][t] == 0 || b.accept(before[0][t]-after[0][t]) {
			u[0][t] = p
		}
	}
}

// shortfall is minus the log importance weight of u, up to a constant: z·(exp(u−w) − (u−w)).
func (n *neurons) shortfall(dst, u []vec.Lanes) {
	var offset single
	vec.Sub(offset[:], u, n.level[:])
	vec.Exp(dst, offset[:])
	vec.Sub(dst, dst, offset[:])
	vec.Mul(dst, dst, n.curvature[:])
}
