package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// inTime fills the gaps of real tables whose rows are in order of time, forecasts their last rows, and prints the scores.
func inTime(flags *flag.FlagSet) func(context.Context) error {
	dir := flags.String("data", "", "a directory whose subdirectories hold NAME.csv, NAME.masked.csv and NAME.outages.csv")
	names := flags.String("tables", "industries,foetal_ecg,exrates,airquality,speech", "the tables")
	tasks := flags.String("tasks", "masked,outages,forecasts", "the masks, and forecasts")
	fits := flags.Int("fits", 1, "the number of equal parts of the forecast rows, before each of which the fit learns")
	return func(ctx context.Context) error {
		for name := range strings.SplitSeq(*names, ",") {
			for task := range strings.SplitSeq(*tasks, ",") {
				if err := runInTime(ctx, *dir, name, task, *fits); err != nil {
					return fmt.Errorf("%s, %s: %w", name, task, err)
				}
			}
		}
		return nil
	}
}

func runInTime(ctx context.Context, dir, name, task string, fits int) error {
	load := func(file string) (*dataset.Table, error) {
		paths, _ := filepath.Glob(filepath.Join(dir, "*", file+".csv")) // a bad pattern matches nothing
		if len(paths) == 0 {
			return nil, fmt.Errorf("no subdirectory of %q has %s.csv; give the directory with -data", dir, file)
		}
		return dataset.Load(paths[0], dataset.Options{Time: "rows"})
	}
	truth, err := load(name)
	if err != nil {
		return err
	}
	if task == "forecasts" {
		if slices.Max(truth.Gaps()) > 0 { // the scores are of whole rows
			return nil
		}
		return printForecasts(ctx, name, truth, fits)
	}
	masked, err := load(name + "." + task)
	if err != nil {
		return err
	}
	f, err := hnfa.AutoFit(ctx, masked, hnfa.Options{})
	if err != nil {
		return err
	}
	return printScores(ctx, name, fmt.Sprintf("%s, time %v", task, f.Timed()), f.Summary().Seconds, f, masked, truth)
}

// printForecasts learns from the first 70% of the rows, and forecasts each later one from all before it. Columns are
// standardised by those first rows. The density is a row's, divided by its columns, and the quantiles are those of their average.
func printForecasts(ctx context.Context, name string, table *dataset.Table, fits int) error {
	rows, columns := table.Dims()
	head := func(rows int) *dataset.Table { return table.Pick(upTo(rows), upTo(columns)) }
	known := rows * 7 / 10
	average, logScale := &hnfa.Portfolio{Weights: map[string]float64{}}, 0.0
	for _, column := range table.Columns {
		sd := stat.PopStdDev(table.Column(column)[:known], nil)
		average.Weights[column], logScale = 1/sd/float64(columns), logScale+math.Log(sd)
	}
	var (
		f             *hnfa.Fit
		nlpd, squares float64
		tails         [4]float64
	)
	for part := range fits {
		from, to := known+part*(rows-known)/fits, known+(part+1)*(rows-known)/fits
		var err error
		if f, err = hnfa.AutoFit(ctx, head(from), hnfa.Options{From: f}); err != nil {
			return err
		}
		scores, err := f.Score(ctx, head(to), hnfa.UseOptions{})
		if err != nil {
			return err
		}
		b, err := f.Backtest(ctx, head(to), hnfa.BacktestOptions{From: dataset.Span{First: from + 1}, ForecastOptions: hnfa.ForecastOptions{Portfolio: average}})
		if err != nil {
			return err
		}
		share, r := float64(to-from)/float64(rows-known), b.Record(0, columns)
		for _, s := range scores[from:] {
			nlpd -= (s.LogDensity + logScale) / float64(columns*(rows-known))
		}
		for j, column := range table.Columns {
			squares += share * float64(columns) * math.Pow(b.Record(0, j).RMSE*average.Weights[column], 2)
		}
		for k, x := range []float64{r.Pinball[0], r.Pinball[1], 100 * r.Breaches[0], 100 * r.Breaches[1]} {
			tails[k] += share * x
		}
	}
	row("%s | forecasts, time %v, %d fits | RMSE %.3f | NLPD %.3f | pinball %.4f, %.4f | below %.1f%%, %.1f%%",
		name, f.Timed(), fits, math.Sqrt(squares), nlpd, tails[0], tails[1], tails[2], tails[3])
	return nil
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
