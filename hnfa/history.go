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

// A history is a table's rows in order of time, as a filter takes them. Where a series follows
// on from one that was fitted, the end of that comes before it, in rows after the table's own.
type history struct {
	coding.View
	grid  *dataset.Grid
	rows  int // with the fitted ones
	data  []engine.Column
	clock *engine.Clock
}

// recalled is the number of fitted steps that stand before a series that follows on. No state remembers more.
const recalled = 2000

// grid lays rows out in time, at the pace of the fitted table where there is one.
func (f *Fit) grid(v coding.View) (*dataset.Grid, error) { return f.schema.Grid(v.Table, f.fitted()) }

// history reads a table or, if data is nil, the fit's own.
func (f *Fit) history(data mat.Matrix) (*history, error) {
	if t, isTable := data.(*dataset.Table); data == nil || isTable && t == nil {
		if f.table == nil {
			return nil, errors.New("this fit was saved without its data, so it needs a table of the latest rows")
		}
		data = f.table
	}
	v, coded, err := f.read(data)
	if err != nil {
		return nil, err
	}
	h := &history{View: v, rows: v.Rows}
	if h.grid, err = f.grid(v); err != nil {
		return nil, err
	}
	series, earlier := slices.Clone(h.grid.Series), []int(nil)
	for k, rows := range series {
		var before []int
		for _, row := range f.leadUpTo(h, rows[0]) {
			if row != dataset.NoRow {
				row, earlier = v.Rows+len(earlier), append(earlier, row)
			}
			before = append(before, row)
		}
		series[k] = append(before, rows...)
	}
	if len(earlier) > 0 {
		h.rows, coded = v.Rows+len(earlier), engine.Join(coded, v.Rows, engine.PickRows(f.net.Data(), earlier), len(earlier))
	}
	h.clock = engine.NewClock(h.rows, series...)
	h.data = h.clock.Stamp(coded)
	return h, nil
}

// leadUpTo gives the last steps of the fitted series from which a row, the first of its own, follows on.
func (f *Fit) leadUpTo(h *history, row int) []int {
	fitted := f.fitted()
	if fitted == nil || fitted.Times == nil || h.grid.Times == nil {
		return nil
	}
	for _, rows := range slices.Backward(fitted.Series) {
		last := rows[len(rows)-1]
		if fitted.Name(last) != h.grid.Name(row) {
			continue
		}
		if missing, goesOn := fitted.Between(fitted.Times[last], h.grid.Times[row]); goesOn {
			return slices.Concat(rows[max(len(rows)-recalled, 0):], slices.Repeat([]int{dataset.NoRow}, missing))
		}
		break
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
