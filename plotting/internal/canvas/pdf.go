package canvas

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"math"
	"math/cmplx"
	"strconv"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

type pdf struct {
	pen
	doc    *fpdf.Fpdf
	fonts  map[string]bool
	images int
}

// NewPDF returns a surface of one page, whose text is Unicode in embedded fonts.
func NewPDF(width, height vg.Length, title, description string) Surface {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	doc.SetTitle(strings.Map(basicPlane, title), true)
	doc.SetSubject(strings.Map(basicPlane, description), true)
	// Fixed dates and order make the same figure the same file.
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCatalogSort(true)
	doc.SetLineJoinStyle("bevel")
	doc.AddPage()
	return &pdf{pen: newPen(height, 1), doc: doc, fonts: map[string]bool{}}
}

// basicPlane replaces the characters that fpdf cannot encode.
func basicPlane(char rune) rune {
	if char > 0xFFFF {
		return '□'
	}
	return char
}

func (p *pdf) Encode(w io.Writer) error { return p.doc.Output(w) }

func (p *pdf) Fill(path vg.Path) {
	p.doc.SetFillColor(p.ink())
	p.trace(path, "F")
}

func (p *pdf) Stroke(path vg.Path) {
	if p.width <= 0 {
		return
	}
	dashes := make([]float64, len(p.dashes))
	for i, dash := range p.dashes {
		dashes[i] = p.length(dash)
	}
	p.doc.SetDashPattern(dashes, p.length(p.phase))
	p.doc.SetLineWidth(p.length(p.width))
	p.doc.SetDrawColor(p.ink())
	p.trace(path, "D")
}

// ink sets the opacity of the current colour and returns the rest of it.
func (p *pdf) ink() (r, g, b int) {
	p.doc.SetAlpha(float64(p.color.A)/255, "Normal")
	return int(p.color.R), int(p.color.G), int(p.color.B)
}

func (p *pdf) trace(path vg.Path, style string) {
	for _, line := range p.flatten(path) {
		for i, z := range line {
			if i == 0 {
				p.doc.MoveTo(real(z), imag(z))
			} else {
				p.doc.LineTo(real(z), imag(z))
			}
		}
	}
	p.doc.DrawPath(style)
}

// FillString embeds the face. A line that needs other fonts is drawn as outlines, since fpdf
// can neither shape it nor embed most of them.
func (p *pdf) FillString(face font.Face, at vg.Point, text string) {
	if !suffices(face, text) {
		outlines, _ := typesetter().set(face, at, text)
		p.Fill(outlines)
		return
	}
	name := face.Name()
	if !p.fonts[name] {
		var source bytes.Buffer
		_, err := face.Face.WriteSourceTo(nil, &source)
		p.doc.SetError(err)
		p.doc.AddUTF8FontFromBytes(name, "", source.Bytes())
		p.fonts[name] = true
	}
	p.doc.SetFont(name, "", p.length(face.Font.Size))
	p.doc.SetFillColor(p.ink())
	p.doc.SetTextColor(p.ink())
	p.rotated(at, func(x, y float64) { p.doc.Text(x, y, strings.Map(basicPlane, text)) })
}

func (p *pdf) DrawImage(rect vg.Rectangle, img image.Image) {
	var encoded bytes.Buffer
	p.doc.SetError(png.Encode(&encoded, img))
	p.images++
	name, options := strconv.Itoa(p.images), fpdf.ImageOptions{ImageType: "png", AllowNegativePosition: true}
	p.doc.RegisterImageOptionsReader(name, options, &encoded)
	p.doc.SetAlpha(1, "Normal")
	p.rotated(vg.Point{X: rect.Min.X, Y: rect.Max.Y}, func(x, y float64) {
		p.doc.ImageOptions(name, x, y, p.length(rect.Size().X), p.length(rect.Size().Y), false, options, 0, "")
	})
}

// rotated calls draw with the page turned about a point as the pen is.
func (p *pdf) rotated(about vg.Point, draw func(x, y float64)) {
	z := p.device(about)
	p.doc.TransformBegin()
	p.doc.TransformRotate(-cmplx.Phase(p.ex)*180/math.Pi, real(z), imag(z))
	draw(real(z), imag(z))
	p.doc.TransformEnd()
}
