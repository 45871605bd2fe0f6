package hnfa

import (
	"errors"
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// ErrNoInputs is the error of asking about the inputs of a fit that has none.
var ErrNoInputs = errors.New("this fit has no inputs; name some with --inputs when fitting")

// A Relevance says how much one input matters to the mean, or to the variance, of one modelled column.
type Relevance struct {
	Input, Target string
	Of            string // "mean" or "variance"
	// Share is the fraction of the target's variance, or of the variation in its log variance, that the input
	// accounts for. Over the inputs it adds up to at most 1.
	Share float64
	// Sigma is that of Neal's sub-group for the weights out of the input, as the geometric mean of its posterior. Where
	// several matrices lead there it is the largest, and where none does it is 0. Targets have it in common.
	Sigma float64
}

// Relevance returns that of every input, by target, then mean before variance, and then input. Columns that do not vary have none.
func (f *Fit) Relevance() ([]Relevance, error) {
	if len(f.schema.Inputs) == 0 {
		return nil, ErrNoInputs
	}
	var all []Relevance
	spans := f.schema.Spans()
	for j, target := range f.schema.Names {
		for part, of := range []string{engine.Value: "mean", engine.Variance: "variance"} {
			links, unit := explain.InputLinks(f.net.Parameters, engine.Part(part)), 0
			for k, in := range f.schema.Inputs {
				r := Relevance{Input: in.Name, Target: target, Of: of, Share: f.report.InputShares[f.shareIndex(j, part, k)]}
				for _, link := range links {
					r.Sigma = max(r.Sigma, math.Exp(-f.net.Links[link].Tree.Sub[unit].Log/2))
				}
				if unit += spans[k]; f.schema.Coding[j].Varies {
					all = append(all, r)
				}
			}
		}
	}
	return all, nil
}

// shareIndex is a place in the report's InputShares.
func (f *Fit) shareIndex(column, part, input int) int {
	return (2*column+part)*len(f.schema.Inputs) + input
}

// inputShares averages those of each column's units.
func (f *Fit) inputShares() []float64 {
	if len(f.schema.Inputs) == 0 {
		return nil
	}
	shares, columns := make([]float64, f.shareIndex(len(f.schema.Names), 0, 0)), f.schema.Units()
	for k, byUnit := range explain.InputShares(f.net, f.posterior()) {
		for j, units := range columns {
			for _, i := range units {
				for part, share := range byUnit[i] {
					shares[f.shareIndex(j, part, k)] += share / float64(len(units))
				}
			}
		}
	}
	return shares
}
