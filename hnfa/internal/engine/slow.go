package engine

import (
	"math"
	"math/rand/v2"

	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// slowTrack is the slow parts g of a layer's variance neurons. Each is a path of its own, joint with its neuron.
type slowTrack struct {
	*Layer
	runner      *Runner
	layer       int
	persistence *Link

	precisions, slopes [][]float64 // what each neuron's rows emit
	sums               []slowSums
	follow             bool
	solveTask          func(worker, unit int)
}

// slowSums is what the parameters and the cost need to know of one slow part.
type slowSums struct {
	before, cross, after float64 // Σ E g(t−1)², Σ E g(t−1)·g(t) and Σ E g(t)², over the rows that have a past
	opening              float64 // Σ E g² over the others
	logDet               float64 // of its precision under q
}

func newSlowTrack(r *Runner, l int) *slowTrack {
	s := &slowTrack{Layer: r.net.Layers[l], runner: r, layer: l, persistence: r.net.PastOf(l, Variance)}
	for range r.traceOf(l) {
		s.precisions, s.slopes = append(s.precisions, r.net.filled(0)), append(s.slopes, r.net.filled(0))
	}
	s.sums, s.solveTask = make([]slowSums, s.Size()), s.solveUnit
	return s
}

func (*slowTrack) leads() bool { return true }

// loadSlow brings in the slow parts, which a block only reads.
func (l *layerBlock) loadSlow() {
	for j := range l.slow {
		g := l.b.net.units[l.number][j].slow
		if vec.Stream(&l.slow[j], l.b.part(g.Mean)); g.Var != nil {
			vec.Stream(&l.slowVariance[j], l.b.part(g.Var))
		}
	}
}

// emit gives the precision p and the slope p·e of a neuron that stays. For one that follows
// they are gain·z and p·e + gain·(½ − z − p·e), as for a linear source with a weight of 1.
func (s *slowTrack) emit(b *block, follow bool) {
	l := b.layers[s.layer]
	u := &l.nodes[Variance]
	precision, slope := u.precision, u.pull()
	if follow {
		l.offerNeurons()
		gradient := b.gathering.product[:l.Size()]
		l.curvature(gradient)
		vec.Add(gradient, gradient, slope)
		vec.Minus(gradient, 0.5, gradient)
		vec.AddMul(slope, l.neurons.gain, gradient)
		precision = b.gathering.weight[:l.Size()]
		vec.Mul(precision, l.neurons.gain, l.neurons.site)
	}
	for i := range slope {
		vec.Stream(b.part(s.precisions[i]), &precision[i])
		vec.Stream(b.part(s.slopes[i]), &slope[i])
	}
}

func (s *slowTrack) solve(r *Runner, follow bool) {
	s.follow = follow
	r.pool.Run(s.Size(), s.solveTask)
}

// moments gives E φ and E φ².
func (s *slowTrack) moments(i int) (phi, square float64) {
	w := s.persistence.Weights[i][0]
	phi = usualPersistence + w.Mean
	return phi, phi*phi + w.Var
}

// farthestSlow bounds a slow part in a chain. No row objects if a variance that does not matter
// falls for ever, as it does for a φ above 1, but its precision would soon swamp the arithmetic.
const farthestSlow = 20

var unitWeight = []float64{1}

func (s *slowTrack) solveUnit(worker, i int) {
	b := s.runner.workers[worker]
	u := &b.net.units[s.layer][i]
	if b.slowPath == nil {
		b.slowPath = newPath(b.net.clock, 1, 1, parallel.NewPool(1))
		b.slowPath.farthest = farthestSlow
	}
	p := b.slowPath
	p.means = append(p.means[:0], u.slow.Mean)
	p.trailers = append(p.trailers[:0], trailer{b.traces[s.layer][i], unitWeight, u.nodes[Variance].Mean})
	s.condition(p, i)
	sums := &s.sums[i]
	if *sums = (slowSums{}); b.drawn() {
		b.key(s.runner.sampling.seed, s.runner.turn, i)
		p.draw(b, s.follow)
		clear(p.precision.Data)
	} else {
		sums.logDet = p.improve()
		for t, row := range p.order {
			u.slow.Var[row] = p.precision.Data[2*t]
		}
	}
	g, covariance := u.slow.Mean, p.precision.Data
	for t, row := range p.order {
		square := g[row]*g[row] + covariance[2*t]
		if b.net.clock.age[t] == 0 {
			sums.opening += square
			continue
		}
		last := g[p.order[t-1]]
		sums.before, sums.cross, sums.after = sums.before+last*last+covariance[2*t-2], sums.cross+last*g[row]+covariance[2*t-1], sums.after+square
	}
}

// condition adds the dynamics, whose energy is ½·τ_g·E (g(t) − φ·g(t−1))², to what the rows emitted.
func (s *slowTrack) condition(p *path, i int) {
	phi, phiSquare := s.moments(i)
	tau, g, entries := s.Drift.Sub[i].Mean, p.means[0], p.precision.Data
	for t, row := range p.order {
		entries[2*t], entries[2*t+1], p.slope[t] = s.precisions[i][row], 0, s.slopes[i][row]
		if s.runner.net.clock.age[t] == 0 {
			entries[2*t] += tau / slowOpening
			p.slope[t] -= tau / slowOpening * g[row]
			continue
		}
		last := g[p.order[t-1]]
		entries[2*t-2] += tau * phiSquare
		entries[2*t-1] = -tau * phi
		entries[2*t] += tau
		p.slope[t-1] += tau * (phi*g[row] - phiSquare*last)
		p.slope[t] -= tau * (g[row] - phi*last)
	}
}

// squares is the expected sum of squares that τ_g multiplies.
func (s *slowTrack) squares(i int) float64 {
	phi, phiSquare := s.moments(i)
	sums := &s.sums[i]
	return max(sums.after-2*phi*sums.cross+phiSquare*sums.before, 0) + sums.opening/slowOpening
}

func (s *slowTrack) learn(rng *rand.Rand, work tally) {
	work = work.reset(s.Size())
	for i, sums := range s.sums {
		tau, w := s.Drift.Sub[i].Mean, &s.persistence.Weights[i][0]
		precision := tau*sums.before + s.persistence.Tree.Sub[0].Mean
		if w.Mean = tau * (sums.cross - usualPersistence*sums.before) / precision; rng != nil {
			w.Mean += rng.NormFloat64() / math.Sqrt(precision)
		} else {
			w.Var = 1 / precision
		}
		work.counts[i], work.squares[i] = float64(s.runner.net.span()), s.squares(i)
	}
	s.Drift.update(work.counts, work.squares, rng)
}

func (s *slowTrack) cost() float64 {
	clock, cost := s.runner.net.clock, 0.0
	for i, tau := range s.Drift.Sub {
		cost += s.sums[i].logDet - float64(clock.Ticks())*(1+tau.Log) + tau.Mean*s.squares(i) + float64(clock.series)*math.Log(slowOpening)
	}
	return cost / 2
}
