package plotting

import (
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	titleHeight  = 21 * px
	legendHeight = 18 * px
	thumbWidth   = 16 * px
)

// A heading is what stands above a figure's panels, broken into lines.
type heading struct {
	title, notes []string
	aside        string // after the title, on its line
	legend       [][]Key
}

func (f *Figure) heading(width vg.Length) heading {
	h := heading{
		title: wrap(bold(textStyle(titleSize, ink)), f.Title, width),
		notes: wrap(textStyle(textSize, faint), strings.Join(f.Notes, " "), width),
	}
	used := width
	for _, key := range f.Legend {
		key.Text = shorten(textStyle(textSize, ink), key.Text, width-2*thumbWidth)
		if used += key.width(); used > width {
			h.legend, used = append(h.legend, nil), key.width()
		}
		h.legend[len(h.legend)-1] = append(h.legend[len(h.legend)-1], key)
	}
	return h
}

// briefHeading has no notes, but still says what the figure leaves out.
func (f *Figure) briefHeading(width vg.Length) heading {
	h, style, omitted := f.heading(width), textStyle(textSize, faint), strings.Join(f.omitted, ", ")
	if len(h.title) == 1 && h.asideAt()+style.Width(omitted) <= width {
		h.notes, h.aside = nil, omitted
	} else {
		h.notes = wrap(style, omitted, width)
	}
	return h
}

func (h heading) asideAt() vg.Length {
	return bold(textStyle(titleSize, ink)).Width(h.title[0]) + 10*px
}

func (k Key) width() vg.Length {
	return thumbWidth + textStyle(textSize, ink).Width(k.Text) + 18*px
}

func (h heading) height() vg.Length {
	height := vg.Length(len(h.title))*titleHeight + vg.Length(len(h.notes))*lineHeight + vg.Length(len(h.legend))*legendHeight
	if height > 0 {
		height += 6 * px
	}
	return height
}

// draw draws the heading at the top of c and returns its height.
func (h heading) draw(c draw.Canvas) vg.Length {
	y := c.Max.Y
	if h.aside != "" {
		write(c, textStyle(textSize, faint), vg.Point{X: c.Min.X + h.asideAt(), Y: y - titleSize/2 - 0.35*(titleSize-textSize)}, h.aside)
	}
	for _, line := range h.title {
		write(c, bold(textStyle(titleSize, ink)), vg.Point{X: c.Min.X, Y: y - titleSize/2}, line)
		y -= titleHeight
	}
	for _, line := range h.notes {
		write(c, textStyle(textSize, faint), vg.Point{X: c.Min.X, Y: y - textSize/2}, line)
		y -= lineHeight
	}
	for _, line := range h.legend {
		at := vg.Point{X: c.Min.X, Y: y - legendHeight/2}
		for _, key := range line {
			if key.Thumb != nil {
				key.Thumb.Thumbnail(&draw.Canvas{Canvas: c.Canvas, Rectangle: box(at.X, at.Y-5*px, at.X+thumbWidth, at.Y+5*px)})
			}
			write(c, textStyle(textSize, ink), vg.Point{X: at.X + thumbWidth + 5*px, Y: at.Y}, key.Text)
			at.X += key.width()
		}
		y -= legendHeight
	}
	return h.height()
}
