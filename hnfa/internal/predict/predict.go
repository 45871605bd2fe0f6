// Package predict applies a network's parameters to rows: it infers their nodes, scores them,
// and finds the predictive distribution of their gaps.
package predict

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Posterior is what is known about the parameters.
type Posterior struct {
	Net   *engine.Network   // a variational posterior, or the summary of Draws
	Draws []*engine.Network // the sampler's, aligned with Net, or none

	Seed    uint64
	Threads int
}

// infer returns the variational posterior of rows, under Net or else under the first draw.
func (p Posterior) infer(ctx context.Context, rows int, data []engine.Column) (*engine.Network, error) {
	parameters := p.Net
	if len(p.Draws) > 0 {
		parameters = p.Draws[0]
	}
	n := parameters.Attach(rows, data)
	engine.NewRunner(n, p.Threads).Anneal()
	return n, settle(ctx, n, p.Threads, 200)
}

// settle sweeps a network's rows until their cost has converged, or at most so many times.
func settle(ctx context.Context, n *engine.Network, threads, most int) error {
	const tolerance = 2e-5 // nats a cell
	runner, last := engine.NewRunner(n, threads), math.Inf(1)
	for range most {
		if err := ctx.Err(); err != nil {
			return err
		}
		cost := floats.Sum(runner.SweepRows())
		if !(last-cost > tolerance*float64(n.Rows()*len(n.Data()))) {
			break
		}
		last = cost
	}
	return nil
}

// eachDraw calls visit with the variational posterior of rows under Net or, if there are draws,
// under some of them in turn. Its weight is the one that keeps a running mixture of them even.
func (p Posterior) eachDraw(ctx context.Context, rows int, data []engine.Column, visit func(n *engine.Network, weight float64)) error {
	const mostDraws = 16
	n, err := p.infer(ctx, rows, data)
	count := min(len(p.Draws), mostDraws)
	for k := 1; err == nil; k++ {
		if visit(n, 1/float64(k)); k >= count {
			break
		}
		n.SetParameters(p.Draws[k*len(p.Draws)/count])
		err = settle(ctx, n, p.Threads, 6)
	}
	return err
}

// Costs gives a bound on minus the log density of each row.
func (p Posterior) Costs(ctx context.Context, rows int, data []engine.Column) ([]float64, error) {
	costs := make([]float64, rows)
	return costs, p.eachDraw(ctx, rows, data, func(n *engine.Network, weight float64) {
		for t, cost := range engine.RowCosts(n, p.Threads) {
			costs[t] = -floats.LogSumExp([]float64{math.Log(1-weight) - costs[t], math.Log(weight) - cost})
		}
	})
}

// Signal gives the posterior of each column without its noise.
func (p Posterior) Signal(ctx context.Context, rows int, data []engine.Column) (mixture []engine.Node, err error) {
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
func (p Posterior) Rows(ctx context.Context, rows int, data []engine.Column) (*engine.Network, error) {
	n, err := p.infer(ctx, rows, data)
	if err != nil || len(p.Draws) == 0 {
		return n, err
	}
	var summary engine.Summary
	err = p.walk(ctx, n, fullWalk, nil, func(_ int, chain *engine.Network) { summary.Add(chain) })
	return summary.Network(), err
}

// fullWalk is the number of draws of each row that a prediction rests on.
const fullWalk = 120

// walk samples the nodes of n's rows, starting from their variational posterior. In each of
// so many steps it moves on to another draw of the parameters, if there are any, sweeps the rows
// with forecast listening, and calls visit. Under a variational posterior of the parameters, the rows are
// drawn from exp E_q ln p: the best posterior for them, free of the form that the fit assumed.
func (p Posterior) walk(ctx context.Context, n *engine.Network, steps int, forecast engine.Forecast, visit func(step int, chain *engine.Network)) error {
	chain := n.Chain(1, rand.New(rand.NewPCG(p.Seed, 0x3a1c)))
	runner := engine.NewRunner(chain, p.Threads)
	for step := -steps / 4; step < steps; step++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(p.Draws) > 0 && step >= 0 {
			chain.SetParameters(p.Draws[step*len(p.Draws)/steps])
			runner.Regain(p.Seed)
			runner.DrawRows(p.Seed, nil)
		}
		if step < 0 {
			runner.DrawRows(p.Seed, nil)
			continue
		}
		runner.DrawRows(p.Seed, forecast)
		visit(step, chain)
	}
	return nil
}
