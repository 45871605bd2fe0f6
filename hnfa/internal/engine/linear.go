package engine

import "github.com/hnfalab/hnfalab/hnfa/internal/vec"

// A row's linear sources r are jointly Gaussian within their layer. They may also be joint with the
// variance neurons u that they feed: a neuron with prior precision p, to which its value lends the
// curvature z, follows the fraction p/(p+z) of any change in B·r, and r sees the precision pz/(p+z).

// condition factors the precision of a linear layer's conditional. With follow, the variance
// neurons that it is joint with move along with it; without, they stay where they are.
func (b *block) condition(l int, follow bool) {
	g := b.layers[l].conditional
	b.linearPrecision(g.precision, l, follow)
	g.factor()
}

// linearPrecision gives that precision, packed.
func (b *block) linearPrecision(dst []vec.Lanes, l int, follow bool) {
	clear(dst)
	for _, m := range b.children[l] {
		precision := b.target(m).precision
		if m.joint && follow {
			child := &b.layers[m.To]
			seen, _, _ := b.scratch(len(precision))
			vec.Add(seen, precision, child.site)
			vec.Affine(seen, 1, seen, tiny)
			vec.Div(child.gain, precision, seen)
			vec.Mul(seen, child.gain, child.site)
			precision = seen
		}
		vec.Apply(dst, m.pairs.T(), precision)
	}
	own := b.layers[l].nodes[Value].precision
	diagonal, _, _ := b.scratch(len(own))
	b.sumOverChildren(diagonal, l, weightVariances)
	vec.Add(diagonal, diagonal, own)
	for j := range diagonal {
		entry := at(dst, vec.Pair(j, j))
		vec.Add(entry, entry, at(diagonal, j))
	}
}

// tiny keeps a gap's 0/0 at 0.
const tiny = 1e-300

// spreadLinear gives a linear layer the covariance of its factored conditional.
func (b *block) spreadLinear(l int) {
	lb := &b.layers[l]
	n := len(lb.output)
	vec.Invert(lb.covariance, lb.conditional.precision, b.packed[:len(lb.covariance)], n)
	for j := range n {
		lb.nodes[Value].variance[j] = lb.covariance[vec.Pair(j, j)]
	}
	b.activate(l)
}

// holdLinear gives a linear layer that is held still a diagonal covariance, from its stored variances.
func (b *block) holdLinear(l int) {
	lb := &b.layers[l]
	clear(lb.covariance)
	for j := range lb.output {
		lb.covariance[vec.Pair(j, j)] = lb.outputVar[j]
		vec.Sqrt(lb.conditional.diagonal(j), at(lb.outputVar, j))
	}
}

// curvature is z = ½·E exp(u)·E(s − A·x)², the second derivative in u of a value's cost.
func (b *block) curvature(dst []vec.Lanes, l int) {
	vec.Mul(dst, b.layers[l].nodes[Value].weight, b.squares(l))
	vec.Affine(dst, 0.5, dst, 0)
}

// linearSlope gives the gradient of the expected log density in a linear layer's means.
func (b *block) linearSlope(slope []vec.Lanes, l int, follow bool) {
	value := &b.layers[l].nodes[Value]
	b.sumOverChildren(slope, l, weightVariances)
	vec.Mul(slope, slope, value.mean)
	vec.AddMul(slope, value.precision, value.residual)
	vec.Affine(slope, -1, slope, 0)
	for _, m := range b.children[l] {
		target := b.target(m)
		pull, own, _ := b.scratch(len(target.mean))
		vec.Mul(pull, target.precision, target.residual)
		if m.joint && follow { // add the gain times the gradient in u, which is ½ − z − pull
			child := &b.layers[m.To]
			b.curvature(own, m.To)
			vec.Add(own, own, pull)
			vec.Affine(own, -1, own, 0.5)
			vec.AddMul(pull, child.gain, own)
		}
		vec.Apply(slope, m.mean.T(), pull)
	}
}

// followers gives the change that a step of a matrix's sources makes in the neurons joint with them.
func (b *block) followers(dst []vec.Lanes, m *matrix, step []vec.Lanes) {
	clear(dst)
	vec.Apply(dst, m.mean, step)
	vec.Mul(dst, dst, b.layers[m.To].gain)
}

// moveLinear adds a step to a linear layer's means, and uses the step up.
func (b *block) moveLinear(l int, step []vec.Lanes, follow bool) {
	value := &b.layers[l].nodes[Value]
	vec.Add(value.mean, value.mean, step)
	vec.Add(value.residual, value.residual, step)
	b.activate(l)
	for _, m := range b.children[l] {
		if m.joint && follow {
			neuron := b.target(m)
			change, _, _ := b.scratch(len(neuron.mean))
			b.followers(change, m, step)
			vec.Add(neuron.mean, neuron.mean, change)
			vec.Add(neuron.residual, neuron.residual, change)
			b.weigh(m.To, Value)
		}
	}
	b.shift(l, 0, step)
}

// improveLinear moves a linear layer's means to their optimum or, where variance neurons
// follow and the cost is convex but not quadratic, takes a Newton step that must lower it.
func (b *block) improveLinear(l int) {
	g := b.layers[l].conditional
	b.linearSlope(g.slope, l, true)
	if !b.leads[l] {
		b.moveLinear(l, g.solve(nil), true)
		return
	}
	slope := b.stacked[:len(g.slope)]
	copy(slope, g.slope)
	step := g.solve(nil)

	// Along the step, the cost falls at the rate descent and has the curvature descent + excess.
	var descent, excess, rise single
	vec.SumProducts(&descent[0], slope, step)
	for _, m := range b.children[l] {
		if !m.joint {
			continue
		}
		change, z, _ := b.scratch(len(b.target(m).mean))
		b.followers(change, m, step)
		b.curvature(z, m.To)
		vec.Sub(z, z, b.layers[m.To].site)
		vec.Mul(z, z, change)
		vec.SumProducts(&excess[0], z, change)
		for i := range change {
			vec.Max(rise[:], rise[:], at(change, i))
		}
	}
	// Up to this rise, exp stays below the parabola with twice its curvature, so a Newton step descends.
	const safeRise = 1.5
	var length single
	for t, d := range &descent[0] {
		if d > 0 {
			length[0][t] = min(d/max(d+excess[0][t], d/4), safeRise/max(rise[0][t], tiny))
		}
	}
	vec.Scale(step, step, &length[0])
	b.moveLinear(l, step, true)
}

// drawLinear draws a linear layer from its conditional. On the way it can forecast the gaps, with the layer integrated out.
func (b *block) drawLinear(l int, forecast Forecast) {
	g := b.layers[l].conditional
	b.condition(l, false)
	b.linearSlope(g.slope, l, false)
	vec.Forward(g.precision, g.slope)
	if forecast != nil {
		b.forecast(forecast, g, func(dst []vec.Lanes, column int) { b.loadings(dst, l, column) })
	}
	b.moveLinear(l, g.step(b.rng), false)
}

// leapLinear is a Metropolis–Hastings move of a linear layer together with the variance neurons
// that it leads; one at a time, they hold each other back. The proposal is the Gaussian that
// treats each curvature z as its expectation, ½. What that leaves out of the energy is the remainder
//
//	R = Σ z·(exp Δ − 1 − Δ) − ¼Δ²
//
// over the neurons' changes Δ, and with c = L⁻¹·slope the log acceptance ratio is
// −R + ½|c|² − ½|c − L⁻¹∇R|².
func (b *block) leapLinear(l int) {
	for _, m := range b.children[l] {
		if m.joint {
			vec.Affine(b.layers[m.To].site, 0.5, b.layers[m.To].seen, 0)
		}
	}
	g := b.layers[l].conditional
	b.condition(l, true)
	b.linearSlope(g.slope, l, true)
	vec.Forward(g.precision, g.slope)
	c := b.stacked[:len(g.slope)]
	copy(c, g.slope)
	step := g.step(b.rng)

	var remainder, forth, back single
	gradient := b.layers[l].covariance[:len(step)] // a draw has no covariance to keep there
	clear(gradient)
	for _, m := range b.children[l] {
		if !m.joint {
			continue
		}
		change, z, grown := b.scratch(len(b.target(m).mean))
		b.followers(change, m, step)
		b.curvature(z, m.To)
		vec.Exp(grown, change)
		for i := range change {
			for t, d := range &change[i] {
				remainder[0][t] += z[i][t]*(grown[i][t]-1-d) - d*d/4
				grown[i][t] = z[i][t]*(grown[i][t]-1) - d/2
			}
		}
		vec.Mul(grown, grown, b.layers[m.To].gain)
		vec.Apply(gradient, m.mean.T(), grown)
	}
	vec.Forward(g.precision, gradient)
	vec.Sub(gradient, c, gradient)
	vec.SumProducts(&forth[0], c, c)
	vec.SumProducts(&back[0], gradient, gradient)
	for t, r := range &remainder[0] {
		if !b.accept((forth[0][t]-back[0][t])/2 - r) {
			for j := range step {
				step[j][t] = 0
			}
		}
	}
	b.moveLinear(l, step, true)
}

// accept is the Metropolis test. It refuses a NaN.
func (b *block) accept(logRatio float64) bool {
	return logRatio >= 0 || logRatio > -b.rng.ExpFloat64()
}
