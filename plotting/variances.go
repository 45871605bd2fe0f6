package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Variances draws each column inside the band that its row's variance neurons give it: the whole
// spread, and within that its noise alone. On the Scale [Sigma], and for a hidden Layer, it draws
// the standard deviations themselves. It also takes Rows, Series, Columns, Units, Smooth and Label.
func Variances(fit *hnfa.Fit, o Options) (*Figure, error) {
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	hidden, scales := o.Layer != 0 && o.Layer != 1, []Scale{Data, Sigma}
	if hidden {
		scales = scales[1:]
	}
	scale, err := o.Scale.among(scales...)
	if err = errors.Join(err, checkSmooth(o)); err != nil {
		return nil, err
	}
	f, v := &Figure{Title: "Standard deviations along the rows"}, spreads{fit, axis, o}
	choose := v.columnSigmas
	if hidden {
		choose = v.sourceSigmas
	} else if scale == Data {
		choose = v.columnBands
	}
	strips, err := choose(f, f.share(axis, o, o.stacked(usualPanels)))
	if err != nil {
		return nil, err
	}
	if len(strips) == 0 {
		return statement(f.Title, whyNone(o), o)
	}
	if !slices.ContainsFunc(fit.Structure().Layers, func(l hnfa.LayerInfo) bool { return l.VarianceNeurons && l.Units > 0 }) {
		f.note("The fit has no variance neurons, so it cannot follow a change in spread.")
	}
	panels, err := f.along(axis, strips)
	if err != nil {
		return nil, err
	}
	axis.describe(f)
	if scale == Data {
		f.gatherUnits(panels, "")
		padY(panels, 0.03)
		return f.finish(o, f.stack(panels, o), "Points within a band for each of "+titles(panels)+".")
	}
	if f.gatherUnits(panels, "standard deviation"); hidden {
		shareY(panels)
	}
	if scaleSpreads(panels) {
		f.YLabel += ", logarithmic axis"
	}
	return f.finish(o, f.stack(panels, o), "A standard deviation along the rows for each of "+titles(panels)+".")
}

// spreads makes the strips of [Variances].
type spreads struct {
	fit  *hnfa.Fit
	axis *rowAxis
	o    Options
}

// noiseName does not speak of a variance neuron that a layer lacks.
func (v spreads) noiseName(layer int) string {
	if v.fit.Structure().Layers[layer-1].VarianceNeurons {
		return "noise (variance neuron)"
	}
	return "noise"
}

// columns makes a strip for each column from its whole spread and its noise.
func (v spreads) columns(f *Figure, most int, traces func(c column, series rowSeries, whole []float64, noise hnfa.Variance) []trace) ([]strip, error) {
	o, err := unitsAsColumns(v.fit, v.o)
	if err != nil {
		return nil, err
	}
	columns, err := f.chooseNumbers(v.fit, o, mostVolatile(v.fit, most))
	strips := columnStrips(v.fit.Table(), columns, func(c column, series rowSeries) ([]trace, error) {
		whole, errWhole := v.fit.Spread(c.index)
		noise, errNoise := v.fit.Variance(1, c.index)
		if err := cmp.Or(errWhole, errNoise); err != nil {
			return nil, err
		}
		blank := v.axis.outages(c.index, series)
		noise.Sigma, noise.Steady = without(blank, noise.Sigma), without(blank, noise.Steady)
		return traces(c, series, without(blank, whole), noise), nil
	})
	for i, c := range columns {
		strips[i].blank = func(series rowSeries) []bool { return v.axis.outages(c.index, series) }
	}
	return strips, err
}

func (v spreads) columnBands(f *Figure, most int) ([]strip, error) {
	f.Title = fmt.Sprintf("The data within ±%d sd, row by row", bandWidth)
	middle := "the column's mean"
	if slices.ContainsFunc(v.fit.Model().Layers, func(l hnfa.Layer) bool { return l.Lags > 0 && (l.Mean == nil || len(l.Mean) > 0) }) {
		middle = "what the earlier rows lead one to expect"
	}
	f.note("Bands lie about %s. The whole spread is that of its sources and its noise together.", middle)
	t := v.fit.Table()
	return v.columns(f, most, func(c column, series rowSeries, whole []float64, noise hnfa.Variance) []trace {
		about := func(sd []float64) func(int) (float64, float64, float64) {
			low, high, _ := v.fit.Band(c.index, floats.ScaleTo(make([]float64, len(sd)), bandWidth, sd)) // it fails only where the spread does
			return func(row int) (float64, float64, float64) { return sd[row], low[row], high[row] }
		}
		traces := []trace{
			{"whole spread", look{fill: tint(blue, 0.3), keyed: true}, about(whole)},
			{v.noiseName(1), look{fill: tint(orange, 0.4), keyed: true}, about(noise.Steady)},
			dataTrace(t, c, look{glyph: dot(ink, v.axis.dotRadius()), keyed: true}),
		}
		if v.o.Smooth > 0 {
			traces = append(traces, trace{smoothName(v.o), look{edges: stroke(blue, 1.5), keyed: true}, about(v.smooth(whole, series))})
		}
		return traces
	})
}

func (v spreads) columnSigmas(f *Figure, most int) ([]strip, error) {
	f.note("The whole spread is that of a column's sources and its noise together. Bands are ±%d posterior sd.", bandWidth)
	return v.columns(f, most, func(_ column, series rowSeries, whole []float64, noise hnfa.Variance) []trace {
		overall := math.Sqrt(stat.MomentAbout(2, slices.DeleteFunc(slices.Clone(whole), math.IsNaN), 0, nil))
		own := v.sigma(1, noise, orange)
		own.look.keyed = true
		return v.withSmooth(whole, series, own,
			trace{"whole spread", look{line: stroke(blue, 1.2), keyed: true}, valuesOf(whole)},
			trace{"overall", look{line: dashed(stroke(faint, 0.9)), keyed: true}, constant(overall)},
		)
	})
}

func (v spreads) sourceSigmas(f *Figure, most int) ([]strip, error) {
	if len(v.o.Columns) > 0 {
		return nil, fmt.Errorf("columns belong to layer 1: choose units of layer %d instead", v.o.Layer)
	}
	f.note("Each source's own standard deviation, ±%d posterior sd.", bandWidth)
	sources, err := f.chooseSources(v.fit, v.o, most)
	strips := make([]strip, len(sources))
	for i, s := range sources {
		strips[i] = strip{title: sourceTitle(v.fit, s), traces: func(series rowSeries) ([]trace, error) {
			u, err := v.fit.Variance(s.layer, s.unit)
			if err != nil {
				return nil, err
			}
			own := v.sigma(s.layer, u, s.color())
			return v.withSmooth(u.Sigma, series, own), nil
		}}
	}
	return strips, err
}

// sigma is a log precision u as the standard deviation exp(−u/2).
func (v spreads) sigma(layer int, u hnfa.Variance, c color.NRGBA) trace {
	sigma := v.axis.withData(u.Sigma)
	return trace{v.noiseName(layer), look{fill: translucent(c, 0.2), line: stroke(c, 1)}, func(row int) (value, low, high float64) {
		factor := math.Exp(bandWidth * u.SD[row] / 2)
		return sigma[row], sigma[row] / factor, sigma[row] * factor
	}}
}

func (v spreads) withSmooth(sd []float64, series rowSeries, traces ...trace) []trace {
	if v.o.Smooth == 0 {
		return traces
	}
	return append(traces, smoothTrace(v.o, v.smooth(sd, series)))
}

// smooth returns a moving root mean square.
func (v spreads) smooth(sd []float64, series rowSeries) []float64 {
	squares := make([]float64, len(sd))
	for row, s := range sd {
		squares[row] = s * s
	}
	smooth := series.smooth(squares, v.o.Smooth)
	for row, variance := range smooth {
		smooth[row] = math.Sqrt(variance)
	}
	return smooth
}

// mostVolatile prefers the columns whose variance neurons the sources move most,
// or, if the sources move none, the best explained.
func mostVolatile(fit *hnfa.Fit, most int) preference {
	var moved []float64
	for _, w := range fit.Weights() {
		if w.Matrix == hnfa.B && w.To == 1 {
			moved = append(moved, make([]float64, len(fit.DataUnits())-len(moved))...)
			for column := range moved {
				moved[column] = math.Hypot(moved[column], mat.Norm(w.Mean.RowView(column), 2))
			}
		}
	}
	if moved == nil {
		return bestExplained(fit, most)
	}
	return preference{most, "those with the largest weights to their variance neurons", func(column int) float64 { return moved[column] }}
}

// scaleSpreads starts the vertical axes at zero or, if most panels span too much
// for that, makes them all logarithmic, which it reports.
func scaleSpreads(panels []*plot.Plot) (logarithmic bool) {
	const tooWide = 100
	wide := 0
	for _, p := range panels {
		if p.Y.Max > tooWide*p.Y.Min {
			wide++
		}
	}
	logarithmic = 2*wide > len(panels)
	for _, p := range panels {
		switch {
		case !(p.Y.Min > 0 && finite(p.Y.Max) && p.Y.Max > 0):
			p.Y.Min, p.Y.Max = 0, max(p.Y.Max, 0)
		case logarithmic:
			p.Y.Min, p.Y.Max = p.Y.Min/1.1, p.Y.Max*1.1
			useLogScale(&p.Y)
		default:
			p.Y.Min, p.Y.Max = 0, p.Y.Max*1.05
		}
	}
	return logarithmic
}
