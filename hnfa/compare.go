package hnfa

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A Rank is one fit's place in a comparison.
type Rank struct {
	Index  int // among the fits that were given
	Cost   float64
	Behind float64 // nats more than the best
}

// Compare ranks variational fits of the same cells by their cost, the best first.
// A cost is a bound, and is looser for a model with more latent nodes, so a small lead proves little.
func Compare(fits ...*Fit) ([]Rank, error) {
	if len(fits) == 0 || slices.Contains(fits, nil) {
		return nil, errors.New("there is no fit to compare")
	}
	var ranks []Rank
	for k, f := range fits {
		if f.Sampled() {
			return nil, fmt.Errorf("fit %d is a sample, which has no cost; compare the fit that it started from", k+1)
		}
		if !bytes.Equal(f.report.Cells, fits[0].report.Cells) {
			return nil, fmt.Errorf("fits 1 and %d are not of the same cells, so their costs cannot be compared", k+1)
		}
		ranks = append(ranks, Rank{Index: k, Cost: f.Cost()})
	}
	slices.SortStableFunc(ranks, func(a, b Rank) int { return cmp.Compare(a.Cost, b.Cost) })
	for k := range ranks {
		ranks[k].Behind = ranks[k].Cost - ranks[0].Cost
	}
	return ranks, nil
}
