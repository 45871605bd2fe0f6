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

// A reading is a table's rows, matched and coded. In time, where a series follows on from
// one that was fitted, the end of that comes before it, in rows after the table's own.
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
}

// recalled is the number of fitted steps that stand before a series that follows on. No state remembers more.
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

// order lays rows out in time, at the pace of the fitted table where there is one, and after what leads up to them.
func (f *Fit) order(r reading) (*history, error) {
	grid, err := f.schema.Grid(r.Table, f.fitted())
	if err != nil {
		return nil, err
	}
	h := &history{reading: r, grid: grid}
	series, earlier := slices.Clone(h.grid.Series), []int(nil)
	for k, rows := range series {
		before := slices.Repeat([]int{dataset.NoRow}, f.net.RunUp())
		for _, row := range f.leadUpTo(h, rows[0]) {
			if row != dataset.NoRow {
				row, earlier = h.Rows+len(earlier), append(earlier, row)
			}
			before = append(before, row)
		}
		series[k] = append(before, rows...)
	}
	if len(earlier) > 0 {
		h.rows, h.data = h.Rows+len(earlier), engine.Join(h.data, h.Rows, engine.PickRows(f.net.Data(), earlier), len(earlier))
	}
	h.clock = engine.NewClock(h.rows, series...)
	h.data = h.clock.Stamp(h.data)
	return h, nil
}

// leadUpTo gives the last steps of the fitted series from which a row, the first of its own, follows on. The row may repeat the last of that series.
func (f *Fit) leadUpTo(h *history, row int) []int {
	fitted := f.fitted()
	if fitted == nil {
		return nil
	}
	for _, rows := range slices.Backward(fitted.Series) {
		last := rows[len(rows)-1]
		if fitted.Name(last) != h.grid.Name(row) {
			continue
		}
		steps, goesOn := fitted.Ahead(last, h.grid, row)
		if !goesOn {
			break
		}
		rows = slices.Concat(rows[max(len(rows)-recalled, 0):], slices.Repeat([]int{dataset.NoRow}, steps))
		return rows[:len(rows)-1]
	}
	return nil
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
