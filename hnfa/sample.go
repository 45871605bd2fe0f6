package hnfa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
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
	// Iterations is the length of each chain after its Warmup. By default the chains run
	// until they have mixed, or until they have used up a budget of work.
	Warmup, Iterations int
	// Observer, if not nil, is called after every iteration, on the goroutine that called Sample.
	Observer func(Progress)
}

// Sample draws from the exact posterior by Markov chain Monte Carlo, from dispersed starts around the fit. If that is
// a sample already, its chains go on, and the result has the old draws and the new. It is conditional on the units that
// the fit kept. It keeps up to 64 draws of the parameters from each chain, and running means and variances of the rows' nodes.
//
// If ctx ends, Sample returns the draws so far, or nil if there are none, together with the error.
func (f *Fit) Sample(ctx context.Context, opts SampleOptions) (*Fit, error) {
	began := time.Now()
	run, err := f.planRun(opts)
	if err != nil {
		return nil, err
	}
	f = f.asLearnt()
	traced := f.traced()
	run.Quantities, run.From = traced.quantities, f.record(traced)
	f.watchRun(&run, opts, traced)
	result, err := mcmc.Run(ctx, f.net, run)
	if result.Summary == nil {
		return nil, fmt.Errorf("no draw had been kept yet: %w", err)
	}
	sample := *f
	sample.net, sample.draws = result.Summary, result.Draws
	sample.account()
	s := &sample.report.Summary
	s.Chains = traced.judge(result.Traces, run.Threads)
	s.Chains.Iterations = result.Iterations
	s.Chains.Verdict = s.Chains.verdict()
	s.Cost, s.Sweeps, s.Seconds = math.NaN(), run.Chains*(run.Warmup+result.Iterations), time.Since(began).Seconds()
	s.Converged, s.Interrupted = err == nil && s.Chains.mixed(), err != nil && !errors.Is(err, mcmc.ErrBroken)
	s.Diagnosis = sampleDiagnosis(f, s.Chains, err)
	return sample.ready(), err
}

// record gives what a sample's chains go on from, or nil for a variational fit. If the sample traced other things, the record starts afresh.
func (f *Fit) record(t *traced) *mcmc.Result {
	if !f.Sampled() {
		return nil
	}
	chains, r := f.report.Summary.Chains, &mcmc.Result{Summary: f.net, Draws: f.draws}
	if slices.EqualFunc(chains.Traces, t.names, func(t Trace, name string) bool { return t.Name == name }) {
		r.Iterations = chains.Iterations
		for _, trace := range chains.Traces {
			r.Traces = append(r.Traces, trace.Draws)
		}
	}
	return r
}

// watchRun has a run report its progress and, unless its length was given, end once its chains have mixed.
func (f *Fit) watchRun(run *mcmc.Options, opts SampleOptions, t *traced) {
	stage, mixed := "sampling", 0.0
	if opts.Iterations == 0 {
		run.Enough = func(traces [][][]float64) bool {
			worst, fewest, doubted := t.judge(traces, run.Threads).worst()
			if !math.IsNaN(fewest) {
				stage, mixed = fmt.Sprintf("sampling: R-hat %.2f, %.0f effective draws", worst.RHat, fewest), max(mixed, 0.9*min(fewest/trustedESS, 1))
			}
			return doubted == 0
		}
	}
	if opts.Observer == nil {
		return
	}
	run.Observer = func(done int) {
		p := Progress{Stage: stage, Fraction: max(float64(done)/float64(run.Warmup+run.Iterations), mixed), Sweep: done, Cost: math.NaN(), Units: sizes(f.net)}
		if p.Units[0] = len(f.schema.Names); done <= run.Warmup {
			p.Stage = "warming up"
		}
		opts.Observer(p)
	}
}

func (f *Fit) planRun(opts SampleOptions) (mcmc.Options, error) {
	usual := 4
	if f.Sampled() {
		usual = f.report.Summary.Chains.Chains
	}
	run := mcmc.Options{Seed: opts.Seed, Threads: parallel.Threads(opts.Threads), Chains: cmp.Or(opts.Chains, usual)}
	switch {
	case f.table == nil:
		return run, errors.New("this fit was saved without its data, so its posterior cannot be sampled")
	case f.Sampled() && run.Chains != usual:
		return run, fmt.Errorf("this sample goes on with the %d chains that it has; for %d, sample the fit that it started from", usual, run.Chains)
	case run.Chains < 1 || run.Chains > MaxChains:
		return run, fmt.Errorf("the number of chains must be from 1 to %d, not %d", MaxChains, run.Chains)
	case min(opts.Warmup, opts.Iterations) < 0 || max(opts.Warmup, opts.Iterations) > MaxIterations:
		return run, fmt.Errorf("the warm-up and the iterations of a chain must each be from 1 to %d", MaxIterations)
	}
	run.Plan = mcmc.NewPlan(f.net, run.Chains, opts.Warmup, opts.Iterations)
	kept := f.net.Architecture()
	for l, size := range f.net.Sizes() {
		kept.Layers[l].Units = size
	}
	state, runner := engine.Footprint(kept, f.Rows(), run.Threads)
	if run.Steps > 0 {
		const flightsState = 6 // positions, momenta and gradients, as multiples of the variational state
		runner += flightsState * state
	}
	draws := 0.0
	for _, link := range f.net.Links {
		const bytesPerWeight = 24
		draws += mcmc.KeptDraws * bytesPerWeight * float64(len(link.Weights)*len(link.Tree.Sub))
	}
	cells, chains := 8*float64(f.Rows())*float64(len(f.schema.Names)), float64(run.Chains)
	return run, checkMemory(fmt.Sprintf("sampling %d chains", run.Chains), 3*cells+2*state+chains*(state+cells+runner+draws), "use fewer chains, or fit fewer rows")
}

const (
	unfinishedRemark  = "The fit that it started from had not converged, so it may lack units that the data support."
	conditionalRemark = "The sample is conditional on the structure that the variational fit kept"
)

// sampleDiagnosis gives the remarks about a run, and then those about the fit that it first started from.
func sampleDiagnosis(from *Fit, chains *Chains, stop error) []string {
	said, before := []string{chains.Verdict}, from.report.Summary.Diagnosis
	if errors.Is(stop, mcmc.ErrBroken) {
		said = append(said, fmt.Sprintf("A chain reached a state that is not finite after %d iterations; these are the draws before it.", chains.Iterations))
	} else if stop != nil {
		said = append(said, fmt.Sprintf("Sampling was interrupted after %d iterations a chain; these are the draws so far.", chains.Iterations))
	}
	if !from.Sampled() && !from.report.Summary.Converged || slices.Contains(before, unfinishedRemark) {
		said = append(said, unfinishedRemark)
	}
	ofRun := slices.IndexFunc(before, func(remark string) bool { return strings.HasPrefix(remark, conditionalRemark) })
	return slices.Concat(said, []string{conditionalRemark + "."}, before[max(ofRun, 0)+1:])
}
