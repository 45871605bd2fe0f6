package hnfa

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

// A Series is a posterior mean and standard deviation for each row.
type Series struct{ Mean, SD []float64 }

// A Source is the posterior of a hidden unit's value s, and of its output: exp(−s²), or s itself for a linear unit.
type Source struct {
	Series
	Output Series
}

// A Variance is the posterior of a unit's log precision u, with the standard deviation exp(−E u/2) that it implies.
type Variance struct {
	Series
	Sigma []float64
	// Steady is, under time, the standard deviation that sources of variance and the slow part lead one to
	// expect, which no single cell moves much. Otherwise it is the same as Sigma.
	Steady []float64
}

func seriesOf(node engine.Node) Series {
	s := Series{slices.Clone(node.Mean), slices.Clone(node.Var)}
	for t, variance := range s.SD {
		s.SD[t] = math.Sqrt(variance)
	}
	return s
}

func (f *Fit) repeated(x float64) []float64 { return slices.Repeat([]float64{x}, f.Rows()) }

// checkUnit refuses a unit that the fit lacks, or whose rows it cannot show.
func (f *Fit) checkUnit(layer, unit int) error {
	if layer < 1 || layer > len(sizes(f.net)) {
		return fmt.Errorf("the fit has layers 1 to %d, not %d", len(sizes(f.net)), layer)
	}
	units := len(f.DataUnits())
	if layer > 1 {
		units = f.net.Layers[layer-1].Size()
	}
	if unit < 0 || unit >= units {
		return fmt.Errorf("layer %d has %d units, so none has the index %d", layer, units, unit)
	}
	if f.table == nil {
		return ErrNoData
	}
	return nil
}

func (f *Fit) checkColumn(column int) error {
	if column >= len(f.schema.Names) {
		return fmt.Errorf("the fit has %d columns, so none has the index %d", len(f.schema.Names), column)
	}
	return f.checkUnit(1, column)
}

// Source returns the posterior of a hidden unit in each row.
func (f *Fit) Source(layer, unit int) (Source, error) {
	if layer == 1 {
		return Source{}, fmt.Errorf("layer 1 is the data; sources are in layers 2 to %d", len(sizes(f.net)))
	}
	if err := f.checkUnit(layer, unit); err != nil {
		return Source{}, err
	}
	return Source{seriesOf(f.net.Node(layer-1, unit, engine.Value)), seriesOf(f.net.Output(layer-1, unit))}, nil
}

// Variance returns the posterior of a unit's variance neuron in each row or, if it has none, of its noise level.
// A constant column has a sigma of 0, and an empty one NaN.
func (f *Fit) Variance(layer, unit int) (Variance, error) {
	if err := f.checkUnit(layer, unit); err != nil {
		return Variance{}, err
	}
	logScale := 0.0
	if layer == 1 {
		_, columns, places := f.schema.Shown()
		c := f.schema.Coding[columns[unit]]
		if sigma := c.FixedSigma(); !c.Varies {
			return Variance{Series{f.repeated(1 / sigma), f.repeated(sigma)}, f.repeated(sigma), f.repeated(sigma)}, nil
		}
		unit, logScale = slices.Index(places, unit), math.Log(c.Scale)
	}
	v := Variance{Series: seriesOf(f.net.LogPrecision(layer-1, unit)), Sigma: make([]float64, f.Rows())}
	for t := range v.Mean {
		v.Mean[t] -= 2 * logScale
		v.Sigma[t] = math.Exp(-v.Mean[t] / 2)
	}
	if v.Steady = slices.Clone(v.Sigma); f.Timed() {
		for t, u := range f.net.SteadyLogPrecision(layer-1, unit, f.net.Outputs()) {
			v.Steady[t] = math.Exp(logScale - u/2)
		}
	}
	return v, nil
}

// Spread returns the standard deviation of a column in each row, as the row's variance neurons imply it:
// those of the linear sources that reach the column, and that of its own noise.
func (f *Fit) Spread(column int) ([]float64, error) {
	if err := f.checkColumn(column); err != nil {
		return nil, err
	}
	c, unit := f.schema.Coding[column], f.schema.Unit(column)
	if !c.Varies {
		return f.repeated(c.FixedSigma()), nil
	}
	spread := f.covariance().Between(unit, unit)
	for t, variance := range spread {
		spread[t] = c.Scale * math.Sqrt(variance)
	}
	return spread, nil
}

// Band returns, for each row, the values of a column that lie so far below and above what is expected of it: its mean, and what is
// [Fit.Anticipated]. The distances are in the units of [Fit.Spread], so the band of a skewed or bounded column is skewed or bounded too.
func (f *Fit) Band(column int, distances []float64) (low, high []float64, err error) {
	anticipated, err := f.Anticipated(column)
	if err != nil {
		return nil, nil, err
	}
	if len(distances) != f.Rows() {
		return nil, nil, fmt.Errorf("the fit has %d rows, but there are %d distances", f.Rows(), len(distances))
	}
	c := f.schema.Coding[column]
	if !c.Varies {
		return f.repeated(c.Centre), f.repeated(c.Centre), nil
	}
	mean := f.covariance().Mean(f.schema.Unit(column))
	low, high = f.repeated(math.NaN()), f.repeated(math.NaN())
	for t, d := range distances {
		if !math.IsNaN(d) {
			low[t], high[t] = c.Decode(mean+(anticipated[t]-d)/c.Scale), c.Decode(mean+(anticipated[t]+d)/c.Scale)
		}
	}
	return low, high, nil
}

// Correlation returns the correlation of two columns in each row, in the manner of [Fit.Spread].
// It is NaN if either does not vary.
func (f *Fit) Correlation(a, b int) ([]float64, error) {
	for _, column := range []int{a, b} {
		if err := f.checkColumn(column); err != nil {
			return nil, err
		}
	}
	if a, b = f.schema.Unit(a), f.schema.Unit(b); a < 0 || b < 0 {
		return f.repeated(math.NaN()), nil
	}
	c := f.covariance()
	correlation, first, second := c.Between(a, b), c.Between(a, a), c.Between(b, b)
	for t := range correlation {
		correlation[t] /= math.Sqrt(first[t] * second[t])
	}
	return correlation, nil
}

// Reconstruction returns a column without its noise, gaps included. The standard deviation is that
// of a new measurement: the doubt about the mean together with the row's noise.
func (f *Fit) Reconstruction(column int) (Series, error) {
	s, decode, err := f.latentReconstruction(column)
	for t, z := range s.Mean {
		s.Mean[t], s.SD[t] = decode(z), (decode(z+s.SD[t])-decode(z-s.SD[t]))/2
	}
	return s, err
}

// ReconstructionQuantile returns that of such a new measurement in each row, at a probability
// between 0 and 1. Unlike a mean plus some standard deviations, it is a value that the column can have.
func (f *Fit) ReconstructionQuantile(column int, p float64) ([]float64, error) {
	if !(p > 0 && p < 1) {
		return nil, fmt.Errorf("a quantile takes a probability between 0 and 1, not %g", p)
	}
	s, decode, err := f.latentReconstruction(column)
	for t, z := range s.Mean {
		s.Mean[t] = decode(z + distuv.UnitNormal.Quantile(p)*s.SD[t])
	}
	return s.Mean, err
}

// latentReconstruction gives the Gaussian behind those, and the way from its values to the column's.
func (f *Fit) latentReconstruction(column int) (s Series, decode func(float64) float64, err error) {
	noise, err := f.Variance(1, column)
	if err = cmp.Or(err, f.checkColumn(column)); err != nil {
		return s, nil, err
	}
	c := f.schema.Coding[column]
	if !c.Varies {
		return Series{f.repeated(0), noise.Sigma}, func(z float64) float64 { return c.Centre + z }, nil
	}
	s = seriesOf(f.signal()[f.schema.Unit(column)])
	for t, doubt := range s.SD {
		s.SD[t] = math.Hypot(doubt, noise.Sigma[t]/c.Scale)
	}
	return s, c.Decode, nil
}

func (f *Fit) trainingSignal() []engine.Node {
	if !f.Sampled() {
		return engine.Signal(f.net, parallel.Threads(0))
	}
	signal, _ := f.predictor(UseOptions{}).Signal(context.Background(), f.Rows(), f.net.Data()) // only the context can fail it
	return signal
}
