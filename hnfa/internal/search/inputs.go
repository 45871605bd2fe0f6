package search

import "github.com/hnfalab/hnfalab/hnfa/internal/engine"

// Condition continues under an architecture that has inputs, from what graft makes of the best state once that is rewired.
func (s *Search) Condition(a engine.Architecture, origin []int, graft func(*engine.Network)) {
	n := s.Net.Rewire(a, origin)
	graft(n)
	s.view(n)
	s.Mark("refit", engine.Data)
	for _, l := range n.Hidden() {
		if origin[l] < 0 {
			s.Mark("start", l)
		}
	}
	s.settle(rough, settling)
}
