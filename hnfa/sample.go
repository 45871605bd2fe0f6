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
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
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
	// until they have mixed, or until they have used up a budget of work. Up to half of that run then counts as
	// warm-up too, if they were still settling in it. That half can include the draws of a sample that goes on.
	Warmup, Iterations int
	// Observer, if not nil, is called after every iteration, on the goroutine that called Sample.
	Observer func(Progress)
}

// Sample draws from the exact posterior by Markov chain Monte Carlo, from dispersed starts around the fit. If that is
// a sample already, its chains go on, and the result has the old draws and the new. It keeps up to 64 draws
// of the parameters from each chain, and running means and variances of the rows' nodes.
//
// Unless the model fixes their number, the data's linear sources come and go, and [Chains] has the probability of each number.
// Where that would not mix, the sample is conditional on the fit's number, as it always is on the other units, and says so.
//
// If ctx ends, Sample returns the draws so far, or nil if there are none, together with the error.
func (f *Fit) Sample(ctx context.Context, opts SampleOptions) (*Fit, error) {
	if err := f.checkSampling(&opts); err != nil {
		return nil, err
	}
	s := sampler{Fit: f, SampleOptions: opts, began: time.Now()}
	if wide, plan := s.planCount(); wide != nil {
		if sample, err := s.run(ctx, wide, plan); s.apart == nil {
			return sample, err
		}
	}
	return s.run(ctx, s.net, mcmc.NewPlan(s.net, opts.Chains, opts.Warmup, opts.Iterations))
}

// A sampler is the state of one call of [Fit.Sample].
type sampler struct {
	*Fit
	SampleOptions
	began    time.Time
	progress Progress  // the last that was reported
	apart    []float64 // if chains have given up counting the sources, the numbers that they had
}

// run runs chains that start around a network. It gives nothing if they give up counting the sources.
func (s *sampler) run(ctx context.Context, start *engine.Network, plan mcmc.Plan) (*Fit, error) {
	traced := s.traceRun(start, plan.Counts)
	run := mcmc.Options{
		Plan: plan, Seed: s.Seed, Threads: s.Threads, Chains: s.Chains, Levelled: true, Turned: s.simplified(),
		Quantities: traced.quantities, From: s.record(start, traced), Fewest: s.net.Layers[s.net.Counted()].Size(),
		Starter: s.predictor(UseOptions{Seed: s.Seed, Threads: s.Threads}).Starter(ctx),
	}
	if err := s.checkRoom(run, start); err != nil {
		return nil, err
	}
	s.watch(&run, traced)
	result, err := mcmc.Run(ctx, start, run)
	if result.Apart != nil {
		s.apart = result.Apart
		return nil, nil
	}
	if result.Summary == nil {
		return nil, fmt.Errorf("no draw had been kept yet: %w", err)
	}
	sample := *s.Fit
	sample.net, sample.draws = result.Summary, result.Draws
	chains := traced.judge(result.Traces, run.Threads)
	if chains.Iterations = result.Iterations; plan.Counts {
		sample.net.Resize(start.Counted(), traced.shown(chains.Sources))
		sample.net.Regain(s.net.Parameters, start.Counted())
	}
	chains.Verdict = chains.verdict()
	account := sample.account()
	summary := &sample.report.Summary
	summary.Chains, summary.Cost, summary.Sweeps, summary.Seconds = chains, math.NaN(), run.Chains*(run.Warmup+result.Skipped+result.Iterations), time.Since(s.began).Seconds()
	summary.Converged, summary.Interrupted = err == nil && chains.mixed(), err != nil && !errors.Is(err, mcmc.ErrBroken)
	summary.Diagnosis = s.diagnosis(&sample, account, result.Skipped, err)
	return sample.ready(), err
}

// record gives what a sample's chains go on from, or nil for a variational fit. If the sample traced other things, the record starts afresh.
func (f *Fit) record(start *engine.Network, t *traced) *mcmc.Result {
	if !f.Sampled() {
		return nil
	}
	chains, r := f.report.Summary.Chains, &mcmc.Result{Summary: start, Draws: f.draws}
	if slices.EqualFunc(chains.Traces, t.names, func(t Trace, name string) bool { return t.Name == name }) {
		r.Iterations = chains.Iterations
		for _, trace := range chains.Traces {
			r.Traces = append(r.Traces, trace.Draws)
		}
	}
	return r
}

// watch has a run report its progress and, unless its length was given, end once its chains have mixed.
// It also ends if they are to give up counting the sources.
func (s *sampler) watch(run *mcmc.Options, t *traced) {
	stage, mixed, before := "sampling", 0.0, s.progress
	if run.Counts && !s.Sampled() {
		run.Hopeless = s.hopeless
	}
	if s.Iterations == 0 {
		run.Judge = func(whole, later mcmc.Result, last bool) (enough, halved bool) {
			chains := t.judge(whole.Traces, run.Threads)
			best := chains
			if later.Skipped > 0 {
				best = t.orLater(chains, later.Traces, last, run.Threads)
			}
			worst, fewest, doubted := best.worst()
			if !math.IsNaN(fewest) {
				stage, mixed = fmt.Sprintf("sampling: R-hat %.2f, %.0f effective draws", worst.RHat, fewest), max(mixed, 0.9*min(fewest/trustedESS, 1))
			}
			return doubted == 0, best != chains
		}
	}
	if s.Observer == nil {
		return
	}
	run.Observer = func(done int) {
		fraction := max(float64(done)/float64(run.Warmup+run.Iterations), mixed)
		p := Progress{Stage: stage, Fraction: 1 - (1-before.Fraction)*(1-fraction), Sweep: before.Sweep + done, Cost: math.NaN(), Units: sizes(s.net)}
		if p.Units[0] = len(s.schema.Names); done <= run.Warmup {
			p.Stage = "warming up"
		}
		s.progress = p
		s.Observer(p)
	}
}

// checkSampling fills in the chains and the threads, and refuses what cannot be done.
func (f *Fit) checkSampling(opts *SampleOptions) error {
	usual := 4
	if f.Sampled() {
		usual = f.report.Summary.Chains.Chains
	}
	opts.Threads, opts.Chains = parallel.Threads(opts.Threads), cmp.Or(opts.Chains, usual)
	switch {
	case f.table == nil:
		return errors.New("this fit was saved without its data, so its posterior cannot be sampled")
	case f.Sampled() && opts.Chains != usual:
		return fmt.Errorf("this sample goes on with the %d chains that it has; for %d, sample the fit that it started from", usual, opts.Chains)
	case opts.Chains < 1 || opts.Chains > MaxChains:
		return fmt.Errorf("the number of chains must be from 1 to %d, not %d", MaxChains, opts.Chains)
	case min(opts.Warmup, opts.Iterations) < 0 || max(opts.Warmup, opts.Iterations) > MaxIterations:
		return fmt.Errorf("the warm-up and the iterations of a chain must each be from 1 to %d", MaxIterations)
	}
	return nil
}

// checkRoom refuses a run that the memory cannot hold.
func (f *Fit) checkRoom(run mcmc.Options, start *engine.Network) error {
	kept := start.Architecture()
	for l, size := range start.Sizes() {
		kept.Layers[l].Units = size
	}
	state, runner := engine.Footprint(kept, f.Rows(), run.Threads)
	if run.Steps > 0 {
		runner += start.FlightFootprint(state)
	}
	draws := 0.0
	for _, link := range start.Links {
		const bytesPerWeight = 24
		draws += mcmc.KeptDraws * bytesPerWeight * float64(len(link.Weights)*len(link.Tree.Sub))
	}
	cells, chains := 8*float64(f.Rows())*float64(len(f.schema.Names)), float64(run.Chains)
	summary := state
	if start.Curved() { // it holds the signals too
		summary += cells
	}
	return checkMemory(fmt.Sprintf("sampling %d chains", run.Chains), 3*cells+float64(1+run.Summaries())*summary+chains*(state+cells+runner+draws), "use fewer chains, or fit fewer rows")
}

const (
	unfinishedRemark  = "The fit that it started from had not converged, so it may lack units that the data support."
	conditionalRemark = "The sample is conditional on the structure that the variational fit kept"
)

// diagnosis gives the remarks about a run, and then the sample's findings. If it keeps the fit's number of sources, it keeps the evidence for that.
func (s *sampler) diagnosis(sample *Fit, account explain.Account, skipped int, stop error) []string {
	chains := sample.report.Summary.Chains
	said, before := []string{chains.Verdict}, s.report.Summary.Diagnosis
	if skipped > 0 {
		said = append(said, fmt.Sprintf("Another %d iterations before those, in which the chains were still settling, count as warm-up.", skipped))
	}
	if errors.Is(stop, mcmc.ErrBroken) {
		said = append(said, fmt.Sprintf("A chain reached a state that is not finite after %d iterations; these are the draws before it.", chains.Iterations))
	} else if stop != nil {
		said = append(said, fmt.Sprintf("Sampling was interrupted after %d iterations a chain; these are the draws so far.", chains.Iterations))
	}
	if !s.Sampled() && !s.report.Summary.Converged || slices.Contains(before, unfinishedRemark) {
		said = append(said, unfinishedRemark)
	}
	ofRun := slices.IndexFunc(before, func(remark string) bool { return strings.HasPrefix(remark, conditionalRemark) })
	evidence := slices.DeleteFunc(slices.Clone(before), func(remark string) bool { return !strings.HasPrefix(remark, "The "+countTrace) })
	switch {
	case chains.Sources != nil:
		said, evidence = append(said, sample.sourcesRemark(), conditionalRemark+", but for that number."), nil
	case ofRun >= 0:
		said = append(said, before[ofRun])
	default:
		said = append(said, conditionalRemark+"."+s.uncountedRemark())
	}
	return append(said, sample.findings(evidence, account)...)
}
