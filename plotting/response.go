package plotting

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

var (
	responseFill = translucent(blue, 0.22)
	responseLine = stroke(blue, 1.8)
	responseDot  = dot(translucent(ink, 0.45), 1.4)
)

// Response draws columns against single inputs, each with the band that holds nine new values in ten.
// It takes Columns, Inputs and Seed.
func Response(fit *hnfa.Fit, o Options) (*Figure, error) {
	f := &Figure{Title: "Response to the inputs"}
	shares, err := sharesOfInputs(fit)
	if errors.Is(err, hnfa.ErrNoInputs) {
		return statement(f.Title, noInputs, o)
	}
	if err := needData(fit); err != nil {
		return nil, err
	}
	columns, err := f.chooseColumns(fit.Columns(), o, preference{o.down(90, 150, 3), "those that the inputs drive most", shares.ofColumn})
	if err != nil {
		return nil, err
	}
	inputs, err := f.chooseInputs(fit, o, shares, columns, o.across(200, 4))
	if err != nil {
		return nil, err
	}
	if len(inputs)*len(columns) > maxPanels {
		return nil, fmt.Errorf("this figure shows at most %d panels, not %d", maxPanels, len(inputs)*len(columns))
	}
	if len(fit.Inputs()) > 1 {
		f.note("The other inputs are held at their medians or commonest levels, and the rows are adjusted to that.")
	}
	f.Legend = []Key{{"mean", swatch{line: responseLine}}, {"90% of new values", swatch{fill: responseFill}}, {"fitted rows", marks{glyph: responseDot}}}
	f.labels = fit.Table().Labels
	for i, c := range columns {
		var row, drawn []*plot.Plot
		for _, in := range inputs {
			r, err := fit.Response(fit.Inputs()[in.index], fit.Columns()[c.index], o.Seed)
			if err != nil {
				row = append(row, textPanel("", "Not drawn: "+err.Error()+"."))
				continue
			}
			p := f.responsePanel(r)
			if p.Y.Label.Text = withUnit(c.label, fit.Table().Units[r.Target]); r.Event != "" {
				p.Y.Label.Text = fmt.Sprintf("P(%s is %s)", c.label, brief(r.Event))
			}
			if len(drawn) > 0 {
				p.Y.Label.Text = ""
				hideTickLabels(&p.Y)
			}
			if i == len(columns)-1 {
				p.X.Label.Text = withUnit(in.label, fit.Table().Units[r.Input])
			}
			row, drawn = append(row, p), append(drawn, p)
		}
		shareY(drawn)
		padY(drawn, 0.04)
		f.Panels = append(f.Panels, row)
	}
	height := 30 + 200*len(columns)
	if len(inputs)*len(columns) == 1 {
		if height = 380; o.Width == 0 {
			o.Width = 620
		}
	}
	return f.finish(o, height, fmt.Sprintf("Curves of %s against %s.", count(len(columns), "column"), count(len(inputs), "input")))
}

func (f *Figure) responsePanel(r *hnfa.Response) *plot.Plot {
	const mostRows = 1500
	p, name := NewPanel("", "", ""), r.Target+" against "+r.Input
	limits := func(i int) (lo, hi float64) {
		if r.Q05 == nil {
			return math.NaN(), math.NaN()
		}
		return r.Q05[i], r.Q95[i]
	}
	for i, x := range r.X {
		d := point(x, r.Mean[i]).within(limits(i))
		if r.Levels != nil {
			d.item, d.x = r.Levels[int(x)], math.NaN()
		}
		f.record(name, "mean", d)
	}
	shown := evenly(upTo(len(r.Rows)), min(len(r.Rows), mostRows))
	xs, ys := pick(r.RowX, shown), pick(r.RowY, shown)
	for i, k := range shown {
		d := point(xs[i], ys[i])
		if d.row = r.Rows[k] + 1; r.Levels != nil { // the rows of a level are spread across its box
			d.item, d.x = r.Levels[int(xs[i])], math.NaN()
			xs[i] = float64(slices.Index(r.X, xs[i])+1) + 0.5*(math.Mod(float64(i)*math.Phi, 1)-0.5)
		}
		f.record(name, "fitted rows", d)
		p.Y.Min, p.Y.Max = min(p.Y.Min, ys[i]), max(p.Y.Max, ys[i])
	}
	rows := painter(func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		for i := range xs {
			c.DrawGlyph(responseDot, vg.Point{X: x(xs[i]), Y: y(ys[i])})
		}
	})
	// A number has one stretch of curve, and a category a flat one for each level.
	var bands, means []plot.Plotter
	stretch := func(xs []float64, points []int) {
		bands = append(bands, band{newEnvelope(len(xs), func(i int) (x, lo, hi float64) {
			lo, hi = limits(points[i])
			return xs[i], lo, hi
		}), responseFill})
		means = append(means, line{curve(xs, pick(r.Mean, points)), responseLine})
	}
	var levels []string
	if r.Levels == nil {
		stretch(r.X, upTo(len(r.X)))
	}
	for i := 0; r.Levels != nil && i < len(r.X); i++ {
		stretch([]float64{float64(i) + 0.65, float64(i) + 1.35}, []int{i, i})
		levels = append(levels, r.Levels[int(r.X[i])])
	}
	p.Add(slices.Concat(bands, []plot.Plotter{rows}, means)...)
	if pad(&p.X, 0.02); levels != nil {
		nameAxis(&p.X, columnLabels(levels))
	}
	if r.Event != "" {
		p.Y.Min, p.Y.Max = 0, 1
	}
	return p
}
