package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

const mostSweeps, mostSources = 10_000_000, 256

func fitCommand() command {
	return command{
		name: "fit", summary: "learn the sources behind a table",
		details: "With no --model, the structure is found automatically. An interrupt keeps the best state so far. " +
			"The presets are " + strings.Join(presetNames(), ", ") + ".",
		example: "%fit f example:macro",
		params:  []param{nameParam, dataParam},
		flags: func(f *flagSet) action {
			result := f.fitResult()
			model := f.operand("model", aModel, "the `MODEL`: a name, a preset or a YAML file")
			from := f.operand("from", aFit, "continue `FIT`, or add the model's further layers to it")
			sources := f.count("sources", 0, mostSources, "fit exactly `K` linear sources")
			sweeps := f.count("sweeps", 0, mostSweeps, "stop after `N` sweeps, converged or not")
			seed, threads, loading := f.seed(), f.threads(), f.loadingOptions()
			return func(c *call) (err error) {
				opts := hnfa.Options{Seed: *seed, Threads: *threads, MaxSweeps: *sweeps, Sources: *sources}
				var data *dataset.Table
				if *from == "" {
					data, err = c.table(c.args[0], *loading)
				} else if opts.From, err = c.fit(*from); err == nil {
					data, err = c.tableFor(opts.From, c.args[0], *loading)
				}
				if err != nil {
					return err
				}
				learn := hnfa.AutoFit
				if *model != "" {
					m, err := c.model(*model, max(len(data.Columns)-len(data.Options.Inputs), 1))
					if err != nil {
						return err
					}
					learn = m.Fit
				}
				return result.learn(c, "Fitting", func(observer func(hnfa.Progress)) (*hnfa.Fit, error) {
					opts.Observer = observer
					return learn(c.ctx, data, opts)
				})
			}
		},
	}
}

func sampleCommand() command {
	return command{
		name: "sample", summary: "draw from the posterior by MCMC, starting at a fit",
		details: "The chains run until they have mixed, within a budget. The result works wherever a fit does, but has no cost. It gives the " +
			"probability of each number of linear sources, or says why not, and is conditional on the fit's other units. An interrupt keeps the draws so far. If FIT is a sample, its chains go on.",
		example: "%sample s f --chains 4",
		params:  []param{nameParam, fitParam},
		flags: func(f *flagSet) action {
			result := f.fitResult()
			chains := f.count("chains", 0, hnfa.MaxChains, "run `N` chains")
			warmup := f.count("warmup", 0, hnfa.MaxIterations, "discard the first `N` iterations of each chain")
			iterations := f.count("iterations", 0, hnfa.MaxIterations, "then run each chain for `N` iterations, mixed or not")
			seed, threads := f.seed(), f.threads()
			return func(c *call) error {
				start, err := c.fit(c.args[0])
				if err != nil {
					return err
				}
				return result.learn(c, "Sampling", func(observer func(hnfa.Progress)) (*hnfa.Fit, error) {
					return start.Sample(c.ctx, hnfa.SampleOptions{
						Seed: *seed, Threads: *threads, Chains: *chains, Warmup: *warmup, Iterations: *iterations, Observer: observer,
					})
				})
			}
		},
	}
}

// A fitResult is the flags that say what becomes of a new fit.
type fitResult struct {
	files              *destination
	withoutData, quiet *bool
}

func (f *flagSet) fitResult() fitResult {
	if f.at == shell {
		f.required = append(f.required, "output")
	}
	return fitResult{f.output(hnfa.FitFile, "save the result to `FILE`"), f.withoutData(), f.quiet()}
}

// learn runs a fit or a sampler with live progress, and keeps whatever came of it.
func (r fitResult) learn(c *call, doing string, run func(observer func(hnfa.Progress)) (*hnfa.Fit, error)) error {
	if *r.withoutData && !r.files.given() {
		return errors.New("--without-data is about the saved file; add -o FILE")
	}
	live := c.startProgress(strings.TrimSpace(doing+" "+c.name), *r.quiet)
	fit, err := run(live.observe)
	live.stop()
	if fit == nil {
		if c.replace != nil {
			c.remark("%s stopped with no result.", live.title)
		}
		if errors.Is(err, context.Canceled) {
			return &interruption{" before anything was learnt, so nothing was changed"}
		}
		return err
	}
	asked := slices.Clone(r.files.paths)
	if err != nil {
		c.moveAside(r.files)
	}
	if err := r.finish(c, fit); err != nil {
		return err
	}
	if err == nil {
		if s := fit.Summary(); !s.Converged && !*r.quiet && (s.Chains == nil || s.Chains.Chains > 1 && (c.at == notebook || !*r.withoutData)) {
			c.hint("To go on, type:", c.continuation(fit.Sampled(), asked, r.files.paths))
		}
		return nil
	}
	places := slices.Clone(r.files.paths)
	if c.at == notebook {
		places = slices.Insert(places, 0, c.name)
	}
	kept := strings.Join(places, " and ")
	switch {
	case c.ctx.Err() == nil:
		return fmt.Errorf("%w; the last good state is kept as %s", err, kept)
	case fit.Sampled():
		return &interruption{"; the draws so far are kept as " + kept}
	}
	return &interruption{fmt.Sprintf("; the best state so far is kept as %s. To go on, type:\n%s", kept, c.continuation(false, asked, r.files.paths))}
}

// finish keeps the fit before it says anything, since nobody may be listening.
func (r fitResult) finish(c *call, fit *hnfa.Fit) error {
	if err := c.keep(fit); err != nil {
		return err
	}
	saved, err := c.save(fit, r.files, *r.withoutData)
	c.show(report.Fit(c.name, fit, false))
	if saved != "" {
		c.remark("%s", saved)
	}
	return err
}

// moveAside sends the result of a failed or interrupted run to a name and to files that hold nothing yet.
func (c *call) moveAside(files *destination) {
	for c.at == notebook {
		if _, taken := c.workspace.Lookup(c.name); !taken {
			break
		}
		c.name += "_partial"
	}
	for i, path := range files.paths {
		files.paths[i] = sparePath(path)
	}
}

// An interruption says what an interrupt left behind. It is a context.Canceled.
type interruption struct{ outcome string }

func (e *interruption) Error() string { return "interrupted" + e.outcome }
func (e *interruption) Unwrap() error { return context.Canceled }
