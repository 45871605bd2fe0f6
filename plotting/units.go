package plotting

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// unitOf says what a table holds for a column, such as "W", "ln W" or "change in W". It is empty
// for the file's own values in no stated unit.
func unitOf(t *dataset.Table, column int) string {
	name := t.Columns[column]
	unit, transformed := t.Units[name], cmp.Or(t.Units[name], "value")
	switch {
	case slices.Contains(t.Options.LogReturn, name):
		return "log return"
	case slices.Contains(t.Options.Log, name):
		unit = "ln " + transformed
	case slices.Contains(t.Options.Log1p, name):
		unit = "ln(1 + " + transformed + ")"
	}
	if slices.Contains(t.Options.Diff, name) {
		return "change in " + cmp.Or(unit, "value")
	}
	return unit
}

// gatherUnits names a quantity on the axis that panels share, along with their unit if they all
// have the same. A unit of its own stays on a panel's axis or, if that is too short, joins its title.
func (f *Figure) gatherUnits(panels []*plot.Plot, quantity string) {
	const longest = 10
	unit := panels[0].Y.Label.Text
	shared := !slices.ContainsFunc(panels, func(p *plot.Plot) bool { return p.Y.Label.Text != unit })
	switch f.YLabel = quantity; {
	case shared && quantity == "":
		f.YLabel = cmp.Or(unit, "value")
	case shared && unit != "":
		f.YLabel += " (" + unit + ")"
	}
	for _, p := range panels {
		switch own := &p.Y.Label.Text; {
		case shared:
			*own = ""
		case utf8.RuneCountInString(*own) > longest:
			p.Title.Text, *own = withUnit(p.Title.Text, *own), ""
		}
	}
}

func withUnit(title, unit string) string {
	if unit == "" {
		return title
	}
	return title + ", " + unit
}
