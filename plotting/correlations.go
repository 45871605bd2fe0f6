package plotting

import (
	"errors"
	"fmt"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Correlations draws, for each pair of some columns, the correlation that each
// row's variance neurons imply. It takes Rows, Columns, Smooth and Label.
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
	columns, err := f.chooseColumns(fit.Columns(), o, bestExplained(fit, 4))
	if err = errors.Join(err, f.smoothing(o, "mean")); err != nil {
		return nil, err
	}
	if len(columns) < 2 {
		return statement(f.Title, "The table has one column, and so no correlations.", o)
	}
	var pairs [][2]column
	for i, a := range columns {
		for _, b := range columns[i+1:] {
			pairs = append(pairs, [2]column{a, b})
		}
	}
	panels, err := panelsOf(pairs, func(pair [2]column) (*plot.Plot, error) {
		correlation, err := fit.Correlation(pair[0].index, pair[1].index)
		if err != nil {
			return nil, err
		}
		p := axis.panel(brief(pair[0].label) + " with " + brief(pair[1].label))
		p.Add(level(0), line{axis.values(correlation), stroke(blue, 1)})
		if o.Smooth > 0 {
			p.Add(line{axis.values(movingMean(correlation, o.Smooth)), smoothStyle})
		}
		p.Y.Min, p.Y.Max = min(p.Y.Min, 0), max(p.Y.Max, 0.1)
		return p, nil
	})
	if err != nil {
		return nil, err
	}
	shareY(panels)
	for _, p := range panels {
		pad(&p.Y, 0.04)
	}
	axis.describe(f)
	return f.finish(o, f.stack(panels), "One line for each of "+titles(panels)+".")
}
