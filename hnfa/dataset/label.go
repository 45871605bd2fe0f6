package dataset

import "time"

// A Label is a column that describes the rows and is not modelled: dates, names or classes.
type Label struct {
	Name     string
	Position int      // among all the table's columns, numeric ones included, from 0
	Values   []string // one a row, as they came
}

// timeLayouts are tried in turn. Those with the day or the month first come in pairs.
var timeLayouts = []string{
	time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00",
	"2006-01-02 15:04", "2006-01-02T15:04", "2006-01", "2006/1/2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006",
	"2/1/2006", "1/2/2006", "2/1/2006 15:04", "1/2/2006 15:04", "2/1/2006 15:04:05", "1/2/2006 15:04:05",
}

// Times returns the labels as instants, if they all are dates in one spelling.
// Dates such as 01/02/2024 count only if the column shows whether the day or the month comes first.
func (l Label) Times() ([]time.Time, bool) {
	var found []time.Time
	for _, layout := range timeLayouts {
		times := parseTimes(layout, l.Values)
		if times != nil && found != nil {
			return nil, false
		}
		if times != nil {
			found = times
		}
	}
	return found, found != nil
}

func parseTimes(layout string, values []string) []time.Time {
	var times []time.Time
	for _, v := range values {
		t, err := time.Parse(layout, v)
		if err != nil {
			return nil
		}
		times = append(times, t)
	}
	return times
}
