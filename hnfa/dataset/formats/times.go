package formats

import (
	"slices"
	"strings"
	"time"
)

const (
	secondsADay = 24 * 60 * 60
	clockLayout = "15:04:05.999999999"
)

// instant spells a time as its own clocks showed it. Outside UTC the offset follows, which tells apart the hour that autumn repeats.
func instant(t time.Time) string {
	if t.Location() == time.UTC {
		return t.Format(time.DateOnly + " " + clockLayout)
	}
	return t.Format(time.DateOnly + " " + clockLayout + "-07:00")
}

// trimMidnights makes a column of instants one of dates, if none has a time of day. So a column has one spelling.
func trimMidnights(instants []string) {
	hasTime := func(s string) bool { return s != "" && (!strings.Contains(s, " 00:00:00") || strings.Contains(s, ".")) }
	if !slices.ContainsFunc(instants, hasTime) {
		for i, s := range instants {
			instants[i], _, _ = strings.Cut(s, " ")
		}
	}
}

// ticks returns what turns a count of one of NumPy's units since 1970 into a time, or nil if there is no such unit.
func ticks(unit string) func(n int64) time.Time {
	if months := map[string]int64{"Y": 12, "M": 1}[unit]; months > 0 {
		return func(n int64) time.Time { return time.Date(1970, time.Month(n*months+1), 1, 0, 0, 0, 0, time.UTC) }
	}
	if seconds := map[string]int64{"W": 7 * secondsADay, "D": secondsADay, "h": 3600, "m": 60, "s": 1}[unit]; seconds > 0 {
		return func(n int64) time.Time { return time.Unix(n*seconds, 0).UTC() }
	}
	if perSecond := map[string]int64{"ms": 1e3, "us": 1e6, "ns": 1e9}[unit]; perSecond > 0 {
		return func(n int64) time.Time { return time.Unix(n/perSecond, n%perSecond*(1e9/perSecond)).UTC() }
	}
	return nil
}
