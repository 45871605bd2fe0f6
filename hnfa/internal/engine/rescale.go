package engine

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Where the rows say little of some weights, they and their sigma hold each other: small weights keep it small.
// So a chain also moves each of Neal's sigmas together with the weights under it, by one factor c.

// rescale makes those moves for the links of a regression whose weights have just been drawn. Its
// total holds the gradient g and the Gram matrix G of each target, and stays in step with the weights.
func (r *regression) rescale(work []float64, rng *rand.Rand) {
	for _, m := range r.inputs {
		t := &m.Tree
		for from := 0; t.LearnsSub() && from < m.sources; from++ {
			if !t.free(from) {
				continue
			}
			to := from + 1
			for t.Copies(to) {
				to++
			}
			c := r.stretch(m, from, to, t.Prior.Subgroup/2, t.Sub[from].Mean*t.Group.Inverse, work, rng)
			for j := from; j < to; j++ {
				t.Sub[j] = point(t.Sub[j].Mean / (c * c))
			}
		}
		if t.LearnsGroup() && !slices.ContainsFunc(t.Sub, Precision.isHeld) {
			c := r.stretch(m, 0, m.sources, t.Prior.Group/2, t.Group.Mean*t.top().Inverse, work, rng)
			t.Group = point(t.Group.Mean / (c * c))
			for j, sub := range t.Sub {
				t.Sub[j] = point(sub.Mean / (c * c))
			}
		}
	}
}

// stretch multiplies the weights v out of sources [from, to) by a factor c, and returns it. Their precision has
// a Gamma prior of the given shape, and is ratio times its mean. A few Metropolis steps are made in ln c, whose log density is
//
//	(c − 1)·Σ p·vᵀg − ½·(c − 1)²·Σ p·vᵀG·v − shape·(2 ln c + ratio/c²).
func (r *regression) stretch(m *matrix, from, to int, shape, ratio float64, work []float64, rng *rand.Rand) float64 {
	const steps = 6
	first, last := m.offset+from, m.offset+to
	slope, curvature := 0.0, 0.0
	for i, row := range m.Weights {
		for j, weight := range row[from:to] {
			slope += r.scale[i] * weight.Mean * r.total.cross[i*r.width+first+j]
			for k, other := range row[from:to] {
				curvature += r.scale[i] * weight.Mean * other.Mean * r.gramAt(i, first+j, first+k)
			}
		}
	}
	logDensity := func(c float64) float64 { return (c-1)*(slope-(c-1)*curvature/2) - shape*(2*math.Log(c)+ratio/(c*c)) }
	c := 1.0
	for step := range steps {
		proposal := c * math.Exp(rng.NormFloat64()*math.Exp2(float64(1-step%3*2)))
		if logDensity(c)-logDensity(proposal) < rng.ExpFloat64() {
			c = proposal
		}
	}
	for i := 0; c != 1 && i < r.targets; i++ {
		step := work[:r.width]
		clear(step)
		for j := first; j < last; j++ {
			weight := &m.Weights[i][j-m.offset].Mean
			step[j], *weight = (c-1)**weight, c**weight
		}
		r.descend(i, step)
	}
	return c
}
