package coding

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// A slipped decimal point or a sensor that drops to 0 leaves cells far from all the others, in rows that are otherwise ordinary.
// No log-normal variance reaches them without making the whole column seem noisy. They are strays, and the engine sees gaps there.

// A Span is the values from one to another, both included.
type Span struct{ Least, Most float64 }

func (s Span) has(x float64) bool { return s.Least <= x && x <= s.Most }

func within(spans []Span, x float64) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.has(x) })
}

// stray reports whether a value is one. A censored cell is not, if the side on which it lies is that of the others.
func (c Column) stray(t Truth) bool {
	return within(c.Strays, t.Value) && float64(t.Side)*(t.Value-c.Centre) >= 0
}

// HasStrays reports whether any column has some.
func (s Schema) HasStrays() bool {
	return slices.ContainsFunc(s.Coding, func(c Column) bool { return c.Strays != nil })
}

// StrayRows lists those of the fitted table in which a column, or an input after those, has a stray.
func (s Schema) StrayRows(fitted *dataset.Table, column int) (rows []int) {
	var c Column
	if input := column - len(s.Coding); input >= 0 {
		c.Strays, c.Centre = s.Inputs[input].Strays, s.Inputs[input].Centre
	} else {
		c = s.Coding[column]
	}
	for t := 0; t < fitted.Values.RawMatrix().Rows && c.Strays != nil; t++ {
		if c.stray(truthAt(fitted, t, column)) {
			rows = append(rows, t)
		}
	}
	return rows
}

// Believed copies such a column, with gaps for its strays.
func (s Schema) Believed(fitted *dataset.Table, column int) []float64 {
	cells := mat.Col(nil, column, fitted.Values)
	for _, t := range s.StrayRows(fitted, column) {
		cells[t] = math.NaN()
	}
	return cells
}

// chance is how often the tests for strays may mistake an honest cell.
const chance = 1e-3

// detached gives the spans of cells that lie apart at the low end (side −1) or the high end (+1), the narrowest first.
// They have a tenth of the cells at most, and are three times as far from the median as the next.
//
// Nor would a power law that fits the next m cells on their side leave such a gap. Under one, k·ln(dₖ/dₖ₊₁) for the kth greatest distance
// is exponential, with the mean γ that Hill's estimator gives. So it exceeds g with the probability (1 + g/(m·γ))^−m.
func (m *marginal) detached(side int, step float64) (spans []Span) {
	middle := m.place(m.cells / 2)
	median, k, tail := m.values[middle], 0, m.below[middle]
	if side > 0 {
		k, tail = len(m.values)-1, m.cells-m.below[middle+1]
	}
	distance := func(farther float64) float64 { // of the cell that has so many farther out
		if side > 0 {
			farther = m.cells - 1 - farther
		}
		return math.Abs(m.values[m.place(farther)] - median)
	}
	opposite := distance(0.9 * m.cells)
	for cells := 0.0; !m.censored[k]; k -= side {
		if cells += m.counts[k]; cells > m.cells/10 || cells >= tail {
			break
		}
		outer, inner := distance(cells-1), distance(cells)+step/2
		if outer < 3*max(inner, opposite) {
			continue
		}
		next, hill := min(math.Ceil(math.Sqrt(m.cells)), tail-cells-1), 0.0
		for i := range int(next) {
			hill += math.Log((distance(cells+float64(i)) + step/2) / distance(cells+next))
		}
		if math.Pow(1+cells*math.Log(outer/inner)/hill, -next) > chance {
			continue
		}
		fence, end := m.values[k], math.Inf(side)
		if cells == m.counts[k] && cells > 1 { // it is a code
			end = fence
		}
		spans = append(spans, Span{min(fence, end), max(fence, end)})
	}
	return spans
}

// rare reports whether a span has few enough cells to be mistakes. More are a part of what the column records, such as
// bulk orders or timeouts, unless they are the 0 of a sensor that has dropped out.
func (m *marginal) rare(span Span) bool {
	from, to := sort.SearchFloat64s(m.values, span.Least), sort.SearchFloat64s(m.values, math.Nextafter(span.Most, math.Inf(1)))
	return span == Span{} || m.below[to]-m.below[from] <= max(m.cells/100, 1)
}

// outweigh reports whether the cells within some spans make up most of the variance. Otherwise variance neurons can bear them.
func (m *marginal) outweigh(spans []Span) bool {
	sum := 0.0
	for k, x := range m.values {
		if z := (x/2 - m.mean/2) / m.sd * 2; within(spans, x) {
			sum += m.counts[k] * z * z
		}
	}
	return sum > m.cells/2
}

// place gives the value of the cell that has so many before it.
func (m *marginal) place(cells float64) int {
	return sort.Search(len(m.values), func(k int) bool { return m.below[k+1] > cells })
}

// sift gives the spans of a column's detached cells, and the rare ones for which nothing vouches, if they outweigh the rest.
func (w *witnesses) sift(column int, m *marginal, step float64) (apart, strays []Span) {
	for _, side := range []int{-1, 1} {
		spans := m.detached(side, step)
		apart = append(apart, spans...)
		if spans = slices.DeleteFunc(spans, func(s Span) bool { return !m.rare(s) }); len(spans) > 0 && !w.vouch(column, spans[len(spans)-1]) {
			strays = append(strays, spans[len(spans)-1])
		}
	}
	if strays == nil || !m.outweigh(strays) {
		return apart, nil
	}
	return apart, m.narrow(strays)
}

// narrow covers the cells within some spans, and little else, since later rows may truly come to lie far out. Each
// cell but a code gets a sixteenth of an octave of the distance from the median, which does not give it away.
func (m *marginal) narrow(spans []Span) (covers []Span) {
	median := m.values[m.place(m.cells/2)]
	for _, x := range m.values {
		switch {
		case slices.Contains(spans, Span{x, x}):
			covers = append(covers, Span{x, x})
		case within(spans, x) && !within(covers, x):
			width := math.Exp2(math.Floor(math.Log2(math.Abs(x-median))) - 4)
			least := math.Floor(x/width) * width
			covers = append(covers, Span{least, least + width})
		}
	}
	return covers
}

// without copies a table's column into a buffer, with gaps for its cells within some spans.
func without(spans []Span, t *dataset.Table, column int, buffer []float64) []float64 {
	for row, x := range mat.Col(buffer, column, t.Values) {
		if within(spans, x) {
			buffer[row] = math.NaN()
		}
	}
	return buffer
}
