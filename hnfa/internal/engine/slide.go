package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// slide is a Metropolis–Hastings move of the data's sources with the cells in windows integrated out, so those must be drawn next.
// Where such a column has little noise, its cells and the sources would otherwise hold each other in place, however wide the windows are.
//
// Without the windows the sources are Gaussian. The proposal keeps that distribution, as in the preconditioned Crank–Nicolson
// method: δ = L⁻ᵀ·((1 − √(1 − β²))·c + β·ε). So only the windows' probabilities judge it. Few windows allow β = 1, and many call for less.
func (v *linearValues) slide() {
	const wary = 2 // the most that −ln β is, in the half of the moves that are no fresh draws
	o, beta := v.b.cells(), 1.0
	if v.b.rng.IntN(2) == 0 {
		beta = math.Exp(-wary * v.b.rng.Float64())
	}
	o.blindWindows()
	v.whiten(alone)
	o.weigh(Value)
	vec.Times(v.conditional.slope, beta/(1+math.Sqrt(1-beta*beta)), v.conditional.slope)
	step := v.conditional.step(v.b.rng)
	vec.Times(step, beta, step)

	var before, after single
	o.addLogWindows(&before)
	v.move(step, alone)
	o.addLogWindows(&after)
	v.b.try(pastWindows)
	var back vec.Lanes
	for t := range back {
		if !v.b.accept(pastWindows, t, after[0][t]-before[0][t]) {
			back[t] = -1
		}
	}
	vec.Scale(step, step, &back)
	v.move(step, alone)
}

// blindWindows takes away the precision of the cells in windows, until they are weighed again.
func (o *observedValues) blindWindows() {
	for i, c := range o.b.net.Modelled() {
		if precision := at(o.nodes[Value].precision, i); c.Windowed() {
			vec.Where(precision, o.rows(c.lower), o.rows(c.upper), o.zero[:1], precision)
		}
	}
}

// addLogWindows adds the log probability of each row's windows.
func (o *observedValues) addLogWindows(sum *single) {
	s, q := &o.nodes[Value], &o.truncated
	for i, c := range o.b.net.Modelled() {
		if c.Windowed() {
			vec.Sub(q.centre, at(s.mean, i), at(s.residual, i))
			q.addLogMass(sum, o.rows(c.lower), o.rows(c.upper), at(s.precision, i))
		}
	}
}
