package saved

import (
	"errors"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A Clock is the order of the rows in time, as the fit found it.
type Clock struct {
	// Rows has the row at each step, from 1, or 0 where the table has none, for one series after another.
	Rows Vector[int64] `json:"rows,omitzero"`
	Ends Vector[int64] `json:"ends,omitzero"` // of each series in Rows
}

// ClockOf returns the saved form of a clock, or nil for none.
func ClockOf(c *engine.Clock) *Clock {
	if c == nil {
		return nil
	}
	var s Clock
	for _, series := range c.Series() {
		for _, row := range series {
			s.Rows.Values = append(s.Rows.Values, int64(row+1))
		}
		s.Ends.Values = append(s.Ends.Values, int64(len(s.Rows.Values)))
	}
	return &s
}

// restore returns the clock of a table of so many rows, each of which it must have once.
func (c *Clock) restore(rows int) (*engine.Clock, error) {
	damaged := Damaged(errors.New("its order in time does not match its table"))
	steps, met, from := Cast[int](c.Rows.Values), make([]bool, rows), 0
	for k := range steps {
		steps[k]--
		if row := steps[k]; row != engine.Missing {
			if row < 0 || row >= rows || met[row] {
				return nil, damaged
			}
			met[row] = true
		}
	}
	var series [][]int
	for _, end := range Cast[int](c.Ends.Values) {
		if end <= from || end > len(steps) {
			return nil, damaged
		}
		series, from = append(series, steps[from:end]), end
	}
	if from < len(steps) || slices.Contains(met, false) {
		return nil, damaged
	}
	return engine.NewClock(rows, series...), nil
}
