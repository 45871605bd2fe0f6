package engine

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	checkThreads(t, wiringNamed("everything"))
	checkThreads(t, wiringNamed("stochastic volatility"))
	checkThreads(t, wiringNamed("curves in time"))
}

func checkThreads(t *testing.T, m model) {
	run := func(threads int) (fitted, drawn *Network) {
		fitted = m.planted(everyLevel, 1100, 1)
		r := NewRunner(fitted, threads)
		for range 5 {
			r.Sweep()
		}
		rng := rand.New(rand.NewPCG(1, 1))
		drawn = fitted.Chain(1, rng)
		drawn.Collapse(1, rng)
		r = NewRunner(drawn, threads)
		for range 5 {
			r.Draw(9)
		}
		return fitted, drawn
	}
	fitted, drawn := run(1)
	for _, threads := range []int{2, 3, 16} {
		if f, d := run(threads); !reflect.DeepEqual(f, fitted) || !reflect.DeepEqual(d, drawn) {
			t.Errorf("%d threads give another result than one", threads)
		}
	}
}

func TestSweepsDoNotAllocate(t *testing.T) {
	for _, name := range []string{"everything", "stochastic volatility"} {
		r := NewRunner(wiringNamed(name).planted(everyLevel, 200, 1), 1)
		if n := testing.AllocsPerRun(5, func() { r.Sweep() }); n > 0 {
			t.Errorf("%s: a sweep allocates %g times", name, n)
		}
	}
}

func TestSymmetriesKeepTheCost(t *testing.T) {
	n := wirings[6].planted(everyLevel, 60, 2)
	NewRunner(n, 1).Sweep()
	other := n.Clone().Rewire(n.Architecture(), []int{0, 1, 2, 3})
	for l := 1; l < len(n.Layers); l++ {
		other.Flip(l, 0)
		if n.Layers[l].Plan.Kind == Linear { // gauss units are visited in order, so theirs changes the next sweep
			other.Arrange(l, []int{1, 0})
		}
	}
	if a, b := NewRunner(n, 1).Sweep(), NewRunner(other, 1).Sweep(Data); a-b > 1e-6 || b-a > 1e-6 {
		t.Errorf("cost %.9f, but %.9f after rewiring, flipping and reordering", a, b)
	}
}
