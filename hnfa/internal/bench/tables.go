package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// tables fills the masked cells of real tables, and prints the scores.
func tables(flags *flag.FlagSet) func(context.Context) error {
	dir := flags.String("data", "", "a directory whose subdirectories hold NAME.csv and NAME.masked.csv")
	names := flags.String("tables", "exrates,industries,foetal_ecg,patches,speech,airquality,digits,tecator", "the tables")
	preset := flags.String("model", "", "a preset, in place of the default fit")
	sample := flags.Bool("sample", false, "also sample each fit, for 150 iterations")
	seed := flags.Uint64("seed", 0, "of the fits")
	mask := flags.Uint64("mask", 0, "if not 0, the seed of a fresh mask")
	return func(ctx context.Context) error {
		header("Table", "Method", "Units", "RMSE", "NLPD", "90% coverage", "CPU seconds")
		for name := range strings.SplitSeq(*names, ",") {
			masked, truth, err := loadPair(*dir, name, *mask, dataset.Options{})
			if err != nil {
				return err
			}
			began := cpuSeconds()
			f, err := fitWith(ctx, *preset, masked, hnfa.Options{Seed: *seed})
			if err == nil {
				err = printScores(ctx, name, "fit", cpuSeconds()-began, f, masked, truth)
			}
			if err == nil && *sample {
				began = cpuSeconds()
				if f, err = f.Sample(ctx, hnfa.SampleOptions{Seed: *seed, Iterations: 150}); err == nil {
					err = printScores(ctx, name, "sample", cpuSeconds()-began, f, masked, truth)
				}
			}
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	}
}

func fitWith(ctx context.Context, preset string, table *dataset.Table, opts hnfa.Options) (*hnfa.Fit, error) {
	if preset == "" {
		return hnfa.AutoFit(ctx, table, opts)
	}
	model, err := hnfa.Preset(preset, len(table.Columns))
	if err != nil {
		return nil, err
	}
	return model.Fit(ctx, table, opts)
}

func findTable(dir, name string) (string, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*", name+".csv"))
	if err != nil || len(paths) == 0 {
		return "", errors.Join(fmt.Errorf("no subdirectory of %q has %s.csv; give the directory with -data", dir, name), err)
	}
	return paths[0], nil
}

func loadPair(dir, name string, mask uint64, opts dataset.Options) (masked, truth *dataset.Table, err error) {
	path, err := findTable(dir, name)
	if err != nil {
		return nil, nil, err
	}
	if truth, err = dataset.Load(path, opts); err != nil {
		return nil, nil, err
	}
	if mask == 0 {
		masked, err = dataset.Load(strings.TrimSuffix(path, ".csv")+".masked.csv", opts)
		return masked, truth, err
	}
	rng, values := rand.New(rand.NewPCG(mask, 0)), mat.DenseCopyOf(truth.Values)
	values.Apply(func(_, _ int, x float64) float64 {
		if rng.Float64() < 0.1 {
			return math.NaN()
		}
		return x
	}, values)
	return truth.WithValues(values), truth, nil
}

// scores are errors on the masked cells of the columns that vary, each standardised by its visible cells.
type scores struct{ rmse, nlpd, coverage float64 }

func score(ctx context.Context, f *hnfa.Fit, masked, truth *dataset.Table) (scores, error) {
	filled, err := f.Impute(ctx, masked, truth, hnfa.UseOptions{})
	if err != nil {
		return scores{}, err
	}
	var s scores
	count, scales := 0.0, f.Scales()
	for _, cell := range filled.Cells {
		x, scale := truth.At(cell.Row, cell.Column), scales[cell.Column]
		if math.IsNaN(x) || math.IsNaN(cell.SD) {
			continue
		}
		count++
		miss := (x - cell.Mean) / scale
		s.rmse += miss * miss
		s.nlpd -= cell.LogDensity + math.Log(scale)
		if cell.Q05 <= x && x <= cell.Q95 {
			s.coverage++
		}
	}
	return scores{math.Sqrt(s.rmse / count), s.nlpd / count, s.coverage / count}, nil
}

func printScores(ctx context.Context, name, method string, seconds float64, f *hnfa.Fit, masked, truth *dataset.Table) error {
	s, err := score(ctx, f, masked, truth)
	if err != nil {
		return err
	}
	row("%s | %s | %s | %.4g | %.3f | %.1f%% | %.1f", name, method, unitsOf(f), s.rmse, s.nlpd, 100*s.coverage, seconds)
	return nil
}

func unitsOf(f *hnfa.Fit) string {
	var units []string
	for _, layer := range f.Structure().Layers[1:] {
		units = append(units, fmt.Sprintf("%d %s", layer.Units, layer.Name))
	}
	return strings.Join(units, ", ")
}
