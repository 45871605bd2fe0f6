package hnfa

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/contest"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// A Rank is one fit's place in a comparison.
type Rank struct {
	Index int // among the fits that were given
	// Behind is by how many nats a held-back cell the fit predicts worse than the best, and SE the
	// standard error of that. Both are NaN where there were no cells to hold back.
	Behind, SE float64
	Cost       float64
}

// Compare ranks variational fits of the same cells by how well they predict, the best first. It judges as [AutoFit] does:
// each fit settles again without some of the cells, and gives those a log density. Where that cannot
// be done, because no fit has its data or the table is tiny, they are ranked by their costs.
func Compare(ctx context.Context, opts UseOptions, fits ...*Fit) ([]Rank, error) {
	if len(fits) == 0 || slices.Contains(fits, nil) {
		return nil, errors.New("there is no fit to compare")
	}
	var ranks []Rank
	var table *dataset.Table
	for k, f := range fits {
		if f.Sampled() {
			return nil, fmt.Errorf("fit %d is a sample; compare the fit that it started from", k+1)
		}
		if !bytes.Equal(f.report.Cells, fits[0].report.Cells) {
			cause := ""
			if f.schema.HasStrays() != fits[0].schema.HasStrays() {
				cause = ": only one takes some for mistakes. Give both the same --real"
			}
			return nil, fmt.Errorf("fits 1 and %d are not of the same cells, so they cannot be compared%s", k+1, cause)
		}
		ranks, table = append(ranks, Rank{k, math.NaN(), math.NaN(), f.Cost()}), cmp.Or(table, f.table)
	}
	slices.SortStableFunc(ranks, func(a, b Rank) int { return cmp.Compare(a.Cost, b.Cost) })
	if table == nil {
		return ranks, nil
	}
	var picked []int
	if !slices.ContainsFunc(fits, (*Fit).Timed) {
		enough := 0
		for _, f := range fits {
			enough = max(enough, searchRows(f.net.Architecture(), len(f.schema.Names)))
		}
		picked = partOf(fits[0].Rows(), enough, opts.Seed)
	}
	nets := make([]*engine.Network, len(fits))
	for k, f := range fits {
		var err error
		if nets[k], err = f.onPart(ctx, table, picked, opts); err != nil {
			return nil, err
		}
	}
	judge := contest.NewJudge(ctx, search.New(ctx, nets[0], search.Options{
		Seed: opts.Seed, Threads: parallel.Threads(opts.Threads), MaxSweeps: math.MaxInt,
		Offset: func([]engine.Column, int) float64 { return 0 },
	}))
	slices.SortStableFunc(ranks, func(a, b Rank) int { return cmp.Compare(0, judge.Lead(nets[a.Index], nets[b.Index]).Nats) })
	for k, rank := range ranks {
		if lead := judge.Lead(nets[ranks[0].Index], nets[rank.Index]); !math.IsInf(lead.SE, 1) {
			ranks[k].Behind, ranks[k].SE = lead.Nats, lead.SE
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return ranks, nil
}

// onPart gives the fit's network on the picked rows of its table, or on all if none are. It infers them if the fit has no data.
func (f *Fit) onPart(ctx context.Context, table *dataset.Table, picked []int, opts UseOptions) (*engine.Network, error) {
	if f.table != nil && picked == nil {
		return f.net, nil
	} else if f.table != nil {
		return f.net.Pick(picked), nil
	}
	r, err := f.read(table)
	if err != nil {
		return nil, err
	}
	if picked != nil {
		r.rows, r.data = len(picked), engine.PickRows(r.data, picked)
	}
	return f.predictor(opts).Rows(ctx, r.rows, r.data)
}
