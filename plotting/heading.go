package plotting

import (
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	titleHeight = 21 * px
	thumbWidth  = 20 * px
)

// A heading is what stands above a figure's panels, broken into lines.
type heading struct {
	title, notes []string
	legend       [][]Key
}

func (f *Figure) heading(width vg.Length) heading {
	h := heading{
		title: wrap(bold(textStyle(titleSize, ink)), f.Title, width),
		notes: wrap(textStyle(textSize, faint), strings.Join(f.Notes, " "), width),
	}
	used := width
	for _, key := range f.Legend {
		key.Text = shorten(textStyle(textSize, ink), key.Text, min(width-2*thumbWidth, 330*px))
		if used += key.width(); used > width {
			h.legend, used = append(h.legend, nil), key.width()
		}
		h.legend[len(h.legend)-1] = append(h.legend[len(h.legend)-1], key)
	}
	return h
}

func (k Key) width() vg.Length {
	return thumbWidth + textStyle(textSize, ink).Width(k.Text) + 20*px
}

func (h heading) height() vg.Length {
	height := vg.Length(len(h.title))*titleHeight + vg.Length(len(h.notes))*lineHeight + vg.Length(len(h.legend))*titleHeight
	if height > 0 {
		height += 6 * px
	}
	return height
}

// draw draws the heading at the top of c and returns its height.
func (h heading) draw(c draw.Canvas) vg.Length {
	y := c.Max.Y
	for _, line := range h.title {
		write(c, bold(textStyle(titleSize, ink)), vg.Point{X: c.Min.X, Y: y - titleSize/2}, line)
		y -= titleHeight
	}
	for _, line := range h.notes {
		write(c, textStyle(textSize, faint), vg.Point{X: c.Min.X, Y: y - textSize/2}, line)
		y -= lineHeight
	}
	for _, line := range h.legend {
		at := vg.Point{X: c.Min.X, Y: y - titleHeight/2}
		for _, key := range line {
			if key.Thumb != nil {
				key.Thumb.Thumbnail(&draw.Canvas{Canvas: c.Canvas, Rectangle: box(at.X, at.Y-5*px, at.X+thumbWidth, at.Y+5*px)})
			}
			write(c, textStyle(textSize, ink), vg.Point{X: at.X + thumbWidth + 5*px, Y: at.Y}, key.Text)
			at.X += key.width()
		}
		y -= titleHeight
	}
	return h.height()
}
