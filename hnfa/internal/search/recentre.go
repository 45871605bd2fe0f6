package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/mcmc"
)

// Recentre moves the parameters of a converged fit to where the sampler finds them, if q is known to shrink them, and
// in time centres its variances and anchors its walks. The cost is still a bound for the model.
func (s *Search) Recentre() {
	if plan := briefRun(s.Net); plan.Iterations > 0 && !s.Stopped() {
		s.follow(s.Net, plan)
	}
	if !s.Stopped() && s.Net.CentreVariances() {
		runner := engine.NewRunner(s.Net, s.opts.Threads)
		for range 2 { // these suit the dynamics to the new levels, and move the rest little
			runner.Sweep()
		}
	}
	if s.Net.Anchor() {
		engine.Refine(s.Net, s.opts.Threads, func(sweeps int, _ float64) bool { return sweeps < 2 })
	}
}

// follow runs a chain, and moves a fit after it. If the search is stopped meanwhile, or the chain breaks, it reports that the fit has stayed as it was.
func (s *Search) follow(fit *engine.Network, plan mcmc.Plan) (moved bool) {
	run, err := mcmc.Run(s.ctx, fit, mcmc.Options{Plan: plan, Seed: s.opts.Seed, Threads: s.opts.Threads, Chains: 1})
	var centre *engine.Parameters
	if err == nil {
		centre, err = s.centreOf(run, plan)
	}
	if s.stop = s.ctx.Err(); err != nil {
		return false
	}
	fit.Recentre(centre)
	fit.Coarsen(s.opts.Grains)
	fit.Respread(run.Summary)
	engine.Refine(fit, s.opts.Threads, func(sweeps int, _ float64) bool { return sweeps < plan.Iterations/4 })
	return true
}

// centreOf gives the mean of a run's draws. But flights pass between modes, such as whether a source of variance or a slow
// part makes a step, and the mean of two modes is neither. So the mean of a part of the run stands in, if that gives the rows a higher density.
func (s *Search) centreOf(run mcmc.Result, plan mcmc.Plan) (best *engine.Parameters, err error) {
	const parts = 5
	if plan.Steps == 0 {
		return run.Summary.Parameters, nil
	}
	least := math.Inf(1)
	for _, draws := range append(slices.Collect(slices.Chunk(run.Draws, len(run.Draws)/parts)), run.Draws) {
		mean := engine.Mean(draws)
		f, err := engine.Filter(s.ctx, mean, s.Net.Rows(), s.Net.Data(), engine.FilterOptions{Tight: true, Threads: s.opts.Threads})
		if err != nil {
			return nil, err
		}
		if cost := floats.Sum(f.Costs); cost < least || best == nil {
			best, least = mean, cost
		}
	}
	return best, nil
}

// briefRun plans a chain whose work suits the harm that q does to a fit. It has no iterations if there is none, or they cannot be afforded.
//
// Under q a source is independent of its variance, which so seems steadier than it is, and a forecast's far quantiles are too near.
// A variance neuron is independent of the sources that feed its unit's mean too, which shrinks their weights to it.
// Slow parts move slowly, so a fit in time gets more work. Only windows gain from a run that is cut short.
// A walk gets none but for windows: its levels magnify the noise of so short a run in the weights out of it.
// Gauss units on the inputs get no flights, in which they would trade their parts of a curve: their mean weights would make another.
func briefRun(fit *engine.Network) mcmc.Plan {
	switch flying, plain := briefly(briefIterations, 20), briefly(briefIterations, 0); {
	case slices.ContainsFunc(fit.Layers, func(l *engine.Layer) bool { return l.Plan.Walk }) && !hasWideWindows(fit):
	case fit.Timed() && flying.Work(fit) <= 20*briefWork && !fit.BendsInputs():
		return flying
	case fit.Timed() && plain.Work(fit) <= 10*briefWork, (bendsSources(fit) || Swells(fit)) && plain.Work(fit) <= briefWork:
		return plain
	case hasWideWindows(fit):
		return windowedRun(fit)
	}
	return mcmc.Plan{}
}

// The multiply-adds that a brief run usually has, and the most iterations.
const briefWork, briefIterations = 3e10, 200

func briefly(iterations, steps int) mcmc.Plan {
	return mcmc.Plan{Warmup: iterations * 3 / 5, Iterations: iterations * 2 / 5, Steps: steps}
}

func windowedRun(fit *engine.Network) mcmc.Plan {
	const fewest = 30
	return briefly(int(min(max(briefWork/fit.Work(), fewest), briefIterations)), 0)
}

// Under q a cell is independent of its sources, so they pay for their doubt as if it had been seen exactly, although a
// yes or a no says far less. That shrinks the weights into such columns: a loading of 0.93 comes out near 0.7.
func hasWideWindows(n *engine.Network) bool {
	const wide = 0.1 // of the noise's variance
	return n.WindowSlack() >= wide
}

// In the same way a gauss unit is independent of the sources that feed it, which leaves it too much noise, and blurs a curve.
func bendsSources(n *engine.Network) bool {
	return n.Inputs() < 0 && slices.ContainsFunc(n.Hidden(), func(l int) bool { return n.Layers[l].Size() > 0 && len(bypassers(n, l)) > 0 })
}
