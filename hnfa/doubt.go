package hnfa

import (
	"context"

	"github.com/hnfalab/hnfalab/hnfa/internal/mcmc"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// scarce reports whether a linear fit without time has a column with few cells for each weight into it.
// The doubt that q leaves out of those weights, and of its noise, is then a fair part of a prediction's.
func (f *Fit) scarce() bool {
	const enough = 20
	return f.table != nil && !f.Timed() && !f.net.Curved() && f.net.CellsPerWeight() < enough
}

// wary gives the predictor for intervals and p-values.
func (f *Fit) wary(ctx context.Context, opts UseOptions) (predict.Predictor, error) {
	if !f.scarce() {
		return f.predictor(opts), nil
	}
	return f.doubting(ctx, 1, opts)
}

// doubting gives a predictor from which to take so many draws of the parameters.
func (f *Fit) doubting(ctx context.Context, draws int, opts UseOptions) (predict.Predictor, error) {
	const work, chains, fewest, most, apart = 4e10, 2, 30, 1000, 20 // multiply-adds; iterations of a chain, and between draws
	p := f.predictor(opts)
	if f.Sampled() || f.table == nil {
		return p, nil
	}
	iterations := int(min(work/f.net.Work()/chains, most, float64(max(draws, 20)*apart/chains)))
	if iterations < fewest {
		return p, nil
	}
	// Only flights can put spare gauss units to use. They take several times the work, which a small table leaves over.
	plan, bends := mcmc.Plan{Warmup: iterations / 2, Iterations: iterations}, f.net.Curved() && f.net.Work()*chains*float64(iterations) < work/2
	wide := search.Widen(f.net, bends, p.Threads)
	if bends {
		plan = mcmc.NewPlan(wide, chains, plan.Warmup, plan.Iterations)
	}
	run, err := mcmc.Run(ctx, wide, mcmc.Options{Seed: p.Seed, Threads: p.Threads, Chains: chains, Plan: plan})
	p.Draws = run.Draws
	return p, err
}
