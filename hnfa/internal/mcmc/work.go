package mcmc

import "github.com/hnfalab/hnfalab/hnfa/internal/engine"

// Work estimates the multiply-adds of one chain that does not count the sources.
func (p Plan) Work(fit *engine.Network) float64 {
	step, survey := fit.FlightWork()
	work := float64(p.Warmup+p.Iterations) * (fit.Work() + float64(p.Steps)*step/period)
	if p.Steps > 0 {
		work += float64(len(p.surveys(fit))) * survey
	}
	return work
}
