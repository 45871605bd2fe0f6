package engine

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// threshold gives the one bound of a column whose cells all say only on which side of it they lie, or NaN.
func (c Column) threshold() float64 {
	cut := math.NaN()
	for t := 0; c.Windowed() && t < len(c.centre); t++ {
		bound := c.lower[t]
		switch {
		case !c.Seen(t):
			continue
		case math.IsInf(c.lower[t], -1):
			bound = c.upper[t]
		case !math.IsInf(c.upper[t], 1):
			return math.NaN()
		}
		if bound != cut && !math.IsNaN(cut) {
			return math.NaN()
		}
		cut = bound
	}
	return cut
}

// mostlyThresholds reports whether most of the data's units have one.
func (n *Network) mostlyThresholds() bool {
	count := 0
	for _, c := range n.Modelled() {
		if !math.IsNaN(c.threshold()) {
			count++
		}
	}
	return 2*count > len(n.Modelled())
}

// A free scale is that of the latent values of a column that has a threshold, and a noise level of its own. The data say nothing
// of it: those values, their noise and the weights into them can all be stretched from the threshold by a factor a.
type freeScale struct {
	column int
	cut    float64
}

func (n *Network) freeScale(column int) (s freeScale, free bool) {
	cut, data := n.data[column].threshold(), n.Layers[Data]
	return freeScale{column, cut}, !math.IsNaN(cut) && (data.Plan.VarianceNeurons || data.Noise.LearnsSub())
}

// eachWeight visits the weights into the column, with the point from which each stretches and the precision of its prior.
func (s freeScale) eachWeight(n *Network, visit func(weight *float64, origin, precision float64)) {
	for _, link := range n.Links {
		for j := 0; link.To == Data && link.Part == Value && j < len(link.Tree.Sub); j++ {
			origin := 0.0
			if link.From == Constant {
				origin = s.cut
			}
			visit(&link.Weights[s.column][j].Mean, origin, n.priorPrecision(link, s.column, j))
		}
	}
}

func (s freeScale) stretch(n *Network, logA float64) {
	a, nodes := math.Exp(logA), n.units[Data][s.column].nodes
	s.eachWeight(n, func(weight *float64, origin, _ float64) { *weight = origin + a*(*weight-origin) })
	vec.Affine(vec.View(nodes[Value].Mean), a, vec.View(nodes[Value].Mean), s.cut-a*s.cut)
	if level := n.Link(Constant, Data, Variance); level != nil {
		level.Weights[s.column][0].Mean -= 2 * logA
		vec.Plus(vec.View(nodes[Variance].Mean), vec.View(nodes[Variance].Mean), -2*logA)
		return
	}
	noise := &n.Layers[Data].Noise.Sub[s.column]
	*noise = point(noise.Mean / (a * a))
}

// Standardise gives the latent values of each column with a free scale the variance 1, in some copies of a
// draw, which may have fewer rows. That changes no row's probability, and lets draws be compared and averaged.
func (n *Network) Standardise(copies ...*Network) {
	outputs, logFactors := sync.OnceValue(n.Outputs), make([]float64, n.Layers[Data].Size())
	for i := range n.Modelled() {
		s, free := n.freeScale(i)
		if !free {
			continue
		}
		variance := stat.PopVariance(n.Expected(Data, i, Value, n.rows, outputs()), nil)
		for _, u := range n.SteadyLogPrecision(Data, i, outputs()) {
			variance += math.Exp(-u) / float64(n.rows)
		}
		logFactors[i] = -math.Log(variance) / 2
		for _, c := range copies {
			s.stretch(c, logFactors[i])
		}
	}
	for _, c := range copies {
		c.followStretches(logFactors)
	}
}

// followStretches moves the sigmas that columns share, if they are learnt, after those were stretched by some factors. Sigmas of weights follow the root mean
// square of the weights: the scale of a column that nothing explains can roam far, and moves no weight that matters. That of the noise follows the factors' geometric mean.
func (p *Parameters) followStretches(logFactors []float64) {
	for _, link := range p.Links {
		t := &link.Tree
		if link.To != Data || link.Part != Value || !t.LearnsGroup() && !t.LearnsSub() {
			continue
		}
		before, after := tiny, tiny
		for i, row := range link.Weights {
			for _, w := range row {
				before, after = before+w.Mean*w.Mean*math.Exp(-2*logFactors[i]), after+w.Mean*w.Mean
			}
		}
		for j, sub := range t.Sub {
			t.Sub[j] = sub.scaled(before / after)
		}
		if t.LearnsGroup() {
			t.Group = t.Group.scaled(before / after)
		}
	}
	if data := p.Layers[Data]; !data.Plan.VarianceNeurons && data.Noise.LearnsGroup() {
		data.Noise.Group = data.Noise.Group.scaled(math.Exp(-2 * stat.Mean(logFactors, nil)))
	}
}

// stretchColumn moves a free scale. Only priors judge that.
func (w *weaver) stretchColumn(s freeScale) {
	const steps, stride = 4, 0.5
	i, noise, level := s.column, &w.Layers[Data].Noise, w.Link(Constant, Data, Variance)
	logDensity := func(logA float64) (sum float64) {
		s.eachWeight(w.Network, func(weight *float64, origin, precision float64) {
			x := origin + math.Exp(logA)*(*weight-origin)
			sum += logA - precision*x*x/2
		})
		if level != nil {
			b := level.Weights[i][0].Mean - 2*logA
			return sum - w.priorPrecision(level, i, 0)*b*b/2
		}
		return sum - noise.Prior.Subgroup/2*(2*logA+noise.Sub[i].Mean*math.Exp(-2*logA)*noise.Group.Inverse)
	}
	logA, least := 0.0, math.Inf(-1)
	if level != nil {
		least = -w.headroom(Data, i) / 2
	}
	for range steps {
		if proposal := logA + stride*w.rng.NormFloat64(); w.allows(ofThreshold, logDensity(proposal)-logDensity(logA)) && proposal >= least {
			logA = proposal
		}
	}
	s.stretch(w.Network, logA)
}
