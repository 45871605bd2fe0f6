package engine

import "math"

// Candid returns a copy of variational parameters in which what governs variances has the doubt that the rows leave. It is for reports alone.
//
// Under q a parameter is as sure as if the nodes below it had been seen. But a row shows a unit's log variance only through a noise
// whose variance is 2/r², where r, by layer and unit, is the fraction of the unit's innovation that the row reveals. So the part of
// each curvature that is owed to the rows is cut to what Fisher's information is with those nodes integrated out. Modes stay.
func (p *Parameters) Candid(revealed [][]float64) *Parameters {
	c := p.Clone()
	for l, fractions := range revealed {
		layer := c.Layers[l]
		for i, r := range fractions {
			if !layer.Plan.VarianceNeurons {
				layer.Noise.doubt(i, r*r)
				continue
			}
			own := 1 / layer.Noise.Sub[i].Mean
			blur := own + 2/(r*r)
			layer.Noise.doubt(i, own*own/(blur*blur))
			if layer.Plan.Persistent {
				layer.Drift.doubt(i, visibleDrift(p.Persistence(l, i), blur*layer.Drift.Sub[i].Mean))
			}
			for _, link := range c.Links {
				for j := 0; link.To == l && link.Part == Variance && j < len(link.Tree.Sub); j++ {
					w, prior := &link.Weights[i][j], p.priorPrecision(link, i, j)
					if w.Var > 0 {
						w.Var = 1 / (prior + (1/w.Var-prior)*own/blur)
					}
				}
			}
		}
	}
	return c
}

// doubt keeps a fraction of what the rows add to the shape of a sub-group's precision, if that is learnt.
func (t *Tree) doubt(j int, fraction float64) {
	if !t.LearnsSub() || t.Sub[j].Rate == 0 {
		return
	}
	prior := t.Prior.Subgroup / 2
	shape := prior + fraction*(t.Sub[j].Shape-prior)
	t.Sub[j] = gammaPosterior(shape, shape/t.Sub[j].Mean, nil)
}

// visibleDrift is the fraction of the information on the size of an autoregression's steps that is left under a noise with so many
// times their variance. By Whittle's likelihood, it is the mean over the frequencies of the square of the signal's share.
func visibleDrift(phi, noise float64) (fraction float64) {
	const frequencies = 1024
	for k := range frequencies {
		share := 1 / (1 + noise*(1+phi*phi-2*phi*math.Cos(math.Pi*(float64(k)+0.5)/frequencies)))
		fraction += share * share / frequencies
	}
	return fraction
}
