package plotting

import (
	"fmt"
	"math"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// Table draws the columns of a table along its rows, with breaks at the gaps. It
// takes Rows, Series, Columns and Label; and Shape, with which it draws rows as images.
func Table(t *dataset.Table, o Options) (*Figure, error) {
	axis, err := newRowAxis(t, o)
	if err != nil {
		return nil, err
	}
	rows, _ := t.Dims()
	f := &Figure{Title: fmt.Sprintf("A table of %s and %s", count(rows, "row"), count(len(t.Columns), "column"))}
	if o.Shape != (Shape{}) {
		images, err := f.firstRows(t, "", o)
		if err != nil {
			return nil, err
		}
		return f.rowImages(t, o, images)
	}
	columns, err := f.chooseColumns(t.Columns, o, inOrder(f.share(axis, o, o.stacked(usualPanels))))
	if err != nil {
		return nil, err
	}
	panels, err := f.along(axis, columnStrips(t, columns, func(c column, _ rowSeries) ([]trace, error) {
		return []trace{dataTrace(t, c, look{line: stroke(blue, 1)})}, nil
	}))
	if err != nil {
		return nil, err
	}
	f.gatherUnits(panels, "")
	axis.describe(f)
	return f.finish(o, f.stack(panels, o), "One line along the rows for each of "+titles(panels)+".")
}

func columnStrips(t *dataset.Table, columns []column, traces func(column, rowSeries) ([]trace, error)) []strip {
	strips := make([]strip, len(columns))
	for i, c := range columns {
		strips[i] = strip{title: c.label, unit: unitOf(t, c.index), traces: func(s rowSeries) ([]trace, error) { return traces(c, s) }}
	}
	return strips
}

func dataTrace(t *dataset.Table, c column, l look) trace {
	return trace{"data", l, func(row int) (value, low, high float64) { return t.At(row, c.index), math.NaN(), math.NaN() }}
}
