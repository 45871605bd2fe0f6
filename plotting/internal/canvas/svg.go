package canvas

import (
	"encoding/xml"
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

type svg struct {
	*vgsvg.Canvas
	title, description string
}

// NewSVG returns a surface whose text stays text, with a title and a description
// for screen readers.
func NewSVG(width, height vg.Length, title, description string) Surface {
	return svg{vgsvg.New(width, height), title, description}
}

func (s svg) Encode(w io.Writer) error {
	var drawing strings.Builder
	if _, err := s.WriteTo(&drawing); err != nil {
		return err
	}
	// Neither pattern can occur in drawn text, where < and " are escaped.
	head, body, _ := strings.Cut(drawing.String(), "<g ")
	body = strings.ReplaceAll(body, `"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)
	_, err := io.WriteString(w, head+element("title", s.title)+element("desc", s.description)+`<g stroke-linejoin="bevel" `+body)
	return err
}

func element(name, text string) string {
	var escaped strings.Builder
	xml.Escape(&escaped, []byte(text))
	return "<" + name + ">" + escaped.String() + "</" + name + ">\n"
}
