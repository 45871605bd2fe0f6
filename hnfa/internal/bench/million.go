package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

// million measures the peak memory of the installed command on a long CSV file, and then plots each fit in a notebook.
func million(flags *flag.FlagSet) func(context.Context) error {
	env := productEnvironment(flags)
	rows, columns := flags.Int("rows", 1_000_000, "of the table"), flags.Int("columns", 30, "of the table")
	units := flags.Int("units", 10, "hidden units, all of which are kept")
	return func(ctx context.Context) error {
		dir, err := os.MkdirTemp("", "hnfalab-bench")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		table := filepath.Join(dir, "table.csv")
		if err := outfile.CSV.Write(table, func(w io.Writer) error { return writeMixtures(w, *rows, *columns, *units) }); err != nil {
			return err
		}
		py, activations := productPython(*env), []hnfa.Activation{hnfa.Gauss, hnfa.Linear}
		header(fmt.Sprintf("`hnfalab fit`, %d × %d", *rows, *columns), "Seconds", "Peak resident GB", "Target", "Met")
		for _, activation := range activations {
			model := hnfa.Model{Layers: []hnfa.Layer{{Units: *units, Activation: activation}}, KeepAll: true}
			fit := filepath.Join(dir, activation.String())
			if err := os.WriteFile(fit+".yaml", []byte(model.String()), 0o600); err != nil {
				return err
			}
			var used struct{ Seconds, Bytes float64 }
			err := py.run(ctx, &used, "peak_memory.py", filepath.Join(*env, "bin", "hnfalab"), "fit", table, "--model", fit+".yaml", "-o", fit, "--quiet")
			if err != nil {
				return err
			}
			row("%d %v units | %.0f | %.2f | %s", *units, activation, used.Seconds, used.Bytes/1e9, atMost(used.Bytes/1e9, 3))
		}
		for _, activation := range activations {
			cells, err := timeCells(ctx, py, 1, "--fit", filepath.Join(dir, activation.String()))
			if err != nil {
				return err
			}
			fmt.Println()
			header(fmt.Sprintf("Cell, %v units", activation), "Seconds", "kB sent", "Under 2 s and 500 kB")
			for _, c := range cells {
				row("`%s` | %.2f | %.0f | %s", c.Code, c.Seconds[0], c.Bytes/1000, yesOrNo(c.Seconds[0] < 2 && c.Bytes < 500_000))
			}
		}
		return nil
	}
}

// writeMixtures writes a table with one cell in twenty missing, to six decimals.
func writeMixtures(w io.Writer, rows, columns, sources int) error {
	names := make([]string, columns)
	for i := range names {
		names[i] = fmt.Sprint("x", i+1)
	}
	csv := dataset.NewWriter(w, names...)
	for _, cells := range mixtures(rows, columns, sources, 0.05) {
		for _, x := range cells {
			csv.Float(math.Round(x*1e6) / 1e6)
		}
		csv.End()
	}
	return csv.Flush()
}
