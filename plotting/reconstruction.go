package plotting

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Reconstruction draws the data against what the sources make of it, with a band
// of two predictive standard deviations and the gaps marked. It takes Rows,
// Columns and Label.
func Reconstruction(fit *hnfa.Fit, o Options) (*Figure, error) {
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	f := &Figure{Title: "The data and their reconstruction", YLabel: "value, in the column's units"}
	columns, err := f.chooseColumns(fit.Columns(), o, bestExplained(fit, 6))
	if err != nil {
		return nil, err
	}
	observed, filled := dot(ink, 1.3), dot(orange, 2)
	if axis.to-axis.from > defaultWidth {
		observed, filled = dot(ink, 0.8), dot(orange, 1.2)
	}
	f.Legend = []Key{
		{"observed", marks{glyph: dot(ink, 2)}},
		{fmt.Sprintf("reconstruction ± %d sd, noise included", bandWidth), swatch{translucent(blue, 0.22), stroke(blue, 1)}},
	}
	var anyGaps atomic.Bool
	panels, err := panelsOf(columns, func(c column) (*plot.Plot, error) {
		fitted, err := fit.Reconstruction(c.index)
		if err != nil {
			return nil, err
		}
		data := mat.Col(nil, c.index, fit.Table().Values)
		gaps := axis.intervals(func(row int) (lo, hi float64) {
			if math.IsNaN(data[row]) {
				return fitted.Mean[row], fitted.Mean[row]
			}
			return math.NaN(), math.NaN()
		})
		if slices.ContainsFunc(gaps, func(b bin) bool { return b.n > 0 }) {
			anyGaps.Store(true)
		}
		p := axis.panel(c.label)
		p.Add(band{axis.spread(fitted), translucent(blue, 0.22)}, line{axis.values(fitted.Mean), stroke(blue, 1)},
			marks{axis.values(data), observed}, marks{gaps, filled})
		pad(&p.Y, 0.03)
		return p, nil
	})
	if err != nil {
		return nil, err
	}
	if anyGaps.Load() {
		f.Legend = append(f.Legend, Key{"gap, at its estimate", marks{glyph: dot(orange, 2)}})
	}
	axis.describe(f)
	if axis.to-axis.from > defaultWidth {
		f.note("Of the points in one pixel, the highest and lowest are marked.")
	}
	return f.finish(o, f.stack(panels), "Points, a line and a band for each of "+titles(panels)+".")
}
