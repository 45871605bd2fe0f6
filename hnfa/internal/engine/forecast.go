package engine

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Forecast receives the distribution of a gap given one draw of its row: mean, plus Gaussian doubt
// with the given variance, plus noise whose log precision is logPrecision + [Layer.NoiseOffset].
// Different rows arrive at the same time, on different goroutines.
type Forecast func(row, column int, mean, variance, logPrecision float64)

// forecast reports the block's gaps. The linear layer integrated, unless it is 0,
// stands at its conditional mean with its precision factored, and is integrated out.
func (b *block) forecast(report Forecast, integrated int) {
	data, layer := &b.layers[0], b.net.Layers[0]
	variance, _, _, _ := b.scratch(layer.Size())
	clear(variance)
	for _, m := range b.regressions[0][Value].inputs {
		vec.Apply(variance, m.variance, b.source(m).outputSquare)
		if source := b.source(m); m.From == integrated {
			vec.Invert(source.covariance, source.conditional.precision, b.packed[:len(source.covariance)], m.sources)
			b.addSpread(variance, m)
		}
	}
	expected := func(part Part, i, t int) float64 {
		return data.nodes[part].mean[i][t] - data.nodes[part].residual[i][t]
	}
	for i := range variance {
		for t, seen := range &data.seen[i] {
			row := b.index*vec.Width + t
			if seen > 0 || row >= b.net.rows {
				continue
			}
			logPrecision := layer.Noise.Sub[i].Log
			if layer.Plan.VarianceNeurons {
				logPrecision = expected(Variance, i, t)
			}
			report(row, i, expected(Value, i, t), max(variance[i][t], 0), logPrecision)
		}
	}
}

// NoiseOffset describes how the log precision of a unit's value scatters around what the unit's
// parents predict: the offset is NoiseSpread times this function of a standard normal z.
func (l *Layer) NoiseOffset(z float64) float64 {
	alpha, p := l.Noise.Prior.Parameter, distuv.UnitNormal.CDF(z)
	switch {
	case l.Plan.VarianceNeurons && l.heavyTailed():
		return distuv.StudentsT{Sigma: 1, Nu: alpha}.Quantile(p)
	case l.Plan.VarianceNeurons:
		return z
	case l.heavyTailed():
		return math.Log(distuv.Gamma{Alpha: alpha / 2, Beta: alpha / 2}.Quantile(p))
	}
	return 0
}

// NoiseSpread is the scale of unit i's NoiseOffset.
func (l *Layer) NoiseSpread(i int) float64 {
	if l.Plan.VarianceNeurons {
		return 1 / math.Sqrt(l.Noise.Sub[i].Mean)
	}
	return 1
}

// NoiseInflation is E exp(−offset) for unit i: the factor by which that scatter raises
// the variance of the noise. It is infinite where the noise has no variance.
func (l *Layer) NoiseInflation(i int) float64 {
	switch alpha := l.Noise.Prior.Parameter; {
	case l.heavyTailed() && (l.Plan.VarianceNeurons || alpha <= 2):
		return math.Inf(1)
	case l.heavyTailed():
		return alpha / (alpha - 2)
	case l.Plan.VarianceNeurons:
		return math.Exp(0.5 / l.Noise.Sub[i].Mean)
	}
	return 1
}
