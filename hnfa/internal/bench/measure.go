package main

import (
	"fmt"
	"slices"
	"syscall"
	"time"

	"gonum.org/v1/gonum/stat"
)

func median(x []float64) float64 {
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(x)), nil)
}

// atMost gives the two cells that judge a figure against a ceiling.
func atMost(figure, ceiling float64) string {
	return fmt.Sprintf("≤ %g | %s", ceiling, yesOrNo(figure <= ceiling))
}

// atLeast gives the two cells that judge a figure against a floor.
func atLeast(figure, floor float64) string {
	return fmt.Sprintf("≥ %g | %s", floor, yesOrNo(figure >= floor))
}

func yesOrNo(met bool) string {
	if met {
		return "yes"
	}
	return "no"
}

// cpuSeconds is the processor time that the program has used, which other work on the machine does not inflate.
func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
