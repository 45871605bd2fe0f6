package search

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/branch"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Infer finds the nodes of rows that have just been attached to the best state's parameters. An earlier fit, if not nil, may start them.
// Even a search that has stopped makes the few sweeps that give every row a posterior.
func (s *Search) Infer(earlier *engine.Network) {
	const fewest, most = 2, 15
	branch.Infer(s.Net, earlier, s.opts.Threads, func(sweeps int, _ float64) bool { return sweeps < fewest || sweeps < most && s.spend() })
	if s.Net.Curved() && !s.Stopped() {
		const suspects = 20_000 // rows in a wrong mode are among the costliest
		order := ascending(engine.RowCosts(s.Net, s.opts.Threads))
		s.mend(s.Net, order[max(len(order)-suspects, 0):])
	}
}

// mend moves the listed rows of a network to better modes, where it finds any.
func (s *Search) mend(n *engine.Network, rows []int) {
	const scouts, most = 2, 10
	branch.Mend(n, rows, branch.Options{
		Seed: s.rng.Uint64(), Threads: s.opts.Threads, Scouts: scouts,
		More: func(sweeps int, _ float64) bool { return sweeps < most && s.spend() },
	})
}

// Extend carries the best state over from a subsample to all the rows of a long table, and sweeps them until
// the cost has converged. Stretches of a series are no fair sample of it, so that takes momentum, if its second copy of the rows
// is no more than the search has held. Otherwise it keeps only the parameters to fall back on.
func (s *Search) Extend(rows int, data []engine.Column) {
	part := s.Net
	s.view(part.Attach(engine.Variational, rows, data))
	s.Infer(part)
	s.Mark("refit", 0)
	if s.Net.Timed() && rows <= 4*part.Rows() {
		s.settle(rough, settling)
		return
	}
	runner := engine.NewRunner(s.Net, s.opts.Threads)
	good := s.Net.Parameters.Clone()
	for first := true; s.spend() || first; first = false {
		good.Set(s.Net.Parameters)
		cost := runner.Sweep()
		if !finite(cost) {
			s.stop = ErrNotFinite
			s.Net = good.Attach(engine.Variational, rows, data)
			s.Infer(part)
			return
		}
		s.Cost, s.pace = cost, s.Cost-cost
		s.record()
		if s.pace < rough*s.cells() {
			return
		}
	}
}

// Appraise makes sure that the best state has a cost, even if the search stopped before sweeping it.
// It reports whether that is finite.
func (s *Search) Appraise() bool {
	if !finite(s.Cost) && s.descend(&s.State).step() {
		s.record()
	}
	return finite(s.Cost)
}

// Relearn gives the parameters to which a fit settles when it sees other cells of the same rows,
// or nil if the search stops first. It changes neither the fit nor the best state.
func (s *Search) Relearn(fit *engine.Network, data []engine.Column) *engine.Parameters {
	n := fit.Clone()
	n.Observe(data)
	d := s.descend(&State{Net: n, Cost: math.Inf(1), pace: math.Inf(1)})
	settled := func() bool { // it starts near its end, so half a window tells
		n := len(d.costs) - 1
		return n >= window/2 && d.costs[n-window/2]-d.costs[n] < window/2*rough*s.cells()
	}
	for len(d.costs) < 3*window && !settled() {
		if !s.spend() {
			return nil
		}
		if !d.step() {
			break
		}
	}
	return n.Parameters
}

// Reveal shows the best state the same rows with the cells that had been held back.
func (s *Search) Reveal(data []engine.Column) {
	s.Net.Observe(data)
	s.view(s.Net)
	s.Mark("refit", 0)
	s.settle(rough, settling)
}
