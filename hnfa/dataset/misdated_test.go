package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// logged is a file of 30 rows from a Monday on, a step apart but for Saturdays and Sundays if the step is a day, with some of its dates replaced.
func logged(step time.Duration, replaced map[int]string) (lines []string) {
	when := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for len(lines) < 30 {
		if step != day || when.Weekday()%6 != 0 {
			date, isReplaced := replaced[len(lines)]
			if !isReplaced {
				date = when.Format(time.DateTime)
			}
			lines = append(lines, fmt.Sprintf("%s,%d.5", date, len(lines)*len(lines)))
		}
		when = when.Add(step)
	}
	return lines
}

func readLog(t *testing.T, lines []string, opts Options) *Table {
	t.Helper()
	return mustRead(t, "time,x\n"+strings.Join(lines, "\n"), opts)
}

func TestARowWithABadDateTakesTheStepThatItsNeighboursLeave(t *testing.T) {
	for name, replaced := range map[string]map[int]string{
		"blank":          {7: ""},
		"over a weekend": {4: "", 5: "NA"},
		"no date":        {9: "2024-13-45 00:00:00"},
		"a later year":   {10: "2042-01-15 00:00:00", 11: "2042-01-16 00:00:00"},
		"a year before":  {12: "2023-01-17 00:00:00"},
		"the one before": {3: "2024-01-03 00:00:00"},
		"the one after":  {2: "2024-01-04 00:00:00"},
	} {
		for _, turn := range []func([]string){func([]string) {}, slices.Reverse[[]string]} {
			clean, spoilt := logged(day, nil), logged(day, replaced)
			turn(clean)
			turn(spoilt)
			want, got := readLog(t, clean, Options{Diff: []string{All}}), readLog(t, spoilt, Options{Diff: []string{All}})
			if !slices.EqualFunc(got.Timeline().Times, want.Timeline().Times, time.Time.Equal) || fmt.Sprint(got.Column("x")) != fmt.Sprint(want.Column("x")) {
				t.Errorf("%s: the times are %v, and the steps %v", name, got.Timeline().Times, got.Column("x"))
			}
			if said := fmt.Sprintf("%d of the rows", len(replaced)); !strings.Contains(got.Notes[0], said) {
				t.Errorf("%s: the notes are %q", name, got.Notes)
			}
		}
	}
}

func TestAnHourThatComesTwiceKeepsTheFilesOrder(t *testing.T) {
	berlin := func(step time.Duration) (lines []string) {
		change := time.Date(2024, 10, 27, 3, 0, 0, 0, time.UTC)
		for when := change.Add(-2 * day); when.Before(change.Add(day)); when = when.Add(step) {
			shown := when
			if !when.Before(change) {
				shown = when.Add(-time.Hour)
			}
			lines = append(lines, fmt.Sprintf("%s,%d.5", shown.Format(time.DateTime), len(lines)))
		}
		return lines
	}
	for _, step := range []time.Duration{time.Hour, 15 * time.Minute, time.Minute} {
		lines := berlin(step)
		g, err := readLog(t, lines, Options{}).Grid(nil)
		if err != nil || len(g.Series) != 1 || len(g.Series[0]) != len(lines) || !slices.IsSorted(g.Series[0]) {
			t.Errorf("every %v: the grid is %v, with the error %v", step, g, err)
		}
	}
}

func TestDatesThatLeaveADoubtAreNotMended(t *testing.T) {
	hourly := logged(time.Hour, nil)
	for want, lines := range map[string][]string{
		"row 1 has values, but nothing":   logged(day, map[int]string{0: ""}),
		"row 30 has values, but nothing":  logged(day, map[int]string{29: ""}),
		"row 11 has values, but nothing":  slices.Insert(slices.Clone(hourly), 10, ",1.5"),
		`"soon" is not a date`:            slices.Insert(slices.Clone(hourly), 10, "soon,1.5"),
		"if one is a copy":                slices.Insert(slices.Clone(hourly), 10, hourly[9]),
		"if the table stacks several ser": slices.Insert(slices.Clone(hourly), 10, "2024-01-01 09:00:00,1.5"),
	} {
		if _, err := readLog(t, lines, Options{}).Grid(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and should have %q", err, want)
		}
	}
	hourly[5], hourly[20] = hourly[20], hourly[5]
	if rows := readLog(t, hourly, Options{}).Timeline().Series[0]; rows[5] != 20 || rows[20] != 5 {
		t.Errorf("two rows that changed places are in the order %v", rows)
	}
}

func TestADateThatIsWrittenOnlyWhereItChangesHoldsBelow(t *testing.T) {
	months := []string{"year,month,x"}
	for k := 1; k < 280; k++ {
		year := ""
		if k == 1 || k%12 == 0 {
			year = fmt.Sprint(2000 + k/12)
		}
		months = append(months, fmt.Sprintf("%s,%d,0.%d", year, 1+k%12, k))
	}
	for text, want := range map[string]string{
		strings.Join(months, "\n"): "2023-04-01 00",
		"year,quarter,x\n2020,Q3,1.5\n,Q4,2.5\n2021,Q1,3.5\n,Q2,4.5\n,Q3,5.5":                       "2021-07-01 00",
		"date,time,x\n2024-01-13,22:00,1.5\n,23:00,2.5\n2024-01-14,00:00,3.5\n,01:00,4.5":           "2024-01-14 01",
		"year,month,day,x\n2023,12,30,1.5\n,,31,2.5\n2024,1,1,3.5\n,,2,4.5\n,,3,5.5\n,2,1,6\n,,2,7": "2024-02-02 00",
	} {
		line := mustRead(t, text, Options{}).Timeline()
		if line == nil || line.Times[len(line.Times)-1].Format("2006-01-02 15") != want || !slices.IsSorted(line.Series[0]) {
			t.Errorf("%q has the timeline %v", text, line)
		}
	}
}
