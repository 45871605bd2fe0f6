package coding

import (
	"math"
	"slices"
)

// What follows finds a column's kind from the evidence of its cells. A column that shows none is real.

// levelled reports whether the cells take a few values again and again.
func (m *marginal) levelled() bool {
	const mostLevels, cellsEach = 12, 5
	levels := len(m.values)
	return levels <= mostLevels && m.cells >= cellsEach*float64(levels) && !slices.Contains(m.censored, true)
}

// counted reports whether the cells could be counts: whole numbers, none negative, the lowest of which mostly follow one another.
func (m *marginal) counted() bool {
	steps, ones := min(len(m.values)-1, 20), 0
	for k := range steps {
		if m.values[k+1] == m.values[k]+1 {
			ones++
		}
	}
	return m.least() >= 0 && m.whole() && steps > 1 && 2*ones > steps
}

// coarse reports whether counts are too few to pass for real numbers: spread at least nearly as a Poisson's are, over a short way from 0.
func (m *marginal) coarse() bool { return m.sd < 1/fine && m.sd*m.sd > m.mean/2 && m.mean < 8*m.sd }

// open reports whether the cells thin out at the top, as counts do and the levels of a scale do not.
func (m *marginal) open() bool {
	last := len(m.counts) - 1
	return m.counts[last] <= max(2, m.cells/100) && m.counts[last] <= m.counts[last-1]
}

// bounds gives the floor and the ceiling: a pile at either end, or else a 0 that the cells shun and, above it, a 1 or a 100.
// Only a column in the file's own units has the latter.
func (m *marginal) bounds(ownUnits bool) (floor, ceiling float64) {
	floor, ceiling = math.Inf(-1), math.Inf(1)
	if ownUnits && m.least() >= 0 {
		for _, whole := range []float64{100, 1} {
			if m.most() <= whole && m.shuns(whole) {
				floor, ceiling = 0, whole
			}
		}
		if m.shuns(0) || m.censored[0] {
			floor = 0
		}
	}
	if m.piled(0) {
		floor = m.least()
	}
	if m.piled(len(m.values) - 1) {
		ceiling = m.most()
	}
	return floor, ceiling
}

// A choice is the coding of a column, and another that straightens its skew. The other columns decide between them.
type choice struct {
	plain     Column
	warped    *Column
	unbounded bool // no bound accounts for the skew
}

// choose finds the codings that a column's cells allow, given its coding as a real number.
func (m *marginal) choose(c Column, ownUnits bool) choice {
	c.Whole = m.whole()
	levelled, counted := m.levelled(), ownUnits && m.counted() && !slices.Contains(m.censored, true)
	floor, ceiling := m.bounds(ownUnits)
	const fewest = 12 // cells; fewer say nothing of their shape
	switch {
	case levelled && !(counted && m.least() == 0 && m.open()):
		c.Kind, c.Ladder = Ordinal, Ladder{m.warped(func(int) bool { return true }, 0), m.least(), m.most()}
		if len(m.values) == 2 {
			c.Kind = Binary
		}
		return choice{plain: c}
	case m.cells < fewest:
		return choice{plain: c}
	}

	bounded, piled := finite(floor) || finite(ceiling), false
	for k := range m.values {
		piled = piled || m.piled(k)
	}
	const near = 4 // standard deviations from 0, within which a positive column may owe its shape to that
	positive := ownUnits && m.least() >= 0 && m.mean < near*m.sd
	if counted && (levelled || m.coarse()) {
		shaped := levelled || piled || bounded || positive && m.skewed()
		if c = m.count(c, floor, ceiling); !shaped && m.gaussian() { // normal scores would only follow chance, and blur a sum of such columns
			c.Ladder.Knots = []Knot{{m.mean, 0}, {m.mean + m.sd, 1}}
		}
		return choice{plain: c}
	}
	ch := choice{plain: c}
	if bounded || piled {
		ch.plain.Ladder = Ladder{m.straight(floor, ceiling), floor, ceiling}
	}
	ch.unbounded = !bounded && !positive
	squeezed, lopsided := finite(floor) && finite(ceiling) || c.Censored && bounded, m.skewed() && (!ch.unbounded || m.heavy() && m.leans())
	if !squeezed && !lopsided {
		return ch
	}
	if positive {
		floor = max(floor, 0)
	}
	if c.Ladder = (Ladder{m.warped(m.piled, 0), floor, ceiling}); counted && m.least() <= 1 {
		c = m.count(c, floor, ceiling)
	} else {
		m.reach(&c.Ladder)
	}
	if c.Ladder.valid() {
		c.Skewed, ch.warped = true, &c
	}
	return ch
}

// reach extends a warped ladder to a bound that a cell lies on, though too few do to make a pile.
func (m *marginal) reach(l *Ladder) {
	if len(l.Knots) < 2 {
		return
	}
	if m.least() == l.Floor && l.Knots[0].X > l.Floor {
		l.Knots = slices.Insert(l.Knots, 0, Knot{l.Floor, m.score(0)})
	}
	if m.most() == l.Ceiling && l.Knots[len(l.Knots)-1].X < l.Ceiling {
		l.Knots = append(l.Knots, Knot{l.Ceiling, m.score(len(m.values) - 1)})
	}
}

// count codes whole numbers. Each has the window of the ladder's values that round to it.
func (m *marginal) count(c Column, floor, ceiling float64) Column {
	last := len(m.values) - 1
	knots := m.warped(func(k int) bool {
		if k == 0 || k == last {
			return m.values[k] == max(floor, 0) || m.values[k] == ceiling
		}
		return m.piled(k) || m.edge(k+1)-m.edge(k) > m.spacing()/2
	}, 0.5)
	knots = slices.DeleteFunc(knots, func(k Knot) bool { return math.IsInf(k.Z, 0) })
	c.Kind, c.Ladder = Count, Ladder{knots, max(floor, 0), ceiling}
	return c
}
