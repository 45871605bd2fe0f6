package hnfa

import (
	"context"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/mcmc"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// scarce reports whether a linear fit without time has few cells for each weight into one of some units of the data or, if none is
// given, into most. The doubt that q leaves out of those weights, and of the noise, is then a fair part of a prediction's.
// A short run is no better where blocks of columns are never seen together, since it would relate them by chance again.
func (f *Fit) scarce(units ...int) bool {
	const enough = 20
	if f.table == nil || f.net.Curved() {
		return false
	}
	few, columns := func(i int) bool { return f.net.CellsPerWeight(i) < enough }, len(f.net.Modelled())
	lacking := slices.ContainsFunc(units, few)
	if len(units) == 0 {
		lacking = 2*len(slices.DeleteFunc(engine.Spaced(columns, columns), few)) <= columns
	}
	return lacking && !search.HasStrangers(f.net)
}

// wary gives the predictor for intervals and p-values.
func (f *Fit) wary(ctx context.Context, opts UseOptions, units ...int) (predict.Predictor, error) {
	if f.Timed() || !f.scarce(units...) {
		return f.predictor(opts), nil
	}
	return f.doubting(ctx, 1, opts)
}

// forecaster gives the predictor for rows that are yet to come.
func (f *Fit) forecaster(ctx context.Context, opts UseOptions) (predict.Predictor, error) {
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
	run, err := mcmc.Run(ctx, wide, mcmc.Options{Seed: p.Seed, Threads: p.Threads, Chains: chains, Plan: plan, Levelled: f.Timed()})
	p.Posterior = f.coarsened(run.Draws)
	return p, err
}
