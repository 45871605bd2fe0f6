// Package mcmc runs several chains of the engine's sampler, and keeps a bounded record of them.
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

// Options are the settings of a run. Warmup and Iterations are for each chain.
type Options struct {
	Seed                                uint64
	Threads, Chains, Warmup, Iterations int
	// Observer, if not nil, is told how many iterations each chain has made, its warm-up included.
	Observer func(done int)
}

// Limits on what is kept of each chain, however long it is.
const (
	KeptDraws = 64
	keptTrace = 1000
)

// dispersion widens the variational posterior, which is too narrow, into starting points.
const dispersion = 2

// Result is the record of a run.
type Result struct {
	Summary    *engine.Network      // the moments of the parameters and the rows, or nil if there was no draw
	Draws      []*engine.Parameters // thinned parameters, chain after chain
	Quantities []Quantity
	Traces     [][][]float64 // by quantity, chain and draw
	Iterations int           // that each chain made after its warm-up
}

type chain struct {
	net    *engine.Network
	runner *engine.Runner
	seed   uint64
	draws  []*engine.Parameters
	trace  [][]float64 // by draw and quantity
	latest []float64
	broken bool
}

// Run samples the posterior, starting around a fit. If it is stopped, it returns the record so far with the reason.
func Run(ctx context.Context, fit *engine.Network, opts Options) (Result, error) {
	side := min(opts.Threads, opts.Chains) // chains that run side by side
	chains := make([]*chain, opts.Chains)
	for c := range chains {
		rng := rand.New(rand.NewPCG(opts.Seed, uint64(c)))
		net := fit.Chain(dispersion, rng)
		net.Collapse(dispersion, rng)
		chains[c] = &chain{net: net, runner: engine.NewRunner(net, opts.Threads/side), seed: rng.Uint64()}
	}
	var (
		summary engine.Summary
		result  = Result{Quantities: quantities(fit)}
		pool    = parallel.NewPool(side)
		draws   = thinning{KeptDraws, 1}
		trace   = thinning{keptTrace, 1}
		err     error
	)
	for i := 1 - opts.Warmup; i <= opts.Iterations; i++ {
		if err = ctx.Err(); err != nil {
			break
		}
		pool.Run(len(chains), func(_, c int) { chains[c].step(fit, draws.due(i), trace.due(i)) })
		if slices.ContainsFunc(chains, func(c *chain) bool { return c.broken }) {
			err = ErrBroken
			break
		}
		for _, c := range chains {
			if draws.due(i) {
				c.draws = keep(draws, c.draws, c.net.Parameters.Clone())
				summary.Add(c.net)
			}
			if trace.due(i) {
				c.trace = keep(trace, c.trace, c.latest)
			}
		}
		draws.advance(i)
		trace.advance(i)
		result.Iterations = max(i, 0)
		if opts.Observer != nil {
			opts.Observer(i + opts.Warmup)
		}
	}
	result.Summary = summary.Network()
	result.collect(chains)
	return result, err
}

func (c *chain) step(reference *engine.Network, aligned, measured bool) {
	if c.broken = math.IsNaN(c.runner.Draw(c.seed)); c.broken {
		return
	}
	if measured {
		c.latest = measure(c.net)
	}
	if aligned {
		align(c.net, reference)
	}
}

// A thinning keeps every so many iterations, and doubles that stride whenever it has too many.
// The record is then evenly spaced and bounded wherever the run ends.
type thinning struct{ most, stride int }

func (t thinning) due(iteration int) bool { return iteration > 0 && iteration%t.stride == 0 }

func (t *thinning) advance(iteration int) {
	if iteration/t.stride > t.most {
		t.stride *= 2
	}
}

// keep appends to a record, and drops every other item if it has become too long.
func keep[T any](t thinning, record []T, item T) []T {
	if record = append(record, item); len(record) <= t.most {
		return record
	}
	for k := range len(record) / 2 {
		record[k] = record[2*k+1]
	}
	return record[:len(record)/2]
}

func (r *Result) collect(chains []*chain) {
	r.Traces = make([][][]float64, len(r.Quantities))
	for _, c := range chains {
		r.Draws = append(r.Draws, c.draws...)
		for q := range r.Traces {
			trace := make([]float64, len(c.trace))
			for d, values := range c.trace {
				trace[d] = values[q]
			}
			r.Traces[q] = append(r.Traces[q], trace)
		}
	}
}

// Budget is the default number of iterations of each chain: many where they are cheap, and never few.
func Budget(fit *engine.Network, chains int) int {
	const work, fewest, most = 1.5e11, 150, 2000
	iterations := int(min(max(work/fit.Work()/float64(chains), fewest), most))
	return iterations / 50 * 50
}
