package engine

import "gonum.org/v1/gonum/floats"

// swells reports whether a link is from linear sources to the variances of units whose means they feed too.
func (p *Parameters) swells(l *Link) bool {
	return l.Part == Variance && !l.Empty() && p.fromLinear(l) && !p.joint(l)
}

// startByMeans puts such sources where the means alone call for them, and the variance neurons to suit. From
// their priors, a far row would pass for a noisy one, and its sources would go to wherever the noise is greatest.
func (n *Network) startByMeans(threads int) {
	const sweeps = 2
	calm := n.Attach(Variational, n.rows, n.data)
	for _, link := range calm.Links {
		for i := 0; calm.swells(link) && i < len(link.Weights); i++ {
			for j := range link.Weights[i] {
				link.Weights[i][j].Mean = 0
			}
		}
	}
	Refine(calm, threads, func(done int, _ float64) bool { return done < sweeps })
	n.TakeRows(calm, func(int) bool { return true })
	for _, link := range n.Links {
		for i := 0; n.swells(link) && i < len(link.Weights); i++ {
			for j, w := range link.Weights[i] {
				floats.AddScaled(n.padded(link.To, i, Variance).Mean, w.Mean, n.paddedOutput(link.From, j).Mean)
			}
		}
	}
}
