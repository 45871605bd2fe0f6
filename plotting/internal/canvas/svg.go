package canvas

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

type svg struct {
	*vgsvg.Canvas
	title, description string
	widths             []vg.Length // of each text, in the order drawn
}

// NewSVG returns a surface whose text stays text, with a title and a description
// for screen readers.
func NewSVG(width, height vg.Length, title, description string) Surface {
	return &svg{Canvas: vgsvg.New(width, height), title: title, description: description}
}

func (s *svg) FillString(face font.Face, at vg.Point, text string) {
	s.widths = append(s.widths, Width(face, text))
	s.Canvas.FillString(face, at, text)
}

func (s *svg) Encode(w io.Writer) error {
	var drawing strings.Builder
	if _, err := s.WriteTo(&drawing); err != nil {
		return err
	}
	// None of these patterns can occur in drawn text, where < and " are escaped.
	head, body, _ := strings.Cut(drawing.String(), "<g ")
	body = strings.ReplaceAll(body, `"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)
	// A stated length keeps the layout where the viewer has only a wider font.
	parts := strings.Split(body, "<text ")
	for i, width := range s.widths {
		parts[i+1] = fmt.Sprintf(`<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, width.Points()) + parts[i+1]
	}
	body = strings.Join(parts, "")
	_, err := io.WriteString(w, head+element("title", s.title)+element("desc", s.description)+`<g stroke-linejoin="bevel" `+body)
	return err
}

func element(name, text string) string {
	var escaped strings.Builder
	xml.Escape(&escaped, []byte(text))
	return "<" + name + ">" + escaped.String() + "</" + name + ">\n"
}
