package plotting

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Surprise draws minus the log density of each training row for each cell that
// it has, and names the most surprising rows. It takes Rows, Smooth and Label.
func Surprise(fit *hnfa.Fit, o Options) (*Figure, error) {
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	scores, err := fit.Surprise()
	if err != nil {
		return nil, err
	}
	f := &Figure{Title: "How surprising each row is"}
	f.note("An upper bound on −ln p(row), divided by the number of cells observed. Higher is less expected.")
	if err := f.smoothing(o, "mean"); err != nil {
		return nil, err
	}
	surprise := make([]float64, len(scores))
	for row, s := range scores {
		surprise[row] = math.NaN()
		if s.Observed > 0 {
			surprise[row] = -s.LogDensity / float64(s.Observed)
		}
	}
	p := axis.panel("")
	p.Y.Label.Text = "surprise (nats a cell)"
	p.Add(line{axis.values(surprise), stroke(blue, 1)})
	if o.Smooth > 0 {
		p.Add(line{axis.values(movingMean(surprise, o.Smooth)), smoothStyle})
	}
	worst := highest(surprise, axis.from, axis.to, 5)
	p.Add(nameRowsAt(axis, worst, surprise))
	pad(&p.Y, 0.04)
	var names []string
	for _, row := range worst {
		names = append(names, fmt.Sprintf("%s (%s)", axis.name(row), number(surprise[row])))
	}
	if len(names) > 0 {
		f.note("Most surprising: %s.", list(names))
	}
	axis.describe(f)
	f.Panels = [][]*plot.Plot{{p}}
	return f.finish(o, 280, "One line along the rows.")
}

// highest returns the indices of the n highest finite values in ys[from:to].
func highest(ys []float64, from, to, n int) []int {
	var top []int
	for i := from; i < to; i++ {
		at := len(top)
		for at > 0 && ys[i] > ys[top[at-1]] {
			at--
		}
		if at < n && finite(ys[i]) {
			top = slices.Insert(top, at, i)[:min(len(top)+1, n)]
		}
	}
	return top
}

// nameRowsAt marks some rows, and names each that has room beside it.
func nameRowsAt(axis rowAxis, rows []int, ys []float64) plot.Plotter {
	return painter(func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		style := textStyle(tickSize, ink)
		var taken []vg.Rectangle
		for _, row := range rows {
			at := vg.Point{X: x(float64(row + 1)), Y: y(ys[row])}
			c.DrawGlyph(dot(orange, 3), at)
			taken = append(taken, box(at.X-3*px, at.Y-3*px, at.X+3*px, at.Y+3*px))
		}
		for _, row := range rows {
			name, at := axis.name(row), vg.Point{X: x(float64(row + 1)), Y: y(ys[row])}
			width := style.Width(name)
			for _, left := range []vg.Length{at.X + 6*px, at.X - 6*px - width} {
				place := box(left, at.Y-tickSize/2, left+width, at.Y+tickSize/2)
				if c.Contains(place.Min) && c.ContainsX(place.Max.X) && !slices.ContainsFunc(taken, func(r vg.Rectangle) bool {
					return r.Min.X < place.Max.X && place.Min.X < r.Max.X && r.Min.Y < place.Max.Y && place.Min.Y < r.Max.Y
				}) {
					write(c, style, vg.Point{X: left, Y: at.Y}, name)
					taken = append(taken, place)
					break
				}
			}
		}
	})
}
