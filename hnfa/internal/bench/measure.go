package main

import (
	"fmt"
	"slices"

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
