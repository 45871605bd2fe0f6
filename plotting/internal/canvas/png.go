package canvas

import (
	"image"
	"image/png"
	"io"
	"math"
	"math/cmplx"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
	plotfont "gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A Surface is a canvas that can write out what was drawn on it.
type Surface interface {
	vg.Canvas
	Encode(w io.Writer) error
}

type raster struct {
	pen
	image  *image.RGBA
	shapes vector.Rasterizer
	mask   []uint8
	glyphs sfnt.Buffer
}

// NewPNG returns a surface with so many pixels to the inch. Filling a shape takes
// time in proportion to its bounding box, however jagged it is.
func NewPNG(width, height vg.Length, dpi float64) Surface {
	bounds := image.Rect(0, 0, int(math.Round(width.Dots(dpi))), int(math.Round(height.Dots(dpi))))
	return &raster{pen: newPen(height, dpi/vg.Inch.Points()), image: image.NewRGBA(bounds)}
}

func (r *raster) Encode(w io.Writer) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, paletted(r.image))
}

func (r *raster) Fill(path vg.Path) {
	lines := r.flatten(path)
	if len(lines) == 1 && isBox(lines[0]) {
		// Whole pixels keep the cells of a heat map free of seams.
		a, b := nearestPixel(lines[0][0]), nearestPixel(lines[0][2])
		draw.Draw(r.image, image.Rectangle{a, b}.Canon(), image.NewUniform(r.color), image.Point{}, draw.Over)
		return
	}
	r.fill(lines)
}

// isBox reports whether a closed polyline is an upright rectangle.
func isBox(z []point) bool {
	if len(z) != 5 {
		return false
	}
	b, d := complex(real(z[2]), imag(z[0])), complex(real(z[0]), imag(z[2]))
	return z[1] == b && z[3] == d || z[1] == d && z[3] == b
}

func nearestPixel(z point) image.Point {
	return image.Pt(int(math.Round(real(z))), int(math.Round(imag(z))))
}

func (r *raster) Stroke(path vg.Path) {
	if r.width <= 0 {
		return
	}
	var outlines [][]point
	for _, line := range r.flatten(path) {
		for _, dash := range r.dash(line) {
			outlines = append(outlines, outline(dash, r.length(r.width)))
		}
	}
	r.fill(outlines)
}

// dash cuts a polyline into the dashes of the current pattern.
func (r *raster) dash(line []point) [][]point {
	if len(r.dashes) == 0 || len(line) == 0 {
		return [][]point{line}
	}
	length := func(turn int) float64 { return max(r.length(r.dashes[turn%len(r.dashes)]), 0.1) }
	turn, left := 0, length(0)-r.length(r.phase)
	for ; left <= 0; left += length(turn) {
		turn++
	}
	var dashes [][]point
	at, current := line[0], []point{line[0]}
	for _, next := range line[1:] {
		for cmplx.Abs(next-at) > left {
			at += times(next-at, left/cmplx.Abs(next-at))
			if turn%2 == 0 {
				dashes = append(dashes, append(current, at))
			}
			turn++
			current, left = []point{at}, length(turn)
		}
		left -= cmplx.Abs(next - at)
		at, current = next, append(current, next)
	}
	if turn%2 == 0 {
		dashes = append(dashes, current)
	}
	return dashes
}

// outline returns the polygon that a polyline of some width covers: out along
// one side and back along the other, with bevelled joins.
func outline(line []point, width float64) []point {
	var left, right []point
	for i := 1; i < len(line); i++ {
		if along := line[i] - line[i-1]; along != 0 {
			across := times(along*1i, width/2/cmplx.Abs(along))
			left = append(left, line[i-1]+across, line[i]+across)
			right = append(right, line[i-1]-across, line[i]-across)
		}
	}
	for i := range right {
		left = append(left, right[len(right)-1-i])
	}
	return left
}

func (r *raster) fill(polygons [][]point) {
	var box image.Rectangle
	for _, polygon := range polygons {
		for _, z := range polygon {
			if !(math.Abs(real(z))+math.Abs(imag(z)) < 1e6) {
				return // not a place on any page
			}
			box = box.Union(image.Rect(-1, -1, 1, 1).Add(nearestPixel(z)))
		}
	}
	if box = box.Intersect(r.image.Rect); box.Empty() {
		return
	}
	r.shapes.Reset(box.Dx(), box.Dy())
	for _, polygon := range polygons {
		for i, z := range polygon {
			x, y := float32(real(z)-float64(box.Min.X)), float32(imag(z)-float64(box.Min.Y))
			if i == 0 {
				r.shapes.MoveTo(x, y)
			} else {
				r.shapes.LineTo(x, y)
			}
		}
		r.shapes.ClosePath()
	}
	// Most of a line's box is empty. Compositing through a mask skips that part.
	r.mask = append(r.mask[:0], make([]uint8, box.Dx()*box.Dy())...)
	mask := &image.Alpha{Pix: r.mask, Stride: box.Dx(), Rect: r.shapes.Bounds()}
	r.shapes.DrawOp = draw.Src
	r.shapes.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	draw.DrawMask(r.image, box, image.NewUniform(r.color), image.Point{}, mask, image.Point{}, draw.Over)
}

// FillString fills the outlines of the glyphs. The font fails only on one that has no outline to draw.
func (r *raster) FillString(face plotfont.Face, at vg.Point, text string) {
	if !suffices(face, text) {
		outlines, _ := typesetter().set(face, at, text)
		r.fill(r.flatten(outlines))
		return
	}
	em := fixed.Int26_6(face.Face.UnitsPerEm())
	unit := face.Font.Size / vg.Length(em)
	place := func(p fixed.Point26_6) vg.Point {
		return vg.Point{X: at.X + vg.Length(p.X)*unit, Y: at.Y - vg.Length(p.Y)*unit}
	}
	var path vg.Path
	var previous sfnt.GlyphIndex
	for _, char := range text {
		glyph, _ := face.Face.GlyphIndex(&r.glyphs, char)
		kern, _ := face.Face.Kern(&r.glyphs, previous, glyph, em, font.HintingNone)
		at.X += vg.Length(kern) * unit
		segments, _ := face.Face.LoadGlyph(&r.glyphs, glyph, em, nil)
		for _, s := range segments {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(place(s.Args[0]))
			case sfnt.SegmentOpLineTo:
				path.Line(place(s.Args[0]))
			case sfnt.SegmentOpQuadTo:
				path.QuadTo(place(s.Args[0]), place(s.Args[1]))
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(place(s.Args[0]), place(s.Args[1]), place(s.Args[2]))
			}
		}
		advance, _ := face.Face.GlyphAdvance(&r.glyphs, glyph, em, font.HintingNone)
		at.X += vg.Length(advance) * unit
		previous = glyph
	}
	r.fill(r.flatten(path))
}

func (r *raster) DrawImage(rect vg.Rectangle, img image.Image) {
	bounds := img.Bounds()
	right := times(r.ex, rect.Size().X.Points()/float64(bounds.Dx()))
	down := times(r.ey, -rect.Size().Y.Points()/float64(bounds.Dy()))
	corner := r.device(vg.Point{X: rect.Min.X, Y: rect.Max.Y}) - times(right, float64(bounds.Min.X)) - times(down, float64(bounds.Min.Y))
	draw.ApproxBiLinear.Transform(r.image,
		f64.Aff3{real(right), real(down), real(corner), imag(right), imag(down), imag(corner)}, img, bounds, draw.Over, nil)
}
