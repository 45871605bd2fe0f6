package plotting

import (
	"errors"
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Variances draws variance neurons as standard deviations along the rows. For
// the data, the default layer, it adds each column's whole spread: its noise and
// its sources together. It takes Rows, Columns, Layer, Units, Smooth and Label.
func Variances(fit *hnfa.Fit, o Options) (*Figure, error) {
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	f := &Figure{Title: "Standard deviations along the rows", YLabel: "standard deviation"}
	choose := f.columnVariances
	if o.Layer != 0 && o.Layer != 1 {
		choose = f.sourceVariances
	}
	panels, err := choose(fit, axis, o)
	if err = errors.Join(err, f.smoothing(o, "root mean square")); err != nil {
		return nil, err
	}
	if len(panels) == 0 {
		return statement(f.Title, whyNone(o), o)
	}
	if scaleSpreads(panels) {
		f.YLabel += " (logarithmic axis)"
	}
	axis.describe(f)
	return f.finish(o, f.stack(panels), "A standard deviation along the rows for each of "+titles(panels)+".")
}

// overallStyle draws the level against which calm and turbulent stretches stand out.
var overallStyle = dashed(stroke(faint, 0.9))

func (f *Figure) columnVariances(fit *hnfa.Fit, axis rowAxis, o Options) ([]*plot.Plot, error) {
	f.YLabel += ", in the column's units"
	f.Legend = []Key{
		{"whole spread: sources and noise", swatch{line: stroke(blue, 1.2)}},
		{fmt.Sprintf("noise alone (variance neuron ± %d sd)", bandWidth), swatch{translucent(orange, 0.2), stroke(orange, 1)}},
		{"whole spread over all rows", swatch{line: overallStyle}},
	}
	columns, err := f.chooseFitColumns(fit, o, mostVolatile(fit))
	if err != nil {
		return nil, err
	}
	return panelsOf(columns, func(c column) (*plot.Plot, error) {
		p := axis.panel(c.label)
		if _, err := addVariance(p, fit, axis, source{1, c.index}, orange); err != nil {
			return nil, err
		}
		spread, err := fit.Spread(c.index)
		if err != nil {
			return nil, err
		}
		overall := floats.Norm(spread, 2) / math.Sqrt(float64(len(spread)))
		p.Add(line{curve([]float64{p.X.Min, p.X.Max}, []float64{overall, overall}), overallStyle}, line{axis.values(spread), stroke(blue, 1.2)})
		addSmoothSpread(p, axis, spread, o.Smooth)
		return p, nil
	})
}

func (f *Figure) sourceVariances(fit *hnfa.Fit, axis rowAxis, o Options) ([]*plot.Plot, error) {
	if len(o.Columns) > 0 {
		return nil, fmt.Errorf("columns belong to layer 1: choose units of layer %d instead", o.Layer)
	}
	f.note("Each source's own standard deviation, as its variance neuron gives it, ± %d sd.", bandWidth)
	sources, err := f.chooseSources(fit, o, usualPanels)
	if err != nil {
		return nil, err
	}
	var panels []*plot.Plot
	for _, s := range sources {
		p := axis.panel(sourceTitle(fit, s))
		sigma, err := addVariance(p, fit, axis, s, s.color())
		if err != nil {
			return nil, err
		}
		addSmoothSpread(p, axis, sigma, o.Smooth)
		panels = append(panels, p)
	}
	shareY(panels)
	return panels, nil
}

// mostVolatile prefers the columns whose variance neurons the sources move most,
// or, if the sources move none, the best explained.
func mostVolatile(fit *hnfa.Fit) preference {
	var moved []float64
	for _, w := range fit.Weights() {
		if w.Matrix == hnfa.B && w.To == 1 {
			moved = append(moved, make([]float64, len(fit.Columns())-len(moved))...)
			for column := range moved {
				moved[column] = math.Hypot(moved[column], mat.Norm(w.Mean.RowView(column), 2))
			}
		}
	}
	if moved == nil {
		return bestExplained(fit, usualPanels)
	}
	return preference{usualPanels, "with the largest weights to their variance neurons", func(column int) float64 { return moved[column] }}
}

// addVariance draws a unit's variance neuron u as exp(−u/2), and returns that.
func addVariance(p *plot.Plot, fit *hnfa.Fit, axis rowAxis, unit source, c color.NRGBA) ([]float64, error) {
	u, err := fit.Variance(unit.layer, unit.unit)
	if err != nil {
		return nil, err
	}
	spread := axis.spread(u.Series)
	for i, b := range spread {
		spread[i].lo, spread[i].hi = math.Exp(-b.hi/2), math.Exp(-b.lo/2)
	}
	p.Add(band{spread, translucent(c, 0.2)}, line{axis.values(u.Sigma), stroke(c, 1)})
	return u.Sigma, nil
}

func addSmoothSpread(p *plot.Plot, axis rowAxis, sd []float64, window int) {
	if window < 2 {
		return
	}
	squares := make([]float64, len(sd))
	for row, s := range sd {
		squares[row] = s * s
	}
	smooth := movingMean(squares, window)
	for row, variance := range smooth {
		smooth[row] = math.Sqrt(variance)
	}
	p.Add(line{axis.values(smooth), smoothStyle})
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
