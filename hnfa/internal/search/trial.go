package search

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A move changes a copy of the best network.
type move struct {
	kind     string
	layer    int
	edit     func(*engine.Network)
	hold     int // sweeps in which the layer's values then stay still, while the weights adapt to them
	patience int // the most sweeps in which it must prove itself
}

// attempt makes a move on a copy, and sweeps that once. It returns nil if the search has stopped or the cost is not finite.
func (s *Search) attempt(m move) *descent {
	if s.halted() {
		return nil
	}
	trial := &State{Net: s.Net.Clone(), Cost: math.Inf(1), pace: math.Inf(1)}
	m.edit(trial.Net)
	d := s.descend(trial)
	for k := 0; k < m.hold && s.spend(); k++ {
		d.runner.Sweep(append(bypassers(trial.Net, m.layer), m.layer)...)
	}
	if !s.spend() || !d.step() {
		return nil
	}
	return d
}

// try races a move against the best state, and keeps it if it wins. Whenever the trial is ahead, the best state
// gets as many sweeps as the trial has had, so that no move is credited with what sweeping alone would have gained.
func (s *Search) try(m move) bool { return s.outcome(m) > 0 }

// outcome is try, and gives the trial's last lead in nats, which is NaN if the race was not run to its end.
func (s *Search) outcome(m move) float64 {
	trial := s.attempt(m)
	if trial == nil {
		return math.NaN()
	}
	lead := func() float64 { return s.Cost - trial.Cost }
	var rival *descent
	for sweeps, answered := 1, 1; ; sweeps++ {
		// The best state need not run on once its pace shows that it cannot catch up.
		for ; answered < sweeps && lead() > 0 && lead() < 2*s.pace*float64(sweeps-answered); answered++ {
			if rival == nil {
				rival = s.descend(&s.State)
			}
			if !s.advance(rival) {
				return math.NaN()
			}
		}
		if won := lead(); won > 0 {
			s.adopt(m, trial.State)
			return won
		}
		hopeless := -lead() > trial.pace*float64(m.patience-sweeps)
		if sweeps == m.patience || hopeless {
			return lead()
		}
		if !s.spend() || !trial.step() {
			return math.NaN()
		}
	}
}

// beats reports whether one start is more promising than another. The lower cost decides, if it is below that without either.
// Otherwise that start may only be the nearer to doing nothing, and it counts where another heat would take them.
func (d *descent) beats(other *descent, without float64) bool {
	const few = 3
	if min(d.Cost, other.Cost) < without || min(len(d.costs), len(other.costs)) <= few {
		return d.Cost < other.Cost
	}
	heading := func(d *descent) float64 { return d.Cost - heat*(d.costs[len(d.costs)-1-few]-d.Cost)/few }
	return heading(d) < heading(other)
}

func (s *Search) adopt(m move, trial *State) {
	s.Net, s.Cost, s.settled = trial.Net, trial.Cost, false
	s.Mark(m.kind, m.layer)
	s.record()
}
