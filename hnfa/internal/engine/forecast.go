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

// forecast reports the block's gaps, with some values integrated out: those of a Gaussian whose precision
// is factored and whose slope is c = L⁻¹·gradient. If a column's mean has the gradient J in them,
// which jacobian gives, that shifts it by (L⁻¹J)ᵀc and adds the variance |L⁻¹J|².
func (b *block) forecast(report Forecast, g gaussian, jacobian func(dst []vec.Lanes, column int)) {
	data, layer := &b.layers[0], b.net.Layers[0]
	mean, variance, _ := b.scratch(layer.Size())
	vec.Sub(mean, data.nodes[Value].mean, data.nodes[Value].residual)
	clear(variance)
	b.addDoubt(variance, b.regressions[0][Value])
	gradient := b.stacked[:len(g.slope)]
	for i := range mean {
		if vec.Sum(&data.seen[i]) == vec.Width {
			continue
		}
		if len(gradient) > 0 {
			jacobian(gradient, i)
			vec.Forward(g.precision, gradient)
			vec.SumProducts(&mean[i], gradient, g.slope)
			vec.SumProducts(&variance[i], gradient, gradient)
		}
		for t, seen := range &data.seen[i] {
			row := b.index*vec.Width + t
			if seen > 0 || row >= b.net.rows {
				continue
			}
			logPrecision := layer.Noise.Sub[i].Log
			if neuron := &data.nodes[Variance]; layer.Plan.VarianceNeurons {
				logPrecision = neuron.mean[i][t] - neuron.residual[i][t]
			}
			report(row, i, mean[i][t], variance[i][t], logPrecision)
		}
	}
}

// loadings fills dst with the weights from a layer to the mean of a column, which are 0 if it has none.
func (b *block) loadings(dst []vec.Lanes, l, column int) {
	clear(dst)
	for _, m := range b.regressions[0][Value].inputs {
		if m.From == l {
			for j, w := range m.row(column) {
				vec.Fill(at(dst, j), w)
			}
		}
	}
}

// forecast reports the block's gaps with the ridge integrated out, as its Gauss–Newton model has it. A column
// that the ridge determines closely would otherwise be predicted by a comb of narrow spikes, one for each draw.
func (r *ridgeBlock) forecast(report Forecast) {
	r.block.forecast(report, r.model, func(dst []vec.Lanes, column int) {
		r.loadings(dst[:r.sources], r.feed.From, column)
		r.loadings(dst[r.sources:], r.feed.To, column)
		vec.Mul(dst[r.sources:], dst[r.sources:], r.slope)
	})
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
