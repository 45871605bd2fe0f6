package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// regression predicts the test rows of tables from their inputs, and prints the scores in the targets' units.
func regression(flags *flag.FlagSet) func(context.Context) error {
	dir := flags.String("data", "", "a directory whose subdirectories hold concrete.csv and concrete.test.csv; without it, the robot arm alone")
	seeds := flags.Uint64("seeds", 10, "the number of fits of each table")
	return func(ctx context.Context) error {
		type problem struct {
			name, train, test string
			inputs            int // the first columns
		}
		problems := []problem{{"robot arm", "example:robot-arm", "example:robot-arm-test", 6}}
		if *dir != "" {
			paths, err := filepath.Glob(filepath.Join(*dir, "*", "concrete.csv"))
			if len(paths) == 0 {
				return errors.Join(fmt.Errorf("no subdirectory of %q has concrete.csv", *dir), err)
			}
			problems = append(problems, problem{"concrete", paths[0], strings.TrimSuffix(paths[0], ".csv") + ".test.csv", 8})
		}
		header("Table", "Seed", "Units", "RMSE", "NLPD", "90% coverage", "Sigmas of the inputs", "Seconds")
		for _, p := range problems {
			train, errTrain := dataset.Load(p.train, dataset.Options{})
			test, errTest := dataset.Load(p.test, dataset.Options{})
			if err := errors.Join(errTrain, errTest); err != nil {
				return err
			}
			train.Options.Inputs = train.Columns[:p.inputs]
			for seed := range *seeds {
				if err := printRegression(ctx, p.name, train, test, seed+1); err != nil {
					return fmt.Errorf("%s: %w", p.name, err)
				}
			}
		}
		return nil
	}
}

func printRegression(ctx context.Context, name string, train, test *dataset.Table, seed uint64) error {
	f, err := hnfa.AutoFit(ctx, train, hnfa.Options{Seed: seed})
	if err != nil {
		return err
	}
	predicted, errPredict := f.Predict(ctx, test, f.Columns(), hnfa.UseOptions{Seed: seed})
	relevance, errRelevance := f.Relevance()
	if err := errors.Join(errPredict, errRelevance); err != nil {
		return err
	}
	var s scores
	for _, a := range predicted.Accuracy {
		share := 1 / float64(len(predicted.Accuracy))
		s = scores{s.rmse + share*a.Fit.RMSE*a.Fit.RMSE, s.nlpd + share*a.Fit.NLPD, s.coverage + share*a.Fit.Coverage}
	}
	var units, sigmas []string
	for _, layer := range f.Structure().Layers[1:] {
		units = append(units, fmt.Sprintf("%d %s", layer.Units, layer.Name))
	}
	for _, r := range relevance[:len(f.Inputs())] {
		sigmas = append(sigmas, fmt.Sprintf("%.2g", r.Sigma))
	}
	row("%s | %d | %s | %.4g | %.3f | %.1f%% | %s | %.1f", name, seed, strings.Join(units, ", "),
		math.Sqrt(s.rmse), s.nlpd, 100*s.coverage, strings.Join(sigmas, ", "), f.Summary().Seconds)
	return nil
}
