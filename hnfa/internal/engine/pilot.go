package engine

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

// A Pilot makes the Hamiltonian moves of some chains that started from one fit. They
// share what they find: the curvature of the posterior, and how long a step can be.
type Pilot struct {
	pool    *parallel.Pool
	courses []*course // which take turns
	flown   int
	most    int // the sources that the chains started with
}

// A course is one kind of flight, in every chain.
type course struct {
	integrated int
	flights    []*flight
	curvature  curvature
	length     float64 // of a step
	tuned      float64 // the number of flights since the last survey
	surplus    float64 // what their acceptance had above the aim, but for those that tuned the length at once
	chances    []float64
}

func (c *course) surveyed() bool { return c.curvature.places != nil }

// launch gives a flight of this kind for a runner whose units have changed.
func (c *course) launch(r *Runner) *flight {
	f := newFlight(r, c.integrated)
	f.steer(&c.curvature)
	return f
}

// integrable gives the layer that each course integrates out, or Data for none.
//
// With the data's sources integrated out, gauss units that those feed cannot be carried, there can be no [readout], and
// the latent values of yes/no answers pin the weights. A network that has any of those also flies with the sources in place.
func (w *wiring) integrable() []int {
	layers := []int{w.mainSources()}
	if layers[0] != Data && (len(w.ridges) > 0 || w.net.BendsInputs() || w.net.mostlyThresholds()) {
		layers = append(layers, Data)
	}
	return layers
}

// NewPilot prepares the moves of some runners' chains, which the pool runs side by side.
func NewPilot(pool *parallel.Pool, runners ...*Runner) *Pilot {
	layers := runners[0].integrable()
	p := &Pilot{pool: pool, most: runners[0].net.Layers[layers[0]].Size()}
	for _, r := range runners {
		r.net.label()
	}
	for _, integrated := range layers {
		c := &course{integrated: integrated, length: 0.5, chances: make([]float64, len(runners))}
		for _, r := range runners {
			c.flights = append(c.flights, newFlight(r, integrated))
		}
		p.courses = append(p.courses, c)
	}
	return p
}

// Survey adds the curvature where each chain stands to that which was found before, and gives the flights their masses.
// It also tunes the steps by the flights that have not done so themselves.
func (p *Pilot) Survey(ctx context.Context) {
	for _, c := range p.courses {
		if p.sound(c); c.curvature.nodes == nil {
			continue
		}
		for _, s := range c.curvature.nodes {
			s.redraw()
		}
		found := make([]*mat.SymDense, len(c.flights))
		p.pool.Run(len(found), func(_, k int) {
			c.flights[k].inform(&c.curvature)
			found[k] = c.flights[k].survey(ctx)
		})
		for k, hessian := range found {
			if hessian != nil {
				c.curvature.addSurvey(c.flights[k], hessian)
			}
		}
		for k := 0; c.surveyed() && k < len(found); k++ {
			c.flights[k].steer(&c.curvature)
		}
		c.length *= math.Exp(c.surplus / max(c.tuned, 1))
		c.tuned, c.surplus = 0, 0
	}
}

// sound adds a sounding of each chain to what a course knows.
func (p *Pilot) sound(c *course) {
	finite := make([]bool, len(c.flights))
	p.pool.Run(len(finite), func(_, k int) { finite[k] = c.flights[k].sound() })
	for k, f := range c.flights {
		if finite[k] {
			c.curvature.addSounding(f)
		}
	}
}

// Fly moves each chain by about so many steps, if there has been a survey. If it may tune, they
// then lengthen or shorten towards an aim for their acceptance, by less each time.
//
// Their number varies, so that no period of the dynamics is met again and again. All chains take the same, so that none waits for another.
func (p *Pilot) Fly(ctx context.Context, steps int, tune bool) {
	const aim, flightsPerSounding = 0.8, 4
	c := p.courses[p.flown%len(p.courses)]
	if p.flown++; !c.surveyed() {
		p.sound(c)
		return
	}
	_, spread := math.Modf(float64(p.flown) * math.Phi)
	steps = steps/2 + int(spread*float64(steps+1))
	p.pool.Run(len(c.flights), func(_, k int) { c.chances[k] = c.flights[k].fly(ctx, steps, c.length) })
	if tune || int(c.tuned)%flightsPerSounding == 0 {
		p.sound(c)
	}
	if c.tuned++; !tune {
		c.surplus += stat.Mean(c.chances, nil) - aim
		return
	}
	for _, chance := range c.chances {
		c.length *= math.Exp((chance - aim) / float64(len(c.chances)) / math.Pow(c.tuned, 0.7))
	}
}

// fly makes a move, and gives the probability that it had of being accepted. The length of its steps varies, so that a narrow place is left sooner or later.
func (f *flight) fly(ctx context.Context, steps int, length float64) float64 {
	f.takeOff()
	f.weigh()
	b := f.workers[0]
	b.key(f.sampling.seed, f.turn, -1)
	f.hop(b)
	chance, moved := f.mover.Move(ctx, f, f.position, steps, length*jitter(b.rng), b.rng)
	f.land()
	b.moves.count(inFlight, moved)
	return chance
}

// jitter is a random factor for the length of a flight's steps.
func jitter(rng *rand.Rand) float64 { return math.Exp(0.25 * rng.NormFloat64()) }
