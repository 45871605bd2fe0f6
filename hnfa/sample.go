package hnfa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/mcmc"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

// Limits on a run of the sampler.
const (
	MaxChains     = 32
	MaxIterations = 10_000_000 // of a chain, and as many again for its warm-up
)

// SampleOptions are the settings of the sampler. A zero number asks for its default.
type SampleOptions struct {
	Seed    uint64
	Threads int // all cores by default
	Chains  int // 4 by default
	// Iterations is the length of each chain after its Warmup. By default it is from 150
	// to 2000, the fewer the larger the fit, and the warm-up is half as long.
	Warmup, Iterations int
	// Observer, if not nil, is called after every iteration, on the goroutine that called Sample.
	Observer func(Progress)
}

// Sample draws from the exact posterior by Markov chain Monte Carlo, from dispersed starts around the fit.
// The result is conditional on the units that the fit kept. It keeps up to 64 draws of the parameters
// from each chain, and running means and variances of the rows' nodes.
//
// If ctx ends, Sample returns the draws so far, or nil if there are none, together with the error.
func (f *Fit) Sample(ctx context.Context, opts SampleOptions) (*Fit, error) {
	began := time.Now()
	run, err := f.planRun(opts)
	if err != nil {
		return nil, err
	}
	f = f.asLearnt()
	result, err := mcmc.Run(ctx, f.net, run)
	if result.Summary == nil {
		return nil, fmt.Errorf("no draw had been kept yet: %w", err)
	}
	sample := *f
	sample.net, sample.draws = result.Summary, result.Draws
	s := &sample.report.Summary
	s.Chains = f.judgeChains(result, run.Chains)
	s.Cost, s.Sweeps, s.Seconds = math.NaN(), run.Chains*(run.Warmup+result.Iterations), time.Since(began).Seconds()
	s.Converged, s.Interrupted = err == nil && s.Chains.mixed(), err != nil && !errors.Is(err, mcmc.ErrBroken)
	s.Diagnosis = sampleDiagnosis(f, s.Chains, result.Iterations, err)
	return sample.ready(), err
}

func (f *Fit) planRun(opts SampleOptions) (mcmc.Options, error) {
	run := mcmc.Options{Seed: opts.Seed, Threads: parallel.Threads(opts.Threads), Chains: cmp.Or(opts.Chains, 4)}
	switch {
	case f.table == nil:
		return run, errors.New("this fit was saved without its data, so its posterior cannot be sampled")
	case f.Sampled():
		return run, errors.New("this is a sample already; sample the fit that it started from, with more iterations")
	case run.Chains < 1 || run.Chains > MaxChains:
		return run, fmt.Errorf("the number of chains must be from 1 to %d, not %d", MaxChains, run.Chains)
	case min(opts.Warmup, opts.Iterations) < 0 || max(opts.Warmup, opts.Iterations) > MaxIterations:
		return run, fmt.Errorf("the warm-up and the iterations of a chain must each be from 1 to %d", MaxIterations)
	}
	run.Iterations = cmp.Or(opts.Iterations, mcmc.Budget(f.net, run.Chains))
	run.Warmup = cmp.Or(opts.Warmup, run.Iterations/2)
	if opts.Observer != nil {
		run.Observer = func(done int) {
			p := Progress{Stage: "sampling", Fraction: float64(done) / float64(run.Warmup+run.Iterations), Sweep: done, Cost: math.NaN(), Units: sizes(f.net)}
			if p.Units[0] = len(f.schema.Names); done <= run.Warmup {
				p.Stage = "warming up"
			}
			opts.Observer(p)
		}
	}
	kept := f.net.Architecture()
	for l, size := range f.net.Sizes() {
		kept.Layers[l].Units = size
	}
	state, runner := engine.Footprint(kept, f.Rows(), run.Threads)
	draws := 0.0
	for _, link := range f.net.Links {
		const bytesPerWeight = 24
		draws += mcmc.KeptDraws * bytesPerWeight * float64(len(link.Weights)*len(link.Tree.Sub))
	}
	cells, chains := 8*float64(f.Rows())*float64(len(f.schema.Names)), float64(run.Chains)
	return run, checkMemory(fmt.Sprintf("sampling %d chains", run.Chains), 3*cells+2*state+chains*(state/2+cells+runner+draws), "use fewer chains, or fit fewer rows")
}

func sampleDiagnosis(from *Fit, chains *Chains, iterations int, stop error) []string {
	said := []string{chains.Verdict}
	if errors.Is(stop, mcmc.ErrBroken) {
		said = append(said, fmt.Sprintf("A chain reached a state that is not finite after %d iterations; these are the draws before it.", iterations))
	} else if stop != nil {
		said = append(said, fmt.Sprintf("Sampling was interrupted after %d iterations a chain; these are the draws so far.", iterations))
	}
	if !from.report.Summary.Converged {
		said = append(said, "The fit that it started from had not converged, so it may lack units that the data support.")
	}
	said = append(said, "The sample is conditional on the structure that the variational fit kept, whose shares it shows.")
	return append(said, from.report.Summary.Diagnosis[1:]...)
}
