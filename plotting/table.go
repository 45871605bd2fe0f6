package plotting

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// Table draws the columns of a table along its rows, with breaks at the gaps. It
// takes Rows, Columns and Label.
func Table(t *dataset.Table, o Options) (*Figure, error) {
	axis, err := newRowAxis(t, o)
	if err != nil {
		return nil, err
	}
	f := &Figure{Title: fmt.Sprintf("A table of %s and %s", count(axis.total, "row"), count(len(t.Columns), "column"))}
	columns, err := f.chooseColumns(t.Columns, o, inOrder(usualPanels))
	if err != nil {
		return nil, err
	}
	var panels []*plot.Plot
	for _, c := range columns {
		p := axis.panel(c.label)
		p.Add(line{axis.values(mat.Col(nil, c.index, t.Values)), stroke(blue, 1)})
		panels = append(panels, p)
	}
	axis.describe(f)
	return f.finish(o, f.stack(panels), "One line along the rows for each of "+titles(panels)+".")
}
