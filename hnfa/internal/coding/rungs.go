package coding

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// warped gives knots that take the column to its own normal scores. A value that stands out gets a window,
// reaching so far to either side of it, and the cells between are taken a few at a time, so that no knot is one cell's.
func (m *marginal) warped(standsOut func(k int) bool, reach float64) []Knot {
	const fewest = 4
	var knots []Knot
	var sum Knot
	cells, from := 0.0, 0.0
	flush := func() {
		if cells > 0 {
			knots = append(knots, Knot{sum.X / cells, sum.Z / cells})
		}
		sum, cells = Knot{}, 0
	}
	for k, x := range m.values {
		switch {
		case standsOut(k):
			flush()
			knots = appendKnots(knots, Knot{x - reach, m.edge(k)}, Knot{x + reach, m.edge(k + 1)})
		case !m.censored[k]:
			z := m.score(k)
			if cells >= fewest && z-from > m.spacing() && m.cells-m.below[k] >= fewest {
				flush()
			}
			if cells == 0 {
				from = z
			}
			sum, cells = Knot{sum.X + m.counts[k]*x, sum.Z + m.counts[k]*z}, cells+m.counts[k]
		}
	}
	flush()
	return knots
}

// spacing is that of knots on the latent scale. As for a histogram's bins, it shrinks with the cube root of the cells.
func (m *marginal) spacing() float64 { return min(max(3.2/math.Cbrt(m.cells), 0.25), 0.8) }

func appendKnots(knots []Knot, first, second Knot) []Knot {
	if len(knots) == 0 || knots[len(knots)-1] != first {
		knots = append(knots, first)
	}
	return append(knots, second)
}

// straight gives knots that leave the column's shape alone, but for a window at each pile, which is as wide as the
// pile's share of a standard normal. The one slope gives the other cells the spread of their normal scores.
func (m *marginal) straight(floor, ceiling float64) []Knot {
	var xs, zs, counts []float64
	piles, opened := false, 0.0 // the width of the inner windows so far
	for k, x := range m.values {
		if !m.piled(k) {
			xs, zs, counts = append(xs, x), append(zs, m.score(k)-opened), append(counts, m.counts[k])
		} else if piles = true; k > 0 && k < len(m.values)-1 {
			opened += m.edge(k+1) - m.edge(k)
		}
	}
	centre, scale := Knot{m.mean, 0}, m.sd
	if piles && len(xs) > 1 {
		x, xSpread := stat.PopMeanStdDev(xs, counts)
		z, zSpread := stat.PopMeanStdDev(zs, counts)
		centre, scale = Knot{x, z}, xSpread/zSpread
	}
	at := func(x float64) Knot { return Knot{x, centre.Z + (x-centre.X)/scale} }

	knots := []Knot{at(m.inside(floor, m.least(), -1))}
	if m.piled(0) {
		knots = []Knot{{m.least(), math.Inf(-1)}, at(m.least())}
	}
	last := len(m.values) - 1
	for k := 1; k < last; k++ {
		if m.piled(k) {
			knots = append(knots, at(m.values[k]))
			centre.Z += m.edge(k+1) - m.edge(k)
			knots = append(knots, at(m.values[k]))
		}
	}
	if m.piled(last) {
		return append(knots, at(m.most()), Knot{m.most(), math.Inf(1)})
	}
	return append(knots, at(m.inside(ceiling, m.most(), 1)))
}

// inside gives a place for an end knot, between a bound and the extreme value on that side, that does not give that cell away.
func (m *marginal) inside(bound, extreme, side float64) float64 {
	if math.IsInf(bound, 0) {
		return m.mean + side*m.sd*math.Ceil(side*(extreme-m.mean)/m.sd)
	}
	return bound - side*math.Exp2(math.Floor(math.Log2(math.Abs(extreme-bound))))
}

// leap makes a warped ladder keep its slope almost up to a pile at either end, so that next to no cells fall in the gap before that.
func (l *Ladder) leap(pile float64) {
	const almost = 0.99
	edge, inwards := len(l.Knots)-2, -1
	if l.Knots[0].X == pile {
		edge, inwards = 1, 1
	}
	if len(l.Knots) < 4 || l.Knots[edge].X != pile {
		return
	}
	near, far := l.Knots[edge+inwards], l.Knots[edge+2*inwards]
	rise := almost * (l.Knots[edge].Z - near.Z)
	if x := near.X + rise*(near.X-far.X)/(near.Z-far.Z); (x-near.X)*(pile-x) > 0 {
		l.Knots = slices.Insert(l.Knots, max(edge, edge+inwards), Knot{x, near.Z + rise})
	}
}
