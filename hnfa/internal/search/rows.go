package search

import "github.com/hnfalab/hnfalab/hnfa/internal/engine"

// Infer finds the nodes of rows that have just been attached to the best state's parameters.
// Even a search that has stopped makes the few sweeps that give every row a posterior.
func (s *Search) Infer() {
	const fewest, most = 2, 15
	engine.Infer(s.Net, s.opts.Threads, func(sweeps int, _ float64) bool { return sweeps < fewest || sweeps < most && s.spend() })
}

// Extend carries the best state over from a subsample to all the rows of a long table, and sweeps them until
// the cost has converged. It keeps only the parameters to fall back on, never a second copy of the rows.
func (s *Search) Extend(rows int, data []engine.Column) {
	s.view(s.Net.Attach(engine.Variational, rows, data))
	s.Infer()
	s.Mark("refit", 0)
	runner := engine.NewRunner(s.Net, s.opts.Threads)
	good := s.Net.Parameters.Clone()
	for first := true; s.spend() || first; first = false {
		good.Set(s.Net.Parameters)
		cost := runner.Sweep()
		if !finite(cost) {
			s.stop = ErrNotFinite
			s.Net = good.Attach(engine.Variational, rows, data)
			s.Infer()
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

// Reveal shows the best state the same rows with the cells that had been held back.
func (s *Search) Reveal(data []engine.Column) {
	s.Net.Observe(data)
	s.view(s.Net)
	s.Mark("refit", 0)
	s.settle(rough, settling)
}
