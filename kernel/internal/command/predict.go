package command

import (
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

func predictCommand() command {
	return useCommand(command{
		name: "predict", summary: "predict some columns from the others, with quantiles",
		details: "Values that DATA has for the targets are hidden, and only score the predictions.",
		example: "%predict p f macro --target gdp", lacking: true,
	}, func(f *flagSet) func(use) (*dataset.Table, error) {
		targets := f.StringSlice("target", nil, "predict the columns `A,B`; by default, those that DATA lacks")
		probabilities := f.probabilities()
		return func(u use) (*dataset.Table, error) {
			p, err := u.fit.Predict(u.ctx, u.data, *targets, u.options)
			if err != nil {
				return nil, err
			}
			cells := make([]hnfa.Cell, len(p.Cells))
			for k, c := range p.Cells {
				cells[k] = c.Cell
			}
			u.remarkSlips(p.Slips)
			if len(p.Accuracy) > 0 {
				u.aside(report.Accuracy(p.Accuracy))
			}
			return predictionTable(p), u.writeProbabilities(probabilities, cells, p.Table)
		}
	})
}

// predictionTable has a row for each prediction. If any target has levels, the one that it would be filled with comes before the table's labels.
func predictionTable(p *hnfa.Predictions) *dataset.Table {
	t := &dataset.Table{Columns: []string{"mean", "sd", "q01", "q05", "q50", "q95", "q99"}}
	if len(p.Accuracy) > 0 {
		t.Columns = append(t.Columns, "log_density")
	}
	t.Values = mat.NewDense(len(p.Cells), len(t.Columns), nil)
	for k, c := range p.Cells {
		copy(t.Values.RawRowView(k), []float64{c.Mean, c.SD, c.Q01, c.Q05, c.Q50, c.Q95, c.Q99, c.LogDensity})
	}
	label := func(name string, position int, of func(hnfa.Prediction) string) {
		l := dataset.Label{Name: name, Position: position}
		for _, c := range p.Cells {
			l.Values = append(l.Values, of(c))
		}
		t.Labels = append(t.Labels, l)
	}
	label("row", 0, func(c hnfa.Prediction) string { return strconv.Itoa(c.Row + 1) })
	label("column", 1, func(c hnfa.Prediction) string { return p.Table.Columns[c.Column] })
	if slices.ContainsFunc(p.Cells, func(c hnfa.Prediction) bool { return c.Levels != nil }) {
		label("level", len(t.Header()), func(c hnfa.Prediction) string { return c.Level() })
	}
	for k, name := range dataset.LabelNames(p.Table.Labels, t.Header()) {
		label(name, len(t.Header()), func(c hnfa.Prediction) string { return p.Table.Labels[k].Values[c.Row] })
	}
	return t
}

func (f *flagSet) probabilities() *destination {
	return f.destination("probabilities", "", outfile.CSV, "write the probability of each level of a category or a scale to `FILE`")
}

func (c *call) writeProbabilities(d *destination, cells []hnfa.Cell, data *dataset.Table) error {
	if !d.given() {
		return nil
	}
	return c.write(d, func(w io.Writer) error {
		out := dataset.NewRowWriter(w, data.Labels, "row", "column", "level", "probability")
		for _, cell := range cells {
			for k, probability := range cell.Probabilities {
				out.Int(cell.Row + 1).Text(data.Columns[cell.Column]).Text(cell.Levels[k]).Float(probability)
				out.EndRow(cell.Row)
			}
		}
		return out.Flush()
	})
}
