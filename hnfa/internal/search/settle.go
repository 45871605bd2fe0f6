package search

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Tolerances are falls in the cost, in nats for each cell and sweep, so they suit a table of any size.
var (
	rough = envf("ROUGH", 1e-4) // settled enough to judge moves
	fine  = envf("FINE", 1e-5)  // converged
)

// window is the number of sweeps over which the pace is measured.
const window = 10

// descent sweeps a state with Nesterov's momentum: each sweep starts further along the direction
// of the last. One that then fails to lower the cost is undone, and the momentum starts again.
type descent struct {
	*State
	runner   *engine.Runner
	previous *engine.Network
	streak   int       // sweeps since the momentum started
	costs    []float64 // after each sweep
}

func (s *Search) descend(state *State) *descent {
	return &descent{State: state, runner: engine.NewRunner(state.Net, s.opts.Threads), previous: state.Net.Clone()}
}

// step makes one sweep, and reports whether the cost is still finite. If not, the state is as it was.
func (d *descent) step() bool {
	momentum := float64(d.streak) / float64(d.streak+3)
	d.Net.Extrapolate(d.previous, momentum)
	switch cost := d.runner.Sweep(); {
	case finite(cost) && (cost <= d.Cost || d.streak == 0):
		d.Cost = cost
		d.streak++
	case d.streak == 0:
		d.Net.Restore(d.previous)
		return false
	default:
		d.Net.Restore(d.previous)
		d.runner.Forget()
		d.streak = 0
	}
	d.costs = append(d.costs, d.Cost)
	d.pace = math.Inf(1)
	if n := len(d.costs); n > window {
		d.pace = (d.costs[n-1-window] - d.Cost) / window
	}
	return true
}

// cells is the size of the table, by which tolerances are multiplied.
func (s *Search) cells() float64 { return float64(s.Net.Rows() * s.Net.Layers[0].Size()) }

// settle sweeps the best state until its cost falls more slowly than the tolerance, or at most so many times.
// Units that die on the way are removed, which makes the remaining sweeps cheaper.
func (s *Search) settle(tolerance float64, most int) {
	const census = 25 // sweeps between looks for dead units
	if s.Stopped() {
		return
	}
	d := s.descend(&s.State)
	for sweep := 1; sweep <= most && s.spend(); sweep++ {
		if !d.step() {
			s.stop = ErrNotFinite
			return
		}
		s.record()
		if s.pace < tolerance*s.cells() {
			return
		}
		if sweep%census == 0 && s.buryInPassing() {
			d = s.descend(&s.State)
		}
	}
}

// A move changes a copy of the best network.
type move struct {
	kind     string
	layer    int
	edit     func(*engine.Network)
	hold     int  // sweeps in which the layer's values then stay still, while the weights adapt to them
	clearing bool // it removes what is dead, so it need not raise the merit as well
	patience int  // the most sweeps in which it must prove itself
}

// attempt makes a move on a copy, and sweeps that until enough says so or the patience is spent.
// It returns nil if the search has stopped or the cost is not finite.
func (s *Search) attempt(m move, enough func(trial *State, sweeps int) bool) *State {
	if s.Stopped() {
		return nil
	}
	trial := &State{Net: s.Net.Clone(), Cost: math.Inf(1)}
	m.edit(trial.Net)
	d := s.descend(trial)
	for range m.hold {
		if !s.spend() {
			return nil
		}
		d.runner.Sweep(append(bypassers(trial.Net, m.layer), m.layer)...)
	}
	for sweep := 1; sweep <= m.patience; sweep++ {
		if !s.spend() || !d.step() {
			return nil
		}
		if enough(trial, sweep) {
			break
		}
	}
	return trial
}

// try keeps a move if it beats the cost that the best state would have reached in the same time.
func (s *Search) try(m move) bool {
	lead := math.Inf(-1)
	trial := s.attempt(m, func(trial *State, sweeps int) bool {
		lead = s.Cost - trial.Cost
		if !m.clearing {
			lead = min(lead, s.Merit()-trial.Merit())
		}
		lead -= s.drift() * float64(sweeps)
		hopeless := -lead > (trial.pace-s.drift())*float64(m.patience-sweeps)
		return lead > 0 || hopeless
	})
	debug(s, m, trial, lead)
	if trial == nil || lead <= 0 {
		return false
	}
	s.adopt(m, trial)
	return true
}

// drift is the pace at which the best state is expected to go on improving.
func (s *Search) drift() float64 { return min(max(s.pace, 0), rough*s.cells()) / 2 }

func (s *Search) adopt(m move, trial *State) {
	s.Net, s.Cost = trial.Net, trial.Cost
	s.Mark(m.kind, m.layer)
	s.record()
}
