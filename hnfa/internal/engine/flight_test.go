package engine

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

func TestFlightsGradientIsThatOfItsDensity(t *testing.T) {
	for _, m := range wirings {
		rng := rand.New(rand.NewPCG(3, 5))
		n := m.planted(everyLevel, gewekeRows, 1).Chain(1, rng)
		n.Collapse(1, rng)
		r := NewRunner(n, 1)
		for range 20 {
			r.Draw(1)
		}
		pilot := NewPilot(parallel.NewPool(1), r)
		for range 8 { // for sketches that say something
			pilot.Fly(t.Context(), 1, true)
			r.Draw(1)
		}
		pilot.Survey(t.Context())
		for _, course := range pilot.courses {
			f := course.flights[0]
			f.takeOff()
			gradient, scratch := slices.Clone(f.position), slices.Clone(f.position)
			f.Gradient(gradient, f.position)
			places := make([]int, len(f.parameters))
			for k := range places {
				places[k] = k
			}
			for _, c := range f.nodes {
				for t := range n.span() {
					if c.timed || c.live[t] > 0 {
						places = append(places, c.start+t)
					}
				}
			}
			for _, k := range places {
				const h = 1e-5
				at := func(offset float64) float64 {
					x := slices.Clone(f.position)
					x[k] += offset
					return f.Gradient(scratch, x)
				}
				if want := (at(h) - at(-h)) / (2 * h); !(math.Abs(gradient[k]-want) < 1e-4*(1+math.Abs(want))) {
					t.Errorf("%s, without layer %d: coordinate %d has the gradient %g, and the difference %g", m.name, f.integrated, k, gradient[k], want)
					break
				}
			}
			f.land()
		}
	}
}

// surveyed gives a pilot whose masses come from other draws than those that will fly.
func (m model) surveyed(p priors) *Pilot {
	var surveyed []*Runner
	rng := rand.New(rand.NewPCG(1, 2))
	for range 4 {
		surveyed = append(surveyed, NewRunner(m.drawn(p, rng), 1))
	}
	guide := NewPilot(parallel.NewPool(1), surveyed...)
	guide.Survey(context.Background())
	return guide
}

// gewekeOfFlights moves the parameters by short flights alone.
func gewekeOfFlights(m model, spoil func(*Runner)) (float64, acceptance) {
	guide := m.surveyed(tamePriors)
	return geweke(600, func(rng *rand.Rand) *Network { return m.drawn(tamePriors, rng) }, probes, func(r *Runner, rng *rand.Rand) {
		spoil(r)
		seed := rng.Uint64()
		courses := NewPilot(nil, r).courses
		for k, course := range courses {
			f := course.flights[0]
			if len(courses) != len(guide.courses) || len(f.nodes) != len(guide.courses[k].curvature.nodes) { // by chance a column has fewer kinds of window
				return
			}
			f.steer(&guide.courses[k].curvature)
			for range 2 {
				r.sampling.seed = seed
				f.fly(context.Background(), 2, 0.6)
				r.DrawRows(seed, nil) // for the nodes that a flight integrates out
			}
		}
	})
}

func TestFlightsKeepTheJointDistribution(t *testing.T) {
	skipIfShort(t)
	for _, m := range wirings {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			z, moves := gewekeOfFlights(m, func(*Runner) {})
			if t.Logf("largest |z| %.1f, flights %v", z, moves[inFlight]); !(z < gewekeLimit) || moves[inFlight].tried == 0 || moves[inFlight].refused > 0.6*moves[inFlight].tried {
				t.Error("the chains drift from the joint distribution, or hardly move")
			}
		})
	}
	t.Run("with a wrong prior", func(t *testing.T) {
		t.Parallel()
		if z, _ := gewekeOfFlights(wirings[2], func(r *Runner) { r.net.Layers[Data].Noise.Prior.Subgroup /= 2 }); z < gewekeLimit {
			t.Errorf("the test does not notice: the largest |z| is %.1f", z)
		}
	})
}

func TestSurveysMendAStepThatIsTooLongOnceFlightsNoLongerTune(t *testing.T) {
	const flights, surveys = 20, 12
	p := wirings[2].surveyed(tamePriors)
	c := p.courses[0]
	c.length = 5
	var accepted [surveys]float64
	for k := range accepted {
		length := c.length
		for range flights * len(p.courses) {
			p.Fly(t.Context(), 4, false)
			accepted[k] += stat.Mean(c.chances, nil) / float64(flights*len(p.courses))
		}
		if c.length != length {
			t.Fatal("the step changed between two surveys")
		}
		p.Survey(t.Context())
	}
	if !(accepted[0] < 0.2 && accepted[surveys-1] > 0.7) {
		t.Errorf("the flights were accepted with the probabilities %.2f", accepted)
	}
}
