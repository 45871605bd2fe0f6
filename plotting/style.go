package plotting

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/plotting/internal/canvas"
)

const (
	px = vg.Inch / 96

	margin      = 10 * px
	titleSize   = 15 * px
	textSize    = 12 * px
	tickSize    = 11 * px
	lineHeight  = 16 * px
	quarterTurn = math.Pi / 2
)

var (
	ink   = rgb(0x222222)
	faint = rgb(0x5f5f5f)
	grey  = rgb(0x999999)
	rule  = rgb(0xe6e6e6)
	white = rgb(0xffffff)

	// Okabe and Ito's colours, less their yellow, which are safe for the common
	// kinds of colour blindness; then three of Paul Tol's, and a brown.
	palette = []color.NRGBA{
		rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00),
		rgb(0x56b4e9), rgb(0x332288), rgb(0x999933), rgb(0x882255), rgb(0x663300),
	}
	blue, orange = palette[0], palette[1]

	// Cynthia Brewer's RdBu, from negative to positive.
	diverging = ramp{rgb(0x053061), rgb(0x2166ac), rgb(0x4393c3), rgb(0x92c5de), rgb(0xd1e5f0), rgb(0xf7f7f7),
		rgb(0xfddbc7), rgb(0xf4a582), rgb(0xd6604d), rgb(0xb2182b), rgb(0x67001f)}
	// Viridis, stopping short of the yellow that white would swallow.
	sequential = ramp{rgb(0x440154), rgb(0x3e4a89), rgb(0x26828e), rgb(0x35b779), rgb(0xb5de2b)}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// sourceColor is the colour of a unit, counted from 0, in every figure. Each layer
// starts further along the palette, so that small layers share no colour.
func sourceColor(layer, unit int) color.NRGBA { return palette[(unit+6*(layer-2))%len(palette)] }

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// A ramp is a scale of colours through evenly spaced stops.
type ramp []color.NRGBA

// at returns the colour at t in [0, 1].
func (r ramp) at(t float64) color.NRGBA {
	if math.IsNaN(t) {
		return grey
	}
	t = min(max(t, 0), 1) * float64(len(r)-1)
	i := min(int(t), len(r)-2)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (t-float64(i))*(float64(b)-float64(a)) + 0.5) }
	return color.NRGBA{R: mix(r[i].R, r[i+1].R), G: mix(r[i].G, r[i+1].G), B: mix(r[i].B, r[i+1].B), A: 255}
}

// tint mixes a colour with white, keeping the given part of it.
func tint(c color.NRGBA, part float64) color.NRGBA { return ramp{white, c}.at(part) }

func stroke(c color.Color, pixels float64) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: vg.Length(pixels) * px}
}

func dashed(style draw.LineStyle) draw.LineStyle {
	style.Dashes = []vg.Length{4 * px, 3 * px}
	return style
}

// NewPanel returns an empty plot in the style of these figures, for one of your own.
func NewPanel(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text, p.Title.TextStyle = title, bold(textStyle(textSize, ink))
	p.Legend.TextStyle.Font = textStyle(textSize, ink).Font
	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle.Font, a.Label.TextStyle.Color, a.Label.Padding = textStyle(textSize, ink).Font, ink, 3*px
		a.Label.TextStyle.Handler, a.Tick.Label.Handler = canvas.Text, canvas.Text
		a.Tick.Label.Font, a.Tick.Label.Color = textStyle(tickSize, faint).Font, faint
		a.LineStyle, a.Tick.LineStyle, a.Tick.Length = stroke(grey, 1), stroke(grey, 1), 4*px
		a.Padding = 3 * px
		a.Tick.Marker = ticker(linearTicks)
	}
	return p
}

// hideAxis removes an axis's line, ticks and the room for them.
func hideAxis(a *plot.Axis) {
	a.Width, a.Padding, a.Tick.Marker = 0, 0, plot.ConstantTicks(nil)
}

// A painter is a plotter made of a function.
type painter func(c draw.Canvas, p *plot.Plot)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) { paint(c, p) }

// drawing returns a panel with no axes, which paint fills.
func drawing(title string, paint func(c draw.Canvas)) *plot.Plot {
	p := NewPanel(title, "", "")
	hideAxis(&p.X)
	hideAxis(&p.Y)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	p.Add(painter(func(c draw.Canvas, _ *plot.Plot) { paint(c) }))
	return p
}

// textPanel returns a panel that holds a few words in place of data.
func textPanel(title, text string) *plot.Plot {
	return drawing(title, func(c draw.Canvas) {
		fillBox(c, tint(rule, 0.4), c.Rectangle)
		style := centred(textStyle(textSize, ink))
		lines := wrap(style, text, c.Size().X-2*margin)
		for i, line := range lines {
			write(c, style, c.Center().Add(vg.Point{Y: lineHeight * (vg.Length(len(lines)-1)/2 - vg.Length(i))}), line)
		}
	})
}

// level returns a horizontal line of reference, drawn if it is within range.
func level(y float64) plot.Plotter {
	return painter(func(c draw.Canvas, p *plot.Plot) {
		if at := c.Y(p.Y.Norm(y)); c.ContainsY(at) {
			c.StrokeLine2(stroke(tint(grey, 0.55), 1), c.Min.X, at, c.Max.X, at)
		}
	})
}

func box(x0, y0, x1, y1 vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: x0, Y: y0}, Max: vg.Point{X: x1, Y: y1}}
}

func fillBox(c draw.Canvas, fill color.Color, r vg.Rectangle) {
	c.SetColor(fill)
	c.Fill(r.Path())
}

// A swatch is the thumbnail of an area, a line or both.
type swatch struct {
	fill color.Color
	line draw.LineStyle
}

func (s swatch) Thumbnail(c *draw.Canvas) {
	if s.fill != nil {
		fillBox(*c, s.fill, c.Rectangle)
	}
	if s.line.Width > 0 {
		c.StrokeLine2(s.line, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	}
}
