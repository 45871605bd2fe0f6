package hnfa

import (
	"fmt"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// wanderingRemarks names the columns of a fit in time that the rows cannot tell from a random walk, beyond what any inputs explain.
func (f *Fit) wanderingRemarks() []string {
	var names, unlogged []string
	left := explain.Unexplained(f.net, f.posterior())
	for j, name := range f.schema.Names {
		if unit := f.schema.Unit(j); unit >= 0 && f.schema.Coding[j].Kind != coding.Category && explain.Wanders(left[unit], f.net.Clock()) {
			if names = append(names, name); f.schema.Loading.Scale(name) == dataset.Linear && f.schema.Coding[j].Kind != coding.Binary {
				unlogged = append(unlogged, name)
			}
		}
	}
	if names == nil {
		return nil
	}
	remark := "The rows show no return to a level in " + listNames(names)
	switch {
	case !f.net.Walks():
		remark += ". If that is growth or a random walk, as in prices, forecasts far ahead will be too sure of themselves: model the steps, with --diff or --log-return."
	case unlogged == nil:
		remark += ", and sources that walk follow that."
	default:
		remark += ", and sources that walk follow that. If the steps of " + listNames(unlogged) + " grow with the level, take logarithms, with --log."
	}
	return []string{remark}
}

// levelRemarks names the sources that tell a table's series apart, and do little else.
func (f *Fit) levelRemarks() []string {
	const nearlyAll = 0.95
	if !f.stacked() {
		return nil
	}
	var names []string
	for _, share := range f.report.Summary.Shares {
		if l := share.Layer - 1; f.net.Layers[l].Plan.Walk && explain.Between(f.net.Output(l, share.Unit).Mean[:f.Rows()], f.net.Clock()) > nearlyAll {
			names = append(names, fmt.Sprintf("%d.%d", share.Layer, share.Unit+1))
		}
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("Each %s has a level of its own. The sources that hold those, and move little within a series: %s.", f.schema.Loading.By, strings.Join(names, ", "))}
}

// timeRemarks suggests differences for a series that wanders, and time for a table that has none, if its rows, as they stand, show a memory. It says why dates give no order.
func (f *Fit) timeRemarks() []string {
	const mostRows = 20_000
	if f.Timed() {
		return append(f.levelRemarks(), f.wanderingRemarks()...)
	}
	if f.table == nil || f.schema.Loading.Time != "" {
		return nil
	}
	grid, err := f.schema.Grid(f.table, nil)
	if err != nil {
		return []string{fmt.Sprintf("This fit cannot have time, since %v.", err)}
	} else if grid.Known {
		return nil
	}
	memory := explain.Remember(min(f.Rows(), mostRows), f.net.Modelled(), engine.NewClock(f.Rows(), grid.Series...))
	what := "variances"
	if !memory.Evident() {
		return nil
	} else if memory.Lasting() {
		what = "values"
	}
	return []string{"Rows resemble the ones before them in their " + what + ". If the rows are in order of time, say so with --time rows or, if a column counts it, --time COLUMN, and the default fit will use that."}
}
