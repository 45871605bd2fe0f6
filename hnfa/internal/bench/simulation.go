package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// simulation prints the range over a real table's columns of a simulated standard deviation, as a multiple of the table's.
func simulation(flags *flag.FlagSet) func(context.Context) error {
	dir := flags.String("data", "", "a directory whose subdirectories hold NAME.csv")
	names := flags.String("tables", "exrates,industries,foetal_ecg,speech,patches,airquality", "the tables")
	return func(ctx context.Context) error {
		header("Table", "The model alone", "Simulate")
		for name := range strings.SplitSeq(*names, ",") {
			if err := printSimulation(ctx, *dir, name); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	}
}

func printSimulation(ctx context.Context, dir, name string) error {
	const rows = 40_000
	_, table, err := loadPair(dir, name, 0, dataset.Options{})
	if err != nil {
		return err
	}
	f, err := hnfa.AutoFit(ctx, table, hnfa.Options{Seed: 1})
	if err != nil {
		return err
	}
	spread := func(t *dataset.Table, column string) float64 {
		return stat.StdDev(slices.DeleteFunc(t.Column(column), math.IsNaN), nil)
	}
	cells := []string{name}
	for _, draw := range []func(int, uint64) (*dataset.Table, error){f.Replicate, f.Simulate} {
		drawn, err := draw(rows, 1)
		if err != nil {
			return err
		}
		var ratios []float64
		for _, column := range table.Columns {
			ratios = append(ratios, spread(drawn, column)/spread(table, column))
		}
		cells = append(cells, fmt.Sprintf("%.2f to %.2f", slices.Min(ratios), slices.Max(ratios)))
	}
	row("%s", strings.Join(cells, " | "))
	return nil
}
