package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Span chooses rows by number, by date or both. A zero field leaves that end open.
type Span struct {
	First, Last int // counted from 1 in the table's order, and both included
	// From is included and Before is not. They are read off the clock, as the table's dates
	// are, so that no time zone moves a row to another day.
	From, Before time.Time
}

// Rows returns the rows in a span, counted from 0 and in the table's order. It refuses an empty span.
func (t *Table) Rows(s Span) ([]int, error) {
	total, _ := t.Dims()
	from, to := max(s.First, 1)-1, total
	if s.Last != 0 {
		to = min(s.Last, total)
	}
	if s.First < 0 || from >= to {
		hint := ""
		if _, times := t.Dates(); times != nil {
			hint = "; a year is written with its month, as in 2008-01:2009-12"
		}
		return nil, fmt.Errorf("no row lies in the range asked for: the rows run from 1 to %d%s", total, hint)
	}
	rows := make([]int, to-from)
	for i := range rows {
		rows[i] = from + i
	}
	if s.From.IsZero() && s.Before.IsZero() {
		return rows, nil
	}
	label, times := t.Dates()
	if times == nil {
		return nil, errors.New("the table has no dates, so give the rows by number")
	}
	if label.fiscal() && !s.From.IsZero() { // 2010-11 was read as a month
		s.From = time.Date(s.From.Year(), 1, 1, 0, 0, 0, 0, time.UTC)
	}
	rows = slices.DeleteFunc(rows, func(row int) bool {
		at := onTheClock(times[row])
		return times[row].IsZero() || !s.From.IsZero() && at.Before(onTheClock(s.From)) || !s.Before.IsZero() && !at.Before(onTheClock(s.Before))
	})
	if len(rows) == 0 {
		name := func(at time.Time) string { return label.Values[slices.IndexFunc(times, at.Equal)] }
		dated := slices.DeleteFunc(slices.Clone(times), time.Time.IsZero)
		return nil, fmt.Errorf("no row lies in the range asked for: the dates run from %s to %s",
			name(slices.MinFunc(dated, time.Time.Compare)), name(slices.MaxFunc(dated, time.Time.Compare)))
	}
	return rows, nil
}

// Dates returns the label of the table's [Timeline] or, without one, its first label of dates,
// which may repeat. The times are nil if there is none, and zero in a row that has no date.
func (t *Table) Dates() (Label, []time.Time) {
	if timeline := t.Timeline(); timeline != nil {
		label, _ := t.Label(timeline.Label)
		return label, timeline.Times
	}
	for _, label := range t.Labels {
		if times, ok := label.Times(); ok && (t.Options.By == "" || label.Name != t.Options.By) {
			return label, times
		}
	}
	return Label{}, nil
}

// Series returns the rows of each series that Options.By tells apart, or of the only one, with
// the names of those. The rows are in order of time if anything gives one, and else as they stand.
func (t *Table) Series() (names []string, rows [][]int) {
	line, err := t.chronology()
	if rows = t.series(); err == nil {
		rows = line.Series
	}
	names = make([]string, len(rows))
	if texts := t.texts(t.Options.By); t.Options.By != "" && texts != nil {
		for k, series := range rows {
			names[k] = strings.TrimSpace(texts[series[0]])
		}
	}
	return names, rows
}

func onTheClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.Add(time.Duration(offset) * time.Second).UTC()
}
