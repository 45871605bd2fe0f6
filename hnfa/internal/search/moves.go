package search

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// refine tries moves on a layer until a whole round of them fails.
func (s *Search) refine(l int) {
	const mostRounds = 12
	moves := []func(int) bool{s.merge, s.restart, s.add, s.split, s.reboot}
	switch {
	case s.sparse:
		moves = nil
	case s.Net.Layers[l].Plan.Kind == engine.Linear: // it starts with all that its children ask for, and so does a bypassed layer
		moves = []func(int) bool{s.centre}
	case len(bypassers(s.Net, l)) > 0:
		moves = []func(int) bool{s.reboot}
	}
	for range mostRounds {
		s.prune(l)
		changed := false
		for _, try := range moves {
			if !s.halted() && try(l) {
				changed = true
				s.settle(rough, settling)
			}
		}
		if !changed {
			return
		}
	}
}

// AddSources tries further linear sources of the data's means for as long as they pay, as rows may call for that an earlier fit never saw. In time it does nothing.
func (s *Search) AddSources() {
	for _, l := range s.Net.Hidden() {
		for feedsDataLinearly(s.Net, l) && !s.Net.Timed() && !s.halted() && s.add(l) {
			s.settle(rough, settling)
		}
	}
}

// room is the number of units that a layer may still gain.
func (s *Search) room(l int) int { return s.Net.Layers[l].Plan.Units - s.Net.Layers[l].Size() }

// add tries a new unit for what the layer leaves unexplained.
func (s *Search) add(l int) bool {
	if s.room(l) == 0 {
		return false
	}
	seeds := s.seeds(s.Net, l, 4)
	for k := range min(len(seeds), 2) {
		if s.try(move{kind: "add", layer: l, hold: 10, patience: 80, edit: func(n *engine.Network) { plant(n, l, seeds[k:k+1]) }}) {
			return true
		}
	}
	return false
}

// reboot infers every row's nodes afresh under the same weights, and gives them to the rows that
// they suit better: those that had settled on a poor explanation early on.
func (s *Search) reboot(l int) bool {
	const worthwhile = 1e-3 // nats a cell
	if s.Net.Layers[l].Size() == 0 {
		return false
	}
	before := s.Cost
	s.try(move{kind: "reboot", layer: l, patience: 1, edit: func(n *engine.Network) { s.mend(n, upTo(n.Rows())) }})
	return before-s.Cost > worthwhile*s.cells()
}

// restart tries a small layer afresh with fewer units. Patterns that it has divided among
// several units in a tangle cannot be put together by merging two at a time.
func (s *Search) restart(l int) bool {
	const small = 8
	size := s.Net.Layers[l].Size()
	if size < 2 || size > small || s.Net.Layers[l].Plan.KeepAll {
		return false
	}
	for _, count := range slices.Compact([]int{(size + 1) / 2, size - 1}) {
		if s.try(move{kind: "start", layer: l, hold: 10, patience: 100, edit: func(n *engine.Network) {
			n.RemoveUnits(l, upTo(size)...)
			plant(n, l, s.seeds(n, l, count))
		}}) {
			return true
		}
	}
	return false
}
