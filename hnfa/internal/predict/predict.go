// Package predict applies a network's parameters to rows: it infers their nodes, scores them,
// and finds the predictive distribution of their gaps.
package predict

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
)

// A Predictor applies a posterior of the parameters to rows.
type Predictor struct {
	engine.Posterior
	Seed    uint64
	Threads int
}

// fewDraws is the number of draws under which rows are inferred from the start.
const fewDraws = 8

// infer returns the variational posterior of rows under some parameters.
func (p Predictor) infer(ctx context.Context, parameters *engine.Parameters, rows int, data []engine.Column) (*engine.Network, error) {
	const tolerance = 2e-5 // nats a cell
	most := 200
	if p.Sampled() {
		most = 20 // the errors under several draws average out
	}
	if parameters.Timed() {
		most = min(most, 30) // each sweep solves whole paths
	}
	n := parameters.Attach(engine.Variational, rows, data)
	engine.Infer(n, p.Threads, func(sweeps int, fall float64) bool {
		meter.Report(ctx, math.Sqrt(min(float64(sweeps)/float64(most), 1))) // most rows settle long before the last sweep
		return ctx.Err() == nil && sweeps < most && fall > tolerance
	})
	return n, ctx.Err()
}

// eachDraw calls visit with the variational posterior of rows under each of a few
// components of the posterior in turn. Its weight is the one that keeps a running mixture of them even.
func (p Predictor) eachDraw(ctx context.Context, rows int, data []engine.Column, visit func(n *engine.Network, weight float64)) error {
	components := p.Components(fewDraws)
	for k, parameters := range components {
		n, err := p.infer(meter.Part(ctx, k, k+1, len(components)), parameters, rows, data)
		if err != nil {
			return err
		}
		visit(n, 1/float64(k+1))
	}
	return nil
}

// Costs gives a bound on minus the log density of each row.
func (p Predictor) Costs(ctx context.Context, rows int, data []engine.Column) ([]float64, error) {
	costs := make([]float64, rows)
	return costs, p.eachDraw(ctx, rows, data, func(n *engine.Network, weight float64) {
		for t, cost := range engine.RowCosts(n, p.Threads) {
			costs[t] = -floats.LogSumExp([]float64{math.Log(1-weight) - costs[t], math.Log(weight) - cost})
		}
	})
}

// Signal gives the posterior of each column without its noise.
func (p Predictor) Signal(ctx context.Context, rows int, data []engine.Column) (mixture []engine.Node, err error) {
	err = p.eachDraw(ctx, rows, data, func(n *engine.Network, weight float64) {
		signal := engine.Signal(n, p.Threads)
		if mixture == nil {
			mixture = signal
			return
		}
		for i, sum := range mixture {
			for t, mean := range signal[i].Mean {
				d := mean - sum.Mean[t]
				sum.Mean[t] += weight * d
				sum.Var[t] = (1-weight)*(sum.Var[t]+weight*d*d) + weight*signal[i].Var[t]
			}
		}
	})
	return mixture, err
}

// Rows gives the posterior of rows: the variational one, or the summary of a sample under the draws.
func (p Predictor) Rows(ctx context.Context, rows int, data []engine.Column) (*engine.Network, error) {
	if !p.Sampled() {
		return p.infer(ctx, p.Moments, rows, data)
	}
	var summary engine.Summary
	err := p.walk(ctx, fullWalk, p.inferring(ctx, rows, data), nil, summary.Add)
	return summary.Network(), err
}

// A start gives the variational posterior of some rows under the given parameters.
type start func(parameters *engine.Parameters) (*engine.Network, error)

func (p Predictor) inferring(ctx context.Context, rows int, data []engine.Column) start {
	return func(parameters *engine.Parameters) (*engine.Network, error) {
		return p.infer(meter.Part(ctx, 0, 1, 10), parameters, rows, data) // the start of a walk
	}
}

// fullWalk is the number of draws of each row that a prediction rests on.
const fullWalk = 120

// A walker samples the nodes of some rows under one set of parameters after another. Rows follow a change of
// parameters in a few sweeps, unless gauss units can strand them in a wrong mode: then they start afresh each time.
type walker struct {
	Predictor
	from             start
	rng              *rand.Rand
	burnIn, settling int // sweeps after a start, and after a change of parameters

	chain  *engine.Network
	runner *engine.Runner
	seed   uint64
}

// enter leaves the rows drawn under the parameters.
func (w *walker) enter(ctx context.Context, parameters *engine.Parameters) error {
	sweeps := w.settling
	w.seed = w.rng.Uint64()
	if w.chain == nil || w.Moments.Curved() {
		n, err := w.from(parameters)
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

// walk samples the nodes of some rows, and in each of so many steps lets forecast listen and then calls visit.
//
// Under a variational posterior of the parameters, the rows are drawn from exp E_q ln p: the best posterior
// for them, free of the form that the fit assumed. Under a sample, the walk moves through the draws, or a few of them if it must start afresh.
func (p Predictor) walk(ctx context.Context, steps int, from start, forecast engine.Forecast, visit func(chain *engine.Network)) error {
	w := walker{Predictor: p, from: from, rng: rand.New(rand.NewPCG(p.Seed, 0x3a1c)), burnIn: steps / 4, settling: 2}
	draws := p.Components(steps)
	if p.Moments.Curved() && p.Sampled() {
		draws, w.burnIn = p.Components(fewDraws), steps/10
	}
	taken := 0
	for k, parameters := range draws {
		if err := w.enter(ctx, parameters); err != nil {
			return err
		}
		for range (k+1)*steps/len(draws) - k*steps/len(draws) {
			if err := ctx.Err(); err != nil {
				return err
			}
			w.runner.DrawRows(w.seed, forecast)
			visit(w.chain)
			taken++
			meter.Report(meter.Part(ctx, 1, 10, 10), float64(taken)/float64(steps))
		}
	}
	return nil
}
