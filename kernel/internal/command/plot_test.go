package command

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func TestRowsTakeDates(t *testing.T) {
	at := func(text string) time.Time {
		instant, err := time.Parse(time.DateTime, (text + " 00:00:00")[:len(time.DateTime)])
		if err != nil {
			t.Fatal(err)
		}
		return instant
	}
	for text, want := range map[string]dataset.Span{
		"2008-09-15:2009-03":                {From: at("2008-09-15"), Before: at("2009-04-01")},
		"2008Q4":                            {From: at("2008-10-01"), Before: at("2009-01-01")},
		":2008-02-29":                       {Before: at("2008-03-01")},
		"10:2008-09":                        {First: 10, Before: at("2008-10-01")},
		"2020-03-12 09:30:":                 {From: at("2020-03-12 09:30:00")},
		"2020-03-12T09:30:2020-03-12T09:45": {From: at("2020-03-12 09:30:00"), Before: at("2020-03-12 09:46:00")},
		"2008:2009":                         {First: 2008, Last: 2009},
	} {
		if got, err := parseRows(text); err != nil || got != want {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
	for text, says := range map[string]string{"2009-01:2008-01": "ends before", "2009-02-30:": "a date is written", "15/09/2008": "a date is written"} {
		if _, err := parseRows(text); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: error %v, want %q", text, err, says)
		}
	}
}

func TestAFiguresWordsCanBeChanged(t *testing.T) {
	u := newUser(t)
	u.shell("fit example:macro --model ifa --sweeps 30 -o f.hnfa")
	u.shell("plot variances f.hnfa --columns gdp --title Calm --xlabel year --ylabel growth --legend total,,observed -o f.svg")
	u.contains(u.read("f.svg"), ">Calm<", ">year<", ">growth<", ">total<", ">observed<")
	u.cell(`%plot variances f.hnfa --columns gdp --title "" --xlabel "" --ylabel "" --legend "" -o bare.svg`)
	for text := range strings.SplitSeq(u.read("bare.svg"), "</text>") {
		if word := text[strings.LastIndex(text, ">")+1:]; word != "gdp" && strings.ContainsAny(word, "aeiou") {
			t.Errorf("%q is left", word)
		}
	}
	u.shellFails("plot variances f.hnfa --legend one -o f.svg", 1, "the legend has 3 keys")
	u.shellFails("plot variances f.hnfa --rows 2020-01: -o f.svg", 1, "the dates run from 1959-04-01 to 2009-07-01")
	u.contains(u.shell("prior 0.5:4 --scale precision --values -"), "panel,series,item,x,value,low,high,row", "Precision of the group,0.5:4,")
}

func TestACrashInANewestFirstFileIsOnItsDay(t *testing.T) {
	const days, crash = 200, 130
	rng, prices := rand.New(rand.NewPCG(1, 2)), []float64{100, 50, 20, 80}
	date := func(day int) string { return time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	var lines []string
	for day := range days {
		market, line := 0.01*rng.NormFloat64(), date(day)
		if day == crash {
			market = -0.2
		}
		for j := range prices {
			prices[j] *= math.Exp(market + 0.004*rng.NormFloat64())
			line += fmt.Sprintf(",%.4f", prices[j])
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	u := newUser(t)
	u.write("prices.csv", "date,A,B,C,D\n"+strings.Join(lines, "\n"))
	u.cell("%data prices prices.csv --log-return all\n%fit f prices\n%plot variances f --columns A --values drawn.csv")
	records := u.records(u.read("drawn.csv"))
	for series, sign := range map[string]float64{"data": -1, "whole spread": 1} {
		size := func(record []string) float64 {
			value, _ := strconv.ParseFloat(record[4], 64)
			return sign * value
		}
		drawn := slices.DeleteFunc(slices.Clone(records), func(record []string) bool { return record[1] != series })
		peak := slices.MaxFunc(drawn, func(a, b []string) int { return cmp.Compare(size(a), size(b)) })
		if peak[8] != date(crash) || size(peak) < 0.04 || drawn[0][8] != date(1) {
			t.Errorf("%s starts at %v and peaks at %v; the crash is on %s", series, drawn[0], peak, date(crash))
		}
	}
}
