package plotting

import (
	"math"
	"slices"
	"sort"
	"time"

	"gonum.org/v1/plot"
)

// A clock is the scale of an axis of dates. Its coordinate is a date's place among the table's
// dates, from 1, and so the row's number in a table that is in order. It spaces them by time.
type clock struct {
	start   time.Time
	seconds []float64 // from the start to each distinct date, of which there are at least two
}

func secondsBetween(from, to time.Time) float64 { // a Duration holds only three centuries
	return float64(to.Unix()-from.Unix()) + float64(to.Nanosecond()-from.Nanosecond())/1e9
}

// at returns the seconds at a place, which may lie between dates or beyond them.
func (c clock) at(place float64) float64 {
	i := min(max(int(place)-1, 0), len(c.seconds)-2)
	return c.seconds[i] + (place-float64(i+1))*(c.seconds[i+1]-c.seconds[i])
}

// place is the inverse of at.
func (c clock) place(seconds float64) float64 {
	i := min(max(sort.SearchFloat64s(c.seconds, seconds)-1, 0), len(c.seconds)-2)
	return float64(i+1) + (seconds-c.seconds[i])/(c.seconds[i+1]-c.seconds[i])
}

// Normalize implements plot.Normalizer.
func (c clock) Normalize(lo, hi, x float64) float64 {
	return (c.at(x) - c.at(lo)) / (c.at(hi) - c.at(lo))
}

// longestStep returns the seconds across which a line still joins two rows: ten usual steps,
// which is more than any holiday among daily prices.
func (c clock) longestStep() float64 {
	steps := make([]float64, len(c.seconds)-1)
	for i := range steps {
		steps[i] = c.seconds[i+1] - c.seconds[i]
	}
	slices.Sort(steps)
	return 10 * steps[len(steps)/2]
}

// A period is a round step in time, with the layout of its labels.
type period struct {
	months, seconds int
	layout          string
}

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

var calendar = []period{
	{0, 1, "15:04:05"}, {0, 5, "15:04:05"}, {0, 15, "15:04:05"}, {0, 30, "15:04:05"},
	{0, minute, "15:04"}, {0, 2 * minute, "15:04"}, {0, 5 * minute, "15:04"}, {0, 15 * minute, "15:04"}, {0, 30 * minute, "15:04"},
	{0, hour, "2 Jan 15:04"}, {0, 3 * hour, "2 Jan 15:04"}, {0, 6 * hour, "2 Jan 15:04"}, {0, 12 * hour, "2 Jan 15:04"},
	{0, day, "2 Jan 2006"}, {0, 2 * day, "2 Jan 2006"}, {0, 4 * day, "2 Jan 2006"}, {0, 7 * day, "2 Jan 2006"}, {0, 14 * day, "2 Jan 2006"},
	{1, 0, "Jan 2006"}, {2, 0, "Jan 2006"}, {3, 0, "Jan 2006"}, {6, 0, "Jan 2006"},
	{12, 0, "2006"}, {24, 0, "2006"}, {60, 0, "2006"}, {120, 0, "2006"}, {240, 0, "2006"}, {600, 0, "2006"},
	{1200, 0, "2006"}, {2400, 0, "2006"}, {6000, 0, "2006"}, {12000, 0, "2006"},
}

func (p period) length() float64 { return float64(p.seconds) + float64(p.months)*365.25/12*day }

// start returns the start of the kth period after the one that holds t.
func (p period) start(t time.Time, k int) time.Time {
	if p.months > 0 {
		months := ((12*t.Year()+int(t.Month())-1)/p.months + k) * p.months
		return time.Date(0, time.Month(months+1), 1, 0, 0, 0, 0, t.Location())
	}
	wall := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.UTC)
	wall = wall.Truncate(time.Duration(p.seconds) * time.Second)
	return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second()+k*p.seconds, 0, t.Location())
}

// ticks marks the starts of round periods. Where the dates shown are few, or span too few of
// those, it leaves the ticks to otherwise.
func (c clock) ticks(otherwise ticker) ticker {
	return func(lo, hi float64, n int) []plot.Tick {
		from, to := c.at(lo), c.at(hi)
		i := slices.IndexFunc(calendar, func(p period) bool { return (to-from)/p.length() <= float64(n)+1 })
		if i < 0 || hi-lo < float64(n) || to-from < 2 {
			return otherwise(lo, hi, n)
		}
		first := time.Unix(c.start.Unix()+int64(math.Floor(from)), 0).In(c.start.Location())
		var ticks []plot.Tick
		for k := range n + 3 {
			t := calendar[i].start(first, k)
			if seconds := secondsBetween(c.start, t); seconds >= from && seconds <= to {
				ticks = append(ticks, plot.Tick{Value: c.place(seconds), Label: t.Format(calendar[i].layout)})
			}
		}
		return ticks
	}
}
