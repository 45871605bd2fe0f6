package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func timed(name string, times ...float64) string {
	lines := []string{name + ",x"}
	for k, when := range times {
		lines = append(lines, fmt.Sprintf("%v,%d.5", when, k%3))
	}
	return strings.Join(lines, "\n")
}

func TestEvenlyRisingTimesOrderTheRowsAndMeasuredOnesAreModelled(t *testing.T) {
	even, measured := []float64{0, 0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9, 1, 1.1}, []float64{1, 2, 5, 6, 8, 13, 14, 20, 22, 31, 45}
	for text, want := range map[string]string{timed("Time (s)", even...): "[[0 1 2 3 4 -1 5 6 7 8 9 10]]", timed("time", measured...): "", timed("dose", even...): ""} {
		table, got := mustRead(t, text, Options{}), ""
		if g, _ := table.Grid(nil); g.Known {
			got = fmt.Sprint(g.Series)
		}
		if got != want || slices.Equal(table.Columns, []string{"x"}) != (want != "") {
			t.Errorf("%q has the columns %q and the steps %s", text, table.Columns, got)
		}
	}
}

func TestRowsThatNumbersOrderFollowOnFromEarlierOnes(t *testing.T) {
	for _, opts := range []Options{{}, {Time: "time"}} {
		earlier, _ := mustRead(t, timed("time", 0, 5, 10, 15, 20, 25, 30, 35, 40, 45), opts).Grid(nil)
		for start, want := range map[float64]int{0: -1, 45: 0, 50: 1, 60: 3, 1e6: -1, 1e300: -1} {
			later, _ := mustRead(t, timed("time", start, 2*start+5), opts).Grid(earlier)
			if steps, goesOn := earlier.Ahead(9, later, 0); goesOn != (want >= 0) || goesOn && steps != want {
				t.Errorf("with %+v, a row at %g is %d steps ahead, and goes on: %t", opts.Time, start, steps, goesOn)
			}
		}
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
