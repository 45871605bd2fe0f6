package hnfa

import (
	"errors"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// A reading is a table's rows, matched and coded. In time, where a series belongs to
// one that was fitted, the steps of that which it lacks are in rows after the table's own.
type reading struct {
	coding.View
	rows int // with the fitted ones
	data []engine.Column
}

// A history is a reading in order of time, which a forecast needs even of a fit that has none.
type history struct {
	reading
	grid  *dataset.Grid
	clock *engine.Clock

	followsOn bool // some series starts where a fitted one ends
}

// recalled is the number of fitted steps that stand on each side of a series that belongs to theirs. No state remembers more.
const recalled = 2000

// code reads a table's own rows, in no order.
func (f *Fit) code(data mat.Matrix) (reading, error) {
	v, err := f.schema.Match(data)
	if err != nil {
		return reading{}, err
	}
	if f.table != nil {
		v.Table = v.Following(f.table)
	}
	coded, err := f.schema.Encode(v)
	return reading{v, v.Rows, coded}, err
}

// read gives all that bears on a table's rows.
func (f *Fit) read(data mat.Matrix) (reading, error) {
	r, err := f.code(data)
	if err != nil || !f.Timed() {
		return r, err
	}
	h, err := f.order(r)
	if err != nil {
		return reading{}, err
	}
	return h.reading, nil
}

// history reads a table or, if data is nil, the fit's own.
func (f *Fit) history(data mat.Matrix) (*history, error) {
	if t, isTable := data.(*dataset.Table); data == nil || isTable && t == nil {
		if f.table == nil {
			return nil, errors.New("this fit was saved without its data, so it needs a table of the latest rows")
		}
		data = f.table
	}
	r, err := f.code(data)
	if err != nil {
		return nil, err
	}
	return f.order(r)
}

// order lays rows out in time, at the pace of the fitted table where there is one, and among its rows where they belong to its series.
func (f *Fit) order(r reading) (*history, error) {
	grid, err := f.schema.Grid(r.Table, f.fitted())
	if err != nil {
		return nil, err
	}
	h := &history{reading: r, grid: grid}
	var series [][]int
	var borrowed []int
	for _, own := range grid.Series {
		steps, at := f.surroundings(h, own)
		whole := slices.Repeat([]int{dataset.NoRow}, f.runUp())
		for k := max(at-recalled, min(at, 0)); k < max(at+len(own), min(len(steps), at+len(own)+recalled)); k++ {
			row := dataset.NoRow
			if k >= at && k < at+len(own) {
				row = own[k-at]
			}
			if row == dataset.NoRow && k >= 0 && k < len(steps) && steps[k] != dataset.NoRow {
				row, borrowed = h.Rows+len(borrowed), append(borrowed, steps[k])
			}
			whole = append(whole, row)
		}
		series = append(series, whole)
	}
	if len(borrowed) > 0 {
		h.rows, h.data = h.Rows+len(borrowed), engine.Join(h.data, h.Rows, engine.PickRows(f.net.Data(), borrowed), len(borrowed))
	}
	h.clock = engine.NewClock(h.rows, series...)
	h.data = h.clock.Stamp(h.data)
	return h, nil
}

// surroundings gives the steps of the fitted series that stand around one of a table's, and where among them that starts.
//
// A table that has some of the fitted times is the user's own account from its start on, with any rows left out on purpose. Its differences
// span its gaps too. So those get only the earlier steps, and none if over a tenth of the cells that both have differ.
func (f *Fit) surroundings(h *history, own []int) (steps []int, at int) {
	const outweighs = 9 // cells that agree, as discrete ones often do by chance
	if f.fitted() == nil || h.Table == f.table {
		return nil, 0
	}
	if steps, at = f.fitted().Meet(h.grid, own); at > 0 && at >= len(steps)-1 {
		h.followsOn = true
		return steps, at
	}
	agreement, heldOut := 0, !slices.ContainsFunc(h.Places, h.Differenced)
	for k := max(-at, 0); k < len(own) && at+k < len(steps); k++ {
		if a, b := steps[at+k], own[k]; a != dataset.NoRow && b != dataset.NoRow {
			same, other := compareRows(f.net.Modelled(), a, h.data, b)
			agreement, heldOut = agreement+same-outweighs*other, false
		}
	}
	switch {
	case heldOut:
		return steps, at
	case agreement < 0 || at < 0:
		return nil, 0
	}
	return steps[:at], at
}

// compareRows counts the cells that two rows both have, by whether they are the same.
func compareRows(data []engine.Column, row int, others []engine.Column, otherRow int) (same, different int) {
	for i, column := range data {
		switch {
		case !column.Seen(row) || !others[i].Seen(otherRow):
		case column.Cell(row).Value == others[i].Cell(otherRow).Value:
			same++
		default:
			different++
		}
	}
	return same, different
}

// ends gives the last stretch of each series that has a name of its own.
func (h *history) ends() (ends [][]int) {
	for k, rows := range h.grid.Series {
		if k+1 == len(h.grid.Series) || h.grid.Name(h.grid.Series[k+1][0]) != h.grid.Name(rows[0]) {
			ends = append(ends, rows)
		}
	}
	return ends
}

// when gives a row's time, which is zero without dates.
func (h *history) when(row int) time.Time {
	if h.grid.Times == nil {
		return time.Time{}
	}
	return h.grid.Times[row]
}

// horizonTo gives the horizon of so many steps that ends at a row. Near the start of its series it is shorter.
func (h *history) horizonTo(row, steps int) (horizon predict.Horizon) {
	path := h.clock.UpTo(row, steps+1)
	if horizon.Origin = engine.Missing; len(path) > steps {
		horizon.Origin, path = path[0], path[1:]
	}
	horizon.Steps, horizon.Inputs, horizon.Key = len(path), path, uint64(h.clock.Age(row))
	return horizon
}
