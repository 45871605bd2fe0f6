package plotting

import (
	"io"
	"math"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// A datum is one mark of a figure. What it lacks is empty, NaN or, for the row, 0.
type datum struct {
	item                string
	x, value, low, high float64
	row                 int // from 1
}

func named(item string, value float64) datum {
	return datum{item: item, x: math.NaN(), value: value, low: math.NaN(), high: math.NaN()}
}

func point(x, value float64) datum {
	d := named("", value)
	d.x = x
	return d
}

func (d datum) within(low, high float64) datum {
	d.low, d.high = low, high
	return d
}

func points(xs, ys []float64) []datum {
	data := make([]datum, len(xs))
	for i, x := range xs {
		data[i] = point(x, ys[i])
	}
	return data
}

// A valueSource emits some of a figure's numbers, when they are asked for.
type valueSource func(emit func(panel, series string, d datum)) error

func (f *Figure) record(panel, series string, data ...datum) {
	f.values = append(f.values, func(emit func(panel, series string, d datum)) error {
		for _, d := range data {
			emit(panel, series, d)
		}
		return nil
	})
}

func (f *Figure) recordRows(panel string, t *dataset.Table, s strip, series rowSeries) {
	f.labels = t.Labels
	f.values = append(f.values, func(emit func(panel, series string, d datum)) error {
		traces, err := s.traces(series)
		for _, trace := range traces {
			for _, row := range series.shown {
				if value, low, high := trace.at(row); !math.IsNaN(value) {
					emit(panel, trace.name, datum{x: math.NaN(), value: value, low: low, high: high, row: row + 1})
				}
			}
		}
		return err
	})
}

// WriteValues writes the numbers that the figure was drawn from as tidy CSV, under the header
// panel,series,item,x,value,low,high,row and then the rows' labels. It has every row, however many
// share a pixel, and nothing that was added to the panels afterwards.
func (f *Figure) WriteValues(w io.Writer) error {
	out := dataset.NewRowWriter(w, f.labels, "panel", "series", "item", "x", "value", "low", "high", "row")
	for _, source := range f.values {
		err := source(func(panel, series string, d datum) {
			if out.Text(panel).Text(series).Text(d.item).Float(d.x, d.value, d.low, d.high); d.row > 0 {
				out.Int(d.row)
			} else {
				out.Text("")
			}
			out.EndRow(d.row - 1)
		})
		if err != nil {
			return err
		}
	}
	return out.Flush()
}
