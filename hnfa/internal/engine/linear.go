package engine

import "github.com/hnfalab/hnfalab/hnfa/internal/vec"

// A row's linear sources r are jointly Gaussian within their layer. They may also be joint with the
// variance neurons u that they feed: a neuron with prior precision p, to which its value lends the
// curvature z, follows the fraction p/(p+z) of any change in B·r, and r sees the precision pz/(p+z).

// condition factors the precision of a linear layer's conditional. With follow, the variance
// neurons that it is joint with move along with it; without, they stay where they are.
func (b *block) condition(l int, follow bool) {
	lb := &b.layers[l]
	g := lb.conditional
	clear(g.precision)
	diagonal := g.slope
	copy(diagonal, lb.nodes[Value].precision)
	for _, m := range b.children[l] {
		precision := b.target(m).precision
		vec.Apply(diagonal, m.variance.T(), precision)
		if m.joint && follow {
			child := &b.layers[m.To]
			seen, _, _, _ := b.scratch(len(precision))
			vec.Add(seen, precision, child.site)
			vec.Affine(seen, 1, seen, tiny)
			vec.Div(child.gain, precision, seen)
			vec.Mul(seen, child.gain, child.site)
			precision = seen
		}
		vec.Apply(g.precision, m.pairs.T(), precision)
	}
	for j := range diagonal {
		vec.Add(g.diagonal(j), g.diagonal(j), at(diagonal, j))
	}
	g.factor()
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

// slope fills in the gradient of the expected log density in a linear layer's means.
func (b *block) slope(l int, follow bool) {
	lb := &b.layers[l]
	value, slope := &lb.nodes[Value], lb.conditional.slope
	vec.Mul(slope, value.precision, value.residual)
	for _, m := range b.children[l] {
		doubt, _, _, _ := b.scratch(len(slope))
		clear(doubt)
		vec.Apply(doubt, m.variance.T(), b.target(m).precision)
		vec.AddMul(slope, doubt, value.mean)
	}
	vec.Affine(slope, -1, slope, 0)
	for _, m := range b.children[l] {
		target := b.target(m)
		pull, own, _, _ := b.scratch(len(target.mean))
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
			change, _, _, _ := b.scratch(len(neuron.mean))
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
	b.slope(l, true)
	g := b.layers[l].conditional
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
		change, z, _, _ := b.scratch(len(b.target(m).mean))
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
	for j := range step {
		vec.Mul(at(step, j), at(step, j), length[:])
	}
	b.moveLinear(l, step, true)
}

// drawLinear draws a linear layer from its conditional.
func (b *block) drawLinear(l int, forecast Forecast) {
	g := b.layers[l].conditional
	b.condition(l, false)
	b.slope(l, false)
	if forecast != nil { // stop at the mean on the way, where the layer can be integrated out
		b.moveLinear(l, g.solve(nil), false)
		b.forecast(forecast, l)
		clear(g.slope)
	}
	b.moveLinear(l, g.solve(b.rng), false)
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
	b.slope(l, true)
	c := b.stacked[:len(g.slope)]
	copy(c, g.slope)
	vec.Forward(g.precision, c)
	step := g.solve(b.rng)

	var remainder, forth, back single
	gradient := b.layers[l].covariance[:len(step)] // a draw has no covariance to keep there
	clear(gradient)
	for _, m := range b.children[l] {
		if !m.joint {
			continue
		}
		change, z, grown, _ := b.scratch(len(b.target(m).mean))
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
