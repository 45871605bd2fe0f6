package coding

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A sensor that sticks stays near what was expected of it, so no density finds it surprising. What gives
// it away is that its value recurs exactly. Runs of one value are taken to be a Markov chain.

// Repeats are the probabilities that a real column's cell equals the one before it in time: if that one
// was new, and if it was a repeat too. Both are 0 where they are not known.
type Repeats struct{ First, Again float64 }

// runs gives, for each row, how many cells in a row before it have the same value, or −1 if it or the last has none.
func runs(column engine.Column, clock *engine.Clock, rows int) []int {
	const unknown = -2
	lengths := slices.Repeat([]int{unknown}, rows)
	var length func(t int) int
	length = func(t int) int {
		if lengths[t] == unknown {
			switch cell, before := column.Cell(t), clock.Before(t, 1); {
			case !cell.Seen() || cell.Windowed() || before < 0 || before >= rows || !column.Seen(before):
				lengths[t] = -1
			case column.Cell(before) == cell:
				lengths[t] = 1 + max(length(before), 0)
			default:
				lengths[t] = 0
			}
		}
		return lengths[t]
	}
	for t := range rows {
		length(t)
	}
	return lengths
}

// WithRepeats returns the schema with the repeats of coded rows, if a clock orders them, by the rule of succession.
func (s Schema) WithRepeats(data []engine.Column, rows int) Schema {
	clock := engine.ClockOf(data)
	s.Coding = slices.Clone(s.Coding)
	for j, units := range s.Units() {
		if clock == nil || len(units) == 0 || s.Coding[j].Kind != Real {
			continue
		}
		var pairs, first, again float64
		for _, length := range runs(data[units[0]], clock, rows) {
			switch {
			case length == 0:
				pairs++
			case length == 1:
				first++
			case length > 1:
				again++
			}
		}
		s.Coding[j].Repeats = Repeats{(first + 1) / (pairs + 2), (again + 1) / (first + again + 2)}
	}
	return s
}

// Stuck gives, for a column in each of some coded rows, the probability of a run of one value as long as that which the cell ends.
func (s Schema) Stuck(data []engine.Column, rows, column int) []float64 {
	chances, clock, r := slices.Repeat([]float64{1}, rows), engine.ClockOf(data), s.Coding[column].Repeats
	if clock == nil || r.First == 0 {
		return chances
	}
	for t, length := range runs(data[s.Unit(column)], clock, rows) {
		if length > 0 {
			chances[t] = r.First * math.Pow(r.Again, float64(length-1))
		}
	}
	return chances
}
