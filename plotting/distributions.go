package plotting

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

// distributions is [Sources] for rows that have no order.
func distributions(fit *hnfa.Fit, o Options) (*Figure, error) {
	f := &Figure{Title: "Sources over the rows", YLabel: "density"}
	rows, classes, err := f.classifyRows(fit.Table(), o)
	if err != nil {
		return nil, err
	}
	f.note("Histograms of the rows' posterior means. Source 2.1 is unit 1 of layer 2.")
	if classes.by != "" {
		f.Title = "Sources by " + brief(classes.by)
		f.note("Above them is each group's mean ± %d standard errors.", bandWidth)
		for class, name := range classes.names {
			f.Legend = append(f.Legend, Key{cmp.Or(brief(name), "(blank)"), swatch{fill: translucent(classes.colors[class], 0.7)}})
		}
	}
	across := o.across(250, 3)
	sources, err := f.chooseSources(fit, o, min(across*o.down(70, 110, usualPanels), usualPanels))
	if err != nil {
		return nil, err
	}
	if len(sources) == 4 {
		across = min(across, 2)
	}
	across = min(across, len(sources))
	panels := make([]*plot.Plot, len(sources))
	for i, s := range sources {
		if panels[i], err = f.histograms(fit, s, rows, classes); err != nil {
			return nil, err
		}
		if i < len(sources)-across {
			panels[i].X.Label.Text = ""
		}
	}
	f.Panels = arrange(panels, across)
	return f.finish(o, 60+170*len(f.Panels), fmt.Sprintf("A histogram for each of %s.", count(len(sources), "source")))
}

// histograms draws a source's outputs in some rows, class by class.
func (f *Figure) histograms(fit *hnfa.Fit, s source, rows []int, classes classes) (*plot.Plot, error) {
	posterior, err := fit.Source(s.layer, s.unit)
	if err != nil {
		return nil, err
	}
	values := pick(posterior.Output.Mean, rows)
	lo, hi := floats.Min(values), floats.Max(values)
	if lo == hi {
		lo, hi = widen(lo, hi)
	}
	bins := min(max(int(2*math.Cbrt(float64(len(rows)/len(classes.names)))), 8), 60) // Rice's rule
	edges := floats.Span(make([]float64, bins+1), lo, hi)
	edges[bins] = math.Nextafter(hi, math.Inf(1))

	p := NewPanel(sourceTitle(fit, s), "output of the source", "")
	for class, name := range classes.names {
		var own []float64
		for i, value := range values {
			if int(classes.of[i]) == class {
				own = append(own, value)
			}
		}
		slices.Sort(own)
		h := histogram{edges, stat.Histogram(nil, edges, own, nil), s.color()}
		floats.Scale(float64(bins)/(hi-lo)/float64(len(own)), h.densities)
		for i, density := range h.densities {
			f.record(p.Title.Text, cmp.Or(name, "all rows"), point((edges[i]+edges[i+1])/2, density))
		}
		if classes.by != "" {
			h.color = classes.colors[class]
			mean, sd := stat.MeanStdDev(own, nil)
			doubt := bandWidth * stat.StdErr(sd, float64(len(own)))
			d := named("mean", mean).within(mean-doubt, mean+doubt)
			f.record(p.Title.Text, name, d)
			p.Add(meanMark(d, 0.97-0.2*float64(class)/float64(len(classes.names)), h.color))
		}
		p.Add(h)
	}
	pad(&p.X, 0.02)
	if p.Y.Max *= 1.05; classes.by != "" {
		p.Y.Max /= 0.78 // the means stand above
	}
	return p, nil
}

// meanMark draws a value and its interval along the horizontal axis, at a part of the panel's height.
func meanMark(d datum, height float64, c color.Color) plot.Plotter {
	return painter(func(canvas draw.Canvas, p *plot.Plot) {
		at := func(x float64) vg.Point { return vg.Point{X: canvas.X(p.X.Norm(x)), Y: canvas.Y(height)} }
		if finite(d.low) {
			canvas.StrokeLines(stroke(c, 1.5), canvas.ClipLinesX([]vg.Point{at(d.low), at(d.high)})...)
		}
		canvas.DrawGlyph(dot(c, 2.5), at(d.value))
	})
}

type histogram struct {
	edges, densities []float64
	color            color.NRGBA
}

func (h histogram) DataRange() (xmin, xmax, ymin, ymax float64) {
	return h.edges[0], h.edges[len(h.edges)-1], 0, floats.Max(h.densities)
}

func (h histogram) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	from := slices.IndexFunc(h.densities, func(d float64) bool { return d > 0 })
	to := len(h.densities)
	for h.densities[to-1] == 0 {
		to--
	}
	steps := []vg.Point{{X: x(h.edges[from]), Y: y(0)}}
	for i := from; i < to; i++ {
		steps = append(steps, vg.Point{X: x(h.edges[i]), Y: y(h.densities[i])}, vg.Point{X: x(h.edges[i+1]), Y: y(h.densities[i])})
	}
	steps = append(steps, vg.Point{X: x(h.edges[to]), Y: y(0)})
	c.FillPolygon(translucent(h.color, 0.25), c.ClipPolygonXY(steps))
	c.StrokeLines(stroke(h.color, 1.2), c.ClipLinesXY(steps)...)
}
