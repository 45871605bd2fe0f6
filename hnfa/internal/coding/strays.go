package coding

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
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

// witnesses are what can vouch for far cells: the other columns of their rows, the inputs, and their order in time.
type witnesses struct {
	table   *dataset.Table
	inputs  []engine.Column
	clock   func() *engine.Clock
	moments map[[2]int][2]float64 // the mean and sd of each variable that is scored, once they are needed
}

func newWitnesses(t *dataset.Table, inputs []engine.Column, timed bool) *witnesses {
	return &witnesses{t, inputs, lazyClock(t, timed), map[[2]int][2]float64{}}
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

// vouch reports whether the rows in which a column lies within a span differ in another's mean, spread, gaps or levels, or in their times.
func (w *witnesses) vouch(column int, span Span) bool {
	count, width := w.table.Dims()
	far := func(t int) bool { return span.has(w.table.At(t, column)) }
	rows := slices.DeleteFunc(engine.Spaced(count, count), func(t int) bool { return !far(t) })
	var scores []float64
	for j, name := range w.table.Columns {
		if w.table.Levels[name] == nil && j != column {
			value := func(t int) float64 { return w.table.At(t, j) }
			scores = append(scores, w.score([2]int{j}, rows, value))
			centre := w.moments[[2]int{j}][0]
			scores = append(scores, w.score([2]int{j, -1}, rows, func(t int) float64 { return math.Abs(value(t) - centre) }))
		}
		if j != column {
			scores = append(scores, w.score([2]int{j, -2}, rows, func(t int) float64 { return indicator(math.IsNaN(w.table.At(t, j))) }))
		}
		for level := range w.table.Levels[name] {
			scores = append(scores, w.score([2]int{j, level}, rows, func(t int) float64 { return 1 - min(math.Abs(w.table.At(t, j)-float64(level)), 1) }))
		}
	}
	for i, input := range w.inputs {
		scores = append(scores, w.score([2]int{width + i}, rows, func(t int) float64 { return input.Cell(t).Value }))
	}
	tells := func(z float64) bool { return 2*distuv.UnitNormal.Survival(math.Abs(z))*float64(len(scores)) < chance }
	return slices.ContainsFunc(scores, tells) || w.clock() != nil && w.timely(column, far)
}

// score is by how many standard errors a variable's mean in some rows differs from that in all, or NaN.
func (w *witnesses) score(key [2]int, rows []int, at func(t int) float64) float64 {
	seen := func(rows []int) (cells []float64) {
		for _, t := range rows {
			if x := at(t); !math.IsNaN(x) {
				cells = append(cells, x)
			}
		}
		return cells
	}
	all, known := w.moments[key]
	if count, _ := w.table.Dims(); !known {
		all[0], all[1] = stat.PopMeanStdDev(seen(engine.Spaced(count, count)), nil)
		w.moments[key] = all
	}
	cells := seen(rows)
	return (stat.Mean(cells, nil) - all[0]) / all[1] * math.Sqrt(float64(len(cells)))
}

// timely reports whether far cells mostly come at one interval, as a season's do, or no series has yet come back from them.
func (w *witnesses) timely(column int, far func(t int) bool) bool {
	intervals, count, returned := map[int]int{}, 0, false
	for _, series := range w.clock().Series() {
		away, began := false, -1
		for tick, t := range series {
			if t == engine.Missing || math.IsNaN(w.table.At(t, column)) || far(t) == away {
				continue
			}
			if away = !away; !away {
				returned = true
				continue
			}
			if began >= 0 {
				intervals[tick-began]++
				count++
			}
			began = tick
		}
	}
	for _, times := range intervals {
		if times > 1 && 2*times > count {
			return true
		}
	}
	return !returned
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
