package coding

import (
	"cmp"
	"fmt"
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

// lazyClock gives the order of a table's rows, or nil if they have none, and works it out only if it is asked.
func lazyClock(t *dataset.Table, timed bool) func() *engine.Clock {
	return sync.OnceValue(func() *engine.Clock {
		rows, _ := t.Dims()
		if grid, _ := t.Grid(nil); grid != nil && (grid.Known || timed) { // dates that give no order are no time
			return engine.NewClock(rows, grid.Series...)
		}
		return nil
	})
}

// inTime takes from a choice what a column's cells only seem to show. Those of one that wanders show where it has been so far, and
// say nothing of its bounds or its shape: an index that has not reached 100 is no percentage, nor is a running total skewed.
// Where series lie apart, the shape is that of their levels, and not of what happens at any.
func (ch choice) inTime(bare Column, cells []float64, clock *engine.Clock) choice {
	if explain.Wanders(cells, clock) {
		bare.Whole = ch.plain.Whole
		return choice{plain: bare}
	}
	remembers := func() bool {
		column := engine.NewColumn(len(cells), func(t int) engine.Cell { return engine.Bin((cells[t]-bare.Centre)/bare.Scale, 1) })
		return explain.Remember(len(cells), []engine.Column{column}, clock).Lasting()
	}
	if explain.Between(cells, clock) > 0.5 || ch.unbounded && ch.warped != nil && remembers() {
		ch.warped = nil
	}
	return ch
}
