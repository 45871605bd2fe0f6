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

const (
	tileGap     = 6 * px
	tileCaption = 14 * px
)

// weightImages draws the weights into the data as images, in the data's own
// units: a mosaic for each matrix, over its scale.
func (f *Figure) weightImages(fit *hnfa.Fit, maps []weightMap, o Options) (*Figure, error) {
	all := len(maps)
	if maps = slices.DeleteFunc(maps, func(m weightMap) bool { return m.To != 1 }); len(maps) == 0 {
		return nil, fmt.Errorf("those sources have no weights into the data, so they make no image of %d by %d", o.Shape.Height, o.Shape.Width)
	}
	f.note("Each image has %d by %d of the table's columns, row by row. Red raises a mean or a standard deviation, and blue lowers it.",
		o.Shape.Height, o.Shape.Width)
	if len(maps) < all {
		f.note("Weights between hidden layers make no images, and are left out.")
	}
	maps = firstPanels(f, maps, o.down(40, 200, len(maps)))
	width := vg.Length(defaultWidth) * px
	if o.Width != 0 {
		width = vg.Length(o.Width) * px
	}
	width -= 4 * margin
	aspect := vg.Length(o.Shape.Height) / vg.Length(o.Shape.Width)
	height, images := 0, 0
	for _, m := range maps {
		f.recordWeights(m, fit.Columns())
		n := len(m.sources)
		across := min(n, max(int(width/(72*px)*vg.Length(math.Sqrt(float64(aspect)))), 1))
		down := (n + across - 1) / across
		across = (n + down - 1) / down
		tile := min(width/vg.Length(across)*aspect, 120*px)
		pixels := float64(vg.Length(down) * (tile + tileCaption) / px)
		f.Panels = append(f.Panels,
			[]*plot.Plot{drawing(m.title(), func(c draw.Canvas) { m.drawMosaic(c, o.Shape) })},
			[]*plot.Plot{m.colorBar("change in mean, in the table's units")})
		f.rows = append(f.rows, track{share: pixels}, track{fixed: colorBarHeight})
		height, images = height+int(pixels)+78, images+n
	}
	return f.finish(o, height, count(images, "image")+" of weights.")
}

// drawMosaic draws an image for each source, with square pixels, in the
// arrangement that makes them largest.
func (m weightMap) drawMosaic(c draw.Canvas, shape Shape) {
	n := len(m.sources)
	var pixel vg.Length
	across := n
	for try := 1; try <= n; try++ {
		down := (n + try - 1) / try
		size := min(((c.Size().X+tileGap)/vg.Length(try)-tileGap)/vg.Length(shape.Width),
			(c.Size().Y/vg.Length(down)-tileGap-tileCaption)/vg.Length(shape.Height))
		if size > pixel {
			pixel, across = size, try
		}
	}
	width, height, limit := pixel*vg.Length(shape.Width), pixel*vg.Length(shape.Height), m.limit()
	for i, s := range m.sources {
		left := c.Min.X + vg.Length(i%across)*(width+tileGap)
		top := c.Max.Y - vg.Length(i/across)*(height+tileGap+tileCaption) - tileCaption
		if caption := textStyle(tickSize, ink); caption.Width(s.String()) < width+tileGap {
			write(c, caption, vg.Point{X: left, Y: top + tileCaption/2}, s.String())
		}
		for _, target := range m.targets {
			x, y := left+pixel*vg.Length(target%shape.Width), top-pixel*vg.Length(target/shape.Width)
			fillBox(c, diverging.at(0.5+m.at(target, s)/limit/2), box(x, y-pixel, x+pixel, y))
		}
		c.SetLineStyle(stroke(tint(grey, 0.6), 0.6))
		c.Stroke(box(left, top-height, left+width, top).Path())
	}
}
