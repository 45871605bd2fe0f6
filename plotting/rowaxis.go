package plotting

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// A rowAxis places the rows that a figure shows: by their dates, or else by their places in their series.
type rowAxis struct {
	table  *dataset.Table
	label  dataset.Label // without values if the rows go by number
	series []rowSeries
	shown  int     // rows, in all series
	lo, hi float64 // their first and last places
	blank  []bool  // the rows that have no data

	places []int // of each row, from 1
	rowAt  []int // a row at each place, less 1

	clock       *clock // nil without dates
	longestStep float64
}

// A rowSeries is rows that follow one another.
type rowSeries struct {
	name       string // empty if the table has no other
	all, shown []int
}

func newRowAxis(t *dataset.Table, o Options) (*rowAxis, error) {
	shown, err := t.Rows(o.Rows)
	if err != nil {
		return nil, err
	}
	total, _ := t.Dims()
	a := &rowAxis{table: t, blank: blankRows(t), lo: math.Inf(1), places: make([]int, total)}
	times, err := a.chooseLabel(o.Label)
	if err != nil {
		return nil, err
	}
	names, series := t.Series()
	if times == nil || !a.placeByDate(series, times) {
		a.placeInTurn(series)
	}
	wanted := make([]bool, total)
	for _, row := range shown {
		wanted[row] = a.places[row] > 0
	}
	for k, all := range series {
		if rows := slices.DeleteFunc(slices.Clone(all), func(row int) bool { return !wanted[row] }); len(rows) > 0 {
			a.series = append(a.series, rowSeries{names[k], all, rows})
			a.lo, a.hi = min(a.lo, a.place(rows[0])), max(a.hi, a.place(rows[len(rows)-1]))
		}
	}
	if a.shown = len(shown); len(a.series) == 0 {
		return nil, errors.New("the rows asked for have neither dates nor data")
	}
	return a, a.keepSeries(o.Series)
}

// chooseLabel takes the label of that name, or else the dates, or else the first that tells
// the rows apart. It returns its times, if it has any.
func (a *rowAxis) chooseLabel(name string) (times []time.Time, err error) {
	t := a.table
	if a.label, times = t.Dates(); times != nil && (name == "" || name == a.label.Name) {
		return times, nil
	}
	if name != "" {
		var found bool
		if a.label, found = t.Label(name); !found {
			return nil, noLabel(t, name)
		}
		times, _ = a.label.Times()
		return times, nil
	}
	a.label = dataset.Label{Name: "row"}
	if i := slices.IndexFunc(t.Labels, func(l dataset.Label) bool { return l.Name == t.Options.Time && l.Name != "" }); i >= 0 {
		a.label = t.Labels[i]
	} else if t.Options.By != "" {
		a.label.Name = "row of the series"
	} else if i := slices.IndexFunc(t.Labels, identifies); i >= 0 {
		a.label = t.Labels[i]
	}
	return nil, nil
}

// placeByDate gives each distinct date a place, and sorts the series by them. It does nothing with fewer than two.
func (a *rowAxis) placeByDate(series [][]int, times []time.Time) (done bool) {
	byDate := func(i, j int) int { return times[i].Compare(times[j]) }
	order := slices.DeleteFunc(slices.Concat(series...), func(row int) bool { return times[row].IsZero() })
	if slices.SortStableFunc(order, byDate); len(order) == 0 || byDate(order[0], order[len(order)-1]) == 0 {
		return false
	}
	c := clock{start: times[order[0]]}
	for i, row := range order {
		if seconds := secondsBetween(c.start, times[row]); i == 0 || seconds > c.seconds[len(c.seconds)-1] {
			c.seconds, a.rowAt = append(c.seconds, seconds), append(a.rowAt, row)
		}
		a.places[row] = len(c.seconds)
	}
	for _, rows := range series {
		slices.SortStableFunc(rows, byDate)
	}
	a.clock, a.longestStep = &c, c.longestStep()
	return true
}

// placeInTurn counts along each series. Where the series have labels of their own, ticks could not name them all.
func (a *rowAxis) placeInTurn(series [][]int) {
	a.rowAt = slices.MaxFunc(series, func(x, y []int) int { return len(x) - len(y) })
	for _, rows := range series {
		for i, row := range rows {
			if a.places[row] = i + 1; a.label.Values != nil && a.label.Values[row] != a.label.Values[a.rowAt[i]] {
				a.label = dataset.Label{Name: "row of the series"}
			}
		}
	}
}

// keepSeries keeps the named series, if any are named.
func (a *rowAxis) keepSeries(names []string) error {
	if len(names) == 0 {
		return nil
	}
	if a.table.Options.By == "" {
		return fmt.Errorf("there is no series %q: the table was not loaded by series", names[0])
	}
	var have []string
	for _, s := range a.series {
		have = append(have, s.name)
	}
	indices := make([]int, len(names))
	for i, name := range names {
		if indices[i] = slices.Index(have, name); indices[i] < 0 {
			return fmt.Errorf("there is no series %q in these rows: choose from %s", name, list(have))
		}
	}
	a.series = pick(a.series, indices)
	return nil
}

func blankRows(t *dataset.Table) []bool {
	rows, _ := t.Dims()
	blank := make([]bool, rows)
	for row := range blank {
		blank[row] = !slices.ContainsFunc(t.Values.RawRowView(row), finite)
	}
	return blank
}

func noLabel(t *dataset.Table, name string) error {
	if len(t.Labels) == 0 {
		return fmt.Errorf("there is no label column %q: the table has none", name)
	}
	return fmt.Errorf("there is no label column %q: choose from %s", name, list(labelNames(t)))
}

func labelNames(t *dataset.Table) []string {
	var names []string
	for _, l := range t.Labels {
		names = append(names, l.Name)
	}
	return names
}

// identifies reports whether a label tells rows apart, as dates and names do and
// classes do not.
func identifies(l dataset.Label) bool {
	head := slices.Clone(l.Values[:min(len(l.Values), 500)])
	slices.Sort(head)
	distinct := len(slices.Compact(head))
	return distinct > len(palette) || distinct == len(l.Values)
}

// place returns the coordinate of a row, which is counted from 0.
func (a *rowAxis) place(row int) float64 { return float64(a.places[row]) }

// position is in proportion to a row's distance along the page.
func (a *rowAxis) position(place float64) float64 {
	if a.clock != nil {
		return a.clock.at(place)
	}
	return place
}

// name returns the label of a row, or its number.
func (a *rowAxis) name(row int) string {
	if a.label.Values == nil {
		return "row " + number(float64(row+1))
	}
	return elide([]rune(plain(a.label.Values[row])), 20)
}

func (a *rowAxis) labelTicks(lo, hi float64, n int) []plot.Tick {
	if first, stride, even := progression(a.label.Values, a.rowAt); even && a.clock == nil {
		return evenTicks(first, stride, lo, hi, n)
	}
	// Steps that are powers of two keep to one quarter, and to whole rows.
	step := max(math.Exp2(math.Round(math.Log2((hi-lo)/float64(n)))), 1)
	ticks := multiples(max(lo-1, 0), min(hi, float64(len(a.rowAt)))-1, step, func(i float64) string { return a.name(a.rowAt[int(i)]) })
	for i := range ticks {
		ticks[i].Value++
	}
	return ticks
}

// panel returns an empty panel along the rows.
func (a *rowAxis) panel(title string) *plot.Plot {
	p := NewPanel(title, a.label.Name, "")
	p.X.Min, p.X.Max = a.lo, a.hi
	switch {
	case a.clock != nil:
		p.X.Scale, p.X.Tick.Marker = a.clock, a.clock.ticks(a.labelTicks)
	case a.label.Values != nil:
		p.X.Tick.Marker = ticker(a.labelTicks)
	default:
		p.X.Tick.Marker = ticker(wholeTicks)
	}
	if a.lo == a.hi {
		p.X.Min, p.X.Max = a.lo-0.5, a.hi+0.5
	}
	p.Add(gridLines)
	return p
}

// reduce gathers an interval for each row into bins narrower than a pixel. It leaves an empty
// bin in a long hole among the dates, so that no line crosses it.
func (a *rowAxis) reduce(rows []int, at func(row int) (lo, hi float64)) envelope {
	var e envelope
	width := (a.position(a.hi) - a.position(a.lo)) / maxBins
	var opened, previous float64
	for i, row := range rows {
		x := a.place(row)
		position := a.position(x)
		if i > 0 && a.clock != nil && position-previous > a.longestStep {
			e = append(e, bin{x: a.clock.place((previous + position) / 2)})
		}
		if i == 0 || position-opened > width {
			e, opened = append(e, bin{x: x}), position
		}
		if lo, hi := at(row); finite(lo + hi) {
			e[len(e)-1].merge(bin{x, lo, hi, (lo + hi) / 2, 1})
		}
		previous = position
	}
	return e
}

// withData empties the rows that have no data, where a posterior is only its prior. It returns ys.
func (a *rowAxis) withData(ys []float64) []float64 { return without(a.blank, ys) }

func without(blank []bool, ys []float64) []float64 {
	for row := range blank {
		if blank[row] {
			ys[row] = math.NaN()
		}
	}
	return ys
}

// outages returns the rows that have no data, and those in which a column has a run of gaps.
// Across a gap or two, a band reads better unbroken.
func (a *rowAxis) outages(column int, series rowSeries) []bool {
	const shortest = 3
	blank, run := slices.Clone(a.blank), 0
	for i, row := range series.all {
		if run++; finite(a.table.At(row, column)) {
			run = 0
		}
		for back := 0; run >= shortest && back < shortest; back++ {
			blank[series.all[i-back]] = true
		}
	}
	return blank
}

// smooth returns a moving mean along the series, by row, with the same gaps.
func (s rowSeries) smooth(ys []float64, window int) []float64 {
	smooth := make([]float64, len(ys))
	for i, mean := range movingMean(pick(ys, s.all), window) {
		if smooth[s.all[i]] = mean; math.IsNaN(ys[s.all[i]]) {
			smooth[s.all[i]] = math.NaN()
		}
	}
	return smooth
}

// noteRows says so if a figure shows only some of a table's rows.
func (f *Figure) noteRows(shown, total int) {
	if shown < total {
		f.note("Of %s, %s shown.", count(total, "row"), isOrAre(shown))
	}
}

func isOrAre(n int) string {
	if n == 1 {
		return "1 is"
	}
	return number(float64(n)) + " are"
}
