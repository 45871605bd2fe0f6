package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Gradient gives the log density of a flight's position, up to a constant, and its gradient.
//
// Given the rest, the sources that are integrated out are Gaussian, with the precision Λ. So the density is
// that at their mean, over √det Λ, and its gradient is the expectation of the one that they would have if drawn.
func (f *flight) Gradient(gradient, position []float64) float64 {
	logDensity := f.likelihood(gradient, position)
	for k, p := range f.parameters {
		if x := position[k]; p.weight != nil {
			logDensity, gradient[k] = logDensity-p.curvature*x*x/2, gradient[k]-p.curvature*x
			continue
		}
		ratio := p.precision.Mean * p.parent.Inverse
		logDensity, gradient[k] = logDensity+p.curvature*(p.precision.Log-p.parent.Log-ratio), gradient[k]+p.curvature*(1-ratio)
		if p.above != Missing {
			gradient[p.above] -= p.curvature * (1 - ratio)
		}
	}
	return logDensity
}

// likelihood is Gradient without the priors of the parameters.
func (f *flight) likelihood(gradient, position []float64) (logDensity float64) {
	f.place(position)
	for _, c := range f.nodes {
		if !c.timed {
			c.gradient = gradient[c.start:c.end]
		}
	}
	if t := f.lagged[f.integrated]; t != nil {
		f.run((*conditioning)(f))
		logDensity = t.integrate()
	}
	if f.readout != nil {
		f.read()
		logDensity = f.readout.solve(nil)
	}
	f.sum((*differentiating)(f), (*differentiating)(f).gather)
	for _, s := range f.shards {
		logDensity += s.fixed
	}
	clear(gradient[:len(f.parameters)])
	for _, r := range f.all {
		f.differentiateRegression(gradient, r)
	}
	for _, c := range f.nodes {
		if c.timed {
			for t, row := range f.net.clock.order {
				gradient[c.start+t] = c.gradient[row]
			}
		}
	}
	for _, c := range f.nodes {
		switch {
		case c.part == slowPart:
			logDensity += f.differentiateSlow(gradient, c)
		case c.timed:
			logDensity += f.differentiateLags(gradient, c)
		}
	}
	for _, c := range f.nodes {
		if c.timed {
			logDensity += f.throughWhitener(gradient, position, c)
		}
	}
	return logDensity
}

// differentiateRegression gives target i's weights Σ pull·E x − (Σ p·Cov x)·w, and its noise level Σ ∂/∂ ln p.
func (f *flight) differentiateRegression(gradient []float64, r *regression) {
	w := f.workers[0].learning.vector[:r.width]
	for i := 0; i < r.targets && !f.readout.integrates(r); i++ {
		own := gradient[f.weights[r.layer][r.part]+i*r.width:][:r.width]
		copy(own, r.total.cross[i*r.width:])
		for _, m := range r.inputs {
			copy(w[m.offset:], m.row(i))
		}
		addPacked(own, -r.scale[i], r.gramOf(i), w)
	}
	if start := f.noises[r.layer]; start != Missing && r.part == f.net.Layers[r.layer].NoisyPart() {
		copy(gradient[start:], r.total.square)
	}
}

// differentiateSlow adds the prior of a slow part, g(t) ~ N(φ·g(t−1), 1/τ_g).
func (f *flight) differentiateSlow(gradient []float64, c *coordinate) (logDensity float64) {
	clock, phi, tau := f.net.clock, f.net.Persistence(c.layer, c.unit), f.net.Layers[c.layer].Drift.Sub[c.unit]
	g, own := c.home, gradient[c.start:]
	var squares, byPhi, last float64
	for t, row := range clock.order {
		if e := g[row] - phi*last; clock.age[t] == 0 {
			squares, own[t] = squares+g[row]*g[row]/slowOpening, own[t]-tau.Mean*g[row]/slowOpening
		} else {
			squares, byPhi = squares+e*e, byPhi+e*last
			own[t], own[t-1] = own[t]-tau.Mean*e, own[t-1]+tau.Mean*phi*e
		}
		if last = g[row]; math.Abs(last) > farthestSlow {
			logDensity = math.Inf(-1)
		}
	}
	ticks := float64(clock.Ticks())
	if gradient[f.decays[c.layer]+c.unit] = tau.Mean * byPhi; f.drifts[c.layer] != Missing {
		gradient[f.drifts[c.layer]+c.unit] = (ticks - tau.Mean*squares) / 2
	}
	return logDensity + (ticks*tau.Log-tau.Mean*squares)/2
}

// differentiateLags adds what a source's own pull gives to it and to the sources of the last rows, and the prior of its opening rows.
func (f *flight) differentiateLags(gradient []float64, c *coordinate) (logDensity float64) {
	layer, clock, phi := f.net.Layers[c.layer], f.net.clock, f.net.PastOf(c.layer, Value)
	s, own, lags := c.home, gradient[c.start:], layer.Plan.Lags
	pulls := f.workers[0].stretch(clock.Ticks())
	for t, row := range clock.order {
		pulls[t] = c.tension[row]
		if own[t] -= pulls[t]; clock.age[t] < lags {
			tau := layer.Opening.Sub[c.unit].Mean
			logDensity, own[t] = logDensity-tau*s[row]*s[row]/2, own[t]-tau*s[row]
		}
	}
	for x := range phi.Weights[c.unit] {
		if lag := x%lags + 1; lag < len(pulls) {
			floats.AddScaled(gradient[f.byUnit[c.layer][x/lags][Value].start:][:len(pulls)-lag], f.net.phi(phi, c.unit, x), pulls[lag:])
		}
	}
	return logDensity
}

// throughWhitener turns the gradient of a node that has a past into that of its coordinate.
func (f *flight) throughWhitener(gradient, position []float64, c *coordinate) (logJacobian float64) {
	logJacobian, byPhi, byTau := f.whitenerOf(c).backward(gradient[c.start:], position[c.start:], c, f.net.clock)
	if c.part == slowPart {
		if f.drifts[c.layer] != Missing {
			gradient[f.drifts[c.layer]+c.unit] += byTau
		}
		gradient[f.decays[c.layer]+c.unit] += byPhi
		return logJacobian + f.differentiateDecay(gradient, position, c)
	}
	r, plan := f.regressions[c.layer][Value], &f.net.Layers[c.layer].Plan
	past := r.inputs[len(r.inputs)-1]
	floats.AddConst(byPhi, gradient[f.weights[c.layer][Value]+c.unit*r.width+past.offset+c.unit*plan.Lags:][:plan.levels()])
	return logJacobian
}

// differentiateDecay adds the prior of a slow part's φ, and turns its gradient into that of ψ. The
// curvature of that prior varies with ψ, so it counts with the likelihood, whose curvature is measured.
func (f *flight) differentiateDecay(gradient, position []float64, c *coordinate) (logDensity float64) {
	k := f.decays[c.layer] + c.unit
	w, precision := f.parameters[k].weight.Mean, f.net.priorPrecision(f.net.PastOf(c.layer, Variance), c.unit, 0)
	gradient[k] = (gradient[k]-precision*w)*f.grain()*math.Cosh(position[k]) + math.Tanh(position[k])
	return math.Log(math.Cosh(position[k])) - precision*w*w/2
}

// conditioning has each block emit for the track of the sources that are integrated out.
type conditioning flight

func (f *conditioning) visit(b *block) {
	(*flight)(f).forward(b)
	f.lagged[f.integrated].emit(b, alone)
}

// differentiating is back-propagation. It leaves in each node's pulled the gradient in W·x, and in its square that in ln p.
type differentiating flight

func (f *differentiating) visit(b *block) {
	(*flight)(f).forward(b)
	if f.integrated != Data {
		b.layers[f.integrated].values.(interface{ integrate() }).integrate()
	}
	if !f.movesCells {
		b.cells().integrate()
	}
	if f.readout != nil {
		b.readout.fill(f.readout, b)
	}
	for _, l := range b.layers {
		for _, part := range l.Parts() {
			f.differentiate(l, part)
		}
	}
}

// differentiate takes a node y, whose children give it the gradient G.
//
//	log density       in y      in W·x   in ln p
//	½·(ln p − p·e²)   G − p·e   p·e      ½·(1 − p·E e²)
//
// For one that is carried, see [layerBlock.throughSketch].
func (f *differentiating) differentiate(l *layerBlock, part Part) {
	b, y := l.b, &l.nodes[part]
	own, term := b.gathering.weight[:l.Size()], b.gathering.product[:l.Size()]
	if part == Variance {
		l.forbidExcess(own)
		copy(own, l.nodes[Value].square)
	} else if clear(own); l.number != f.integrated {
		for _, e := range l.children {
			vec.Apply(own, e.mean.T(), e.node.pulled)
			if f.readout.integrates(e.node.regression) {
				vec.Add(own, own, b.readout.drag[e.offset:][:e.sources])
			}
		}
		l.values.backward(own)
	}

	vec.Mul(term, y.precision, y.residual)
	var twice single
	vec.SumProducts(&twice[0], term, y.residual)
	if vec.Neg(twice[:], twice[:]); f.carried[l.number][part] {
		for j := 0; f.sounding && j < len(own); j++ {
			*b.part(f.byUnit[l.number][j][part].said) = own[j]
		}
		l.throughSketch(part, own, term, &twice[0])
	} else {
		copy(y.pulled, term)
		if part == Variance || l.Plan.Lags == 0 {
			vec.Sub(own, own, term)
		}
		vec.Square(y.square, y.residual)
		f.addDoubt(y.square, l, part)
		vec.Mul(y.square, y.square, y.precision)
		vec.Sub(y.square, l.seen, y.square)
		vec.Times(y.square, 0.5, y.square)
		l.logPrecision(term, part)
		vec.SumProducts(&twice[0], term, l.seen)
	}
	vec.AddScaled(b.logDensity[:], 0.5, twice[:])

	if l.number == Data && part == Value && f.movesCells {
		b.cells().throughWindows(own)
	}
	for j, unit := range f.byUnit[l.number] {
		c := unit[part]
		if c == nil {
			continue
		}
		vec.Stream(b.part(c.gradient), &own[j])
		if c.tension != nil {
			vec.Stream(b.part(c.tension), &y.pulled[j])
		}
		if slow := unit[slowPart]; slow != nil && part == Variance {
			vec.Stream(b.part(slow.gradient), &y.pulled[j])
		}
	}
}

// doubts reports whether a matrix reads the sources that are integrated out.
func (f *differentiating) doubts(m *matrix) bool {
	return f.integrated != Data && m.reads(f.integrated)
}

// addDoubt adds the variance that those sources, a readout or its window give to a node's residual.
func (f *differentiating) addDoubt(dst lanes, l *layerBlock, part Part) {
	if l.number == f.integrated && l.number != Data && part == Value {
		covariance := l.sources().covariance
		for j := range dst {
			vec.Add(at(dst, j), at(dst, j), at(covariance, vec.Pair(j, j)))
		}
	}
	if l.number == Data && part == Value && !f.movesCells {
		l.b.cells().addDoubt(dst)
	}
	if f.readout.integrates(l.nodes[part].regression) {
		vec.Add(dst, dst, l.b.readout.spread)
	}
	for _, e := range l.nodes[part].parents {
		if f.doubts(e.matrix) {
			e.from.addSpread(dst, e.matrix)
		}
	}
}

// gather adds up the log density, and for each target Σ pull·E x as cross, Σ w·Cov x as gram and Σ ∂/∂ ln p as square.
func (f *differentiating) gather(b *block, s *statistics) {
	vec.Mul(b.logDensity[:], b.logDensity[:], b.live)
	s.fixed += vec.Sum(&b.logDensity[0])
	for _, r := range b.all {
		y, m := &b.layers[r.layer].nodes[r.part], &s.moments[r.layer][r.part]
		weight := b.gathering.weight[:r.targets]
		vec.Dots(m.square, r.targets, b.live, y.square)
		vec.Scale(y.pulled, y.pulled, &b.live[0])
		for _, e := range y.parents {
			vec.Dots(m.cross[e.offset:], r.width, y.pulled, e.from.output)
			if !f.doubts(e.matrix) {
				continue
			}
			second := b.gathering.second[:vec.Pairs(e.offset+e.sources)]
			clear(second)
			e.from.addCovariance(second, e.offset)
			vec.Scale(weight, y.weight, &b.live[0])
			if past, ok := e.from.parent.(pastOf); ok {
				past.addCross(m.cross, e, weight)
			}
			vec.Dots(m.gram, vec.Pairs(r.width), weight[:len(m.gram)/vec.Pairs(r.width)], second)
		}
	}
}

// logPrecision gives ln p for one part, but for the Student-t multipliers.
func (l *layerBlock) logPrecision(dst lanes, part Part) {
	if part != l.NoisyPart() {
		copy(dst, l.nodes[Variance].mean)
		return
	}
	for i := range dst {
		vec.Fill(at(dst, i), l.Noise.Sub[i].Log)
	}
}

// integrate moves the sources to the mean of their conditional, finds its covariance, and adds −½ ln det Λ to the log density.
func (v *linearValues) integrate() {
	v.whiten(alone)
	vec.Invert(v.covariance, v.conditional.precision, v.packed, v.Size())
	for j := range v.fall {
		v.fall[j] = v.conditional.diagonal(j)[0]
	}
	vec.AddLogs(&v.b.logDensity[0], v.fall)
	v.move(v.conditional.step(nil), alone)
}

// integrate fetches the covariances that the track has found.
func (v *laggedValues) integrate() {
	v.track.fetchCovariances(v.b, v.window)
	v.changeWindow()
}

// integrate moves the sources to the mean of their conditional and finds its covariances. It returns the terms
// of the log density that no block counts: −½ ln det Λ, and the prior of the opening rows.
func (t *laggedTrack) integrate() float64 {
	t.complete()
	t.inRuns(t.aim)
	t.move(0, len(t.order), alone)
	twice := t.precision.LogDet()
	t.precision.Invert()
	for j, tau := range t.Opening.Sub {
		_, squares := t.openings(j)
		twice += tau.Mean * squares
	}
	return -twice / 2
}
