package search

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Tolerances are falls in the cost, in nats for each cell and sweep, so they suit a table of any size.
const (
	rough = 1e-4 // settled enough to judge moves
	fine  = 2e-5 // converged
)

// window is the number of sweeps over which the pace is measured.
const window = 10

// A descent sweeps a state, and measures its pace.
type descent struct {
	*State
	runner *engine.Descent
	costs  []float64 // after each sweep
}

func (s *Search) descend(state *State) *descent {
	return &descent{State: state, runner: engine.NewDescent(state.Net, s.opts.Threads)}
}

// step makes one sweep, and reports whether the cost is still finite. If not, the state is as it was.
func (d *descent) step() (finite bool) {
	if d.Cost, finite = d.runner.Step(d.Cost); !finite {
		return false
	}
	d.costs = append(d.costs, d.Cost)
	if n := len(d.costs); n > window {
		d.pace = (d.costs[n-1-window] - d.Cost) / window
	}
	return true
}

// cells is the size of the table, by which tolerances are multiplied. A sparse layer's are looser: once its
// features have their shapes, the cost goes on falling by wearing them away, and hidden cells are predicted no better.
func (s *Search) cells() float64 {
	const looser = 12
	cells := float64(s.Net.Rows() * s.Net.Layers[engine.Data].Size())
	if s.sparse {
		return looser * cells
	}
	return cells
}

// advance makes one sweep of the best state, and reports whether the search goes on.
func (s *Search) advance(d *descent) bool {
	if !s.spend() {
		return false
	}
	if !d.step() {
		s.stop = ErrNotFinite
		return false
	}
	s.record()
	return true
}

// settle sweeps the best state until its cost falls more slowly than the tolerance, or at most so many times.
// Units that die on the way are removed, which makes the remaining sweeps cheaper. A sparse layer loses some at
// every look, and each removal would end the momentum, so its dead wait.
func (s *Search) settle(tolerance float64, most int) {
	const census = 25 // sweeps between looks for dead units
	if s.halted() || s.settled && s.pace < tolerance*s.cells() {
		return
	}
	d := s.descend(&s.State)
	for sweep := 1; sweep <= most && s.advance(d); sweep++ {
		if len(d.costs) > window && (s.fallsBehind() || s.pace < tolerance*s.cells()) {
			s.settled = true
			return
		}
		if sweep%census == 0 && !s.sparse && s.buryInPassing() {
			d = s.descend(&s.State)
		}
	}
}

// fallsBehind ends a race if the best state has gauss units or is to have none, and at its pace would not reach the rival's cost in good time.
func (s *Search) fallsBehind() bool {
	const goodTime = 60 // sweeps; the pace falls as they go by
	complete := s.Net.Curved() || !slices.ContainsFunc(s.Net.Layers, func(l *engine.Layer) bool { return l.Plan.Kind == engine.Gauss })
	s.outrun = complete && s.Cost-s.rival > s.pace*goodTime
	return s.outrun
}
