package dataset

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
)

func dated(name string, cells ...string) *Timeline {
	table, err := FromColumns([]Column{{Name: name, Text: cells, Label: true}, {Name: "a", Numbers: make([]float64, len(cells))}}, Options{})
	if err != nil {
		return nil
	}
	return table.Timeline()
}

// Package time writes the dates, so the reader is held against an independent account of each spelling.
func TestDatesAreReadAsTheyWereWritten(t *testing.T) {
	const day, minute, second = 24 * time.Hour, time.Minute, time.Second
	rng := rand.New(rand.NewPCG(1, 1))
	for layout, grain := range map[string]time.Duration{
		time.DateOnly: day, "2006/1/2": day, "20060102": day, "2006.01.02": day, "2006年1月2日": day, "2/1/2006": day, "1/2/2006": day, "01-02-2006": day,
		"02.01.2006": day, "2. 1. 2006": day, "1/2/06": day, "02.01.06": day, "2 Jan 2006": day, "02-Jan-06": day, "02Jan2006": day, "Jan 2, 2006": day,
		"Monday, January 2, 2006": day, "2006-Jan-02": day, "2006-01-02 15:04": minute, "1/2/2006 3:04 PM": minute, "200601021504": minute, "20060102:1504": minute,
		time.DateTime: second, time.RFC3339: second, time.RFC1123: second, time.RFC1123Z: second, "2/1/2006 15.04.05": second, "20060102T150405": second,
		"02Jan2006:15:04:05": second, "2006-01-02 15:04:05-07:00": second, time.RFC3339Nano: 1, "2006-01-02 15:04:05,000": time.Millisecond,
	} {
		zone := time.UTC
		if strings.Contains(layout, "07") {
			zone = time.FixedZone("", -9000)
		}
		var want []time.Time
		var cells []string
		for _, k := range rng.Perm(60) {
			when := time.Date(1955+k, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(rng.Int64N(int64(360 * day)))).Truncate(grain).In(zone)
			want, cells = append(want, when), append(cells, when.Format(layout))
		}
		line := dated("when", cells...)
		for i := range want {
			if line == nil || !line.Times[i].Equal(want[i]) || line.Times[i].Day() != want[i].Day() {
				t.Errorf("%s: %s was not read as %v", layout, cells[i], want[i])
				break
			}
		}
	}
}

func TestPeriodsAndDoubtfulDates(t *testing.T) {
	for cells, want := range map[string]string{
		"2031Q1|2031Q2": "2031-04-01", "Q1 2031|Q4 2031": "2031-10-01", "2031M01|2031M02": "2031-02-01", "2030-W52|2031-W01": "2030-12-30",
		"2031-01|2031-02": "2031-02-01", "01/2031|02/2031": "2031-02-01", "Jan 2031|March 2031": "2031-03-01", "Dec-99|Jan-00": "2000-01-01",
		"203101|203102": "2031-02-01", "2030|2031": "2031-01-01", "1. März 2031|2. Mai 2031": "2031-05-02", "1st Jan 2031|2nd Jan 2031": "2031-01-02",
		"2031-01-06/2031-01-12|2031-01-13/2031-01-19": "2031-01-13", "2031-01-01 23:00|2031-01-01 24:00": "2031-01-02", "2031-01-01 23:00|2031-01-02": "2031-01-02",
		"2029/30|2030/31|2031/32": "2030-01-01", "2009-10|2010-11|2011-12": "2010-01-01", "FY2030|FY2031": "2031-01-01", "2031H1|2031H2": "2031-07-01", "4Q30|1Q31": "2031-01-01",
		"01/01/2031 23:00|02/01/2031 00:00|02/01/2031 01:00|03/01/2031 00:00": "2031-01-02",
		"47913|47914": "2031-03-07", "1930000000|1930086400": "2031-02-28",

		"03/03/2031|03/04/2031|03/05/2031":            "2031-03-04", // days lie closer than months
		"1/1/2031|2/1/2031|3/1/2031":                  "2031-02-01", // but first days of months are months
		"11/02/2031|12/02/2031|01/03/2031|02/03/2031": "2031-02-12", // only one order leaves them sorted
		"01.02.2031|01.03.2031":                       "2031-03-01",

		"13/01/2031|01/13/2031": "", "Jan-01|Jan-02|Jan-03|Feb-01": "", "2031-01-01|2031-01-01": "", "1.2.3|1.2.4": "", "10-19|20-29": "", "May|June": "", "2031.1|2031.2": "",
	} {
		got := ""
		if line := dated("date", strings.Split(cells, "|")...); line != nil {
			got = line.Times[1].Format(time.DateOnly)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", cells, got, want)
		}
	}
	if dated("room", "2030", "2031") != nil {
		t.Error("the numbers of rooms passed for years")
	}
	if line := dated("Date (DD/MM/YYYY)", "03/03/2031", "03/04/2031"); line.Times[1].Month() != time.April {
		t.Error("the order in the name was not heeded")
	}
}

func TestTimelineOfStackedSeries(t *testing.T) {
	const text = "name,a,day\np,1,2031-01-02\nq,2,2031-01-01\np,3,2031-01-01\nq,4,2031-01-03\n"
	line := mustRead(t, text, Options{By: "name"}).Timeline()
	if line == nil || line.Label != "day" || !reflect.DeepEqual(line.Series, [][]int{{2, 0}, {1, 3}}) || line.Times[3].Day() != 3 {
		t.Errorf("got %+v", line)
	}
	for _, opts := range []Options{{}, {By: "name", Time: "none"}, {By: "name", Time: "rows"}} {
		if line := mustRead(t, text, opts).Timeline(); line != nil {
			t.Errorf("%+v: got %+v", opts, line)
		}
	}
	if _, err := Read(strings.NewReader(text), Options{Time: "day"}); err == nil || !strings.Contains(err.Error(), "--by") {
		t.Errorf("a time that repeats: got %v", err)
	}
}

func TestTheOrderOfTheFileChangesNoDifference(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var rows []string
	for i := range 90 {
		value := fmt.Sprint(1 + rng.Float64())
		if rng.IntN(5) == 0 {
			value = "NA"
		}
		rows = append(rows, fmt.Sprintf("%c,%s,%s\n", 'p'+i%3, time.Date(2030, 12, 15+i/3, 0, 0, 0, 0, time.UTC).Format("1/2/2006"), value))
	}
	returns := func() map[string]string {
		table, cells := mustRead(t, "name,day,a\n"+strings.Join(rows, ""), Options{By: "name", LogReturn: all}), map[string]string{}
		for i, row := range rows {
			cells[row] = table.Text(i, 0)
		}
		return cells
	}
	want := returns()
	rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	if got := returns(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
