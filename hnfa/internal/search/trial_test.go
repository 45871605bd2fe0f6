package search

import "testing"

func TestAStartThatIsStillFallingBeatsOneThatHasStalledAtNothing(t *testing.T) {
	start := func(costs ...float64) *descent {
		return &descent{State: &State{Cost: costs[len(costs)-1]}, costs: costs}
	}
	falling, crawling, stalled := start(180, 160, 145, 130), start(139, 136, 133, 132), start(104, 102, 101.5, 101)
	if !falling.beats(stalled, 100) || stalled.beats(falling, 100) {
		t.Error("a start that gains nothing is preferred to one that soon will")
	}
	if crawling.beats(stalled, 100) || falling.beats(stalled, 110) {
		t.Error("a start is preferred to one that it will not catch, or that has paid already")
	}
}
