package main

import (
	"context"
	"flag"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// kernels tabulates package vec's own benchmarks, each of which measures the processor's peak beside its kernel.
func kernels(flags *flag.FlagSet) func(context.Context) error {
	duration := flags.String("time", "200ms", "for each kernel")
	return func(ctx context.Context) error {
		const main = "Apply/^(2016x64|253x23|36x31)$|Dots/^(64x2080|36x496|23x276)$|Packed/Cholesky|Packed/Invert"
		output, err := exec.CommandContext(ctx, "go", "test", "-run=^$", "-cpu=1", "-bench="+main, "-benchtime="+*duration, "./hnfa/internal/vec").CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		header("Kernel", "Times the plain one", "GFLOP/s", "% of FMA peak", "Aim", "Met")
		for line := range strings.Lines(string(output)) {
			result, ok := strings.CutPrefix(line, "Benchmark")
			if !ok {
				continue
			}
			// A result is a name, a count, and pairs of a value and its unit.
			fields, metrics := strings.Fields(result), map[string]float64{}
			for k := 2; k+1 < len(fields); k += 2 {
				if metrics[fields[k+1]], err = strconv.ParseFloat(fields[k], 64); err != nil {
					return err
				}
			}
			row("%s | %.1f | %.1f | %.0f | %s", fields[0], metrics["×plain"], metrics["GFLOP/s"], metrics["%peak"], atLeast(metrics["%peak"], 50))
		}
		return nil
	}
}
