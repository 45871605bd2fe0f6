package dataset

import (
	"math"
	"slices"
	"time"
)

// A fixture is a day that every month has, such as its 15th, its last working day or its third Friday. It is given the month's last day.
type fixture func(end time.Time) (day int)

// fixtures lists them all, the plainest first.
func fixtures() (all []fixture) {
	weekday := func(end time.Time, day int) int { return (int(end.Weekday()) + 35 + day - end.Day()) % 7 }
	for _, roll := range []int{0, 1, -1} { // away from a weekend
		for nominal := 1; nominal <= 31; nominal++ {
			all = append(all, func(end time.Time) int {
				day := min(nominal, end.Day())
				for roll != 0 && weekday(end, day)%6 == 0 {
					day += roll
				}
				return day
			})
		}
	}
	for wanted := range 7 {
		for _, earliest := range []int{1, 8, 15, 22, 31} {
			all = append(all, func(end time.Time) int {
				day := min(earliest, end.Day()-6)
				return day + (wanted-weekday(end, day)+7)%7
			})
		}
	}
	return all
}

func endOfMonth(when time.Time) time.Time { return when.AddDate(0, 1, -when.Day()) }

// findFixtures picks so many, one after another, that hold the most of some dates, and gives the share that they hold.
func findFixtures(dates []time.Time, count int) (found []fixture, share float64) {
	candidates, left := fixtures(), slices.Clone(dates)
	for range count {
		var best fixture
		rest := left
		for _, f := range candidates {
			if missed := slices.DeleteFunc(slices.Clone(left), func(when time.Time) bool { return f(endOfMonth(when)) == when.Day() }); len(missed) < len(rest) {
				best, rest = f, missed
			}
		}
		if best != nil {
			found, left = append(found, best), rest
		}
	}
	return found, 1 - float64(len(left))/float64(len(dates))
}

// findRule chooses how dates that lie over a week apart go on, given the share of them that are exactly the median interval after the last:
// by fixtures, or by that interval. Either must hold for most of them, since holidays move some.
func (p *pace) findRule(line *Timeline, median time.Duration, steady float64) {
	const mostDates = 60
	if p.interval = p.step; median <= week+day {
		return
	}
	rows, dates := slices.Concat(line.Series...), []time.Time{}
	for k := range min(len(rows), mostDates) { // the latest, since a rule can change
		dates = append(dates, line.Times[rows[len(rows)-1-k]])
	}
	switch found, share := findFixtures(dates, max(int(math.Round(month/float64(median))), 1)); {
	case share >= usual && (share > steady || share == steady && p.months > 0):
		p.fixtures = found
	case steady >= usual:
		p.interval = median
	case p.months > 0:
		p.interval = 0
	}
}

// after gives the times of the steps that follow one.
func (p *pace) after(when time.Time, steps int) []time.Time {
	times, last := make([]time.Time, steps), when
	for k := range times {
		last = p.next(last, when, k+1)
		times[k] = last
	}
	return times
}

// next gives the time of the step that follows one, which is the nth after an origin.
func (p *pace) next(last, origin time.Time, n int) time.Time {
	switch {
	case p.fixtures != nil:
		return p.nextFixture(last)
	case p.interval == 0:
		return addMonths(origin, n*p.months)
	}
	for last = last.Add(p.interval); p.slots != nil && !p.slots[p.slot(last)]; {
		last = last.Add(p.interval)
	}
	return last
}

// nextFixture gives the first that is at least half a step after a time.
func (p *pace) nextFixture(last time.Time) time.Time {
	soonest := last.Add(p.step / 2)
	for end := endOfMonth(last); ; end = endOfMonth(end.AddDate(0, 0, 1-end.Day()).AddDate(0, max(p.months, 1), 0)) {
		var later []time.Time
		for _, f := range p.fixtures {
			if when := end.AddDate(0, 0, f(end)-end.Day()); when.After(soonest) {
				later = append(later, when)
			}
		}
		if later != nil {
			return slices.MinFunc(later, time.Time.Compare)
		}
	}
}

// addMonths keeps the day of the month where it can, and the end of a month an end.
func addMonths(when time.Time, months int) time.Time {
	first := when.AddDate(0, 0, 1-when.Day())
	end := first.AddDate(0, months+1, -1)
	if when.AddDate(0, 0, 1).Day() == 1 || when.Day() > end.Day() {
		return end
	}
	return when.AddDate(0, months, 0)
}
