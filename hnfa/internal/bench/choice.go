package main

import (
	"context"
	"flag"
	"fmt"
	"regexp"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/internal/planted"
)

// choice prints how often the default fit is right on the planted problems.
func choice(flags *flag.FlagSet) func(context.Context) error {
	unseen := flags.Bool("unseen", false, "run the problems that the method was not developed on, and not the others")
	only := flags.String("problems", "", "a regular expression that the problems' names must match")
	seeds := flags.Uint64("seeds", 5, "the number of tables of each problem")
	presets := flags.Uint64("presets", 5, "the number of those on which no preset may be clearly better")
	sample := flags.Bool("sample", false, "also sample each fit briefly, and stop if a chain breaks")
	return func(ctx context.Context) error {
		wanted, err := regexp.Compile(*only)
		if err != nil {
			return err
		}
		header("Problem", "Rows × columns", "Right", "CPU seconds", "Faults")
		right, runs := 0, 0
		for _, p := range planted.Problems() {
			if p.Unseen != *unseen || !wanted.MatchString(p.Name) {
				continue
			}
			var faults []string
			total := 0.0
			for seed := range *seeds {
				fault, seconds, err := solve(ctx, p.Draw(seed), seed, seed < *presets, *sample)
				if err != nil {
					return fmt.Errorf("%s, seed %d: %w", p.Name, seed, err)
				}
				if total += seconds; fault != "" {
					faults = append(faults, fmt.Sprintf("seed %d: %s", seed, fault))
				}
			}
			solved := int(*seeds) - len(faults)
			right, runs = right+solved, runs+int(*seeds)
			row("%s | %d × %d | %d | %.1f | %s", p.Name, p.Rows, p.Columns, solved, total/float64(*seeds), strings.Join(faults, "; "))
		}
		fmt.Printf("\nRight: %d of %d.\n", right, runs)
		return nil
	}
}

// solve says what is wrong with the default fit of a table, if anything, and how long that took.
func solve(ctx context.Context, in planted.Instance, seed uint64, againstPresets, sample bool) (fault string, seconds float64, err error) {
	began := cpuSeconds()
	f, err := in.Fit(ctx, seed)
	if err != nil {
		return "", 0, err
	}
	seconds = cpuSeconds() - began
	if sample {
		if _, err := f.Sample(ctx, hnfa.SampleOptions{Seed: seed, Chains: 2, Warmup: 80, Iterations: 20}); err != nil {
			return "", 0, err
		}
	}
	marks, err := in.Mark(ctx, f)
	if err != nil {
		return "", 0, err
	}
	if fault, err = in.Fault(ctx, f, marks); fault != "" || err != nil || !againstPresets {
		return fault, seconds, err
	}
	for _, preset := range hnfa.Presets() {
		rival, err := in.MarkPreset(ctx, preset.Name)
		if err != nil {
			return "", 0, err
		}
		if marks.ClearlyWorse(rival) {
			return "clearly worse than " + preset.Name, seconds, nil
		}
	}
	return "", seconds, nil
}
