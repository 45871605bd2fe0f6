package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Recentre moves the parameters of a converged fit to where the sampler finds them, if q is known to shrink them. The cost
// is still a bound for the model. If the search is stopped meanwhile, or the chain breaks, the fit stays as it is.
func (s *Search) Recentre() {
	const work, fewest, most = 3e10, 30, 200 // multiply-adds, and iterations
	fit, seed, threads := s.Net, s.opts.Seed, s.opts.Threads
	affordable, iterations := work/fit.Work(), 0
	switch {
	case s.Stopped():
		return
	case onlyVariancesPersist(fit) && affordable >= fewest: // they move more slowly
		iterations = int(min(3*affordable, 1.5*most))
	case hasWideWindows(fit), bendsSources(fit) && affordable >= most: // the latter matters less
		iterations = int(min(max(affordable, fewest), most))
	default:
		return
	}
	rng := rand.New(rand.NewPCG(seed, 0xce47))
	chain := fit.Chain(1, rng)
	chain.Collapse(1, rng)
	runner := engine.NewRunner(chain, threads)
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

// Under q a cell is independent of its sources, so they pay for their doubt as if it had been seen exactly, although a
// yes or a no says far less. That shrinks the weights into such columns: a loading of 0.93 comes out near 0.7.
func hasWideWindows(n *engine.Network) bool {
	const wide = 0.1 // of the noise's variance
	return n.WindowSlack() >= wide
}

// In the same way a gauss unit is independent of the sources that feed it, which leaves it too much noise, and blurs a curve.
func bendsSources(n *engine.Network) bool {
	return n.Inputs() < 0 && !n.Timed() && slices.ContainsFunc(n.Hidden(), func(l int) bool { return n.Layers[l].Size() > 0 && len(bypassers(n, l)) > 0 })
}

// Under q a source is independent of its variance too, which so seems steadier than it is, and a forecast's far quantiles
// are too near. Where the sources of the means have lags, the sampler is too slow for a short run to say more.
func onlyVariancesPersist(n *engine.Network) bool {
	return n.Timed() && !slices.ContainsFunc(n.Hidden(), func(l int) bool { return feedsDataLinearly(n, l) && n.Layers[l].Plan.Lags > 0 })
}
