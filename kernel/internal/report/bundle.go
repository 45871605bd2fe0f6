package report

import (
	"bytes"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/plotting"
)

// Display returns the document as a notebook's output.
func (d *Document) Display() magic.Display {
	return magic.Display{Data: magic.Bundle{"text/html": d.HTML(), "text/plain": d.Text()}}
}

// Figure returns a figure as a notebook's output: a PNG, sized for dense screens, with its text alternative.
func Figure(f *plotting.Figure) (magic.Display, error) {
	var png bytes.Buffer
	if err := f.Encode(&png, plotting.PNG); err != nil {
		return magic.Display{}, err
	}
	return magic.Display{
		Data:     magic.Bundle{"image/png": png.Bytes(), "text/plain": f.Alt},
		Metadata: map[string]any{"image/png": map[string]any{"width": f.Width, "height": f.Height, "alt": f.Alt}},
	}, nil
}
