// Package predict applies a network's parameters to rows: it infers their nodes, scores them,
// and finds the predictive distribution of their gaps.
package predict

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/branch"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
)

// A Predictor applies a posterior of the parameters to rows.
type Predictor struct {
	engine.Posterior
	Seed    uint64
	Threads int
	Fitted  *engine.Network // see [branch.Options]
}

// fewDraws is the number of draws under which rows are inferred from the start.
const fewDraws = 8

// An effort says how much work a prediction takes.
type effort struct {
	sweeps, curvedSweeps int // the most for the variational posterior of the rows, without gauss units and with them
	legs                 int // the most starts of a walk under gauss units
	steps                int // the draws of each row
}

var (
	thorough = effort{sweeps: 200, curvedSweeps: 200, legs: 16, steps: 120}
	quick    = effort{sweeps: 4, curvedSweeps: 60, legs: 8, steps: 24}
)

// starts is the number of times that rows start afresh under gauss units. The more
// units there are, the dearer a start is, and the less likely to land near a further mode.
func (p Predictor) starts(e effort) int {
	const few = 12
	units := 0
	for _, l := range p.Moments.Hidden() {
		units += p.Moments.Layers[l].Size()
	}
	return min(max(e.legs*few*few/max(units*units, 1), e.legs/4), e.legs)
}

// fittedUnder gives the rows from which those of a series can start under some parameters, or nil.
func (p Predictor) fittedUnder(parameters *engine.Parameters) *engine.Network {
	if !p.Sampled() || !parameters.Timed() || !parameters.Curved() || p.Fitted == nil || p.Fitted.Rows() == 0 {
		return p.Fitted
	}
	return branch.Translate(p.Fitted, parameters)
}

// survey finds the variational posterior of rows under some parameters.
func (p Predictor) survey(ctx context.Context, e effort, parameters *engine.Parameters, rows int, data []engine.Column) *branch.Survey {
	const tolerance = 2e-5 // nats a cell
	scouts := p.starts(e) / 3
	if parameters.Curved() {
		e.sweeps = e.curvedSweeps
	}
	if parameters.Timed() {
		e.sweeps = 30 // each sweep solves whole paths
	}
	if p.Sampled() { // the errors under several draws average out
		e.sweeps, scouts = min(e.sweeps, 20), min(scouts, 1)
	}
	return branch.Explore(parameters, rows, data, branch.Options{
		Seed: p.Seed, Threads: p.Threads, Scouts: scouts, Fitted: p.fittedUnder(parameters),
		More: func(sweeps int, fall float64) bool {
			meter.Report(ctx, math.Sqrt(min(float64(sweeps)/float64(e.sweeps), 1))) // most rows settle long before the last sweep
			return ctx.Err() == nil && sweeps < e.sweeps && fall > tolerance
		},
	})
}

// Starter puts rows in their best variational mode under a draw. If ctx ends, it does so roughly.
func (p Predictor) Starter(ctx context.Context) engine.Starter {
	return func(draw *engine.Parameters, like *engine.Network) *engine.Network {
		return p.survey(ctx, thorough, draw, like.Rows(), like.Data()).Best
	}
}

// legs gives the parameters under which rows start afresh, one after another: a few
// draws of a sample or, for a variational fit with gauss units, the same again for each of several modes.
func (p Predictor) legs(e effort) []*engine.Parameters {
	if p.Moments.Curved() && !p.Sampled() {
		return slices.Repeat([]*engine.Parameters{p.Moments}, p.starts(e))
	}
	return p.Components(fewDraws)
}

// A start gives the kth of count variational posteriors of some rows, whose even mixture weighs their modes.
type start func(parameters *engine.Parameters, k, count int) (*engine.Network, error)

func (p Predictor) inferring(ctx context.Context, e effort, rows int, data []engine.Column) start {
	var last *engine.Parameters
	var survey *branch.Survey
	return func(parameters *engine.Parameters, k, count int) (*engine.Network, error) {
		if parameters != last {
			last, survey = parameters, p.survey(ctx, e, parameters, rows, data)
		}
		return survey.Draw(k, count), ctx.Err()
	}
}

// Costs gives a bound on minus the log density of each row.
func (p Predictor) Costs(ctx context.Context, rows int, data []engine.Column) ([]float64, error) {
	const hopeless = 1e100 // stands for the cost of a row so far out that its variances overflow
	costs := make([]float64, rows)
	components := p.Components(fewDraws)
	for k, parameters := range components {
		n, weight := p.survey(meter.Part(ctx, k, k+1, len(components)), thorough, parameters, rows, data).Best, 1/float64(k+1)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for t, cost := range engine.RowCosts(n, p.Threads) {
			if !(cost < hopeless) {
				cost = hopeless
			}
			costs[t] = -floats.LogSumExp([]float64{math.Log(1-weight) - costs[t], math.Log(weight) - cost})
		}
	}
	return costs, nil
}

// Legs visits the variational posteriors of some rows whose even mixture stands for theirs, with the share of each among those so far.
func (p Predictor) Legs(ctx context.Context, rows int, data []engine.Column, visit func(n *engine.Network, share float64)) error {
	legs := p.legs(thorough)
	from := p.inferring(meter.Part(ctx, 0, 1, len(legs)), thorough, rows, data)
	for k, parameters := range legs {
		n, err := from(parameters, k, len(legs))
		if err != nil {
			return err
		}
		meter.Report(ctx, float64(k+1)/float64(len(legs)))
		visit(n, 1/float64(k+1))
	}
	return nil
}

// Signal gives the posterior of each column without its noise. A sample's draw can give a column
// with windows next to no noise, and q would then stay where it started. So there the rows are drawn.
func (p Predictor) Signal(ctx context.Context, rows int, data []engine.Column) ([]engine.Node, error) {
	columns := data[:p.Moments.Layers[engine.Data].Size()]
	mixture := make([]engine.Node, len(columns))
	for i := range mixture {
		mixture[i] = engine.Node{Mean: make([]float64, rows), Var: make([]float64, rows)}
	}
	add := func(weight float64, signal func(column int) engine.Node) {
		for i, sum := range mixture {
			own := signal(i)
			for t, mean := range own.Mean {
				d := mean - sum.Mean[t]
				sum.Mean[t] += weight * d
				sum.Var[t] = (1-weight)*(sum.Var[t]+weight*d*d) + weight*own.Var[t]
			}
		}
	}
	if p.Sampled() && slices.ContainsFunc(columns, engine.Column.Windowed) {
		count, none := 0.0, make([]float64, rows)
		return mixture, p.walk(ctx, thorough, p.inferring(meter.Part(ctx, 0, 1, 10), thorough, rows, data), nil, func(chain *engine.Network) {
			outputs := chain.Outputs()
			count++
			add(1/count, func(i int) engine.Node {
				return engine.Node{Mean: chain.Signal(engine.Data, i, engine.Value, outputs), Var: none}
			})
		})
	}
	return mixture, p.Legs(ctx, rows, data, func(n *engine.Network, share float64) {
		signal := engine.Signal(n, p.Threads)
		add(share, func(i int) engine.Node { return signal[i] })
	})
}

// Rows gives the posterior of rows: the variational one in its best mode, or the summary of a sample under the draws.
// In time each draw has levels and scales of its own, so there the rows are inferred under the sample's means.
func (p Predictor) Rows(ctx context.Context, rows int, data []engine.Column) (*engine.Network, error) {
	if p.Sampled() && p.Moments.Timed() {
		p.Posterior = engine.Posterior{Moments: p.Moments.Clone()}
		p.Moments.Collapse(0, rand.New(rand.NewPCG(0, 0))) // the doubt about the rotation is not one about the rows
	}
	if !p.Sampled() {
		return p.survey(ctx, thorough, p.Moments, rows, data).Best, ctx.Err()
	}
	var summary engine.Summary
	err := p.walk(ctx, thorough, p.inferring(meter.Part(ctx, 0, 1, 10), thorough, rows, data), nil, summary.Add)
	return summary.Network(), err
}

// strands reports whether rows cannot follow a change of parameters in a few sweeps. Gauss units can hold them in a wrong mode.
// In time a sample's draws differ in their levels and scales, and a path's misfit to those would pass for noise.
func (p Predictor) strands() bool { return p.Moments.Curved() || p.Moments.Timed() && p.Sampled() }

// A walker samples the nodes of some rows under one set of parameters after another. If that strands them, they start afresh each time.
type walker struct {
	Predictor
	from             start
	rng              *rand.Rand
	burnIn, settling int // sweeps after a start, and after a change of parameters

	chain  *engine.Network
	runner *engine.Runner
	seed   uint64
}

// enter leaves the rows drawn under the parameters, which are the kth of count.
func (w *walker) enter(ctx context.Context, parameters *engine.Parameters, k, count int) error {
	sweeps := w.settling
	w.seed = w.rng.Uint64()
	if w.chain == nil || w.strands() {
		n, err := w.from(parameters, k, count)
		if err != nil {
			return err
		}
		w.chain, sweeps = n.Chain(1, w.rng), w.burnIn
		w.runner = engine.NewRunner(w.chain, w.Threads)
	}
	w.chain.Set(parameters)
	for ; sweeps > 0 && ctx.Err() == nil; sweeps-- {
		w.runner.DrawRows(w.seed, nil)
	}
	return ctx.Err()
}

// walk samples the nodes of some rows, and in each of its steps lets forecast listen and then calls visit.
//
// Under a variational posterior of the parameters, the rows are drawn from exp E_q ln p: the best posterior
// for them, free of the form that the fit assumed. Under a sample, the walk moves through the draws.
// So it does through draws of a variational posterior in time, where an error in a weight adds up along an outage.
// Where rows could be stranded, it has several legs, each from a fresh start.
func (p Predictor) walk(ctx context.Context, e effort, from start, forecast engine.Forecast, visit func(chain *engine.Network)) error {
	steps := e.steps
	w := walker{Predictor: p, from: from, rng: rand.New(rand.NewPCG(p.Seed, 0x3a1c)), burnIn: steps / 4, settling: 2}
	draws := p.Components(steps)
	if p.strands() {
		draws = p.legs(e)
		w.burnIn = steps / max(len(draws), 10)
	}
	taken := 0
	for k, parameters := range draws {
		if err := w.enter(ctx, parameters, k, len(draws)); err != nil {
			return err
		}
		for range (k+1)*steps/len(draws) - k*steps/len(draws) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if p.Moments.Timed() && !p.Sampled() {
				w.chain.Set(p.Draw(w.rng))
			}
			w.runner.DrawRows(w.seed, forecast)
			visit(w.chain)
			taken++
			meter.Report(meter.Part(ctx, 1, 10, 10), float64(taken)/float64(steps))
		}
	}
	return nil
}
