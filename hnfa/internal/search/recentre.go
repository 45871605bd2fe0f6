package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Recentre moves the parameters of a converged fit that has wide windows, or bends its sources, to where the sampler finds them.
//
// Under q a cell is independent of its sources, so they pay for their doubt as if it had been seen exactly, although a
// yes or a no says far less. That shrinks the weights into such columns: a loading of 0.93 comes out near 0.7.
// In the same way a gauss unit is independent of the sources that feed it, which leaves it too much noise, and blurs a curve.
// That matters less, so it is mended only where the longest run is cheap. The cost is still a bound for the model. If the
// search is stopped meanwhile, or the chain breaks, the fit stays as it is.
func (s *Search) Recentre() {
	const (
		wide               = 0.1 // of the noise's variance
		work, fewest, most = 3e10, 30, 200
	)
	fit, seed, threads := s.Net, s.opts.Seed, s.opts.Threads
	bent := slices.ContainsFunc(fit.Hidden(), func(l int) bool { return fit.Layers[l].Size() > 0 && len(bypassers(fit, l)) > 0 })
	blurred := bent && fit.Inputs() < 0 && !fit.Timed() && most*fit.Work() <= work
	if s.Stopped() || !blurred && fit.WindowSlack() < wide {
		return
	}
	rng := rand.New(rand.NewPCG(seed, 0xce47))
	chain := fit.Chain(1, rng)
	chain.Collapse(1, rng)
	runner, iterations := engine.NewRunner(chain, threads), int(min(max(work/fit.Work(), fewest), most))
	var summary engine.Summary
	for i := range iterations {
		if s.stop = s.ctx.Err(); s.Stopped() || math.IsNaN(runner.Draw(seed)) {
			return
		}
		if i >= iterations*3/4 { // over a longer stretch, sources that are free to rotate would blur
			summary.Add(chain)
		}
	}
	fit.Recentre(summary.Network().Parameters)
	engine.Refine(fit, threads, func(sweeps int, _ float64) bool { return sweeps < iterations/10 })
}
