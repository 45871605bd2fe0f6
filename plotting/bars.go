package plotting

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// barPitch is the height, in pixels, that a figure allows for one bar.
const barPitch = 17

// A bar is one named value of a bar chart.
type bar struct {
	name  string
	value float64 // NaN draws no bar
	text  string  // written at its end
	color color.Color
}

// barPanel draws horizontal bars from the top down, with room for at least so
// many, so that panels side by side have bars of one thickness.
func (f *Figure) barPanel(title, xLabel string, bars []bar, slots int) *plot.Plot {
	p := NewPanel(title, xLabel, "")
	names := make([]string, len(bars))
	p.X.Min, p.X.Max = 0, 0
	for i, b := range bars {
		f.record(title, xLabel, named(b.name, b.value))
		if names[i] = b.name; finite(b.value) {
			p.X.Min, p.X.Max = min(p.X.Min, b.value), max(p.X.Max, b.value)
		}
	}
	if p.X.Max == 0 {
		p.X.Max = 1
	}
	nameRows(p, names)
	p.Y.Max = max(p.Y.Max, float64(slots)+0.5)
	p.Add(gridLines, barChart(bars))
	return p
}

type barChart []bar

const barTextGap = 4 * px

func (bars barChart) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for i, b := range bars {
		place, end := float64(i+1), x(0)
		if finite(b.value) && b.value != 0 {
			tip := min(x(b.value), c.Max.X)
			fillBox(c, b.color, box(x(0), y(place+0.36), tip, y(place-0.36)))
			end = max(end, tip)
		}
		if y(0)-y(1) >= tickSize {
			write(c, textStyle(tickSize, faint), vg.Point{X: end + barTextGap, Y: y(place)}, b.text)
		}
	}
}

// GlyphBoxes keeps room for the texts at the ends of the bars.
func (bars barChart) GlyphBoxes(p *plot.Plot) []plot.GlyphBox {
	var boxes []plot.GlyphBox
	for _, b := range bars {
		if b.value > 0 {
			boxes = append(boxes, plot.GlyphBox{X: min(p.X.Norm(b.value), 1), Rectangle: box(0, 0, barTextGap+textStyle(tickSize, faint).Width(b.text), 0)})
		}
	}
	return boxes
}
