package command

import (
	"fmt"

	"github.com/hnfalab/hnfalab/hnfa/outfile"
	"github.com/hnfalab/hnfalab/plotting"
)

// A finishing holds the flags that act on a figure once it is made.
type finishing struct {
	*flagSet
	values *destination
	texts  map[string]*string
}

// finishing declares the flags that change a figure's words and write its numbers.
func (f *flagSet) finishing() finishing {
	texts := map[string]*string{}
	for _, flag := range [][2]string{
		{"title", "the figure's title; an empty `TEXT` drops it, and the notes"},
		{"notes", "the `TEXT` under the title, or none if it is empty"},
		{"xlabel", "the `TEXT` on the horizontal axis, or none if it is empty"},
		{"ylabel", "the `TEXT` on the vertical axis, or none if it is empty"},
		{"legend", "the legend's `NAME,...` in order; an empty one drops its key, and no text the legend"},
	} {
		texts[flag[0]] = f.String(flag[0], "", flag[1])
	}
	return finishing{f, f.destination("values", "", outfile.CSV, "write the figure's numbers to `FILE` as tidy CSV"), texts}
}

func (f finishing) apply(c *call, figure *plotting.Figure) (err error) {
	if f.Changed("title") {
		if figure.Title = *f.texts["title"]; figure.Title == "" {
			figure.SetNotes("")
		}
	}
	for name, set := range map[string]func(string){"notes": figure.SetNotes, "xlabel": figure.SetXLabel, "ylabel": figure.SetYLabel} {
		if f.Changed(name) {
			set(*f.texts[name])
		}
	}
	if f.Changed("legend") {
		var names []string
		if text := *f.texts["legend"]; text != "" {
			names, err = parseNames(text)
		}
		if err == nil {
			err = figure.SetLegend(names...)
		}
		if err != nil {
			return fmt.Errorf("--legend: %w", err)
		}
	}
	if f.values.given() {
		return c.write(f.values, figure.WriteValues)
	}
	return nil
}
