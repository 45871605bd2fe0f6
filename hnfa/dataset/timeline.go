package dataset

import (
	"slices"
	"time"
)

// A Timeline says when a table's rows were observed.
type Timeline struct {
	Label  string      // the name of the label that dates the rows
	Times  []time.Time // one a row, in the table's order
	Series [][]int     // the rows of each series that Options.By tells apart, or of the only one, in order of time
}

// Timeline returns the dates of the rows, or nil if nothing dates them. It is worked out anew at each call.
func (t *Table) Timeline() *Timeline {
	if t.Options.Time == "rows" || t.Options.Time == "none" {
		return nil
	}
	for _, l := range t.Labels {
		times, ok := l.Times()
		if !ok || t.Options.Time != "" && t.Options.Time != l.Name {
			continue
		}
		rows := make([]int, len(times))
		for i := range rows {
			rows[i] = i
		}
		slices.SortFunc(rows, func(a, b int) int { return times[a].Compare(times[b]) })
		if rows = slices.CompactFunc(rows, func(a, b int) bool { return times[a].Equal(times[b]) }); len(rows) == len(times) {
			return &Timeline{Label: l.Name, Times: times, Series: [][]int{rows}}
		}
	}
	return nil
}
