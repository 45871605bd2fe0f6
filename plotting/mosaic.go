package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	tileGap     = 6 * px
	tileCaption = 14 * px
)

func checkShape(columns int, o Options) error {
	if len(o.Columns) > 0 {
		return errors.New("an image shows every column: give a shape or columns, not both")
	}
	if s := o.Shape; s.Height < 1 || s.Width < 1 || columns%s.Height != 0 || columns/s.Height != s.Width {
		return fmt.Errorf("an image of %d by %d does not have the table's %s for pixels", s.Height, s.Width, count(columns, "column"))
	}
	return nil
}

// A tile is one small image. One without pixels leaves its place empty.
type tile struct {
	caption string
	pixels  []color.NRGBA // row by row
}

// A mosaic is a panel of tiles.
type mosaic struct {
	title  string
	tiles  []tile
	across int // how many stand in a row; 0 for the number that makes them largest
}

// addMosaic adds a mosaic as a row of panels, and returns the height that it asks for.
func (f *Figure) addMosaic(m mosaic, o Options) int {
	width := vg.Length(cmp.Or(o.Width, defaultWidth))*px - 4*margin
	n, aspect, across := len(m.tiles), vg.Length(o.Shape.Height)/vg.Length(o.Shape.Width), m.across
	if across == 0 {
		size := 72 * px
		if n > maxPanels {
			size = 44 * px
		}
		across = min(n, max(int(width/size*vg.Length(math.Sqrt(float64(aspect)))), 1))
		down := (n + across - 1) / across
		across = (n + down - 1) / down
	}
	down := (n + across - 1) / across
	pixels := float64(vg.Length(down) * (min(width/vg.Length(across)*aspect, 120*px) + tileCaption) / px)
	f.Panels = append(f.Panels, []*plot.Plot{drawing(m.title, func(c draw.Canvas) { m.draw(c, o.Shape) })})
	f.rows = append(f.rows, track{share: pixels})
	return int(pixels) + 26
}

// addScale adds a colour bar as a row of panels, and returns the height that it asks for.
func (f *Figure) addScale(bar *plot.Plot) int {
	f.Panels, f.rows = append(f.Panels, []*plot.Plot{bar}), append(f.rows, track{fixed: colorBarHeight})
	return 52
}

// draw gives the tiles square pixels.
func (m mosaic) draw(c draw.Canvas, shape Shape) {
	n := len(m.tiles)
	var pixel vg.Length
	across := cmp.Or(m.across, n)
	for try := max(m.across, 1); try <= cmp.Or(m.across, n); try++ {
		down := (n + try - 1) / try
		size := min(((c.Size().X+tileGap)/vg.Length(try)-tileGap)/vg.Length(shape.Width),
			(c.Size().Y/vg.Length(down)-tileGap-tileCaption)/vg.Length(shape.Height))
		if size > pixel {
			pixel, across = size, try
		}
	}
	width, height := pixel*vg.Length(shape.Width), pixel*vg.Length(shape.Height)
	for i, t := range m.tiles {
		left := c.Min.X + vg.Length(i%across)*(width+tileGap)
		top := c.Max.Y - vg.Length(i/across)*(height+tileGap+tileCaption) - tileCaption
		if caption := textStyle(tickSize, ink); caption.Width(t.caption) < width+tileGap {
			write(c, caption, vg.Point{X: left, Y: top + tileCaption/2}, t.caption)
		}
		for k, fill := range t.pixels { // each reaches under the next, so that no seams show
			x, y := left+pixel*vg.Length(k%shape.Width), top-pixel*vg.Length(k/shape.Width)
			fillBox(c, fill, box(x, max(y-2*pixel, top-height), min(x+2*pixel, left+width), y))
		}
		if t.pixels != nil {
			c.SetLineStyle(stroke(tint(grey, 0.6), 0.6))
			c.Stroke(box(left, top-height, left+width, top).Path())
		}
	}
}

// colorBar returns the scale of some colours, as a panel.
func colorBar(colors ramp, low, high float64, label string) *plot.Plot {
	p := NewPanel("", label, "")
	hideAxis(&p.Y)
	p.X.Min, p.X.Max, p.X.Padding = low, high, 0
	p.Add(painter(func(c draw.Canvas, _ *plot.Plot) {
		const steps = 64
		for i := range steps { // each covers the rest, so that no seams show
			fillBox(c, colors.at((float64(i)+0.5)/steps), box(c.X(float64(i)/steps), c.Min.Y, c.Max.X, c.Max.Y))
		}
	}))
	return p
}
