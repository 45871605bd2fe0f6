package coding

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// Ordering gives the options that order a table's rows. What its own leave open is as it was in the fit.
func (s Schema) Ordering(own dataset.Options) dataset.Options {
	return dataset.Options{By: cmp.Or(own.By, s.Loading.By), Time: cmp.Or(own.Time, s.Loading.Time), Dates: cmp.Or(own.Dates, s.Loading.Dates)}
}

// Grid lays a table's rows out in time, as [dataset.Table.Grid] does.
func (s Schema) Grid(t *dataset.Table, like *dataset.Grid) (*dataset.Grid, error) {
	ordered, o := *t, s.Ordering(t.Options)
	ordered.Options.By, ordered.Options.Time, ordered.Options.Dates = o.By, o.Time, o.Dates
	grid, err := ordered.Grid(like)
	if err != nil {
		return nil, fmt.Errorf("the rows have no order in time: %w", err)
	}
	return grid, nil
}

// wanderers tells which of a table's columns wander in time. The cells of such a column only show where it has been so far, and
// say nothing of its bounds or its shape: an index that has not reached 100 is no percentage, nor is a running total skewed.
func wanderers(t *dataset.Table, timed bool) func(column int) bool {
	rows, _ := t.Dims()
	clock := sync.OnceValue(func() *engine.Clock {
		if grid, _ := t.Grid(nil); grid != nil && (grid.Known || timed) { // dates that give no order are no time
			return engine.NewClock(rows, grid.Series...)
		}
		return nil
	})
	return func(j int) bool {
		return clock() != nil && explain.Wanders(rows, engine.NewColumn(rows, func(row int) engine.Cell {
			if x := t.At(row, j); !math.IsNaN(x) {
				return engine.Bin(x, 1)
			}
			return engine.Cell{}
		}), clock())
	}
}
