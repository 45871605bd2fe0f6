package plotting

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

var linkStyles = map[hnfa.Matrix]draw.LineStyle{hnfa.A: stroke(ink, 1.4), hnfa.B: dashed(stroke(ink, 1.4))}

// Diagram draws the layers of a model as declared, and the weights between them.
func Diagram(m *hnfa.Model, o Options) (*Figure, error) {
	s, err := m.Outline()
	if err != nil {
		return nil, err
	}
	return network{Structure: s}.figure("The model as declared", o)
}

// Structure draws the network that a fit learnt.
func Structure(fit *hnfa.Fit, o Options) (*Figure, error) {
	return network{fit.Structure(), true}.figure("The network that was learnt", o)
}

// A network is a structure to draw, before or after learning.
type network struct {
	hnfa.Structure
	learnt bool
}

func (n network) figure(title string, o Options) (*Figure, error) {
	if n.Inputs != nil {
		n.Layers = append(n.Layers, *n.Inputs)
	}
	f := &Figure{Title: title, Panels: [][]*plot.Plot{{drawing("", n.draw)}}}
	for _, key := range []struct {
		matrix hnfa.Matrix
		text   string
	}{{hnfa.A, "A: weights to means"}, {hnfa.B, "B: weights to variance neurons"}} {
		if slices.ContainsFunc(n.Links, func(l hnfa.Link) bool { return l.Matrix == key.matrix }) {
			f.Legend = append(f.Legend, Key{key.text, swatch{line: linkStyles[key.matrix]}})
		}
	}
	var shows []string
	for _, l := range n.Layers {
		shows = append(shows, layerName(l)+": "+n.describe(l)+".")
		f.record("layers", "units", named(layerName(l), float64(l.Units)))
	}
	if n.learnt && slices.ContainsFunc(n.Layers, func(l hnfa.LayerInfo) bool { return l.Units < l.Declared }) {
		f.note("Hollow units were allowed but not kept.")
	}
	for _, l := range n.Links {
		shows = append(shows, fmt.Sprintf("%s joins layer %d to layer %d.", l.Matrix, l.From, l.To))
	}
	if o.Width == 0 {
		o.Width = 620
	}
	return f.finish(o, 100*len(n.Layers)-36, strings.Join(shows, " "))
}

// layerName is "Layer 2", followed by the layer's own name if it has one.
func layerName(l hnfa.LayerInfo) string {
	name := fmt.Sprint("Layer ", l.Number)
	if l.Name == "" || strings.EqualFold(l.Name, name) {
		return name
	}
	return name + " (" + brief(l.Name) + ")"
}

func (n network) areInputs(l hnfa.LayerInfo) bool {
	return n.Inputs != nil && l.Number == n.Inputs.Number
}

func (n network) describe(l hnfa.LayerInfo) string {
	var text string
	switch noun := fmt.Sprint(l.Activation, " unit"); {
	case n.areInputs(l) && l.Units == 0:
		text = "the table's inputs"
	case n.areInputs(l):
		text = count(l.Units, "input")
	case l.Number == 1 && l.Units == 0:
		text = "the table's columns"
	case l.Number == 1:
		text = count(l.Units, "column")
	case n.learnt && l.Units < l.Declared:
		text = fmt.Sprintf("%d of %s", l.Units, count(l.Declared, noun))
	default:
		text = count(l.Units, noun)
	}
	if l.VarianceNeurons {
		text += ", with variance neurons"
	}
	return text
}

func (n network) draw(c draw.Canvas) {
	c = draw.Crop(c, px, -px, px, -px)
	height := min(62*px, c.Size().Y/(1.3*vg.Length(len(n.Layers))-0.3))
	half := min(190*px, 0.42*c.Size().X)
	frames := make([]vg.Rectangle, len(n.Layers))
	for i, l := range n.Layers {
		y := c.Min.Y + (c.Size().Y-height)*vg.Length(i)/vg.Length(max(len(n.Layers)-1, 1))
		frames[i] = box(c.Center().X-half, y, c.Center().X+half, y+height)
		n.drawLayer(draw.Canvas{Canvas: c.Canvas, Rectangle: frames[i]}, l)
	}
	// A runs down the left and B down the right. A link that skips layers takes
	// a lane beside them, the shortest nearest.
	for matrix, side := range []vg.Length{-1, 1} {
		links := slices.DeleteFunc(slices.Clone(n.Links), func(l hnfa.Link) bool { return (l.Matrix == hnfa.B) != (matrix == 1) })
		slices.SortStableFunc(links, func(a, b hnfa.Link) int { return (a.From - a.To) - (b.From - b.To) })
		lane, laneWidth := vg.Length(0), min(28*px, (c.Size().X/2-half)/vg.Length(len(links)+1))
		for _, l := range links {
			from, to := frames[l.From-1], frames[l.To-1]
			x := c.Center().X + side*half/2
			path := []vg.Point{{X: x, Y: from.Min.Y}, {X: x, Y: to.Max.Y}}
			if l.From > l.To+1 {
				lane += laneWidth
				edge := c.Center().X + side*half
				x = edge + side*(lane+laneWidth/2)
				leave, arrive := from.Min.Y+height/4, to.Max.Y-height/2
				path = []vg.Point{{X: edge, Y: leave}, {X: x, Y: leave}, {X: x, Y: arrive}, {X: edge, Y: arrive}}
			}
			drawArrow(c, linkStyles[l.Matrix], path)
			if top, bottom := path[0].Y, path[len(path)-1].Y; top-bottom > textSize && (l.From == l.To+1 || laneWidth > 20*px) {
				write(c, centred(textStyle(textSize, ink)), vg.Point{X: x + side*11*px, Y: (top + bottom) / 2}, string(l.Matrix))
			}
		}
	}
}

func (n network) drawLayer(c draw.Canvas, l hnfa.LayerInfo) {
	fillBox(c, tint(rule, 0.4), c.Rectangle)
	c.SetLineStyle(stroke(grey, 1))
	c.Stroke(c.Path())
	middle, room := c.Center(), c.Size().X-margin
	name, text := centred(bold(textStyle(textSize, ink))), centred(textStyle(tickSize, ink))
	if c.Size().Y < 50*px { // no room for the units
		lines := fold(text, layerName(l)+": "+n.describe(l), room)
		if c.Size().Y < 2*tickSize+4*px {
			lines = []string{shorten(text, strings.Join(lines, " "), room)}
		}
		for i, line := range lines {
			write(c, text, middle.Add(vg.Point{Y: (tickSize + 2*px) * (vg.Length(len(lines)-1)/2 - vg.Length(i))}), line)
		}
		return
	}
	slots := min(max(l.Units, l.Declared), int(room/(5*px)))
	if slots == 0 {
		middle.Y -= 8 * px
	}
	write(c, name, middle.Add(vg.Point{Y: 17 * px}), shorten(name, layerName(l), room))
	write(c, text, middle.Add(vg.Point{Y: 1 * px}), shorten(text, n.describe(l), room))
	if slots < max(l.Units, l.Declared) {
		return // a part of the units would mislead
	}
	pitch := min(14*px, room/vg.Length(slots))
	for unit := range slots {
		glyph := dot(sourceColor(max(l.Number, 2), unit), 0.36*float64(pitch/px))
		switch {
		case l.Number == 1 || n.areInputs(l) || !n.learnt:
			glyph.Color = grey
		case unit >= l.Units:
			glyph.Color, glyph.Shape = grey, draw.RingGlyph{}
		}
		c.DrawGlyph(glyph, middle.Add(vg.Point{X: pitch * (vg.Length(unit) - vg.Length(slots-1)/2), Y: -17 * px}))
	}
}

func drawArrow(c draw.Canvas, style draw.LineStyle, path []vg.Point) {
	tip := path[len(path)-1]
	back := path[len(path)-2].Sub(tip)
	back = back.Scale(7 * px / vg.Length(math.Hypot(back.X.Points(), back.Y.Points())))
	base, wing := tip.Add(back), vg.Point{X: -back.Y / 2, Y: back.X / 2}
	c.StrokeLines(style, append(slices.Clone(path[:len(path)-1]), base))
	c.FillPolygon(style.Color, []vg.Point{tip, base.Add(wing), base.Sub(wing)})
}
