package plotting

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

// mostPoints is the most rows that a scatter draws one by one.
const mostPoints = 5000

// Scatter draws the rows by their first two sources, or by each pair of up to
// five Units. Label names a label or numeric column to colour them by; the
// default is the first label that sorts the rows into a few classes. It also takes
// Rows and Layer.
func Scatter(fit *hnfa.Fit, o Options) (*Figure, error) {
	const mostUnits = 5
	if err := needData(fit); err != nil {
		return nil, err
	}
	f := &Figure{Title: "The rows by their sources", labels: fit.Table().Labels}
	rows, classes, err := f.classifyRows(fit.Table(), o)
	if err != nil {
		return nil, err
	}
	f.Legend = classes.legend()
	if classes.by != "" {
		f.Title += " and " + brief(classes.by)
	}
	sources, err := sourcesIn(fit, o)
	switch {
	case err != nil:
		return nil, err
	case len(o.Units) > mostUnits:
		return nil, fmt.Errorf("a scatter shows the pairs of at most %d units, not %d", mostUnits, len(o.Units))
	case len(sources) == 0:
		return statement(f.Title, whyNone(o), o)
	case len(o.Units) == 0 && len(sources) > 2:
		f.omit(2, len(sources), "sources", "Of %s, the first two are shown.", count(len(sources), "source"))
		sources = sources[:2]
	}
	var names []string
	var values [][]float64
	if len(sources) == 1 { // set against the row number
		names, values = []string{"row"}, [][]float64{make([]float64, len(rows))}
		for i, row := range rows {
			values[0][i] = float64(row + 1)
		}
	}
	for _, s := range sources {
		posterior, err := fit.Source(s.layer, s.unit)
		if err != nil {
			return nil, err
		}
		name := sourceTitle(fit, s)
		if len(sources) > 2 {
			name = "Source " + s.String()
		}
		names, values = append(names, name), append(values, pick(posterior.Output.Mean, rows))
	}
	f.note("Each row is at the posterior mean of its sources' outputs.")
	if len(rows) > mostPoints {
		f.note("Rows are counted in small squares: darker holds more, and the colour is the commonest class.")
	}
	for i := 1; i < len(values); i++ {
		var row []*plot.Plot
		for j := range i {
			p := NewPanel("", "", "")
			d := cloud{values[j], values[i], classes}
			p.Add(d)
			f.values = append(f.values, d.values(names[i]+" against "+names[j], rows))
			pad(&p.X, 0.03)
			pad(&p.Y, 0.03)
			if p.X.Label.Text = names[j]; i < len(values)-1 {
				p.X.Label.Text = ""
				hideTickLabels(&p.X)
			}
			if p.Y.Label.Text = names[i]; j > 0 {
				p.Y.Label.Text = ""
				hideTickLabels(&p.Y)
			}
			row = append(row, p)
		}
		f.Panels = append(f.Panels, row)
	}
	height := 680
	if len(values) == 2 {
		if height = 480; o.Width == 0 {
			o.Width = 620
		}
	}
	return f.finish(o, height, fmt.Sprintf("%s as points, by %s.", count(len(rows), "row"), list(names)))
}

// A cloud is points in classes.
type cloud struct {
	xs, ys  []float64
	classes classes
}

func (d cloud) values(panel string, rows []int) valueSource {
	return func(emit func(panel, series string, d datum)) error {
		for i, row := range rows {
			at := point(d.xs[i], d.ys[i])
			at.row = row + 1
			emit(panel, d.classes.names[d.classes.of[i]], at)
		}
		return nil
	}
}

func (d cloud) DataRange() (xmin, xmax, ymin, ymax float64) {
	return floats.Min(d.xs), floats.Max(d.xs), floats.Min(d.ys), floats.Max(d.ys)
}

func (d cloud) Plot(c draw.Canvas, p *plot.Plot) {
	if len(d.xs) > mostPoints {
		d.plotCounts(c, p)
		return
	}
	x, y := p.Transforms(&c)
	radius := min(max(float64(c.Size().X/px)/math.Sqrt(float64(len(d.xs)))/8, 1.6), 3.2)
	for i, class := range d.classes.of {
		glyph := d.classes.glyph(int(class), radius)
		c.DrawGlyph(glyph, vg.Point{X: x(d.xs[i]), Y: y(d.ys[i])})
	}
}

// plotCounts draws a histogram in squares, in which a lone row still shows.
func (d cloud) plotCounts(c draw.Canvas, p *plot.Plot) {
	across, down, kinds := int(c.Size().X/(4*px))+1, int(c.Size().Y/(4*px))+1, len(d.classes.names)
	counts, totals := make([]int32, across*down*kinds), make([]int32, across*down)
	for i, class := range d.classes.of {
		if x, y := p.X.Norm(d.xs[i]), p.Y.Norm(d.ys[i]); x >= 0 && x < 1 && y >= 0 && y < 1 {
			square := int(y*float64(down))*across + int(x*float64(across))
			counts[square*kinds+int(class)]++
			totals[square]++
		}
	}
	most := math.Log(float64(slices.Max(totals)) + 1)
	for square, total := range totals {
		if total > 0 {
			byClass := counts[square*kinds:][:kinds]
			fill := tint(d.classes.colors[slices.Index(byClass, slices.Max(byClass))], 0.35+0.65*math.Log(float64(total))/most)
			x, y := float64(square%across), float64(square/across)
			fillBox(c, fill, box(c.X(x/float64(across)), c.Y(y/float64(down)), c.X((x+1)/float64(across)), c.Y((y+1)/float64(down))))
		}
	}
}
