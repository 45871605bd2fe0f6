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
	p.Add(numberRows(worst, surprise))
	pad(&p.Y, 0.04)
	var names []string
	for i, row := range worst {
		names = append(names, fmt.Sprintf("(%d)\u00a0%s", i+1, axis.name(row)))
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

// numberRows marks some rows with their places in the list.
func numberRows(rows []int, ys []float64) plot.Plotter {
	return painter(func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		for i, row := range slices.Backward(rows) { // the first goes on top
			at := vg.Point{X: x(float64(row + 1)), Y: y(ys[row])}
			c.DrawGlyph(dot(orange, 6.5), at)
			write(c, centred(bold(textStyle(10*px, white))), at, fmt.Sprint(i+1))
		}
	})
}
