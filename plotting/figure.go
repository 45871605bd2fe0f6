// Package plotting draws priors, tables, models and fits as figures.
//
// Each function returns a [Figure], a value whose panels are ordinary gonum
// plots. Edit them if you like, then encode or save the figure as PNG, SVG or
// PDF. [Kinds] lists the figures of a fit by name.
//
// Rows, units and layers count from 1 here, as they do on the figures.
package plotting

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
	"github.com/hnfalab/hnfalab/plotting/internal/canvas"
)

// Sizes are in CSS pixels, 96 to the inch.
const (
	MinSize = 100  // of a figure's width and height
	MaxSize = 4000 // likewise
	Density = 2    // a PNG's pixels to one CSS pixel, each way

	defaultWidth = 760
)

// A Figure is a grid of plots under a title.
type Figure struct {
	Title string
	// Notes are sentences under the title: how to read the figure, and what it
	// leaves out. A figure with too little height keeps them for Alt alone.
	Notes []string
	// Legend stands above the panels, where it covers no data.
	Legend []Key
	// Panels holds the plots row by row. A nil plot leaves its place empty.
	Panels [][]*plot.Plot
	// YLabel names a vertical axis that all the panels share.
	YLabel string
	// Alt describes the figure to someone who cannot see it.
	Alt string
	// Width and Height are in CSS pixels.
	Width, Height int

	// The sizes of the grid's tracks. Those not given share the room equally.
	rows, columns []track
	small         bool     // whether it is drawn at smallScale
	fullHeight    int      // that gives both notes and panels their room
	ownNotes      bool     // whether the notes are the caller's, to be drawn at any size
	omitted       []string // what the notes say is left out, in brief

	values []valueSource
	labels []dataset.Label // of the rows that the values belong to
}

// A Key is one entry of a legend.
type Key struct {
	Text  string
	Thumb plot.Thumbnailer
}

// A Format is a kind of file.
type Format string

// The formats.
const (
	PNG Format = "png"
	SVG Format = "svg"
	PDF Format = "pdf"
)

// FormatOf returns the format that a file's extension names.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != PNG && format != SVG && format != PDF {
		return "", fmt.Errorf("cannot tell a figure's format from %q: end the name in .png, .svg or .pdf", path)
	}
	return format, nil
}

// Save writes the figure to a file in the format of its extension. A failure
// leaves any earlier file whole.
func (f *Figure) Save(path string) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return outfile.Figure.Write(path, func(w io.Writer) error { return f.Encode(w, format) })
}

// Encode writes the figure in a format. The same figure gives the same bytes.
func (f *Figure) Encode(w io.Writer, format Format) (err error) {
	if err := checkSize(f.Width, f.Height); err != nil {
		return err
	}
	// gonum/plot reports what it cannot draw, such as zero on a log axis in an
	// edited panel, by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot draw the figure %q: %v", f.Title, cause)
		}
	}()
	width, height := vg.Length(f.Width)*px, vg.Length(f.Height)*px
	var surface canvas.Surface
	switch format {
	case PNG:
		surface = canvas.NewPNG(width, height, 96*Density)
	case SVG:
		surface = canvas.NewSVG(width, height, f.Title, f.Alt)
	case PDF:
		surface = canvas.NewPDF(width, height, f.Title, f.Alt)
	default:
		return fmt.Errorf("unknown figure format %q: choose png, svg or pdf", format)
	}
	if err := f.Draw(draw.NewCanvas(surface, width, height)); err != nil {
		return err
	}
	return surface.Encode(w)
}

// Draw draws the figure to fill any gonum canvas. It fails if the canvas has no
// room for the panels.
func (f *Figure) Draw(c draw.Canvas) error {
	// An opaque page keeps the figure readable in a dark theme.
	fillBox(c, color.White, c.Rectangle)
	edge := margin
	if f.small {
		edge = margin / 2 // the page around it has margins of its own
		c.Push()
		defer c.Pop()
		c.Scale(smallScale, smallScale)
		c.Min, c.Max = c.Min.Scale(1/smallScale), c.Max.Scale(1/smallScale)
	}
	c = draw.Crop(c, margin, -edge, edge, -edge)
	h := f.heading(c.Size().X)
	if tight := f.Height < f.fullHeight || f.small; tight && !f.ownNotes && h.height() > c.Size().Y/6 {
		h = f.briefHeading(c.Size().X)
	}
	c.Max.Y -= h.draw(c)
	style := textStyle(textSize, ink)
	style.Rotation, style.XAlign, style.YAlign = quarterTurn, draw.XCenter, draw.YTop
	for _, line := range fold(style, f.YLabel, c.Size().Y) {
		c.FillText(style, vg.Point{X: c.Min.X - 5*px, Y: c.Center().Y}, line)
		c.Min.X += lineHeight - 2*px
	}
	return f.drawPanels(c)
}

func checkSize(width, height int) error {
	if min(width, height) < MinSize || max(width, height) > MaxSize {
		return fmt.Errorf("a figure's width and height must be from %d to %d pixels, not %d by %d", MinSize, MaxSize, width, height)
	}
	return nil
}

// finish sizes the figure, by default to give the panels so many pixels of
// height, and writes its text alternative around a sentence on what they show.
func (f *Figure) finish(o Options, panelsHeight int, shows string) (*Figure, error) {
	f.Width, f.small = cmp.Or(o.Width, defaultWidth), o.scale() == smallScale
	above := f.heading(vg.Length(f.Width)*px-2*margin).height() + 2*margin
	f.fullHeight = min(max(panelsHeight+int(above/px), MinSize), MaxSize)
	f.Height = cmp.Or(o.Height, f.fullHeight)
	f.Alt = plain(strings.Join(append([]string{f.Title + ".", shows}, f.Notes...), " "))
	if err := checkSize(f.Width, f.Height); err != nil {
		return nil, err
	}
	return f, nil
}

// statement returns a figure that says why there is nothing to draw.
func statement(title, text string, o Options) (*Figure, error) {
	f := &Figure{Title: title, Panels: [][]*plot.Plot{{textPanel("", text)}}}
	return f.finish(o, 70, text)
}
