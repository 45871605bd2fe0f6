// Package branch infers rows whose posterior has several modes. Under gauss units the same cells can
// come from distant values of the sources, as y = x² does from ±x, and sweeps alone stay in the mode where they start.
package branch

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Options say how hard to look.
type Options struct {
	Seed    uint64
	Threads int
	// Scouts is the number of starts that are tried besides annealing.
	Scouts int
	// Fitted, if not nil, has rows from which those of a series can start.
	Fitted *engine.Network
	// More is asked before each sweep from each start, as [engine.Infer] describes.
	More func(sweeps int, fall float64) bool
}

// A Survey holds each row in the best mode that is known, and can find the others again.
type Survey struct {
	Best  *engine.Network
	Costs []float64 // of its rows

	opts   Options
	starts *starts // nil if no other modes are looked for
}

// Explore infers rows under the given parameters.
func Explore(p *engine.Parameters, rows int, data []engine.Column, opts Options) *Survey {
	s := &Survey{Best: p.Attach(engine.Variational, rows, data), opts: opts}
	if !p.Curved() || p.Inputs() >= 0 || p.Timed() { // rows with different inputs or neighbours can share no pool of starts
		s.Costs = Infer(s.Best, opts.Fitted, opts.Threads, opts.More)
		return s
	}
	s.Costs, s.starts = engine.Infer(s.Best, opts.Threads, s.briefly), newStarts(p, rows, data, opts)
	for k := range opts.Scouts {
		s.descend(slices.Repeat([]int{stratum(k, opts.Scouts)}, rows))
	}
	s.Costs = engine.Refine(s.Best, opts.Threads, opts.More)
	return s
}

// stratum is the kth of count that are evenly spaced.
func stratum(k, count int) int { return (2*k + 1) * strata / (2 * count) }

// briefly allows the sweeps that it takes to tell which mode a start leads to.
func (s *Survey) briefly(sweeps int, fall float64) bool {
	return sweeps < 12 && s.opts.More(sweeps, fall)
}

// descend infers the rows from their starts in the given strata, and notes any better modes that it finds.
func (s *Survey) descend(from []int) (n *engine.Network, costs []float64) {
	n = s.Best.Attach(engine.Variational, s.Best.Rows(), s.Best.Data())
	place(n, s.starts.pool, s.starts.origins(from))
	costs = engine.Refine(n, s.opts.Threads, s.briefly)
	s.Best.TakeRows(n, func(t int) bool { return costs[t] < s.Costs[t] })
	for t, cost := range costs {
		if cost < s.Costs[t] {
			s.Costs[t] = cost
		}
	}
	return n, costs
}

// Draw gives the kth of count variational posteriors, among which a row visits each mode about as often as it is probable.
//
// A row's starts follow its likelihood to the power β. The rest of the likelihood is made up by
// keeping a mode with the probability exp(−(1 − β)·its excess cost), and otherwise taking the best.
func (s *Survey) Draw(k, count int) *engine.Network {
	if s.starts == nil {
		return s.Best
	}
	// Each row takes the strata from a place of its own, so that the rows of one draw are independent.
	from, places := make([]int, s.Best.Rows()), rand.New(rand.NewPCG(s.opts.Seed, 0))
	for t := range from {
		from[t] = (stratum(k, count) + places.IntN(strata)) % strata
	}
	n, costs := s.descend(from)
	rng := rand.New(rand.NewPCG(s.opts.Seed, uint64(1+k))) //nolint:gosec // k is not negative
	refused := make([]bool, n.Rows())
	for t, power := range s.starts.powers {
		refused[t] = !(rng.Float64() < math.Exp((1-power)*(s.Costs[t]-costs[t])))
	}
	n.TakeRows(s.Best, func(t int) bool { return refused[t] })
	return n
}

// Mend infers the listed rows of a network afresh, and moves those for which it finds a better mode.
func Mend(n *engine.Network, rows []int, opts Options) {
	if n.Timed() { // no row can move alone
		return
	}
	old := n.Pick(rows)
	before, fresh := engine.RowCosts(old, opts.Threads), Explore(n.Parameters, len(rows), old.Data(), opts)
	found := maps.Collect(fresh.Best.RowArrays())
	for array, column := range n.RowArrays() {
		better := found[array]
		for k, t := range rows {
			if fresh.Costs[k] < before[k] {
				column[t] = better[k]
			}
		}
	}
}
