package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/prior"
)

// An estimate is what ArviZ makes of one quantity's draws.
type estimate struct{ Mean, Error, RHat, BulkESS, TailESS float64 }

// A samplerRun has an estimate for each of our traces, in their order.
type samplerRun struct {
	Name      string
	Seconds   float64
	Divergent int
	Estimates []estimate
}

// nuts sets our sampler beside NumPyro's NUTS on one posterior, for speed and for agreement.
func nuts(flags *flag.FlagSet) func(context.Context) error {
	program, rows := peersPython(flags), flags.Int("rows", 200, "of the table, which has 6 columns")
	var opts hnfa.SampleOptions
	flags.IntVar(&opts.Chains, "chains", 4, "of each sampler")
	flags.IntVar(&opts.Warmup, "warmup", 500, "of each chain")
	flags.IntVar(&opts.Iterations, "iterations", 1000, "of each chain")
	flags.Uint64Var(&opts.Seed, "seed", 1, "of the samplers")
	return func(ctx context.Context) error {
		dir, err := os.MkdirTemp("", "hnfalab-bench")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		chains, seconds, err := exportSample(ctx, dir, *rows, opts)
		if err != nil {
			return err
		}
		var result struct {
			Ours       []estimate
			Theirs     []samplerRun
			Parameters map[string][]int
		}
		if err := (python{program: *program}).run(ctx, &result, "nuts.py", dir, opts.Warmup, opts.Iterations, opts.Seed); err != nil {
			return err
		}
		runs := append([]samplerRun{{Name: "hnfalab", Seconds: seconds, Estimates: result.Ours}}, result.Theirs...)
		printRates(runs)
		fmt.Printf("\n%d chains of %d + %d iterations on %d × 6. Times include the warm-ups and our fit, but not NumPyro's compilation.\n\n",
			opts.Chains, opts.Warmup, opts.Iterations, *rows)
		printMeans(chains.Traces, runs)
		fmt.Println()
		printDiagnostics(chains.Traces, result.Ours)
		fmt.Printf("\nArviZ read %d variables from draws.json, among them A_2_to_1 of shape %v.\n", len(result.Parameters), result.Parameters["A_2_to_1"])
		return nil
	}
}

// exportSample plants a table, samples the model that nuts.py spells out, and leaves both in dir.
func exportSample(ctx context.Context, dir string, rows int, opts hnfa.SampleOptions) (chains *hnfa.Chains, seconds float64, err error) {
	model := hnfa.Model{
		Layers:  []hnfa.Layer{{Units: 2, Activation: hnfa.Linear, Variance: []string{}}},
		Data:    hnfa.Data{Unscaled: true},
		Priors:  hnfa.Priors{A: prior.MustParse("0.1::0.5"), Bias: prior.MustParse("5"), VarianceNoise: prior.MustParse("0.7::2")},
		KeepAll: true,
	}
	table, err := dataset.New([]string{"x1", "x2", "x3", "x4", "x5", "x6"}, mixtureTable(rows, 6, 2, 0))
	if err != nil {
		return nil, 0, err
	}
	if err := table.Save(filepath.Join(dir, "table.csv")); err != nil {
		return nil, 0, err
	}
	f, err := model.Fit(ctx, table, hnfa.Options{Seed: opts.Seed})
	if err != nil {
		return nil, 0, err
	}
	sample, err := f.Sample(ctx, opts)
	if err != nil {
		return nil, 0, err
	}
	// JSON's objects have no order, so the script is told that of the traces.
	chains = sample.Summary().Chains
	chains.Traces = chains.Traces[:3*6] // the spreads and volatilities, which do not depend on the sources' order
	var names []byte
	for _, trace := range chains.Traces {
		names = fmt.Appendln(names, trace.Name)
	}
	if err := os.WriteFile(filepath.Join(dir, "names.txt"), names, 0o600); err != nil {
		return nil, 0, err
	}
	return chains, f.Summary().Seconds + sample.Summary().Seconds, sample.Export(dir)
}

// printRates prints effective samples a second, and the ratio of the first run's to each run's.
func printRates(runs []samplerRun) {
	header("Sampler", "Seconds", "Largest R-hat", "Divergent", "Least bulk ESS", "Least a second", "Median a second", "Ours over it, least", "Ours over it, median")
	var ourLeast, ourMedian float64
	for k, run := range runs {
		var rHat float64
		var rates []float64
		for _, e := range run.Estimates {
			rHat, rates = max(rHat, e.RHat), append(rates, e.BulkESS/run.Seconds)
		}
		least, middle := slices.Min(rates), median(rates)
		if k == 0 {
			ourLeast, ourMedian = least, middle
		}
		row("%s | %.2f | %.3f | %d | %.0f | %.1f | %.1f | %.1f | %.1f",
			run.Name, run.Seconds, rHat, run.Divergent, least*run.Seconds, least, middle, ourLeast/least, ourMedian/middle)
	}
}

// printMeans prints posterior means with their Monte Carlo errors, and z, the distance from the first run's in such errors.
func printMeans(traces []hnfa.Trace, runs []samplerRun) {
	names := []string{"Posterior mean"}
	for _, run := range runs {
		names = append(names, run.Name)
	}
	header(append(names, "Our bulk ESS")...)
	for q, trace := range traces {
		ours := runs[0].Estimates[q]
		cells := []string{fmt.Sprintf("%.4f ± %.4f", ours.Mean, ours.Error)}
		for _, run := range runs[1:] {
			e := run.Estimates[q]
			cells = append(cells, fmt.Sprintf("%.4f ± %.4f, z = %+.1f", e.Mean, e.Error, (e.Mean-ours.Mean)/math.Hypot(e.Error, ours.Error)))
		}
		row("%s | %s | %.0f", trace.Name, strings.Join(cells, " | "), ours.BulkESS)
	}
}

// printDiagnostics compares our diagnostics with ArviZ's of the same draws.
func printDiagnostics(traces []hnfa.Trace, arviz []estimate) {
	var rHat, bulk, tail float64
	for q, e := range arviz {
		rHat = max(rHat, math.Abs(traces[q].RHat/e.RHat-1))
		bulk = max(bulk, math.Abs(traces[q].BulkESS/e.BulkESS-1))
		tail = max(tail, math.Abs(traces[q].TailESS/e.TailESS-1))
	}
	header("Our diagnostics against ArviZ's", "R-hat", "Bulk ESS", "Tail ESS")
	row("Largest relative difference | %.2g | %.2g | %.2g", rHat, bulk, tail)
}
