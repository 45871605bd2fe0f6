package engine

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// swells reports whether a link is from linear sources to the variances of units whose means they feed too.
func (p *Parameters) swells(l *Link) bool {
	return l.Part == Variance && !l.Empty() && p.fromLinear(l) && !p.joint(l)
}

func (p *Parameters) swelling() bool { return slices.ContainsFunc(p.Links, p.swells) }

// runSafely takes the pass back in any row whose cost it leaves far above the last. Such sources can explain a cell that
// breaks an exact relation only by going so far out that the other variances overflow.
func (r *Runner) runSafely(p *pricing, last []float64) {
	n := r.net
	if !n.swelling() || n.Timed() {
		r.run(p)
		return
	}
	before := n.Clone()
	r.run(p)
	failed := func(t int) bool { return t < len(last) && !(p.costs[t] < last[t]+1) }
	n.TakeRows(before, failed)
	for t, cost := range last {
		if failed(t) {
			p.costs[t] = cost
		}
	}
}

// startSwelling gives each row the better of two starts. From their priors, a far row passes for a noisy one, and such sources go to wherever the
// noise is greatest. From the means alone, a noisy row passes for a far one, where the weights to the variances give no finite answer.
func (n *Network) startSwelling(threads int) {
	if n.Timed() { // no row has a cost of its own
		n.startByMeans(threads)
		return
	}
	fromPriors := n.Clone()
	n.startByMeans(threads)
	costs, others := Refine(n, threads, atStart), Refine(fromPriors, threads, atStart)
	n.TakeRows(fromPriors, func(t int) bool { return others[t] < costs[t] })
}

// atStart allows the sweeps that it takes to tell where a start leads.
func atStart(sweeps int, _ float64) bool { return sweeps < 2 }

// startByMeans puts the sources where the means alone call for them, and the variance neurons to suit.
func (n *Network) startByMeans(threads int) {
	calm := n.Attach(Variational, n.rows, n.data)
	for _, link := range calm.Links {
		for i := 0; calm.swells(link) && i < len(link.Weights); i++ {
			for j := range link.Weights[i] {
				link.Weights[i][j].Mean = 0
			}
		}
	}
	Refine(calm, threads, atStart)
	n.TakeRows(calm, func(int) bool { return true })
	for _, link := range n.Links {
		for i := 0; n.swells(link) && i < len(link.Weights); i++ {
			for j, w := range link.Weights[i] {
				floats.AddScaled(n.padded(link.To, i, Variance).Mean, w.Mean, n.paddedOutput(link.From, j).Mean)
			}
		}
	}
}
