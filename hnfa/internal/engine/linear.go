package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// linear is the kind whose output is its value. A row's sources s are jointly Gaussian within their layer.
//
// They may also be joint with the variance neurons u that they feed: a neuron with prior precision p, to which its
// value lends the curvature z, follows the fraction gain = p/(p+z) of any change in B·s, and s sees the precision gain·z.
type linear struct{}

func (linear) String() string             { return "linear" }
func (linear) traits() traits             { return traits{hidden: true, anchored: true} }
func (linear) output(value Node) Node     { return value }
func (linear) work(units float64) float64 { return units * units * units }

// joint reports whether the posterior keeps the variance neurons that a link feeds jointly Gaussian
// with its sources. The cost has a closed form when these are linear and reach no mean of the same units.
func (p *Parameters) joint(l *Link) bool {
	return l.Part == Variance && p.fromLinear(l) && p.Link(l.From, l.To, Value) == nil
}

func (p *Parameters) fromLinear(l *Link) bool {
	return l.From == Past || l.From != Constant && p.Layers[l.From].Plan.Kind == Linear
}

// hasSites reports whether any link is joint with the layer's variance neurons.
func (p *Parameters) hasSites(layer int) bool {
	for _, l := range p.Links {
		if l.To == layer && p.joint(l) {
			return true
		}
	}
	return false
}

type linearValues struct {
	*layerBlock
	followers   []*follower // by child; nil for one that is not joint with the layer
	leads       bool        // some child is
	conditional gaussian
	covariance  lanes // Σ, packed
	packed      lanes // workspace of that size

	doubt, fall, startSlope, remainderSlope lanes // for each source
	gaps                                    forecastSpace
}

// A follower is a matrix of weights to variance neurons that are joint with the sources.
type follower struct {
	edge
	seenPrecision, change, z, growth lanes // for each neuron
}

// Whether the followers move along with the sources, or stay where they are.
const withFollowers, alone = true, false

func (linear) open(l *layerBlock) values {
	k := l.Size()
	v := &linearValues{layerBlock: l, conditional: newGaussian(k), followers: make([]*follower, len(l.children))}
	l.output = l.nodes[Value].mean
	allocate(k, &l.outputSquare, &v.doubt, &v.fall, &v.startSlope, &v.remainderSlope)
	allocate(vec.Pairs(k), &v.covariance, &v.packed)
	for c, e := range l.children {
		if e.joint {
			f := &follower{edge: e}
			allocate(e.to.Size(), &f.seenPrecision, &f.change, &f.z, &f.growth)
			v.followers[c], v.leads = f, true
		}
	}
	if l.b.forecaster == l.number {
		v.gaps = newForecastSpace(l.b.layers[Data].Size(), k)
	}
	if l.Plan.Lags > 0 && k > 0 {
		return newLaggedValues(v)
	}
	return v
}

// eachFollower ranges over the children that are joint with the layer.
func (v *linearValues) eachFollower(yield func(*follower) bool) {
	for _, f := range v.followers {
		if f != nil && !yield(f) {
			return
		}
	}
}

// load works out E s² = (E s)² + Var s.
func (v *linearValues) load() {
	s := &v.nodes[Value]
	copy(v.outputSquare, s.variance)
	vec.AddMul(v.outputSquare, s.mean, s.mean)
}

func (v *linearValues) addSpread(dst lanes, m *matrix) { addQuadratic(dst, m, v.covariance, v.packed) }

// addQuadratic adds wᵀΣw: a sum over the lower triangle, in which the entries off the diagonal count twice.
func addQuadratic(dst lanes, m *matrix, covariance, doubled lanes) {
	vec.Times(doubled, 2, covariance)
	for j := range m.sources {
		doubled[vec.Pair(j, j)] = covariance[vec.Pair(j, j)]
	}
	vec.Apply(dst, m.pairs, doubled)
}

func (v *linearValues) addCovariance(second lanes, offset int) {
	addPackedAt(second, offset, v.covariance, v.Size())
}

func (*linearValues) backward(lanes) {}

// sources gives the values of a layer that is linear, with or without lags.
func (o *outputs) sources() *linearValues {
	return o.parent.(interface{ own() *linearValues }).own()
}

func (v *linearValues) own() *linearValues { return v }

// addPackedAt adds a packed n×n matrix to the square of a larger one that starts at offset.
func addPackedAt(second lanes, offset int, covariance lanes, n int) {
	for j := range n {
		row := second[vec.Pair(offset+j, offset):][:j+1]
		vec.Add(row, row, covariance[vec.Pair(j, 0):][:j+1])
	}
}

// twiceCost is −ln det Σ − 1 for each source, where ln det Σ = Σ ln (1/L_jj)².
func (v *linearValues) twiceCost(dst lanes) {
	for j := range dst {
		vec.Log(at(dst, j), v.conditional.diagonal(j))
	}
	vec.Affine(dst, -2, dst, -1)
}

// precision gives that of the conditional, packed:
//
//	Λ = Σ p·w wᵀ + diag(Σ p·Var w + the source's own p),
//
// summed over the children, with gain·z in place of p for followers.
func (v *linearValues) precision(dst lanes, follow bool) {
	clear(dst)
	for c, e := range v.children {
		p := e.node.precision
		if f := v.followers[c]; f != nil && follow {
			neurons := &e.to.neurons
			vec.Add(f.seenPrecision, p, neurons.site)
			vec.Plus(f.seenPrecision, f.seenPrecision, tiny)
			vec.Div(neurons.gain, p, f.seenPrecision)
			vec.Mul(f.seenPrecision, neurons.gain, neurons.site)
			p = f.seenPrecision
		}
		vec.Apply(dst, e.pairs.T(), p)
	}
	v.sumDoubts(v.doubt)
	vec.Add(v.doubt, v.doubt, v.nodes[Value].precision)
	for j := range v.doubt {
		entry := at(dst, vec.Pair(j, j))
		vec.Add(entry, entry, at(v.doubt, j))
	}
}

// slope gives the gradient of the expected log density in the means:
//
//	g = Σ w·p·e − (Σ p·Var w)·E s − the source's own p·e.
//
// A follower adds to its pull p·e the gain times the gradient in u, which is ½ − z − p·e.
func (v *linearValues) slope(dst lanes, follow bool) {
	s := &v.nodes[Value]
	v.sumDoubts(dst)
	vec.Mul(dst, dst, s.mean)
	vec.AddMul(dst, s.precision, s.residual)
	vec.Neg(dst, dst)
	for c, e := range v.children {
		pull := e.node.pull()
		if f := v.followers[c]; f != nil && follow {
			gradient := f.z
			e.to.curvature(gradient)
			vec.Add(gradient, gradient, pull)
			vec.Minus(gradient, 0.5, gradient)
			vec.AddMul(pull, e.to.neurons.gain, gradient)
		}
		vec.Apply(dst, e.mean.T(), pull)
	}
}

// condition factors the conditional's precision.
func (v *linearValues) condition(follow bool) {
	v.precision(v.conditional.precision, follow)
	v.conditional.factor()
}

// follow works out the change Δ = gain·B·δ that a step δ of the sources makes in the neurons.
func (f *follower) follow(step lanes) {
	clear(f.change)
	vec.Apply(f.change, f.mean, step)
	vec.Mul(f.change, f.change, f.to.neurons.gain)
}

// move adds a step to the means.
func (v *linearValues) move(step lanes, follow bool) {
	s := &v.nodes[Value]
	vec.Add(s.mean, s.mean, step)
	vec.Add(s.residual, s.residual, step)
	v.load()
	if follow {
		for f := range v.eachFollower {
			f.follow(step)
			vec.Add(f.node.mean, f.node.mean, f.change)
			vec.Add(f.node.residual, f.node.residual, f.change)
			f.to.weigh(Value)
		}
	}
	vec.Neg(v.fall, step)
	v.passDown(0, v.fall)
}

// prepare restores the optimal covariance Σ = Λ⁻¹. It depends on precisions alone, so it can come before
// any mean moves. A layer that is held gets a diagonal one, from its stored variances.
func (v *linearValues) prepare(held bool) {
	variance := v.nodes[Value].variance
	if held {
		clear(v.covariance)
		for j := range variance {
			v.covariance[vec.Pair(j, j)] = variance[j]
			vec.Sqrt(v.conditional.diagonal(j), at(variance, j))
		}
		return
	}
	v.condition(withFollowers)
	vec.Invert(v.covariance, v.conditional.precision, v.packed, len(variance))
	for j := range variance {
		variance[j] = v.covariance[vec.Pair(j, j)]
	}
	v.load()
}

// improve moves the means by δ = Λ⁻¹·g. That is their optimum unless variance neurons follow.
func (v *linearValues) improve() {
	v.slope(v.conditional.slope, withFollowers)
	copy(v.startSlope, v.conditional.slope)
	step := v.conditional.solve(nil)
	if v.leads {
		v.shorten(step)
	}
	v.move(step, withFollowers)
}

// Up to this rise in u, exp stays below the parabola with twice its curvature, so a Newton step descends.
const safeRise = 1.5

// shorten makes a step safe where neurons follow, and the cost is convex but not quadratic. Along the step the cost falls
// at the rate descent = gᵀδ, and has the curvature descent + excess, where excess = Σ (z − the z that Λ assumed)·Δ².
func (v *linearValues) shorten(step lanes) {
	var descent, excess, rise, length single
	vec.SumProducts(&descent[0], v.startSlope, step)
	for f := range v.eachFollower {
		f.follow(step)
		f.to.curvature(f.z)
		vec.Sub(f.z, f.z, f.to.neurons.site)
		vec.Mul(f.z, f.z, f.change)
		vec.SumProducts(&excess[0], f.z, f.change)
		for i := range f.change {
			vec.Max(rise[:], rise[:], at(f.change, i))
		}
	}
	for t, d := range &descent[0] {
		if d > 0 {
			length[0][t] = min(d/max(d+excess[0][t], d/4), safeRise/max(rise[0][t], tiny))
		}
	}
	vec.Scale(step, step, &length[0])
}

// whiten factors the conditional, and replaces its slope g by c = L⁻¹·g.
func (v *linearValues) whiten(follow bool) {
	v.condition(follow)
	v.slope(v.conditional.slope, follow)
	vec.Forward(v.conditional.precision, v.conditional.slope)
}

// draw takes the sources from their conditional. On the way it can forecast the gaps, with the layer integrated out.
func (v *linearValues) draw() {
	v.whiten(alone)
	if v.b.forecaster == v.number {
		v.b.report(&v.gaps, v.conditional, v.loadings)
	}
	v.move(v.conditional.step(v.b.rng), alone)
	if v.leads {
		v.leap()
	}
}

// leap is a Metropolis–Hastings move of the sources together with their followers; one at a time,
// they hold each other back. The proposal is the Gaussian that treats each curvature z as its
// expectation, ½. What that leaves out of the energy is the remainder
//
//	R = Σ z·(exp Δ − 1 − Δ) − ¼Δ²,   ∇R = Bᵀ·gain·(z·(exp Δ − 1) − ½Δ),
//
// and the log acceptance ratio is −R + ½|c|² − ½|c − L⁻¹∇R|².
func (v *linearValues) leap() {
	for f := range v.eachFollower {
		vec.Times(f.to.neurons.site, 0.5, f.to.seen)
	}
	v.whiten(withFollowers)
	c := v.startSlope
	copy(c, v.conditional.slope)
	step := v.conditional.step(v.b.rng)

	var remainder, forth, back single
	clear(v.remainderSlope)
	for f := range v.eachFollower {
		f.follow(step)
		f.to.curvature(f.z)
		vec.Exp(f.growth, f.change)
		for i := range f.change {
			u, z, growth := &f.node.mean[i], &f.z[i], &f.growth[i]
			for t, d := range &f.change[i] {
				if remainder[0][t] += z[t]*(growth[t]-1-d) - d*d/4; u[t]+d > highestNeuron && z[t] > 0 {
					remainder[0][t] = math.Inf(1)
				}
				growth[t] = z[t]*(growth[t]-1) - d/2
			}
		}
		vec.Mul(f.growth, f.growth, f.to.neurons.gain)
		vec.Apply(v.remainderSlope, f.mean.T(), f.growth)
	}
	vec.Forward(v.conditional.precision, v.remainderSlope)
	vec.SumProducts(&forth[0], c, c)
	vec.Sub(c, c, v.remainderSlope)
	vec.SumProducts(&back[0], c, c)
	v.b.try(withNeurons)
	for t, r := range &remainder[0] {
		if !v.b.accept(withNeurons, t, (forth[0][t]-back[0][t])/2-r) {
			for j := range step {
				step[j][t] = 0
			}
		}
	}
	v.move(step, withFollowers)
}
