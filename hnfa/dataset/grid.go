package dataset

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
)

// NoRow stands in a [Grid] for a step of time that the table lacks.
const NoRow = -1

// A Grid lays a table's rows out in equal steps of time.
type Grid struct {
	Timeline // its Series have NoRow at the steps that are missing
	// Known says that dates, or Options.Time, give the rows an order. Otherwise they are taken as they stand.
	Known bool

	stamps []time.Time // the Times, or a tally's in their place, or nil
	tally  *tally      // if numbers order the rows
	pace   *pace       // of the stamps
	names  []string    // of each row's series, or nil

	named func() map[string][][]int // the Series of each name, which long gaps can make several
}

// Grid returns the rows of each series step by step. Dates or numbers that keep a regular pace leave a step empty where a row is missing,
// unless no row at all falls on that time of the week, as with weekends. A very long gap starts a new series.
// Irregular dates count one step a row. It fails if the table has dates that give no order.
//
// The pace is that of the table's own dates, unless like is the grid of another that has one.
func (t *Table) Grid(like *Grid) (*Grid, error) {
	line, err := t.chronology()
	if err != nil {
		return nil, err
	}
	if like != nil && like.tally != nil && !line.known() && t.Options.Time == "" { // its rows may be too few to show a stopwatch
		if texts := t.texts(like.Label); texts != nil {
			line = cmp.Or(Label{Name: like.Label, Values: texts}.counted(line.Series), line)
		}
	}
	g := &Grid{Timeline: *line, Known: line.known() || t.Options.Time == timeRows, stamps: line.Times}
	g.named = sync.OnceValue(g.byName)
	if t.Options.By != "" {
		g.names = t.texts(t.Options.By)
	}
	if like.hasPace(line) {
		g.pace, g.tally = like.pace, like.tally
	}
	if line.numbers != nil {
		if g.tally == nil {
			g.tally = newTally(line)
		}
		g.stamps = g.tally.stamps(line.numbers)
		line = &Timeline{Times: g.stamps, Series: line.Series}
	}
	if g.pace == nil {
		g.pace = findPace(line)
	}
	if g.pace == nil || !g.pace.regular {
		return g, nil
	}
	rows, _ := t.Dims()
	for longest := longestGap; ; longest /= 2 {
		var missing int
		if g.Series, missing = g.pace.fill(line, longest); missing <= rows+longestGap {
			return g, nil
		}
	}
}

// hasPace reports whether a grid, which may be nil, has one for the same kind of time as a timeline's: dates, or numbers.
func (g *Grid) hasPace(line *Timeline) bool {
	return g != nil && g.pace != nil && (g.Times != nil && line.Times != nil || g.numbers != nil && line.numbers != nil)
}

// Name gives that of a row's series, which is empty if Options.By tells none apart.
func (g *Grid) Name(row int) string {
	if g.names == nil {
		return ""
	}
	return strings.TrimSpace(g.names[row])
}

func (g *Grid) byName() map[string][][]int {
	series := map[string][][]int{}
	for _, rows := range g.Series {
		series[g.Name(rows[0])] = append(series[g.Name(rows[0])], rows)
	}
	return series
}

// Stacked reports whether Options.By tells several series apart.
func (g *Grid) Stacked() bool {
	return slices.ContainsFunc(g.Series, func(rows []int) bool { return g.Name(rows[0]) != g.Name(g.Series[0][0]) })
}

// longestGap is the most missing steps across which a series goes on.
const longestGap = 1000

// A pace is the step of a timeline: so many months, or else a duration.
type pace struct {
	months  int
	step    time.Duration
	regular bool

	// The steps of a week or a day at which there is any row. Nil means all.
	slots  []bool
	origin time.Time

	// Dates go on by any fixtures, or else by an interval or, if that is 0, by months.
	fixtures []fixture
	interval time.Duration
}

const (
	usual = 0.8 // the share of its dates or intervals that must keep a rule, for that to be a table's
	near  = 0.2 // the part of a step by which they may miss it
)

const (
	day   = 24 * time.Hour
	week  = 7 * day
	month = 365.25 / 12 * 24 * float64(time.Hour)
)

// findPace takes the step to be the median interval, and calls it regular if most intervals are near to a multiple of it.
func findPace(line *Timeline) *pace {
	var intervals []time.Duration
	for _, rows := range line.Series {
		for k := 1; k < len(rows) && line.Times != nil; k++ {
			intervals = append(intervals, line.Times[rows[k]].Sub(line.Times[rows[k-1]]))
		}
	}
	if len(intervals) == 0 {
		return nil
	}
	slices.Sort(intervals)
	median := intervals[(len(intervals)-1)/2]
	p := &pace{step: median, origin: line.Times[line.Series[0][0]]}
	if months := math.Round(float64(p.step) / month); months > 0 && math.Abs(float64(p.step)-months*month) < float64(2*day) {
		p.months, p.step = int(months), time.Duration(months*month)
	}
	var count, steady float64
	for _, interval := range intervals {
		if steps := float64(interval) / float64(p.step); steps > 1-near && math.Abs(steps-math.Round(steps)) < near {
			count++
		}
		if interval == median {
			steady++
		}
	}
	p.regular = count >= usual*float64(len(intervals))
	if daily := (&pace{step: day, interval: day, regular: true, origin: p.origin}); median > day && median < week && daily.suitsWeekdays(line, intervals) {
		return daily
	}
	p.findSlots(line)
	p.findRule(line, median, steady/float64(len(intervals)))
	return p
}

// findSlots looks for times of the week, or in a shorter table of the day, at which there is never a row.
func (p *pace) findSlots(line *Timeline) {
	const fewestPeriods = 2
	var longest time.Duration
	for _, rows := range line.Series {
		longest = max(longest, line.Times[rows[len(rows)-1]].Sub(line.Times[rows[0]]))
	}
	period := week
	if longest < fewestPeriods*week && p.step < day {
		period = day
	}
	if !p.regular || p.step < time.Second || p.step >= period || period%p.step != 0 || longest < period {
		return
	}
	p.slots = make([]bool, period/p.step)
	for _, rows := range line.Series {
		for _, row := range rows {
			p.slots[p.slot(line.Times[row])] = true
		}
	}
}

// suitsWeekdays finds the slots of a daily pace, and reports whether the dates keep to those and mostly fill them, as on Mondays, Wednesdays and Fridays.
func (p *pace) suitsWeekdays(line *Timeline, intervals []time.Duration) bool {
	if slices.ContainsFunc(intervals, func(interval time.Duration) bool { return interval%day != 0 }) {
		return false
	}
	p.findSlots(line)
	filled := 0.0
	for _, rows := range line.Series {
		for k, row := range rows[1:] {
			if p.missing(line.Times[rows[k]], line.Times[row], 0) == 0 {
				filled++
			}
		}
	}
	return filled >= usual*float64(len(intervals))
}

func (p *pace) slot(when time.Time) int {
	steps := int(math.Round(float64(when.Unix()-p.origin.Unix()) / p.step.Seconds()))
	return (steps%len(p.slots) + len(p.slots)) % len(p.slots)
}

// missing counts the steps between two times, up to just beyond the most.
func (p *pace) missing(from, to time.Time, most int) int {
	between := int(min(math.Round(float64(to.Sub(from))/float64(p.step)), math.MaxInt32)) - 1
	if p.slots == nil {
		return max(between, 0)
	}
	count := 0
	for k, first := 1, p.slot(from); k <= between && count <= most; k++ {
		if p.slots[(first+k)%len(p.slots)] {
			count++
		}
	}
	return count
}

// fill puts the missing steps into each series, and cuts it where there are more than the longest.
func (p *pace) fill(line *Timeline, longest int) (series [][]int, total int) {
	for _, rows := range line.Series {
		filled := []int{rows[0]}
		for k, row := range rows[1:] {
			missing := p.missing(line.Times[rows[k]], line.Times[row], longest)
			if missing > longest {
				series, filled = append(series, filled), nil
			} else if total += missing; total <= len(line.Times)+longestGap { // beyond that the caller tries again
				filled = append(filled, slices.Repeat([]int{NoRow}, missing)...)
			}
			filled = append(filled, row)
		}
		series = append(series, filled)
	}
	return series, total
}

// After gives the times of the steps that follow one, or nil if the grid has no dates with a pace.
func (g *Grid) After(when time.Time, steps int) []time.Time {
	if g.pace == nil || g.Times == nil {
		return nil
	}
	return g.pace.after(when, steps)
}

// Meet finds the series that one of a grid which was made like this one overlaps or follows. It gives its steps, and the
// place of the other's first: before them, among them or beyond. The steps are nil if there is none, or the two are out of step.
func (g *Grid) Meet(later *Grid, own []int) (steps []int, at int) {
	if !g.hasPace(&later.Timeline) {
		return nil, 0
	}
	start, end := later.stamps[own[0]], later.stamps[own[len(own)-1]]
	for _, rows := range g.named()[later.Name(own[0])] {
		if first := g.stamps[rows[0]]; !first.After(start) || steps == nil && !first.After(end) {
			steps = rows
		}
	}
	if steps == nil {
		return nil, 0
	}
	at = g.place(steps, start)
	for k := max(-at, 0); k < len(own) && at+k < len(steps); k++ {
		if a, b := steps[at+k], own[k]; a != NoRow && b != NoRow && !g.stamps[a].Equal(later.stamps[b]) {
			return nil, 0
		}
	}
	if at < -longestGap || at > len(steps)+longestGap {
		return nil, 0
	}
	return steps, at
}

// place counts the steps from the first of a series to a time.
func (g *Grid) place(steps []int, when time.Time) int {
	apart := func(from, to time.Time) (count int) {
		if to.After(from) {
			if count = 1; g.pace.regular {
				count += g.pace.missing(from, to, longestGap)
			}
		}
		return count
	}
	for at, row := range slices.Backward(steps) {
		if row != NoRow && !g.stamps[row].After(when) {
			return at + apart(g.stamps[row], when)
		}
	}
	return -apart(when, g.stamps[steps[0]])
}
