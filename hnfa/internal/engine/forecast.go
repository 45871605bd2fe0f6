package engine

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Forecast receives the distribution of a gap given one draw of its row.
// Different rows arrive at the same time, on different goroutines.
type Forecast func(row, column int, given Conditional)

// A Conditional says that a gap is its A·x plus noise, whose log precision is LogPrecision + [Layer.NoiseOffset].
type Conditional struct {
	Drawn          float64 // A·x in this draw; given those, the gaps of a row are independent
	Mean, Variance float64 // of A·x, with what can be integrated out
	LogPrecision   float64
}

// chooseForecaster settles whose draw reports the gaps: the one that can integrate the most out. That is a ridge
// under the data's means, or else the largest linear layer that feeds them, or else the data themselves.
func (w *wiring) chooseForecaster() {
	for _, r := range w.ridges {
		if w.net.Link(r.feed.To, Data, Value) != nil {
			w.forecaster, r.forecasts = r.feed.To, true
			return
		}
	}
	w.forecaster = w.mainSources()
}

// mainSources is the largest linear layer that feeds the data's means, or Data if none does.
func (w *wiring) mainSources() int {
	layer, largest := Data, 0
	for _, m := range w.regressions[Data][Value].inputs {
		if m.linear && m.sources > largest {
			layer, largest = m.From, m.sources
		}
	}
	return layer
}

// forecastSpace is the workspace of a forecast.
type forecastSpace struct {
	mean, variance lanes // for each column
	gradient       lanes // for each value that is integrated out
}

func newForecastSpace(columns, integrated int) forecastSpace {
	s := forecastSpace{gradient: make(lanes, integrated)}
	allocate(columns, &s.mean, &s.variance)
	return s
}

// report forecasts the block's gaps, if the pass asks for that, with some values integrated out: those of a Gaussian
// whose precision is factored and whose slope is c = L⁻¹·gradient. If a column's mean has the gradient J in them,
// which jacobian gives, that shifts it by (L⁻¹J)ᵀc and adds the variance |L⁻¹J|².
func (b *block) report(s *forecastSpace, g gaussian, jacobian func(dst lanes, column int)) {
	if b.forecast == nil {
		return
	}
	data := b.layers[Data]
	value := &data.nodes[Value]
	value.expected(s.mean)
	clear(s.variance)
	data.addDoubt(s.variance, Value)
	for i := range s.mean {
		if vec.Sum(&data.seen[i]) == vec.Width {
			continue
		}
		if len(s.gradient) > 0 {
			jacobian(s.gradient, i)
			vec.Forward(g.precision, s.gradient)
			vec.SumProducts(&s.mean[i], s.gradient, g.slope)
			vec.SumProducts(&s.variance[i], s.gradient, s.gradient)
		}
		for t, seen := range &data.seen[i] {
			row := b.index*vec.Width + t
			if seen > 0 || row >= b.net.rows {
				continue
			}
			logPrecision := data.Noise.Sub[i].Log
			if u := &data.nodes[Variance]; data.Plan.VarianceNeurons {
				logPrecision = u.mean[i][t] - u.residual[i][t]
			}
			b.forecast(row, i, Conditional{value.mean[i][t] - value.residual[i][t], s.mean[i][t], s.variance[i][t], logPrecision})
		}
	}
}

// loadings fills dst with the layer's weights to the mean of a column, which are 0 if it has none.
func (l *layerBlock) loadings(dst lanes, column int) {
	clear(dst)
	for _, e := range l.children {
		if e.To == Data && e.Part == Value {
			for j, w := range e.row(column) {
				vec.Fill(at(dst, j), w)
			}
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
