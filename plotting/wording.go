package plotting

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
)

func (f *Figure) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// omit notes that the figure shows only so many of its things, which it says even where it has no
// room for notes.
func (f *Figure) omit(shown, of int, things, format string, args ...any) {
	f.omitted = append(f.omitted, fmt.Sprintf("%s of %s %s", number(float64(shown)), number(float64(of)), things))
	f.note(format, args...)
}

// SetNotes replaces the notes by a text that is drawn at any size, or drops them if it is empty.
func (f *Figure) SetNotes(text string) {
	f.Notes, f.ownNotes = []string{text}, true
}

// SetXLabel renames each horizontal axis that has a label. An empty text drops the labels.
func (f *Figure) SetXLabel(text string) {
	for _, p := range f.plots() {
		if p.X.Label.Text != "" {
			p.X.Label.Text = text
		}
	}
}

// SetYLabel gives the vertical axes one label in place of all that they have, or none if it is empty.
func (f *Figure) SetYLabel(text string) {
	f.YLabel = text
	for _, p := range f.plots() {
		p.Y.Label.Text = ""
	}
}

// SetLegend renames the legend's entries in order, and drops those whose new text is empty.
// With no texts it drops the legend.
func (f *Figure) SetLegend(texts ...string) error {
	if len(texts) > 0 && len(texts) != len(f.Legend) {
		var have []string
		for _, key := range f.Legend {
			have = append(have, key.Text)
		}
		return fmt.Errorf("the legend has %s (%s), so it cannot take %s", count(len(have), "key"), list(have), count(len(texts), "name"))
	}
	f.Legend = f.Legend[:len(texts)]
	for i, text := range texts {
		f.Legend[i].Text = text
	}
	f.Legend = slices.DeleteFunc(f.Legend, func(key Key) bool { return key.Text == "" })
	return nil
}

func (f *Figure) plots() []*plot.Plot {
	return slices.DeleteFunc(slices.Concat(f.Panels...), func(p *plot.Plot) bool { return p == nil })
}
