package plotting

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// mostImputed is the most rows whose gaps a figure predicts: one for each bin.
const mostImputed = maxBins

// Reconstruction draws the data against what the sources make of it, with a 90% interval. At a gap,
// the estimate and the interval are those of [hnfa.Fit.Impute]. It takes Rows, Series, Columns,
// Label and Seed; and Shape, with which it draws rows as images.
func Reconstruction(fit *hnfa.Fit, o Options) (*Figure, error) {
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	f, t := &Figure{Title: "The data and their reconstruction"}, fit.Table()
	if o.Shape != (Shape{}) {
		return f.reconstructionImages(fit, o)
	}
	f.note("The interval includes the noise.")
	columns, err := f.chooseNumbers(fit, o, bestExplained(fit, f.share(axis, o, o.stacked(6))))
	if err != nil {
		return nil, err
	}
	filled, err := f.fillGaps(fit, axis, columns, cmp.Or(o.Seed, 1)) // as the command impute does
	if err != nil {
		return nil, err
	}
	nan := math.NaN()
	panels, err := f.along(axis, columnStrips(t, columns, func(c column, _ rowSeries) ([]trace, error) {
		fitted, err := fit.Reconstruction(c.index)
		q05, errLow := fit.ReconstructionQuantile(c.index, 0.05)
		q95, errHigh := fit.ReconstructionQuantile(c.index, 0.95)
		atGap := func(row int) (value, low, high float64) {
			if cell, ok := filled[[2]int{row, c.index}]; ok {
				return cell.Mean, cell.Q05, cell.Q95
			}
			return nan, nan, nan
		}
		return []trace{
			{"fit, 90% interval", look{fill: translucent(blue, 0.22), line: stroke(blue, 1), keyed: true}, func(row int) (value, low, high float64) {
				if math.IsNaN(t.At(row, c.index)) {
					return atGap(row)
				}
				return fitted.Mean[row], q05[row], q95[row]
			}},
			dataTrace(t, c, look{glyph: dot(ink, axis.dotRadius()), keyed: true}),
			{"gap, filled", look{glyph: dot(orange, 1.4*axis.dotRadius()), keyed: true}, atGap},
		}, cmp.Or(err, errLow, errHigh)
	}))
	if err != nil {
		return nil, err
	}
	f.gatherUnits(panels, "")
	padY(panels, 0.03)
	axis.describe(f)
	return f.finish(o, f.stack(panels, o), "Points, a line and a band for each of "+titles(panels)+".")
}

// fillGaps predicts the gaps that a figure shows, by row and column, as the table would hold them.
func (f *Figure) fillGaps(fit *hnfa.Fit, axis *rowAxis, columns []column, seed uint64) (map[[2]int]hnfa.Cell, error) {
	t := fit.Table()
	var rows []int
	for _, series := range axis.series {
		for _, row := range series.shown {
			if slices.ContainsFunc(columns, func(c column) bool { return math.IsNaN(t.At(row, c.index)) }) {
				rows = append(rows, row)
			}
		}
	}
	if len(rows) == 0 {
		return nil, nil
	}
	if fit.Timed() { // a row's gaps depend on its neighbours
		rows = make([]int, fit.Rows())
		for row := range rows {
			rows[row] = row
		}
	} else if len(rows) > mostImputed {
		f.omit(mostImputed, len(rows), "rows' gaps", "Of %s with gaps, %s filled, evenly spaced.", count(len(rows), "row"), isOrAre(mostImputed))
		rows = evenly(rows, mostImputed)
	}
	values := mat.NewDense(len(rows), len(t.Columns), nil)
	for i, row := range rows {
		for j, name := range t.Columns {
			values.Set(i, j, t.Options.Scale(name).ToFile(t.At(row, j)))
		}
	}
	var data mat.Matrix = values
	if fit.Timed() {
		data = &dataset.Table{Columns: t.Columns, Values: values, Labels: t.Labels, Levels: t.Levels, Options: t.Options.Unlogged()}
	}
	imputed, err := fit.Impute(context.Background(), data, nil, hnfa.UseOptions{Seed: seed})
	if err != nil {
		return nil, err
	}
	filled := map[[2]int]hnfa.Cell{}
	for _, cell := range imputed.Cells {
		if slices.ContainsFunc(columns, func(c column) bool { return c.index == cell.Column }) {
			scale := t.Options.Scale(t.Columns[cell.Column])
			cell.Mean, cell.Q05, cell.Q95 = scale.FromFile(cell.Mean), scale.FromFile(cell.Q05), scale.FromFile(cell.Q95)
			filled[[2]int{rows[cell.Row], cell.Column}] = cell
		}
	}
	return filled, nil
}
