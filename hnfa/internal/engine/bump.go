package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// bump is the conditional of one gauss unit s, whose output is f = exp(−s²). Its energy is
//
//	½·precision·(s − centre)² + linear·f + ½·quadratic·f².
type bump struct {
	precision, centre, linear, quadratic lanes

	best, trial bumpPoint
	newton      bumpStep
	zero        lanes
}

// bumpPoint is a posterior N(mean, variance), or a draw where the variance is 0.
type bumpPoint struct {
	mean, variance lanes
	first, second  lanes // E f and E f²
	cost           lanes
}

func newBump() bump {
	var g bump
	allocate(1, &g.centre, &g.linear, &g.quadratic, &g.zero, &g.best.cost,
		&g.trial.mean, &g.trial.variance, &g.trial.first, &g.trial.second, &g.trial.cost,
		&g.newton.mean, &g.newton.precision, &g.newton.gradient, &g.newton.curvature)
	return g
}

// energy makes a point's cost its expected energy:
//
//	½·(precision·((mean − centre)² + variance) + quadratic·E f²) + linear·E f.
func (g *bump) energy(p *bumpPoint) {
	vec.Sub(p.cost, p.mean, g.centre)
	vec.Square(p.cost, p.cost)
	vec.Add(p.cost, p.cost, p.variance)
	vec.Mul(p.cost, p.cost, g.precision)
	vec.AddMul(p.cost, g.quadratic, p.second)
	vec.Times(p.cost, 0.5, p.cost)
	vec.AddMul(p.cost, g.linear, p.first)
}

// price makes a point's cost the variational one: its energy − ½ ln variance.
func (g *bump) price(p *bumpPoint) {
	var logVariance single
	g.energy(p)
	vec.Log(logVariance[:], p.variance)
	vec.AddScaled(p.cost, -0.5, logVariance[:])
}

// keepIfBelow makes the trial the best point in the rows where its cost is below limit.
func (g *bump) keepIfBelow(limit lanes) {
	best, trial := &g.best, &g.trial
	vec.Where(best.mean, trial.cost, limit, trial.mean, best.mean)
	vec.Where(best.variance, trial.cost, limit, trial.variance, best.variance)
	vec.Where(best.first, trial.cost, limit, trial.first, best.first)
	vec.Where(best.second, trial.cost, limit, trial.second, best.second)
	vec.Where(best.cost, trial.cost, limit, trial.cost, best.cost)
}

// try keeps the trial in the rows where it lowers the cost.
func (g *bump) try() {
	vec.Bump(g.trial.first, g.trial.second, g.trial.mean, g.trial.variance)
	g.price(&g.trial)
	g.keepIfBelow(g.best.cost)
}

// improve lowers the cost, which is not convex, by trying two candidates: a Newton step, and then
// a shorter one where that failed or a distant point elsewhere. Successive turns vary the second.
func (g *bump) improve(turn int) {
	var side, opposite single // f is even, so the mean belongs on the side of the centre
	vec.Mul(side[:], g.best.mean, g.centre)
	vec.Neg(opposite[:], g.best.mean)
	vec.Where(g.best.mean, side[:], g.zero, opposite[:], g.best.mean)
	g.price(&g.best)

	g.newton.find(g)
	g.newton.take(g.trial.mean, g.trial.variance, 1)
	g.try()

	var slack, shortMean, shortVariance single
	vec.Plus(slack[:], g.best.cost, 1e-6)
	g.newton.take(shortMean[:], shortVariance[:], [...]float64{0.4, 0.15, 0.03}[turn%3])
	if turn%2 == 0 {
		g.proposePrior()
	} else {
		g.proposeLikelihood()
	}
	vec.Where(g.trial.mean, slack[:], g.trial.cost, shortMean[:], g.trial.mean)
	vec.Where(g.trial.variance, slack[:], g.trial.cost, shortVariance[:], g.trial.variance)
	g.try()
}

// proposePrior proposes N(centre, 1/precision).
func (g *bump) proposePrior() {
	copy(g.trial.mean, g.centre)
	vec.Reciprocal(g.trial.variance, g.precision)
}

// proposeLikelihood proposes the point whose output is the one that the children ask for, with the curvature that the energy has there:
//
//	f = −linear/quadratic,   s = ±√(−ln f),   1/variance = precision + quadratic·(2sf)².
func (g *bump) proposeLikelihood() {
	var f, square, negative, curvature single
	vec.Minus(f[:], -tiny, g.quadratic)
	vec.Div(f[:], g.linear, f[:])
	vec.Clamp(f[:], f[:], 0.005, 0.98)

	vec.Log(square[:], f[:])
	vec.Neg(square[:], square[:])
	vec.Sqrt(g.trial.mean, square[:])
	vec.Neg(negative[:], g.trial.mean)
	vec.Where(g.trial.mean, g.centre, g.zero, negative[:], g.trial.mean)

	vec.Square(curvature[:], f[:])
	vec.Mul(curvature[:], curvature[:], square[:])
	vec.Mul(curvature[:], curvature[:], g.quadratic)
	vec.Times(curvature[:], 4, curvature[:])
	vec.Add(curvature[:], curvature[:], g.precision)
	vec.Reciprocal(g.trial.variance, curvature[:])
}

// bumpStep is a Newton step from a posterior, in natural parameters.
type bumpStep struct {
	mean, precision     lanes // where it starts
	gradient, curvature lanes // of the expected energy, in the mean
}

// find adds up the derivatives of the energy's three terms at the best point.
func (s *bumpStep) find(g *bump) {
	copy(s.mean, g.best.mean)
	vec.Reciprocal(s.precision, g.best.variance)
	vec.Sub(s.gradient, s.mean, g.centre)
	vec.Mul(s.gradient, s.gradient, g.precision)
	copy(s.curvature, g.precision)

	var term, floor single
	vec.Mul(term[:], g.linear, g.best.first)
	s.add(term[:], g.best.variance, 0.5)
	vec.Mul(term[:], g.quadratic, g.best.second)
	vec.Times(term[:], 0.5, term[:])
	s.add(term[:], g.best.variance, 0.25)

	// The curvature is often negative, so one step at most doubles the variance.
	vec.Times(floor[:], 0.5, s.precision)
	vec.Max(s.curvature, s.curvature, floor[:])
}

// add adds the derivatives of a term proportional to exp(½·m²/d), where d = −(variance + width):
// the first is m·term/d, and the second (1 + m²/d)·term/d.
func (s *bumpStep) add(term, variance lanes, width float64) {
	var d, ratio, factor single
	vec.Minus(d[:], -width, variance)
	vec.Div(ratio[:], term, d[:])
	vec.AddMul(s.gradient, ratio[:], s.mean)
	vec.Square(factor[:], s.mean)
	vec.Div(factor[:], factor[:], d[:])
	vec.Plus(factor[:], factor[:], 1)
	vec.AddMul(s.curvature, ratio[:], factor[:])
}

// take gives the posterior that the fraction a of the step reaches:
//
//	1/variance = (1 − a)·precision + a·curvature,   mean = start − a·gradient·variance.
func (s *bumpStep) take(mean, variance lanes, a float64) {
	var precision single
	vec.Times(precision[:], 1-a, s.precision)
	vec.AddScaled(precision[:], a, s.curvature)
	vec.Reciprocal(variance, precision[:])
	vec.Times(mean, -a, s.gradient)
	vec.Mul(mean, mean, variance)
	vec.Add(mean, mean, s.mean)
}

// draw makes three Metropolis moves that need no tuning: to a draw from the prior, by a step
// whose scale lies between that of the prior and that of the steepest part of the likelihood,
// and across to the other branch of exp(−s²).
func (g *bump) draw(b *block) {
	s, trial := &g.best.mean[0], &g.trial.mean[0]
	centre, precision, quadratic := &g.centre[0], &g.precision[0], &g.quadratic[0]
	g.energy(&g.best)
	clear(g.trial.variance)

	var proposalRatio single
	for t := range s {
		noise, old := b.rng.NormFloat64(), s[t]-centre[t]
		trial[t] = centre[t] + noise/math.Sqrt(precision[t])
		proposalRatio[0][t] = (noise*noise - precision[t]*old*old) / 2
	}
	g.metropolis(b, toPrior, &proposalRatio[0])

	const steepest = 2 / math.E // the largest (df/ds)²
	for t := range s {
		share := b.rng.Float64()
		trial[t] = s[t] + 2.4*b.rng.NormFloat64()/math.Sqrt(precision[t]+share*share*steepest*quadratic[t])
	}
	g.metropolis(b, nearby, &g.zero[0])

	b.try(acrossBump)
	for t := range s {
		if b.accept(acrossBump, t, -2*precision[t]*centre[t]*s[t]) {
			s[t] = -s[t]
		}
	}
}

// metropolis accepts or refuses the trial, given the log ratio of the proposal's densities.
func (g *bump) metropolis(b *block, m move, proposalRatio *vec.Lanes) {
	var limit single
	bumpAt(g.trial.first, g.trial.mean)
	vec.Square(g.trial.second, g.trial.first)
	g.energy(&g.trial)
	for t, cost := range &g.best.cost[0] {
		limit[0][t] = proposalRatio[t] + (cost + b.rng.ExpFloat64())
	}
	var refused single
	vec.Where(refused[:], g.trial.cost, limit[:], g.zero, b.live)
	b.try(m)
	b.moves[m].refused += vec.Sum(&refused[0])
	g.keepIfBelow(limit[:])
}
