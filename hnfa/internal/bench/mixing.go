package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// mixingOptions are the loading options of the tables that need any.
var mixingOptions = map[string]dataset.Options{
	"penguins":  {Categorical: []string{"all"}},
	"robot_arm": {Inputs: []string{"angle1", "angle2", "noisy1", "noisy2", "junk1", "junk2"}},
}

// mixing takes the default sample of the default fit of real tables, and prints its verdict.
func mixing(flags *flag.FlagSet) func(context.Context) error {
	dir := flags.String("data", "", "a directory whose subdirectories hold NAME.csv")
	names := flags.String("tables", "macro,wine,industries,exrates,foetal_ecg,penguins,robot_arm,patches,speech,airquality", "the tables")
	order := flags.String("time", "none", "what orders the rows: none or rows")
	seed := flags.Uint64("seed", 1, "of the fits and samples")
	return func(ctx context.Context) error {
		header("Table", "Mixed", "Iterations", "CPU seconds", "Quantities that fail", "Largest R-hat", "Least ESS", "Median ESS", "Linear sources")
		for name := range strings.SplitSeq(*names, ",") {
			opts := mixingOptions[name]
			opts.Time = *order
			if err := printMixing(ctx, *dir, name, opts, *seed); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	}
}

func printMixing(ctx context.Context, dir, name string, opts dataset.Options, seed uint64) error {
	path, err := findTable(dir, name)
	if err != nil {
		return err
	}
	table, err := dataset.Load(path, opts)
	if err != nil {
		return err
	}
	f, err := hnfa.AutoFit(ctx, table, hnfa.Options{Seed: seed})
	if err != nil {
		return err
	}
	began := cpuSeconds()
	if f, err = f.Sample(ctx, hnfa.SampleOptions{Seed: seed}); err != nil {
		return err
	}
	s, rHat, least, failed := f.Summary(), 0.0, math.Inf(1), 0
	var sizes []float64
	for _, t := range s.Chains.Traces {
		size := min(t.BulkESS, t.TailESS)
		if rHat, least, sizes = max(rHat, t.RHat), min(least, size), append(sizes, size); !t.Trusted() {
			failed++
		}
	}
	row("%s | %s | %d | %.0f | %d of %d | %.2f | %.0f | %.0f | %s", name, yesOrNo(s.Converged), s.Chains.Iterations, cpuSeconds()-began, failed, len(sizes), rHat, least, median(sizes), counts(s.Chains.Sources))
	return nil
}

// counts lists the numbers of sources that have a probability of 1% or more.
func counts(probabilities []float64) string {
	var items []string
	for count, p := range probabilities {
		if p >= 0.01 {
			items = append(items, fmt.Sprintf("%d: %.0f%%", count, 100*p))
		}
	}
	return cmp.Or(strings.Join(items, ", "), "the fit's")
}
