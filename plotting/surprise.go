package plotting

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Surprise draws the p-value of each row, from [hnfa.Fit.Score], and names the most surprising.
// The rows are those of Table, or else the fit's own. It also takes Rows, Series, Smooth and Label.
func Surprise(fit *hnfa.Fit, o Options) (*Figure, error) {
	t, score := o.Table, func() ([]hnfa.Score, error) {
		return fit.Score(context.Background(), o.Table, hnfa.UseOptions{Seed: 1})
	}
	if t == nil {
		if err := needData(fit); err != nil {
			return nil, err
		}
		t, score = fit.Table(), fit.Surprise
	}
	axis, err := newRowAxis(t, o)
	if err = errors.Join(err, checkSmooth(o)); err != nil {
		return nil, err
	}
	scores, err := score()
	if err != nil {
		return nil, err
	}
	f := &Figure{Title: "How surprising each row is", YLabel: "surprise, −log10 p"}
	f.note("p is the probability that the fit gives a row so improbable, whatever its gaps.")
	surprise, alarm := make([]float64, len(scores)), -math.Log10(0.05)
	for row, s := range scores {
		surprise[row] = 0 - math.Log10(max(s.PValue, 1e-300))
	}
	f.share(axis, o, o.stacked(usualPanels))
	panels, err := f.along(axis, []strip{{traces: func(series rowSeries) ([]trace, error) {
		traces := []trace{
			{"surprise", look{line: stroke(blue, 1)}, valuesOf(surprise)},
			{"p = 0.05", look{line: dashed(stroke(faint, 0.9)), keyed: true}, constant(alarm)},
		}
		if o.Smooth > 0 {
			traces = append(traces, smoothTrace(o, series.smooth(surprise, o.Smooth)))
		}
		return traces, nil
	}}})
	if err != nil {
		return nil, err
	}
	var shown []int
	for _, series := range axis.series {
		if axis.clock != nil || fit.Timed() {
			shown = append(shown, peaks(surprise, series.shown, alarm)...)
		} else {
			shown = append(shown, series.shown...)
		}
	}
	worst := highest(surprise, shown, o.across(110, 5))
	for i, series := range axis.series {
		panels[i].Add(numberRows(axis, series, worst, surprise))
	}
	padY(panels, 0.06)
	var names []string
	for i, row := range worst {
		names = append(names, fmt.Sprintf("(%d)\u00a0%s", i+1, axis.name(row)))
	}
	if len(names) > 0 {
		f.note("Most surprising: %s.", list(names))
		f.omitted = append(f.omitted, names...) // without which the numbers mean nothing
	}
	axis.describe(f)
	return f.finish(o, max(f.stack(panels, o), 280), "One line along the rows.")
}

// peaks keeps, of each run of rows above a level, only the highest: they are one event.
func peaks(ys []float64, rows []int, level float64) (kept []int) {
	for k, row := range rows {
		if last := len(kept) - 1; k == 0 || !(ys[row] > level && ys[rows[k-1]] > level) {
			kept = append(kept, row)
		} else if ys[row] > ys[kept[last]] {
			kept[last] = row
		}
	}
	return kept
}

// highest returns the n rows with the highest finite values.
func highest(ys []float64, rows []int, n int) []int {
	var top []int
	for _, row := range rows {
		at := len(top)
		for at > 0 && ys[row] > ys[top[at-1]] {
			at--
		}
		if at < n && finite(ys[row]) {
			top = slices.Insert(top, at, row)[:min(len(top)+1, n)]
		}
	}
	return top
}

// numberRows marks those of some rows that are in a series with their places in the list.
// A mark that would cover an earlier one is left out.
func numberRows(axis *rowAxis, series rowSeries, rows []int, ys []float64) plot.Plotter {
	const radius = 6.5
	return painter(func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		var taken []vg.Point
		for i, row := range rows {
			at := vg.Point{X: x(axis.place(row)), Y: y(ys[row])}
			near := func(other vg.Point) bool { return at.Sub(other).Dot(at.Sub(other)) < 4*radius*px*radius*px }
			if slices.Contains(series.shown, row) && !slices.ContainsFunc(taken, near) {
				c.DrawGlyph(dot(orange, radius), at)
				write(c, centred(bold(textStyle(10*px, white))), at, fmt.Sprint(i+1))
				taken = append(taken, at)
			}
		}
	})
}
