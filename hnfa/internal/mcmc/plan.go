package mcmc

import (
	"cmp"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

const (
	period                  = 4     // the iterations from one flight to the next; their sweeps move what a flight holds, such as sigmas
	fewestSteps, usualSteps = 4, 18 // of a flight; a longer one loses its way among the nodes, and does less for its work
	jumpSteps               = 2     // about those of a jump; many short ones do more than a few long ones
)

// A Plan is how long each chain runs, and how far its Hamiltonian moves go.
type Plan struct {
	Warmup, Iterations int
	Steps              int // of a long flight, on average, or 0 for no flights
	// Counts lets the sources of the fit's counted layer come and go, up to as many as it has. That takes flights.
	Counts bool

	brisk int // the iterations, with those of the warm-up, for which a posterior is taken to be easy
}

// stepsAt gives the steps of an iteration's flight, or 0 if it has none. Short ones are enough to tune them. In an easy
// posterior even a short one is as good as a fresh draw, so the same steps are spread over every iteration.
func (p Plan) stepsAt(iteration int) int {
	switch {
	case p.Steps == 0:
	case iteration > 0 && iteration <= p.brisk-p.Warmup:
		return max((p.Steps+period-1)/period, fewestSteps)
	case iteration%period != 0:
	case iteration <= 0:
		return max(p.Steps*2/5, fewestSteps)
	default:
		return p.Steps
	}
	return 0
}

// NewPlan fills in the lengths that are 0. The iterations are then as many as a budget of work allows.
//
// Flights are shortened if the budget would leave too few of them. They pay if the warm-up
// is long enough to tune them, and surveying the parameters would not take most of it.
func NewPlan(fit *engine.Network, chains, warmup, iterations int) Plan {
	return newPlan(fit, chains, warmup, iterations, false)
}

// NewCountingPlan is the same for chains that count the sources.
func NewCountingPlan(fit *engine.Network, chains, warmup, iterations int) Plan {
	return newPlan(fit, chains, warmup, iterations, true)
}

func newPlan(fit *engine.Network, chains, warmup, iterations int, counts bool) Plan {
	const (
		budget         = 3.2e12 // multiply-adds, for all chains
		fewest, most   = 150, 20_000
		longestWarmup  = 800
		enoughFlying   = 200
		shortestWarmup = 80
	)
	sweep, own := fit.Work(), budget/float64(chains)
	step, survey := fit.FlightWork()
	if counts {
		sweep += jumpSteps * step
	}
	plan := func(steps int) (p Plan, work float64) {
		work = sweep + float64(steps)*step/period
		p = Plan{Warmup: cmp.Or(warmup, min(iterations/2, longestWarmup)), Iterations: iterations, Steps: steps, Counts: counts}
		if iterations == 0 {
			p.Iterations = int(min(max(0.85*own/work, fewest), most)) / 10 * 10
			p.Warmup = cmp.Or(warmup, min(p.Iterations/3, longestWarmup))
		}
		if !counts && !fit.Curved() { // gauss units and jumps make a posterior hard from the start
			p.brisk = int(own / work / 10)
		}
		return p, work
	}
	steps := min(usualSteps, (own/enoughFlying-period*sweep)/step)
	p, work := plan(int(max(steps, fewestSteps)))
	if p.Warmup < shortestWarmup || fewestSurveys*survey > float64(p.Warmup)*work {
		p, _ = plan(0)
	}
	return p
}

const fewestSurveys, mostSurveys = 2, 16

// surveys lists the iterations, counted from the first of the warm-up, at which the curvature is surveyed. They take a
// small part of the work. In the warm-up they leave its start for the chains to find the posterior, and its end for tuning.
//
// Later the chains reach parts that the warm-up never saw, where its masses would have most flights refused. So the
// surveys go on. They come ever more rarely, which keeps the posterior exact in the limit (Chimisov and others, 2018).
func (p Plan) surveys(fit *engine.Network) (at []int) {
	step, survey := fit.FlightWork()
	count := int(min(max(float64(p.Warmup*p.stepsAt(0))*step/period/survey/3, fewestSurveys), mostSurveys))
	for k := range count {
		at = append(at, p.Warmup/8+k*p.Warmup/2/(count-1))
	}
	const fewestFlights, workBetween, growth = 16, 5, 16 // between two: in surveys, and as a part of the run so far
	gap := max(int(workBetween*survey/(fit.Work()+float64(p.Steps)*step/period)), fewestFlights*period)
	for done := p.Warmup + gap; done < p.Warmup+p.Iterations-gap; done += max(gap, done/growth) {
		at = append(at, done)
	}
	return at
}
