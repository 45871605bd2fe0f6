package canvas

import (
	"bytes"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/di"
	otfont "github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/shaping"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Text is gonum's plain text, measured as the surfaces here draw it.
var Text text.Handler = handler{text.Plain{Fonts: font.DefaultCache}}

type handler struct{ text.Plain }

func (h handler) Box(line string, f font.Font) (width, height, depth vg.Length) {
	face := h.Fonts.Lookup(f, f.Size)
	extents := face.Extents()
	return Width(face, line), extents.Ascent, extents.Descent
}

// Draw puts each line where [text.Plain] does, but aligns it by its true width.
func (h handler) Draw(c vg.Canvas, lines string, style text.Style, at vg.Point) {
	h.Plain.Draw(aligned{c, vg.Length(style.XAlign)}, lines, style, at)
}

type aligned struct {
	vg.Canvas
	by vg.Length
}

func (a aligned) FillString(face font.Face, at vg.Point, line string) {
	at.X += a.by * (Width(face, line) - face.Width(line))
	a.Canvas.FillString(face, at, line)
}

// Width returns the width of a line as it is drawn.
func Width(face font.Face, line string) vg.Length {
	if suffices(face, line) {
		return face.Width(line)
	}
	_, width := typesetter().set(face, vg.Point{}, line)
	return width
}

// suffices reports whether a line is the face's own glyphs, one for each character, from left to right.
func suffices(face font.Face, line string) bool {
	return !strings.ContainsFunc(line, func(char rune) bool {
		if char <= unicode.MaxLatin1 {
			return false
		}
		glyph, _ := face.Face.GlyphIndex(nil, char)
		return glyph == 0 || unicode.Is(unicode.Hebrew, char)
	})
}

// A setter shapes lines in a given face and, where that lacks a character, in an installed font.
type setter struct {
	sync.Mutex
	installed *fontscan.FontMap
	parsed    map[*sfnt.Font]*otfont.Face
	first     *otfont.Face
	segmenter shaping.Segmenter
	shaper    shaping.HarfbuzzShaper
}

// typesetter looks for the installed fonts when a line first needs them. If it finds none,
// the characters stay boxes.
var typesetter = sync.OnceValue(func() *setter {
	s := &setter{installed: fontscan.NewFontMap(log.New(io.Discard, "", 0)), parsed: map[*sfnt.Font]*otfont.Face{}}
	if index, err := os.MkdirTemp("", "fonts"); err == nil { // the scan insists on writing one
		_ = s.installed.UseSystemFonts(index)
		_ = os.RemoveAll(index)
	}
	return s
})

// ResolveFace implements [shaping.Fontmap].
func (s *setter) ResolveFace(char rune) *otfont.Face {
	if _, ok := s.first.NominalGlyph(char); ok {
		return s.first
	}
	if face := s.installed.ResolveFace(char); face != nil {
		glyph, found := face.NominalGlyph(char)
		if _, drawable := face.GlyphDataOutline(glyph); found && drawable { // a bitmap is of no use
			return face
		}
	}
	return s.first
}

// prefer makes face the first choice, and fonts of its weight the next.
func (s *setter) prefer(face font.Face) {
	if s.parsed[face.Face] == nil {
		var source bytes.Buffer
		_, _ = face.Face.WriteSourceTo(nil, &source)
		parsed, err := otfont.ParseTTF(bytes.NewReader(source.Bytes()))
		if err != nil {
			panic(err) // as gonum does with a font that it cannot read
		}
		s.parsed[face.Face] = parsed
	}
	s.first = s.parsed[face.Face]
	query := fontscan.Query{Families: []string{fontscan.SansSerif}}
	if face.Font.Weight >= xfont.WeightBold {
		query.Aspect.Weight = otfont.WeightBold
	}
	s.installed.SetQuery(query)
}

// set returns the outlines of a line that starts at a point, and its width.
func (s *setter) set(face font.Face, at vg.Point, line string) (outlines vg.Path, width vg.Length) {
	const em = 1000 << 6 // large, since the shaper rounds
	s.Lock()
	defer s.Unlock()
	s.prefer(face)
	chars := []rune(line)
	length := func(x fixed.Int26_6) vg.Length { return vg.Length(x) * face.Font.Size / em }
	for _, run := range inVisualOrder(s.segmenter.Split(shaping.Input{Text: chars, RunEnd: len(chars), Size: em}, s)) {
		unit := face.Font.Size / vg.Length(run.Face.Upem())
		for _, glyph := range s.shaper.Shape(run).Glyphs {
			outline, _ := run.Face.GlyphDataOutline(glyph.GlyphID)
			appendOutline(&outlines, outline, at.Add(vg.Point{X: width + length(glyph.XOffset), Y: length(glyph.YOffset)}), unit)
			width += length(glyph.Advance)
		}
	}
	return outlines, width
}

// inVisualOrder reverses each stretch of runs that read from right to left.
func inVisualOrder(runs []shaping.Input) []shaping.Input {
	for from := 0; from < len(runs); from++ {
		to := from
		for to < len(runs) && runs[to].Direction.Progression() == di.TowardTopLeft {
			to++
		}
		slices.Reverse(runs[from:to])
		from = to
	}
	return runs
}

func appendOutline(path *vg.Path, outline otfont.GlyphOutline, origin vg.Point, unit vg.Length) {
	for _, s := range outline.Segments {
		at := func(i int) vg.Point {
			return origin.Add(vg.Point{X: vg.Length(s.Args[i].X), Y: vg.Length(s.Args[i].Y)}.Scale(unit))
		}
		switch s.Op {
		case opentype.SegmentOpMoveTo:
			path.Move(at(0))
		case opentype.SegmentOpLineTo:
			path.Line(at(0))
		case opentype.SegmentOpQuadTo:
			path.QuadTo(at(0), at(1))
		case opentype.SegmentOpCubeTo:
			path.CubeTo(at(0), at(1), at(2))
		}
	}
}
