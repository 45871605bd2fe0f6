package command

import (
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

func scoreCommand() command {
	return useCommand(command{
		name: "score", summary: "say how surprising each row is, and which cell is to blame",
		details: "The result has a lower bound on each row's log density, the number of cells seen, and a p-value that gaps and units do not change.",
		example: "%score surprise f macro --cells cells.csv",
	}, func(f *flagSet) func(use) (*dataset.Table, error) {
		cells := f.destination("cells", "", outfile.CSV, "write each cell against what the rest of its row predicts to `FILE`, the worst of a row first")
		return func(u use) (*dataset.Table, error) { return u.score(cells) }
	})
}

func (u use) score(cells *destination) (*dataset.Table, error) {
	scores, err := u.fit.Score(u.ctx, u.data, u.options)
	if err != nil {
		return nil, err
	}
	if !cells.given() {
		return scoreTable(scores, u.data.Labels), nil
	}
	each, err := u.fit.ScoreCells(u.ctx, u.data, u.options)
	if err != nil {
		return nil, err
	}
	return scoreTable(scores, u.data.Labels), u.write(cells, func(w io.Writer) error {
		out := dataset.NewRowWriter(w, u.data.Labels, "row", "column", "value", "expected", "sd", "p_value")
		for _, cell := range each {
			if out.Int(cell.Row + 1).Text(cell.Column); cell.Levels == nil {
				out.Float(cell.Value, cell.Expected)
			} else {
				out.Text(cell.Levels[int(cell.Value)]).Text(cell.Levels[int(cell.Expected)])
			}
			out.Float(cell.SD, cell.PValue)
			out.EndRow(cell.Row)
		}
		return out.Flush()
	})
}

func scoreTable(scores []hnfa.Score, labels []dataset.Label) *dataset.Table {
	header, rows := []string{"row", "log_density", "observed", "p_value"}, make([]string, len(scores))
	t := &dataset.Table{Columns: header[1:], Values: mat.NewDense(len(scores), 3, nil), Labels: []dataset.Label{{Name: header[0], Values: rows}}}
	for i, s := range scores {
		t.Values.SetRow(i, []float64{s.LogDensity, float64(s.Observed), s.PValue})
		rows[i] = strconv.Itoa(i + 1)
	}
	for k, name := range dataset.LabelNames(labels, header) {
		t.Labels = append(t.Labels, dataset.Label{Name: name, Position: len(header) + k, Values: slices.Clone(labels[k].Values)})
	}
	return t
}
