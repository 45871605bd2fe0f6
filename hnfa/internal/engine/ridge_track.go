package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A ridgeTrack makes the moves of a ridge whose sources have lags: those of an extended Kalman smoother. Rows emit their
// margins to the sources' track, and the gauss units follow its step. The model holds only near the present point,
// so the ticks move in stretches, each of which is judged by itself. Enough ticks are held between them to part them.
type ridgeTrack struct {
	*laggedTrack
	trail     *trail
	stretches []leg
	origin    [][]float64               // of the sources, by row: where the stretches set out from
	legTask   func(worker, stretch int) // makes its variational step

	whole         bool    // the next variational step
	ceiling       float64 // if not 0, see annealing
	stage         ridgeStage
	pace          []float64 // by row: the a of [ridgeBlock.leap], or 0 where the row is held
	before, after []float64 // by row: the energy, and in a chain less the log density of the gauss units' step away from there
}

// A leg is the ticks [from, to) of a stretch, with what has become of its step.
type leg struct {
	from, to int
	taken    float64 // the fraction of its step
	logRatio float64
}

// A ridgeStage says what a pass is for.
type ridgeStage int

const (
	settingOut ridgeStage = iota // the margins, the trail and before
	arriving                     // after, and in a chain the margins for the way back
)

func newRidgeTrack(t *laggedTrack, r *ridge) *ridgeTrack {
	n := t.net
	track := &ridgeTrack{laggedTrack: t, trail: newTrail(n, r), pace: n.filled(0), before: n.filled(0), after: n.filled(0)}
	for range r.feed.sources {
		track.origin = append(track.origin, n.filled(0))
	}
	track.legTask = func(worker, k int) {
		s := &track.stretches[k]
		t.aimStretch(worker, s.from, s.to)
		track.advance(s)
	}
	return track
}

// cut divides the ticks into stretches of a length, the first of which is shorter by skip.
func (t *ridgeTrack) cut(length, skip int, pace func() float64) {
	t.stretches = t.stretches[:0]
	clear(t.pace)
	for j, origin := range t.origin {
		copy(origin, t.means[j])
	}
	for from := -skip; from < len(t.order); from += length + t.Plan.Lags {
		s, a := leg{from: max(from, 0), to: min(from+length, len(t.order))}, pace()
		t.stretches = append(t.stretches, s)
		for _, row := range t.order[s.from:s.to] {
			t.pace[row] = a
		}
	}
}

func fullPace() float64 { return 1 }

func (t *ridgeTrack) visit(b *block) {
	if b.load(); t.ceiling > 0 {
		b.blur(t.ceiling)
	}
	r, energies := b.margins[t.layer], t.before
	if t.stage == arriving {
		energies = t.after
	}
	if t.stage == arriving && !b.drawn() {
		r.weigh()
		*b.part(energies) = t.energy(r)[0]
		return
	}
	r.integrate()
	t.write(b, r.left)
	energy := t.energy(r)
	if b.drawn() {
		t.propose(r, &energy)
	}
	if *b.part(energies) = energy[0]; t.stage == settingOut {
		r.lay(t.trail)
	}
}

// energy is the ridge's, with the doubt about Φ and the prior of the opening rows.
func (t *ridgeTrack) energy(r *margin) single {
	s, twice, work := &r.sources.nodes[Value], single{}, r.row[:r.k]
	clear(work)
	for _, e := range s.parents {
		if e.From == Past {
			vec.Apply(work, e.variance, e.from.outputSquare)
		}
	}
	vec.SumProducts(&twice[0], work, s.precision)
	for j, tau := range t.Opening.Sub {
		vec.Affine(at(work, j), -tau.Mean, at(r.sources.seen, j), tau.Mean)
	}
	vec.SumProducts(&twice[0], work, r.sources.outputSquare)
	energy := r.energy()
	vec.AddScaled(energy[:], 0.5, twice[:])
	return energy
}

// propose takes the log density of the gauss units' step from the energy. Setting out, it puts a·c + spread·ε in the place of c.
// Arriving, it finds the noise that the way back would take: −(Lᵀ·step + X·δ + a·c)/spread.
func (t *ridgeTrack) propose(r *margin, energy *single) {
	b, noise, c := r.b, r.noise[r.k:], r.given.slope
	a, spread := single{*b.part(t.pace)}, single{}
	for lane, pace := range &a[0] {
		spread[0][lane] = math.Sqrt(pace * (2 - pace))
	}
	vec.Scale(c, c, &a[0])
	clear(noise)
	if t.stage == settingOut {
		b.key(t.runner.sampling.seed, b.turn, b.index)
		addNoise(noise, b.rng)
		vec.Scale(r.term, noise, &spread[0])
		vec.Add(c, c, r.term)
	} else {
		t.recall(r)
		r.given.addTransposed(c, r.step[r.k:], r.row)
		for i := range r.k {
			vec.Scale(r.term, r.column(i), &r.step[i])
			vec.Add(c, c, r.term)
		}
		vec.Plus(spread[:], spread[:], tiny)
		vec.Reciprocal(spread[:], spread[:])
		vec.Scale(noise, c, &spread[0])
	}
	var density single
	r.given.addLogDensity(&density, 1, noise)
	for lane, pace := range &a[0] {
		if pace > 0 {
			energy[0][lane] -= density[0][lane]
		}
	}
}

// recall brings the step that was taken into a block.
func (t *ridgeTrack) recall(r *margin) {
	clear(r.step)
	for lane, tick := range r.b.ticks() {
		for j, d := range t.at(t.step, tick, tick+1) {
			r.step[j][lane] = d
		}
		for j, d := range t.trail.step(t.order[tick]) {
			r.step[r.k+j][lane] = d
		}
	}
}

// emitAll makes a pass that leaves the sources' conditional in the band.
func (t *ridgeTrack) emitAll(stage ridgeStage) {
	t.stage, t.solved = stage, false
	t.runner.run(t)
	t.complete()
}

// trace completes the gauss units' steps in a stretch, and gives the fraction of them that can be trusted.
func (t *ridgeTrack) trace(s *leg) float64 {
	trusted := 1.0
	for tick := s.from; tick < s.to; tick++ {
		trusted = min(trusted, t.trail.follow(t.order[tick], t.at(t.step, tick, tick+1)))
	}
	return trusted
}

// take moves a stretch to a fraction of its step, from where it set out.
func (t *ridgeTrack) take(s *leg, fraction float64) {
	for tick := s.from; tick < s.to; tick++ {
		row := t.order[tick]
		for j, d := range t.at(t.step, tick, tick+1) {
			t.means[j][row] = t.origin[j][row] + fraction*d
		}
		t.trail.move(row, fraction)
	}
	s.taken = fraction
}

// advance takes as much of a stretch's step as can be trusted.
func (t *ridgeTrack) advance(s *leg) {
	if trusted := t.trace(s); trusted > 0 { // and so not NaN
		t.take(s, trusted)
	}
}

// fall is by how much the energy has fallen in the rows that a stretch reaches.
func (t *ridgeTrack) fall(s *leg) (sum float64) {
	for _, row := range t.order[s.from:min(s.to+t.Plan.Lags, len(t.order))] {
		sum += t.before[row] - t.after[row]
	}
	return sum
}

// improve takes the Gauss–Newton step, cut short in the stretches where it would not lower the energy. Their lengths and places change
// from sweep to sweep, and every other step is of the whole path: a source that changes slowly cannot move between held ticks.
func (t *ridgeTrack) improve(ceiling float64) {
	const shortest, doublings = 16, 5
	b := t.runner.workers[0]
	b.key(0, t.runner.turn, -1)
	whole := t.whole
	t.whole = !whole
	if length := shortest << b.rng.IntN(doublings); whole {
		t.cut(len(t.order), 0, fullPace)
	} else {
		t.cut(length, b.rng.IntN(length), fullPace)
	}
	t.ceiling = ceiling
	t.emitAll(settingOut)
	if whole {
		t.inRuns(t.aim)
		t.advance(&t.stretches[0])
	} else {
		t.pool.Run(len(t.stretches), t.legTask)
	}
	for _, shorter := range [...]float64{0.3, 0.2, 0} {
		t.stage = arriving
		t.runner.run(t)
		failed := false
		for k := range t.stretches {
			if s := &t.stretches[k]; s.taken > 0 && t.fall(s) < 0 {
				t.take(s, shorter*s.taken)
				failed = true
			}
		}
		if !failed {
			return
		}
	}
}

// draw is [ridgeBlock.leap] in each stretch.
func (t *ridgeTrack) draw() {
	const shortest, doublings = 4, 5
	r, b := t.runner, t.runner.workers[0]
	b.key(r.sampling.seed, r.turn, -3)
	length := shortest << b.rng.IntN(doublings)
	t.cut(length, b.rng.IntN(length), func() float64 { return randomPace(b.rng) })
	t.emitAll(settingOut)
	b.key(r.sampling.seed, r.turn, -1)
	for k := range t.stretches {
		s := &t.stretches[k]
		precision, c, step, a := t.precision.Stretch(s.from, s.to), t.at(t.slope, s.from, s.to), t.at(t.step, s.from, s.to), t.pace[t.order[s.from]]
		precision.Factor()
		precision.Forward(c)
		s.logRatio = -precision.LogDet() / 2
		for i := range step {
			z := b.rng.NormFloat64()
			step[i], s.logRatio = a*c[i]+math.Sqrt(a*(2-a))*z, s.logRatio+z*z/2
		}
		if precision.Backward(step); t.trace(s) > 0 {
			t.take(s, 1)
		}
	}
	t.emitAll(arriving)
	b.key(r.sampling.seed, r.turn, -1)
	for k := range t.stretches {
		s := &t.stretches[k]
		precision, c, a := t.precision.Stretch(s.from, s.to), t.at(t.slope, s.from, s.to), t.pace[t.order[s.from]]
		precision.Factor()
		precision.Forward(c)
		floats.Scale(a, c)
		precision.AddProduct(c, t.at(t.step, s.from, s.to))
		s.logRatio += t.fall(s) + precision.LogDet()/2 - floats.Dot(c, c)/(a*(2-a))/2
		if s.taken > 0 && !b.moves.count(ridgeInTime, s.logRatio > -b.rng.ExpFloat64()) {
			t.take(s, 0)
		}
	}
}

// keepMarginals leaves the covariances of the whole track's model in the band, and in the slope the way to its mean.
func (t *ridgeTrack) keepMarginals() {
	t.emitAll(settingOut)
	t.precision.Factor()
	t.precision.Forward(t.slope)
	t.precision.Backward(t.slope)
	t.precision.Invert()
}
