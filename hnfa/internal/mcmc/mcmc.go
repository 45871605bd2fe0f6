// Package mcmc runs several chains of the engine's sampler, and keeps a bounded record of them.
package mcmc

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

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
	keptDraws = 50
	keptTrace = 1000
)

// dispersion widens the variational posterior, which is too narrow, into starting points.
const dispersion = 2

// Result is the record of a run.
type Result struct {
	Summary    *engine.Network   // the moments of the parameters and the rows, or nil if there was no draw
	Draws      []*engine.Network // thinned parameters, chain after chain
	Quantities []Quantity
	Traces     [][][]float64 // by quantity, chain and draw
	Iterations int           // that each chain made after its warm-up
}

type chain struct {
	net    *engine.Network
	runner *engine.Runner
	seed   uint64
	draws  []*engine.Network
	trace  [][]float64 // by draw and quantity
	broken bool
}

// Run samples the posterior, starting around a fit. If it is stopped, it returns the record so far with the reason.
func Run(ctx context.Context, fit *engine.Network, opts Options) (Result, error) {
	side := min(opts.Threads, opts.Chains) // chains that run side by side
	chains := make([]*chain, opts.Chains)
	for c := range chains {
		rng := rand.New(rand.NewPCG(opts.Seed, uint64(c)))
		net := fit.Chain(dispersion, rng)
		net.DrawParameters(dispersion, rng)
		chains[c] = &chain{net: net, runner: engine.NewRunner(net, opts.Threads/side), seed: rng.Uint64()}
	}
	var (
		summary   engine.Summary
		result    = Result{Quantities: quantities(fit)}
		pool      = parallel.NewPool(side)
		thin      = (opts.Iterations + keptDraws - 1) / keptDraws
		traceThin = (opts.Iterations + keptTrace - 1) / keptTrace
		err       error
	)
	for i := 1 - opts.Warmup; i <= opts.Iterations; i++ {
		if err = ctx.Err(); err != nil {
			break
		}
		keep := i > 0 && i%thin == 0
		pool.Run(len(chains), func(_, c int) {
			chain := chains[c]
			if chain.broken = math.IsNaN(chain.runner.Draw(chain.seed)); chain.broken {
				return
			}
			if i > 0 && i%traceThin == 0 {
				chain.trace = append(chain.trace, measure(chain.net))
			}
			if keep {
				align(chain.net, fit)
			}
		})
		for _, chain := range chains {
			if chain.broken {
				err = ErrBroken
			}
		}
		if err != nil {
			break
		}
		for _, chain := range chains {
			if keep {
				chain.draws = append(chain.draws, chain.net.Parameters())
				summary.Add(chain.net)
			}
		}
		result.Iterations = max(i, 0)
		if opts.Observer != nil {
			opts.Observer(i + opts.Warmup)
		}
	}
	result.Summary = summary.Network()
	result.collect(chains, result.Iterations/traceThin)
	return result, err
}

func (r *Result) collect(chains []*chain, length int) {
	r.Traces = make([][][]float64, len(r.Quantities))
	for _, chain := range chains {
		r.Draws = append(r.Draws, chain.draws...)
		for q := range r.Traces {
			trace := make([]float64, length)
			for d := range trace {
				trace[d] = chain.trace[d][q]
			}
			r.Traces[q] = append(r.Traces[q], trace)
		}
	}
}

// Budget is the default number of iterations of each chain: many where they are cheap, and never few.
func Budget(fit *engine.Network, chains int) int {
	const work, fewest, most = 1.5e11, 200, 2000
	iterations := int(min(max(work/fit.Work()/float64(chains), fewest), most))
	return iterations / keptDraws * keptDraws
}
