package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// gaussBlock is the conditional of one gauss unit s, whose output is f = exp(−s²). Its energy is
//
//	½·precision·(s − centre)² + linear·f + ½·quadratic·f².
type gaussBlock struct {
	precision, centre, linear, quadratic single

	best, trial gaussPoint
}

// gaussPoint is a posterior N(mean, variance), or a draw where the variance is 0.
type gaussPoint struct {
	mean, variance single
	first, second  single // E f and E f²
	cost           single
}

// updateGauss visits a layer's gauss units in turn.
func (b *block) updateGauss(l, sweep int) {
	lb, g := &b.layers[l], &b.gauss
	value := &lb.nodes[Value]
	n := len(value.mean)
	squared, doubt := b.work[1][:n], b.work[2][:n] // Σ precision·(E w)² and Σ precision·Var w over the children
	b.sumOverChildren(squared, l, weightSquares)
	b.sumOverChildren(doubt, l, weightVariances)
	for j := range n {
		vec.Mul(g.linear[:], at(squared, j), at(lb.output, j))
		for _, m := range b.children[l] {
			target := b.target(m)
			vec.WeightedProducts(&g.linear[0], column(m.mean, j), target.precision, target.residual)
		}
		vec.Affine(g.linear[:], -1, g.linear[:], 0)
		vec.Add(g.quadratic[:], at(squared, j), at(doubt, j))
		vec.Sub(g.centre[:], at(value.mean, j), at(value.residual, j))
		g.precision[0] = value.precision[j]
		g.best.mean[0], g.best.variance[0] = value.mean[j], value.variance[j]
		g.best.first[0], g.best.second[0] = lb.output[j], lb.outputSquare[j]

		if b.rng == nil {
			g.improve(sweep + j)
		} else {
			b.drawGauss()
		}

		change := b.work[0][:1]
		vec.Sub(change, g.best.first[:], at(lb.output, j))
		b.shift(l, j, change)
		value.mean[j], value.variance[j] = g.best.mean[0], g.best.variance[0]
		lb.output[j], lb.outputSquare[j] = g.best.first[0], g.best.second[0]
		vec.Sub(at(value.residual, j), g.best.mean[:], g.centre[:])
	}
	lb.deriveOutputVar()
}

// energy fills in the expected energy of a point whose output moments are known.
func (g *gaussBlock) energy(p *gaussPoint) {
	cost := p.cost[:]
	vec.Sub(cost, p.mean[:], g.centre[:])
	vec.Mul(cost, cost, cost)
	vec.Add(cost, cost, p.variance[:])
	vec.Mul(cost, cost, g.precision[:])
	vec.AddMul(cost, g.quadratic[:], p.second[:])
	vec.Affine(cost, 0.5, cost, 0)
	vec.AddMul(cost, g.linear[:], p.first[:])
}

// price fills in the variational cost of a point: its energy less its entropy.
func (g *gaussBlock) price(p *gaussPoint) {
	var logVariance single
	g.energy(p)
	vec.Log(logVariance[:], p.variance[:])
	vec.AddScaled(p.cost[:], -0.5, logVariance[:])
}

// keepIfBelow makes the trial the best point in the rows where its cost is below limit.
func (g *gaussBlock) keepIfBelow(limit []vec.Lanes) {
	best, trial := &g.best, &g.trial
	cost := trial.cost[:]
	vec.Where(best.mean[:], cost, limit, trial.mean[:], best.mean[:])
	vec.Where(best.variance[:], cost, limit, trial.variance[:], best.variance[:])
	vec.Where(best.first[:], cost, limit, trial.first[:], best.first[:])
	vec.Where(best.second[:], cost, limit, trial.second[:], best.second[:])
	vec.Where(best.cost[:], cost, limit, cost, best.cost[:])
}

// try keeps the trial in the rows where it lowers the cost.
func (g *gaussBlock) try() {
	vec.Bump(g.trial.first[:], g.trial.second[:], g.trial.mean[:], g.trial.variance[:])
	g.price(&g.trial)
	g.keepIfBelow(g.best.cost[:])
}

// improve lowers the cost, which is not convex, by trying two candidates: a Newton step, and then
// a shorter one where that failed or a distant point elsewhere. Successive turns vary the second.
func (g *gaussBlock) improve(turn int) {
	// f is even, so the mean belongs on the side of the centre.
	var side, zero single
	vec.Mul(side[:], g.best.mean[:], g.centre[:])
	vec.Affine(g.trial.mean[:], -1, g.best.mean[:], 0)
	vec.Where(g.best.mean[:], side[:], zero[:], g.trial.mean[:], g.best.mean[:])
	g.price(&g.best)

	var newton gaussStep
	newton.find(g)
	newton.take(&g.trial.mean, &g.trial.variance, 1)
	g.try()

	var slack, shortMean, shortVariance single
	vec.Affine(slack[:], 1, g.best.cost[:], 1e-6)
	newton.take(&shortMean, &shortVariance, [...]float64{0.4, 0.15, 0.03}[turn%3])
	if turn%2 == 0 {
		g.proposePrior()
	} else {
		g.proposeLikelihood()
	}
	vec.Where(g.trial.mean[:], slack[:], g.trial.cost[:], shortMean[:], g.trial.mean[:])
	vec.Where(g.trial.variance[:], slack[:], g.trial.cost[:], shortVariance[:], g.trial.variance[:])
	g.try()
}

func (g *gaussBlock) proposePrior() {
	g.trial.mean = g.centre
	vec.Fill(g.trial.variance[:], 1)
	vec.Div(g.trial.variance[:], g.trial.variance[:], g.precision[:])
}

// proposeLikelihood proposes the point whose output is the one that the children ask for,
// f = −linear/quadratic, with the curvature precision + quadratic·(2sf)² that the energy has there.
func (g *gaussBlock) proposeLikelihood() {
	var output, square, other, zero single
	vec.Affine(other[:], -1, g.quadratic[:], -tiny)
	vec.Div(output[:], g.linear[:], other[:])
	vec.Clamp(output[:], output[:], 0.005, 0.98)
	vec.Log(square[:], output[:])
	vec.Affine(square[:], -1, square[:], 0)
	vec.Sqrt(g.trial.mean[:], square[:])
	vec.Affine(other[:], -1, g.trial.mean[:], 0)
	vec.Where(g.trial.mean[:], g.centre[:], zero[:], other[:], g.trial.mean[:])

	curvature := other[:]
	vec.Mul(curvature, output[:], output[:])
	vec.Mul(curvature, curvature, square[:])
	vec.Mul(curvature, curvature, g.quadratic[:])
	vec.Affine(curvature, 4, curvature, 0)
	vec.Add(curvature, curvature, g.precision[:])
	vec.Fill(g.trial.variance[:], 1)
	vec.Div(g.trial.variance[:], g.trial.variance[:], curvature)
}

// gaussStep is a Newton step from a posterior, in natural parameters.
type gaussStep struct {
	mean, precision     single // where it starts
	gradient, curvature single // of the expected energy, in the mean
}

func (s *gaussStep) find(g *gaussBlock) {
	s.mean = g.best.mean
	vec.Fill(s.precision[:], 1)
	vec.Div(s.precision[:], s.precision[:], g.best.variance[:])
	vec.Sub(s.gradient[:], s.mean[:], g.centre[:])
	vec.Mul(s.gradient[:], s.gradient[:], g.precision[:])
	s.curvature = g.precision

	var term single
	vec.Mul(term[:], g.linear[:], g.best.first[:])
	s.add(&term, &g.best.variance, 0.5)
	vec.Mul(term[:], g.quadratic[:], g.best.second[:])
	vec.Affine(term[:], 0.5, term[:], 0)
	s.add(&term, &g.best.variance, 0.25)

	// The curvature is often negative, so one step at most doubles the variance.
	vec.Affine(term[:], 0.5, s.precision[:], 0)
	vec.Max(s.curvature[:], s.curvature[:], term[:])
}

// add adds the derivatives of a term proportional to exp(−½·k·m²), where k = 1/(variance + width):
// −k·m·term and (k²m² − k)·term. It uses the term up.
func (s *gaussStep) add(term, variance *single, width float64) {
	var denominator, factor single
	vec.Affine(denominator[:], -1, variance[:], -width)
	vec.Div(term[:], term[:], denominator[:])
	vec.AddMul(s.gradient[:], term[:], s.mean[:])
	vec.Mul(factor[:], s.mean[:], s.mean[:])
	vec.Div(factor[:], factor[:], denominator[:])
	vec.Affine(factor[:], 1, factor[:], 1)
	vec.AddMul(s.curvature[:], term[:], factor[:])
}

// take gives the posterior that a fraction of the step reaches.
func (s *gaussStep) take(mean, variance *single, fraction float64) {
	var precision single
	vec.Affine(precision[:], 1-fraction, s.precision[:], 0)
	vec.AddScaled(precision[:], fraction, s.curvature[:])
	vec.Fill(variance[:], 1)
	vec.Div(variance[:], variance[:], precision[:])
	vec.Affine(mean[:], -fraction, s.gradient[:], 0)
	vec.Mul(mean[:], mean[:], variance[:])
	vec.Add(mean[:], mean[:], s.mean[:])
}

// drawGauss makes three Metropolis moves that need no tuning: to a draw from the prior, by a step
// whose scale lies between that of the prior and that of the steepest part of the likelihood,
// and across to the other branch of exp(−s²).
func (b *block) drawGauss() {
	g := &b.gauss
	g.energy(&g.best)
	clear(g.trial.variance[:])

	var limit single
	for t, centre := range &g.centre[0] {
		noise, old := b.rng.NormFloat64(), g.best.mean[0][t]-centre
		g.trial.mean[0][t] = centre + noise/math.Sqrt(g.precision[0][t])
		limit[0][t] = (noise*noise - g.precision[0][t]*old*old) / 2 // the proposal's own ratio
	}
	b.metropolis(&limit)

	const steepest = 2 / math.E // the largest (df/ds)²
	for t, s := range &g.best.mean[0] {
		share := b.rng.Float64()
		g.trial.mean[0][t] = s + 2.4*b.rng.NormFloat64()/math.Sqrt(g.precision[0][t]+share*share*steepest*g.quadratic[0][t])
	}
	clear(limit[:])
	b.metropolis(&limit)

	for t, s := range &g.best.mean[0] {
		if b.accept(-2 * g.precision[0][t] * g.centre[0][t] * s) {
			g.best.mean[0][t] = -s
		}
	}
}

// metropolis accepts or refuses the trial, given the log ratio of the proposal's densities.
func (b *block) metropolis(limit *single) {
	g := &b.gauss
	vec.Bump(g.trial.first[:], g.trial.second[:], g.trial.mean[:], g.trial.variance[:])
	g.energy(&g.trial)
	for t, cost := range &g.best.cost[0] {
		limit[0][t] += cost + b.rng.ExpFloat64()
	}
	g.keepIfBelow(limit[:])
}
