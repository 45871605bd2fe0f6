package dataset

import (
	"slices"
	"sync"
	"time"
)

// A redating gives times to rows of a series whose dates are missing, mistyped or repeated, where the order of the file and its pace leave no doubt.
type redating struct {
	pace          *pace
	stated, times []time.Time // in the order of the file, oldest first
	filled        []int       // the places among those that took a step which was free
}

// redate mends each series that would then stand in order of time, and returns the rows that it moved.
// It is given the rows that should have a date.
func redate(series [][]int, times []time.Time) (moved []int) {
	findOnce := sync.OnceValue(func() *pace { return findPace(&Timeline{Times: times, Series: distinctInOrder(series, times)}) })
	for _, rows := range series {
		if rows = oldestFirst(rows, times); rising(rows, times) {
			continue
		}
		r := redating{pace: findOnce()}
		if r.pace == nil || !r.pace.regular {
			return nil
		}
		for _, row := range rows {
			r.stated = append(r.stated, times[row])
		}
		if !r.walk() || r.overrules() {
			continue
		}
		for k, row := range rows {
			if !r.times[k].Equal(r.stated[k]) {
				times[row], moved = r.times[k], append(moved, row)
			}
		}
	}
	return moved
}

// carryDown reads a blank in any but the finest part of the times as the cell above, as where a year is written only beside its January.
// If every series then stands in order, it changes the times, and returns the rows that it moved.
func carryDown(parts []Label, order string, series [][]int, times []time.Time) (moved []int) {
	coarse := slices.Clone(parts[:len(parts)-1])
	if !slices.ContainsFunc(coarse, func(l Label) bool { return slices.ContainsFunc(l.Values, isBlank) }) {
		return nil
	}
	for k := range coarse {
		cells := slices.Clone(coarse[k].Values)
		for i := 1; i < len(cells); i++ {
			if isBlank(cells[i]) {
				cells[i] = cells[i-1]
			}
		}
		coarse[k].Values = cells
	}
	full, err := readParts(append(coarse, parts[len(coarse)]), order)
	if err != nil || slices.ContainsFunc(series, func(rows []int) bool { return !rising(oldestFirst(rows, full), full) }) {
		return nil
	}
	for _, row := range slices.Concat(series...) {
		if !full[row].Equal(times[row]) {
			times[row], moved = full[row], append(moved, row)
		}
	}
	return moved
}

// oldestFirst turns the rows round if most of their steps go back.
func oldestFirst(rows []int, times []time.Time) []int {
	trend := 0
	for k := 1; k < len(rows); k++ {
		trend += times[rows[k]].Compare(times[rows[k-1]])
	}
	if rows = slices.Clone(rows); trend < 0 {
		slices.Reverse(rows)
	}
	return rows
}

func rising(rows []int, times []time.Time) bool {
	for k, row := range rows {
		if times[row].IsZero() || k > 0 && !times[row].After(times[rows[k-1]]) {
			return false
		}
	}
	return true
}

func distinctInOrder(series [][]int, times []time.Time) [][]int {
	sorted := inOrder(series, times)
	for k, rows := range sorted {
		sorted[k] = slices.CompactFunc(rows, func(a, b int) bool { return times[a].Equal(times[b]) })
	}
	return sorted
}

// walk reports whether it can leave every time after the one before.
func (r *redating) walk() bool {
	if r.times = slices.Clone(r.stated); r.times[0].IsZero() {
		return false
	}
	for k := 1; k < len(r.times); k++ {
		if last := r.times[k-1]; r.times[k].After(last) && r.pace.missing(last, r.times[k], 0) == 0 {
			continue
		}
		if !r.repeatHour(k) && !r.fillRoom(k) && !r.times[k].After(r.times[k-1]) {
			return false
		}
	}
	return true
}

// fillRoom looks for a run of rows, from the kth on, whose neighbours lie just so many steps apart, and gives it those steps.
func (r *redating) fillRoom(k int) bool {
	const longest = 100
	last := r.times[k-1]
	for end := k + 1; end < min(len(r.times), k+1+longest); end++ {
		if next := r.times[end]; !next.After(last) || r.pace.missing(last, next, longest) != end-k {
			continue
		}
		steps := r.pace.after(last, end-k)
		if !steps[end-k-1].Before(r.times[end]) {
			return false
		}
		for i, step := range steps {
			if !step.Equal(r.times[k+i]) {
				r.times[k+i], r.filled = step, append(r.filled, k+i)
			}
		}
		return true
	}
	return false
}

// repeatHour fits the rows of an hour that comes again, as when clocks go back on a Saturday night, in before the next step.
func (r *redating) repeatHour(k int) bool {
	last, step, later := r.times[k-1], r.pace.step, r.times[k].Add(time.Hour)
	if step > time.Hour || (later.Sub(last)-step).Abs() > step/2 || later.Weekday() != time.Sunday || later.Hour() > 4 {
		return false
	}
	end := k + 1
	for end < len(r.times) && r.times[end].After(r.times[end-1]) && r.times[end].Sub(last) < step/2 {
		end++
	}
	for i := k; i < end; i++ {
		r.times[i] = last.Add(step / 2 * time.Duration(i-k+1) / time.Duration(end-k+1))
	}
	return true
}

// overrules reports whether a row lost a date that could be right, and only out of place: one that no other row has, and that leaves no longer gap than the series has anyway.
func (r *redating) overrules() bool {
	var longest time.Duration
	for k, when := range r.times[1:] {
		longest = max(longest, when.Sub(r.times[k]))
	}
	earliest, latest := r.times[0].Add(-longest), r.times[len(r.times)-1].Add(longest)
	return slices.ContainsFunc(r.filled, func(k int) bool {
		when := r.stated[k]
		at, found := slices.BinarySearchFunc(r.times, when, time.Time.Compare)
		taken := found && r.stated[at].Equal(when)
		return !taken && !when.Before(earliest) && !when.After(latest)
	})
}

// noteRedated tells of the rows whose dates were not taken as they stand.
func (t *Table) noteRedated(line *Timeline) {
	if len(line.redated) == 0 {
		return
	}
	t.note("Where a date in column %s is missing, mistyped or repeated, the row's place in the file gives its time: in %d of the rows, the first being row %d.",
		quote(line.Label), len(line.redated), slices.Min(line.redated)+1)
}
