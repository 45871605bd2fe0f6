package plotting

import (
	"errors"
	"fmt"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Correlations draws, for each pair of some columns, the correlation that each
// row's variance neurons imply. It takes Rows, Series, Columns, Smooth and Label.
func Correlations(fit *hnfa.Fit, o Options) (*Figure, error) {
	const mostColumns = 11 // whose pairs are within maxPanels
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	if n := len(o.Columns); n == 1 || n > mostColumns {
		return nil, fmt.Errorf("correlations are drawn for the pairs of 2 to %d columns, not %d", mostColumns, n)
	}
	f := &Figure{Title: "Correlations along the rows", YLabel: "correlation"}
	f.note("Each row's correlation is the one that its variance neurons imply.")
	room, most := f.share(axis, o, o.stacked(6)), 2
	for (most+1)*most/2 <= room {
		most++
	}
	columns, err := f.chooseNumbers(fit, o, bestExplained(fit, most))
	if err = errors.Join(err, checkSmooth(o)); err != nil {
		return nil, err
	}
	if len(columns) < 2 {
		return statement(f.Title, "The table has one column, and so no correlations.", o)
	}
	var strips []strip
	for i, a := range columns {
		for _, b := range columns[i+1:] {
			strips = append(strips, strip{title: brief(a.label) + " with " + brief(b.label), traces: func(series rowSeries) ([]trace, error) {
				correlation, err := fit.Correlation(a.index, b.index)
				if err != nil {
					return nil, err
				}
				traces := []trace{{"correlation", look{line: stroke(blue, 1)}, valuesOf(axis.withData(correlation))}}
				if o.Smooth > 0 {
					traces = append(traces, smoothTrace(o, series.smooth(correlation, o.Smooth)))
				}
				return traces, nil
			}})
		}
	}
	panels, err := f.along(axis, strips)
	if err != nil {
		return nil, err
	}
	for _, p := range panels {
		p.Add(level(0))
		p.Y.Min, p.Y.Max = min(p.Y.Min, 0), max(p.Y.Max, 0.1)
	}
	shareY(panels)
	padY(panels, 0.04)
	axis.describe(f)
	return f.finish(o, f.stack(panels, o), "One line for each of "+titles(panels)+".")
}
