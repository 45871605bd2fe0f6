package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
)

// productEnvironment declares the flag for the environment that the kernel is installed in.
func productEnvironment(flags *flag.FlagSet) *string {
	return flags.String("env", ".env", "the environment that \"make install\" made")
}

func productPython(env string) python { return python{filepath.Join(env, "bin", "python"), "tests"} }

// A timedCell is a cell that answered with a figure.
type timedCell struct {
	Code    string
	Seconds []float64 // of each run, from the request until the kernel is idle
	Bytes   float64   // of its outputs, as they are sent and as a notebook keeps them
}

func timeCells(ctx context.Context, py python, runs int, option, source string) (cells []timedCell, err error) {
	err = py.run(ctx, &cells, "time_cells.py", "--runs", runs, option, source)
	return cells, err
}

// latency times %prior, and each kind of %plot on a table's default fit, through a Jupyter client.
func latency(flags *flag.FlagSet) func(context.Context) error {
	env := productEnvironment(flags)
	table := flags.String("table", "example:patches", "a file or an example")
	runs := flags.Int("runs", 7, "of each cell")
	return func(ctx context.Context) error {
		cells, err := timeCells(ctx, productPython(*env), *runs, "--table", *table)
		if err != nil {
			return err
		}
		header(fmt.Sprint("Cell, on ", filepath.Base(*table)), "kB sent", "First ms", "Median ms", "Target", "Met")
		for _, c := range cells {
			ceiling, typical := 300.0, 1000*median(c.Seconds)
			if strings.HasPrefix(c.Code, "%prior") {
				ceiling = 100
			}
			row("`%s` | %.0f | %.0f | %.0f | %s", c.Code, c.Bytes/1000, 1000*c.Seconds[0], typical, atMost(typical, ceiling))
		}
		return nil
	}
}
