package dataset

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"
)

// Following returns the table with the differences that its first values lack, where an earlier table of the same series and transforms has them:
// because it has those values at the same times, or ends just before those. It is a copy if it gains any.
func (t *Table) Following(earlier *Table) *Table {
	if t == earlier || !t.Options.differences() {
		return t
	}
	before, _ := earlier.Grid(nil) // dates that give no order follow nothing
	own, _ := t.Grid(before)
	if own == nil || !before.hasPace(&own.Timeline) {
		return t
	}
	result := t
	for name, stretches := range own.named() {
		rows, past := stretches[0], slices.Concat(before.named()[name]...)
		for j, column := range t.Columns {
			levels := t.Untransformed[column]
			if !t.Differenced(j) || len(levels) != len(own.stamps) || earlier.Options.transform(column) != t.Options.transform(column) {
				continue
			}
			first := slices.IndexFunc(rows, func(row int) bool { return row != NoRow && isValue(levels[row]) })
			if first < 0 || isValue(t.At(rows[first], j)) {
				continue
			}
			row := rows[first]
			if step := earlier.stepTo(before, past, column, own.stamps[rows[0]], own.stamps[row], levels[row]); isValue(step) {
				if result == t {
					result = t.WithValues(mat.DenseCopyOf(t.Values))
				}
				result.Values.Set(row, j, step)
			}
		}
	}
	return result
}

// stepTo gives the difference from a series of the table to a level that a column has at some time, in rows from a start on, or NaN.
// Those rows may leave no more steps out than the series has itself, as for a holiday.
func (t *Table) stepTo(g *Grid, steps []int, column string, start, when time.Time, level float64) float64 {
	rows, levels := slices.DeleteFunc(slices.Clone(steps), func(row int) bool { return row == NoRow }), t.Untransformed[column]
	at, found := slices.BinarySearchFunc(rows, when, func(row int, when time.Time) int { return g.stamps[row].Compare(when) })
	known := len(levels) == len(g.stamps)
	if found && (known && levels[rows[at]] == level || !known && at == len(rows)-1) {
		return t.At(rows[at], slices.Index(t.Columns, column))
	}
	if found || at == 0 || !known {
		return math.NaN()
	}
	if g.pace.regular && g.pace.missing(g.stamps[rows[at-1]], start, longestGap) > longestRun(steps) {
		return math.NaN()
	}
	scale := t.Options.transform(column).scale
	for _, row := range slices.Backward(rows[:at]) {
		if isValue(levels[row]) {
			return scale.FromFile(level) - scale.FromFile(levels[row])
		}
	}
	return math.NaN()
}

// longestRun is the most steps in a row that have none.
func longestRun(steps []int) (longest int) {
	run := 0
	for _, row := range steps {
		if run++; row != NoRow {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
