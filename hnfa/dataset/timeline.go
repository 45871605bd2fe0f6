package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
)

// The values of Options.Time that name no column.
const (
	timeRows = "rows"
	timeNone = "none"
)

// A Timeline says when a table's rows were observed.
type Timeline struct {
	Label string // the name of the label that dates the rows; the first, if the day and the hour have one each
	// Times has one time a row, in the table's order. A row with neither date nor values has the zero time, and is in no series.
	Times  []time.Time
	Series [][]int // the rows of each series that Options.By tells apart, or of the only one, in order of time

	numbers []float64 // one a row, if those order the rows in the place of dates
	redated []int     // the rows whose times come from their neighbours
}

// known reports whether a label orders the rows. One of dates may have no name, as pandas' index has none.
func (l *Timeline) known() bool { return l.Times != nil || l.Label != "" }

// Timeline returns the dates of the rows, or nil if nothing dates them. It is worked out anew at each call.
func (t *Table) Timeline() *Timeline {
	if line, err := t.chronology(); err == nil && line.Times != nil {
		return line
	}
	return nil
}

// chronology returns the order of the rows, without Times if no dates give it. It fails if there are dates that give no order.
func (t *Table) chronology() (*Timeline, error) {
	series := t.series()
	if t.Options.Time == timeRows || t.Options.Time == timeNone {
		return &Timeline{Series: series}, nil
	}
	if l, ok := t.Label(t.Options.Time); ok && t.Options.Time != "" {
		if l.looksDated() {
			return t.datedBy(l, series)
		}
		return t.rankedBy(l, series)
	}
	var failure error
	divided := slices.ContainsFunc(t.Header(), func(name string) bool { return partNamed(name) == monthPart || partNamed(name) == quarterPart })
	for _, l := range t.Labels {
		if l.Name == t.Options.By && l.Name != "" || !l.looksDated() || divided && l.fiscal() { // nothing says in which month such a year starts
			continue
		}
		line, err := t.datedBy(l, series)
		if err == nil {
			return line, nil
		}
		failure = cmp.Or(failure, err)
	}
	for _, l := range t.Labels {
		if line := l.stopwatch(series); line != nil {
			return line, nil
		}
	}
	if i := slices.IndexFunc(t.Labels, Label.holdsClocks); i >= 0 && failure == nil {
		// Times of day that pass midnight are in order as they stand, so only those that fall throughout reorder the rows.
		line, err := t.rankedBy(t.Labels[i], series)
		if err == nil && !slices.ContainsFunc(line.Series, func(rows []int) bool {
			return len(rows) < 3 || !slices.IsSortedFunc(rows, func(a, b int) int { return b - a })
		}) {
			return line, nil
		}
	}
	return &Timeline{Series: series}, failure
}

// series returns the rows of each series, in the table's order.
func (t *Table) series() [][]int {
	rows, _ := t.Dims()
	of, n := make([]int, rows), 1
	if texts := t.texts(t.Options.By); t.Options.By != "" && texts != nil {
		of, n = group(of, texts)
	}
	series := make([][]int, n)
	for i, s := range of {
		series[s] = append(series[s], i)
	}
	return series
}

// group splits the groups of rows by their texts, and numbers the new groups as they first appear.
func group(of []int, texts []string) (split []int, n int) {
	type key struct {
		group int
		text  string
	}
	numbers := map[key]int{}
	split = make([]int, len(of))
	for i, text := range texts {
		k := key{of[i], strings.TrimSpace(text)}
		number, ok := numbers[k]
		if !ok {
			number = len(numbers)
			numbers[k] = number
		}
		split[i] = number
	}
	return split, len(numbers)
}

// inOrder sorts each series by time, leaving out the rows that have none.
func inOrder(series [][]int, times []time.Time) [][]int {
	var sorted [][]int
	for _, rows := range series {
		rows = slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return times[i].IsZero() })
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(times[a].Compare(times[b]), a-b) })
		if len(rows) > 0 {
			sorted = append(sorted, rows)
		}
	}
	return sorted
}

func (t *Table) datedBy(l Label, series [][]int) (*Timeline, error) {
	order, _, err := l.dateOrder(t.Options.Dates, series)
	if err != nil {
		return nil, err
	}
	parts := append([]Label{l}, finer(l, t.Labels)...)
	times, err := readParts(parts, order)
	if err != nil {
		return nil, err
	}
	due := make([][]int, len(series))
	for k, rows := range series {
		due[k] = slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return isBlank(l.Values[i]) && !t.hasValues(i) })
	}
	redated := carryDown(parts, order, due, times)
	if redated == nil {
		redated = redate(due, times)
	}
	line := &Timeline{Label: l.Name, Times: times, Series: inOrder(series, times), redated: redated}
	return line, t.checkOrder(l, line)
}

func (t *Table) hasValues(row int) bool {
	return slices.ContainsFunc(t.Values.RawRowView(row), isValue)
}

// rankedBy orders the rows by a label of plain numbers or of times of day.
func (t *Table) rankedBy(l Label, series [][]int) (*Timeline, error) {
	cells, clocks := newCellReader(t.Options), l.holdsClocks()
	values := make([]float64, len(l.Values))
	for i, text := range l.Values {
		text = strings.TrimSpace(text)
		v, k := cells.read(text)
		if clock, _, ok := parseClock(text); clocks && ok {
			v, k = clock.Seconds(), number
		}
		if values[i] = v; k != number && k != gap {
			return nil, fmt.Errorf("row %d, column %s: %s is neither a date nor a number", i+1, quote(l.Name), quote(text))
		}
	}
	sorted, ranks := slices.Sorted(slices.Values(values)), make([]time.Time, len(values))
	for i, v := range values {
		if rank, _ := slices.BinarySearch(sorted, v); !math.IsNaN(v) {
			ranks[i] = time.Unix(int64(rank), 0)
		}
	}
	line := &Timeline{Label: l.Name, Times: ranks, Series: inOrder(series, ranks)}
	if clocks { // they come again every day
		values = nil
	}
	return &Timeline{Label: l.Name, Series: line.Series, numbers: values}, t.checkOrder(l, line)
}

// checkOrder fails if a row with values has no time, or two rows of a series have the same.
func (t *Table) checkOrder(l Label, line *Timeline) error {
	for i, when := range line.Times {
		switch {
		case !when.IsZero():
		case !isBlank(l.Values[i]):
			return fmt.Errorf("row %d, column %s: %s is not a date like the others", i+1, quote(l.Name), quote(l.Values[i]))
		case t.hasValues(i):
			return fmt.Errorf("row %d has values, but nothing in column %s", i+1, quote(l.Name))
		}
	}
	for _, rows := range line.Series {
		for k := 1; k < len(rows); k++ {
			if a, b := rows[k-1], rows[k]; line.Times[a].Equal(line.Times[b]) {
				return fmt.Errorf("rows %d and %d both have %s in column %s; %s", a+1, b+1, quote(l.Values[a]), quote(l.Name), t.remedy(a, b))
			}
		}
	}
	return nil
}

// remedy says what to do about two rows of the same time.
func (t *Table) remedy(a, b int) string {
	const stacked = "if the table stacks several series, spread them with --pivot %s or keep them apart with --by %[1]s"
	for _, l := range t.Labels {
		if l.Name != "" && l.Values[a] != l.Values[b] && len(setOf(l.Values)) < len(l.Values) {
			return fmt.Sprintf(stacked, quote(l.Name))
		}
	}
	if floats.Same(t.Values.RawRowView(a), t.Values.RawRowView(b)) {
		return "they have the same values too, so if one is a copy, remove it and any others"
	}
	return fmt.Sprintf(stacked, "COLUMN")
}

func isValue(v float64) bool { return !math.IsNaN(v) }
