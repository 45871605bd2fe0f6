package coding

import (
	"cmp"
	"fmt"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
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
