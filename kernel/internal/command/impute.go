package command

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

func imputeCommand() command {
	return useCommand(command{
		name: "impute", summary: "fill a table's gaps, with intervals",
		details: "Every other cell, label and row stays as it came.",
		example: "%impute filled f macro --cells gaps.csv",
	}, func(f *flagSet) func(use) (*dataset.Table, error) {
		cells := f.destination("cells", "", outfile.CSV, "write each gap's mean, sd and 90% interval to `FILE`")
		truth := f.operand("truth", aTable, "score the gaps against the true values in `DATA`")
		probabilities := f.probabilities()
		draws := f.count("draws", 0, dataset.MaxCells, "give `M` copies of the table, each with its gaps drawn jointly, for Rubin's rules")
		return func(u use) (*dataset.Table, error) {
			switch {
			case *draws == 0:
				return u.impute(cells, probabilities, *truth)
			case cells.given() || probabilities.given() || *truth != "":
				return nil, errors.New("--cells, --probabilities and --truth describe one filled table; ask for them without --draws")
			}
			return u.fit.ImputeDraws(u.ctx, u.data, *draws, u.options)
		}
	})
}

func (u use) impute(cells, probabilities *destination, truthArg string) (_ *dataset.Table, err error) {
	var truth *dataset.Table
	if truthArg != "" {
		if truth, err = u.tableFor(u.fit, truthArg, u.loading); err != nil {
			return nil, err
		}
	}
	result, err := u.fit.Impute(u.ctx, u.data, truth, u.options)
	if err != nil {
		return nil, err
	}
	u.remark("%s", describeCells(result.Cells, u.data))
	u.remarkSlips(result.Slips)
	if cells.given() {
		err = u.write(cells, func(w io.Writer) error { return writeCells(w, result.Cells, u.data, truth != nil) })
	}
	return result.Table, errors.Join(err, u.writeProbabilities(probabilities, result.Cells, u.data))
}

func (u use) remarkSlips(slips []hnfa.Slip) {
	if len(slips) > 0 {
		u.remark("Passed over %s far from what the rest of the row allows, from %q in row %d on. To believe such cells, fit with their columns in --real.",
			report.Count(len(slips), "cell"), slips[0].Column, slips[0].Row+1)
	}
}

func describeCells(cells []hnfa.Cell, data *dataset.Table) string {
	filled, scored, covered := 0, 0, 0
	for _, cell := range cells {
		if !math.IsNaN(cell.Fill) {
			filled++
		}
		if !math.IsNaN(cell.Truth + cell.Q05) {
			scored++
			if cell.Covered() {
				covered++
			}
		}
	}
	text := fmt.Sprintf("Filled %s.", report.Count(filled, "gap"))
	if filled < len(cells) {
		text += " Columns that the fit saw no more than once stay empty."
	}
	if scored > 0 {
		text += fmt.Sprintf(" The 90%% intervals hold %.1f%% of the %s.", 100*float64(covered)/float64(scored), report.Count(scored, "true value"))
	}
	if len(data.Options.Log)+len(data.Options.Log1p) > 0 {
		text += " Logged columns are back in the file's units, with geometric means in their gaps."
	}
	return text
}

func writeCells(w io.Writer, cells []hnfa.Cell, data *dataset.Table, scored bool) error {
	header := []string{"row", "column", "mean", "sd", "q05", "q95"}
	if scored {
		header = append(header, "log_density")
	}
	out := dataset.NewRowWriter(w, data.Labels, header...)
	for _, cell := range cells {
		out.Int(cell.Row+1).Text(data.Columns[cell.Column]).Float(cell.Mean, cell.SD, cell.Q05, cell.Q95)
		if scored {
			out.Float(cell.LogDensity)
		}
		out.EndRow(cell.Row)
	}
	return out.Flush()
}
