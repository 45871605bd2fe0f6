// Package mcmc runs several chains of the engine's sampler until they have mixed, and keeps a bounded record of them.
package mcmc

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

// ErrBroken says that a chain reached a state whose density is not a finite number.
var ErrBroken = errors.New("a chain reached a state that is not finite")

// Options are the settings of a run.
type Options struct {
	Plan
	Seed            uint64
	Threads, Chains int
	Quantities      []Quantity
	// Fewest is where every other chain starts counting, if they count the sources. The rest
	// start from all that the fit has, so that chains which agree have come from both sides.
	Fewest int
	// Hopeless, if not nil, says whether to give up counting, from how many sources each chain had in so many iterations. It is shown
	// the second quarter of a long warm-up, and then now and then the trace of the last quantity, which must be that number.
	Hopeless func(counts [][]float64, iterations int) bool
	// From, if not nil, is the record of a run with these chains. They go on from its last draws, under
	// which Starter finds their rows again. The record is continued too, unless it has no iterations.
	From    *Result
	Starter engine.Starter
	// Levelled matches the draws in all that the rows hardly know, before they are summarised.
	Levelled bool
	// Turned says that the fit's sources were turned to a simple structure, which the levelled draws are to keep.
	Turned bool
	// Judge, if not nil, is shown now and then the whole record and its later half, without their summaries. It
	// says whether the run is to end, and whether the later half is to stand for it, with the rest as more warm-up.
	Judge func(whole, later Result, last bool) (enough, halved bool)
	// Observer, if not nil, is told how many iterations each chain has made in this run, its warm-up included.
	Observer func(done int)
}

// dispersion widens the variational posterior, which is too narrow, into starting points.
const dispersion = 2

// Result is the record of a run.
type Result struct {
	Summary    *engine.Network      // the moments of the parameters and the rows, or nil if there was no draw
	Draws      []*engine.Parameters // thinned parameters, chain after chain
	Traces     [][][]float64        // by quantity, chain and draw
	Iterations int                  // that each chain made after its warm-up
	Skipped    int                  // those that a judge added to the warm-up
	Apart      []float64            // if the run gave up counting, the numbers of sources that were hopeless
}

type chain struct {
	net    *engine.Network
	runner *engine.Runner
	seed   uint64
	broken bool

	draws  []*engine.Parameters
	traces [][]float64 // by quantity and draw
}

type run struct {
	Options
	chains  []*chain
	pool    *parallel.Pool
	pilot   *engine.Pilot
	surveys []int
	trial   [][]float64 // each chain's numbers of sources in the warm-up
	apart   []float64

	done      int             // the iterations that have been recorded
	rows      []int           // on which draws are aligned and measured
	reference *engine.Network // in those rows
	eras      []era           // the first reaches as near to halfway as it can
	halved    bool
}

// Run samples the posterior, starting around a fit or a summary. If it is stopped, it returns the record so far with the reason.
func Run(ctx context.Context, fit *engine.Network, opts Options) (Result, error) {
	const mostRows = 256
	side := min(opts.Threads, opts.Chains) // chains that run side by side
	r := &run{Options: opts, rows: engine.Spaced(fit.Rows(), mostRows), pool: parallel.NewPool(side), trial: make([][]float64, opts.Chains)}
	r.reference = fit.Pick(r.rows)
	if opts.From != nil {
		r.done = opts.From.Iterations
	}
	var runners []*engine.Runner
	for k := range opts.Chains {
		c := r.start(fit, k)
		c.runner = engine.NewRunner(c.net, opts.Threads/side)
		for i := 0; opts.From != nil && i < opts.Warmup/4 && ctx.Err() == nil; i++ { // the rows become a draw before the parameters may move
			c.runner.DrawRows(c.seed, nil)
		}
		r.chains, runners = append(r.chains, c), append(runners, c.runner)
	}
	if r.eras = []era{{length: r.done}}; r.done > 0 {
		r.eras[0].summary.Include(opts.From.Summary, 1)
		r.eras = append(r.eras, era{})
	}
	if opts.Steps > 0 {
		r.pilot, r.surveys = engine.NewPilot(r.pool, runners...), opts.surveys(fit)
	}
	err := r.iterate(ctx)
	result, eras := r.result(r.halved)
	result.Summary, result.Apart = join(eras).summary.Network(), r.apart
	return result, err
}

// start gives chain k its first state, and what it has recorded before.
func (r *run) start(fit *engine.Network, k int) *chain {
	rng := rand.New(rand.NewPCG(r.Seed, uint64(r.done)<<8+uint64(k)))
	c := &chain{traces: make([][]float64, len(r.Quantities))}
	if r.From == nil {
		c.net = fit.Chain(dispersion, rng)
		c.net.Collapse(dispersion, rng)
	} else {
		each := len(r.From.Draws) / r.Chains
		own := r.From.Draws[k*each:][:each]
		if c.net = r.Starter(own[each-1], fit).Chain(1, rng); r.Counts && r.Steps == 0 { // nothing could take the absent sources away again
			c.net.Resize(fit.Counted(), c.net.Present(fit.Counted()))
		}
		if r.done > 0 {
			c.draws = slices.Clone(own)
			for q, traces := range r.From.Traces {
				c.traces[q] = slices.Clone(traces[k])
			}
		}
	}
	c.seed = rng.Uint64()
	return c
}

// iterate runs the chains in step. Their iterations count from 1 after the warm-up.
func (r *run) iterate(ctx context.Context) error {
	for i := 1 - r.Warmup; i <= r.Iterations; i++ {
		if err := r.step(ctx, i); err != nil {
			return err
		}
		if i > 0 {
			r.keep()
		}
		if r.Observer != nil {
			r.Observer(i + r.Warmup)
		}
		if last := i == r.Iterations; i > 0 && (last || endsEra(r.done)) && r.review(last) || r.failsTrial(i+r.Warmup) {
			break
		}
	}
	return nil
}

// failsTrial notes the chains' numbers of sources after so many iterations, and reports whether Hopeless ends the run.
func (r *run) failsTrial(done int) bool {
	const shortest = 128 // iterations; fewer say too little of how often the number changes
	if r.Hopeless == nil || r.Warmup/4 < shortest || done <= r.Warmup/4 || done > r.Warmup/2 {
		return false
	}
	for k, c := range r.chains {
		r.trial[k] = append(r.trial[k], float64(c.net.Present(c.net.Counted())))
	}
	return done == r.Warmup/2 && r.giveUp(r.trial, len(r.trial[0]))
}

// giveUp does so if some numbers of sources are hopeless, and reports whether it has.
func (r *run) giveUp(counts [][]float64, iterations int) bool {
	if r.Hopeless(counts, iterations) {
		r.apart = slices.Concat(counts...)
	}
	return r.apart != nil
}

// review ends an era, and reports whether the run ends with it.
func (r *run) review(last bool) (enough bool) {
	r.joinEarly()
	if r.Hopeless != nil && !last {
		if whole, _ := r.result(false); r.giveUp(whole.Traces[len(whole.Traces)-1], whole.Iterations) {
			return true
		}
	}
	if r.Judge != nil {
		whole, _ := r.result(false)
		later, _ := r.result(true)
		enough, r.halved = r.Judge(whole, later, last)
	}
	if !enough && !last {
		r.nextEra()
	}
	return enough
}

// step makes an iteration of every chain.
func (r *run) step(ctx context.Context, iteration int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if survey := slices.Index(r.surveys, iteration+r.Warmup); survey >= 0 {
		r.pilot.Survey(ctx)
		for k := 1; survey == 0 && r.Counts && k < r.Chains; k += 2 {
			r.pilot.Shed(k, r.Fewest)
		}
	}
	if steps := r.stepsAt(iteration); steps > 0 {
		r.pilot.Fly(ctx, steps, iteration <= 0)
	}
	if r.Steps > 0 && r.Counts {
		r.pilot.Jump(ctx, jumpSteps)
	}
	r.pool.Run(len(r.chains), func(_, k int) {
		c := r.chains[k]
		c.broken = math.IsNaN(c.runner.Draw(c.seed))
	})
	if slices.ContainsFunc(r.chains, func(c *chain) bool { return c.broken }) {
		return ErrBroken
	}
	return nil
}
