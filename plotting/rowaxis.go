package plotting

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// A rowAxis is the stretch of a table's rows that a figure shows. A row's place
// on it is its number; a label column only names the ticks.
type rowAxis struct {
	from, to int // as slice bounds
	total    int
	label    dataset.Label // without values if the rows go by number
	ticks    ticker
}

func newRowAxis(t *dataset.Table, o Options) (rowAxis, error) {
	rows, _ := t.Dims()
	a := rowAxis{total: rows, label: dataset.Label{Name: "row"}, ticks: wholeTicks}
	var err error
	if a.from, a.to, err = o.Rows.bounds(rows); err != nil {
		return a, err
	}
	at := slices.IndexFunc(t.Labels, func(l dataset.Label) bool {
		return l.Name == o.Label && o.Label != "" || o.Label == "" && identifies(l)
	})
	switch {
	case at >= 0:
		a.label = t.Labels[at]
		a.ticks = a.labelTicks
		if times, ok := a.label.Times(); ok && slices.IsSortedFunc(times, time.Time.Compare) {
			a.ticks = dateTicks(times, a.labelTicks)
		}
	case o.Label != "":
		return a, noLabel(t, o.Label)
	}
	return a, nil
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

// bounds returns the span as slice bounds within so many rows.
func (s Span) bounds(rows int) (from, to int, err error) {
	from, to = max(s.First, 1)-1, rows
	if s.Last != 0 {
		to = min(s.Last, rows)
	}
	if s.First < 0 || from >= to {
		return 0, 0, fmt.Errorf("no row lies in the range asked for: the rows run from 1 to %d", rows)
	}
	return from, to, nil
}

// identifies reports whether a label tells rows apart, as dates and names do and
// classes do not.
func identifies(l dataset.Label) bool {
	head := slices.Clone(l.Values[:min(len(l.Values), 500)])
	slices.Sort(head)
	distinct := len(slices.Compact(head))
	return distinct > len(palette) || distinct == len(l.Values)
}

// name returns the label of a row, counted from 0, or its number.
func (a rowAxis) name(row int) string {
	if a.label.Values == nil {
		return "row " + number(float64(row+1))
	}
	return elide([]rune(plain(a.label.Values[row])), 20)
}

func (a rowAxis) labelTicks(lo, hi float64, n int) []plot.Tick {
	// Steps that are powers of two keep to one quarter, and to whole rows.
	step := max(math.Exp2(math.Round(math.Log2((hi-lo)/float64(n)))), 1)
	ticks := multiples(max(lo-1, 0), min(hi, float64(a.total))-1, step, func(row float64) string { return a.name(int(row)) })
	for i := range ticks {
		ticks[i].Value++
	}
	return ticks
}

// calendar lists round steps in time, each with the layout of its labels.
var calendar = []struct {
	months int
	span   time.Duration
	layout string
}{
	{0, time.Minute, "15:04"}, {0, 5 * time.Minute, "15:04"}, {0, 15 * time.Minute, "15:04"},
	{0, time.Hour, "2 Jan 15:04"}, {0, 3 * time.Hour, "2 Jan 15:04"}, {0, 12 * time.Hour, "2 Jan 15:04"},
	{0, 24 * time.Hour, "2 Jan 2006"}, {0, 48 * time.Hour, "2 Jan 2006"}, {0, 168 * time.Hour, "2 Jan 2006"}, {0, 336 * time.Hour, "2 Jan 2006"},
	{1, 0, "Jan 2006"}, {2, 0, "Jan 2006"}, {3, 0, "Jan 2006"}, {6, 0, "Jan 2006"},
	{12, 0, "2006"}, {24, 0, "2006"}, {60, 0, "2006"}, {120, 0, "2006"}, {240, 0, "2006"}, {600, 0, "2006"}, {1200, 0, "2006"}, {6000, 0, "2006"},
}

// dateTicks marks the first row of each round period. Where the rows shown span
// too few of those, it leaves the ticks to otherwise.
func dateTicks(times []time.Time, otherwise ticker) ticker {
	return func(lo, hi float64, n int) []plot.Tick {
		from, to := max(int(math.Ceil(lo))-1, 0), min(int(hi), len(times))
		if to-from <= n {
			return otherwise(lo, hi, n)
		}
		for _, step := range calendar {
			period := func(row int) int64 {
				t := times[row]
				if step.months == 0 {
					_, zone := t.Zone()
					return t.Add(time.Duration(zone)*time.Second).Truncate(step.span).Unix() / int64(step.span.Seconds())
				}
				return int64((12*t.Year() + int(t.Month()) - 1) / step.months)
			}
			if period(to-1)-period(from) > int64(n)+1 {
				continue
			}
			var ticks []plot.Tick
			for row := from; ; {
				current := period(row)
				if row += sort.Search(to-row, func(i int) bool { return period(row+i) > current }); row == to {
					break
				}
				ticks = append(ticks, plot.Tick{Value: float64(row + 1), Label: times[row].Format(step.layout)})
			}
			if len(ticks) > 1 {
				return ticks
			}
			break
		}
		return otherwise(lo, hi, n)
	}
}

// panel returns an empty panel along the rows.
func (a rowAxis) panel(title string) *plot.Plot {
	p := NewPanel(title, a.label.Name, "")
	p.X.Min, p.X.Max, p.X.Tick.Marker = float64(a.from+1), float64(a.to), a.ticks
	p.Add(gridLines)
	return p
}

// intervals reduces an interval for each row of the table, counted from 0.
func (a rowAxis) intervals(at func(row int) (lo, hi float64)) envelope {
	return newEnvelope(a.to-a.from, func(i int) (x, lo, hi float64) {
		lo, hi = at(a.from + i)
		return float64(a.from + i + 1), lo, hi
	})
}

// values reduces a value for each row of the table.
func (a rowAxis) values(ys []float64) envelope {
	return newEnvelope(a.to-a.from, func(i int) (x, lo, hi float64) {
		return float64(a.from + i + 1), ys[a.from+i], ys[a.from+i]
	})
}

// describe notes on a figure which rows it leaves out, and how it draws a crowd.
func (a rowAxis) describe(f *Figure) {
	if a.to-a.from < a.total {
		f.note("%s", rowsShown(a.from, a.to, a.total))
	}
	if a.to-a.from > crowd*defaultWidth/3 {
		f.note("Where many rows share a pixel, shading spans their extremes and the line is their mean.")
	}
}

func rowsShown(from, to, total int) string {
	return fmt.Sprintf("Rows %s to %s of %s.", number(float64(from+1)), number(float64(to)), number(float64(total)))
}
