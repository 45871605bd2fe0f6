package engine

import (
	"math"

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

// stretchColumn moves a column that has a threshold. The data say nothing of the scale of its latent values, so those,
// their noise and the weights into them are all stretched by a factor a, from the threshold. Only priors judge that.
func (w *weaver) stretchColumn(i int, cut float64) {
	const steps, stride = 4, 0.5
	data := w.Layers[Data]
	if !data.Plan.VarianceNeurons && !data.Noise.LearnsSub() {
		return
	}
	eachWeight := func(visit func(weight *float64, origin, precision float64)) {
		for _, link := range w.Links {
			for j := 0; link.To == Data && link.Part == Value && j < len(link.Tree.Sub); j++ {
				origin := 0.0
				if link.From == Constant {
					origin = cut
				}
				visit(&link.Weights[i][j].Mean, origin, w.priorPrecision(link, i, j))
			}
		}
	}
	level := w.Link(Constant, Data, Variance)
	logDensity := func(logA float64) (sum float64) {
		eachWeight(func(weight *float64, origin, precision float64) {
			x := origin + math.Exp(logA)*(*weight-origin)
			sum += logA - precision*x*x/2
		})
		if level != nil {
			b := level.Weights[i][0].Mean - 2*logA
			return sum - w.priorPrecision(level, i, 0)*b*b/2
		}
		return sum - data.Noise.Prior.Subgroup/2*(2*logA+data.Noise.Sub[i].Mean*math.Exp(-2*logA)*data.Noise.Group.Inverse)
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

	a, nodes := math.Exp(logA), w.units[Data][i].nodes
	eachWeight(func(weight *float64, origin, _ float64) { *weight = origin + a*(*weight-origin) })
	vec.Affine(vec.View(nodes[Value].Mean), a, vec.View(nodes[Value].Mean), cut-a*cut)
	if level == nil {
		data.Noise.Sub[i] = point(data.Noise.Sub[i].Mean / (a * a))
		return
	}
	level.Weights[i][0].Mean -= 2 * logA
	vec.Plus(vec.View(nodes[Variance].Mean), vec.View(nodes[Variance].Mean), -2*logA)
}
