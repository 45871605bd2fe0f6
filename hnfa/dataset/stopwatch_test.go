package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func timed(name string, times ...float64) string {
	lines := []string{name + ",x"}
	for k, when := range times {
		lines = append(lines, fmt.Sprintf("%v,%d.5", when, k%3))
	}
	return strings.Join(lines, "\n")
}

func TestALabelOfEvenlyRisingTimesOrdersTheRows(t *testing.T) {
	even, measured := []float64{0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11}, []float64{1, 2, 5, 6, 8, 13, 14, 20, 22, 31, 45}
	for text, want := range map[string]string{timed("day", even...): "[[0 1 2 3 4 -1 5 6 7 8 9 10]]", timed("day", measured...): "", timed("record", even...): ""} {
		got := ""
		if g, _ := mustRead(t, text, Options{}).Grid(nil); g.Known {
			got = fmt.Sprint(g.Series)
		}
		if got != want {
			t.Errorf("%q has the steps %s", text, got)
		}
	}
}

func TestRowsThatNumbersOrderMeetEarlierOnes(t *testing.T) {
	const none = -100
	for _, opts := range []Options{{}, {Time: "day"}} {
		earlier, _ := mustRead(t, timed("day", 0, 5, 10, 15, 20, 25, 30, 35, 45, 50), opts).Grid(nil)
		for start, want := range map[float64]int{-10: none, -5: -1, 0: 0, 12: none, 40: 8, 50: 10, 55: 11, 65: 13, 1e6: none, 1e15: none} {
			later, _ := mustRead(t, timed("day", start, start+5), opts).Grid(earlier)
			if steps, at := earlier.Meet(later, later.Series[0]); (steps != nil) != (want != none) || steps != nil && at != want {
				t.Errorf("with --time %q, rows from %g on are at step %d of %v", opts.Time, start, at, steps)
			}
		}
	}
}

func TestFiscalYearsAreNotTakenForMonthsNorJoinedToThem(t *testing.T) {
	years := mustRead(t, "year,x\n2009-10,1.5\n2010-11,2.5\n2011-12,3.5", Options{})
	if rows, err := years.Rows(Span{From: time.Date(2010, 11, 1, 0, 0, 0, 0, time.UTC)}); len(rows) != 2 {
		t.Errorf("from 2010-11 on there are the rows %v, with the error %v", rows, err)
	}
	months := mustRead(t, "year,month,x\nFY2020,Dec,1.5\nFY2020,Jan,2.5\nFY2020,Feb,4.5", Options{Diff: []string{"x"}})
	if got := months.Column("x"); !slices.Equal(got[1:], []float64{1, 2}) {
		t.Errorf("the steps are %v", got)
	}
}

func TestTheHoursOfDaysThatRepeatDateTheRows(t *testing.T) {
	hourly := mustRead(t, "date,hour,x\n2024-01-13,22,1.5\n2024-01-13,23,2.5\n2024-01-14,0,3.5", Options{})
	if line := hourly.Timeline(); line == nil || line.Times[1].Hour() != 23 || len(hourly.Columns) != 1 {
		t.Errorf("the columns are %q, and the timeline is %v", hourly.Columns, line)
	}
	if daily := mustRead(t, "date,hour,x\n2024-01-13,22,1.5\n2024-01-14,7,2.5\n2024-01-15,9,3.5", Options{}); len(daily.Columns) != 2 {
		t.Errorf("with one row a day the columns are %q", daily.Columns)
	}
}
