package mcmc

import (
	"cmp"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// period is the number of iterations from one flight to the next.
const period = 4

// A Plan is how long each chain runs, and whether it makes Hamiltonian moves.
type Plan struct {
	Warmup, Iterations int
	Flies              bool
}

// NewPlan fills in the lengths that are 0. The iterations are then as many as a budget of work allows.
// Flights pay if the warm-up is long enough to tune them, and surveying the parameters would not take most of it.
func NewPlan(fit *engine.Network, chains, warmup, iterations int) Plan {
	const (
		budget                 = 1.2e12 // multiply-adds, for all chains
		fewest, most           = 150, 10_000
		longestWarmup, tunings = 500, 20
	)
	plan := func(work float64) Plan {
		p := Plan{Warmup: cmp.Or(warmup, min(iterations/2, 2*longestWarmup)), Iterations: iterations}
		if iterations == 0 {
			p.Iterations = int(min(max(budget/work/float64(chains), fewest), most)) / 50 * 50
			p.Warmup = cmp.Or(warmup, min(p.Iterations/2, longestWarmup))
		}
		return p
	}
	flight, survey := fit.FlightWork()
	work := fit.Work() + flight/period
	p := plan(work)
	if p.Flies = p.Warmup >= tunings*period && fewestSurveys*survey < float64(p.Warmup)*work; !p.Flies {
		p = plan(fit.Work())
	}
	return p
}

const fewestSurveys, mostSurveys = 2, 16

// surveys lists the iterations of the warm-up, counted from 1, at which the curvature is surveyed. They take
// about a quarter of its work, and leave its start for the chains to find the posterior, and its end for tuning.
func (p Plan) surveys(fit *engine.Network) (at []int) {
	flight, survey := fit.FlightWork()
	count := int(min(max(float64(p.Warmup)*flight/period/survey/4, fewestSurveys), mostSurveys))
	for k := range count {
		at = append(at, p.Warmup/8+k*p.Warmup/2/(count-1))
	}
	return at
}
