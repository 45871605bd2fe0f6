package hnfa

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// targets are what is forecast: the fit's columns in the file's units, and then any portfolio.
type targets struct {
	names      []string
	schema     coding.Schema
	decoders   []coding.Decoder
	weights    []float64
	cumulative bool
}

// each decodes the engine's paths, and calls visit with those of each step, by target and path.
func (t *targets) each(drawn [][][]float64, visit func(step int, columns [][]float64)) {
	paths := len(drawn[0][0])
	columns := slices.Collect(slices.Chunk(make([]float64, len(t.names)*paths), paths))
	for step, units := range drawn {
		for j, decoder := range t.decoders {
			if !t.cumulative || t.category(j) {
				clear(columns[j])
			}
			decoder.AddDraws(columns[j], units)
		}
		t.addUp(columns)
		visit(step, columns)
	}
}

func (t *targets) category(j int) bool {
	return j < len(t.decoders) && t.schema.Coding[j].Levels != nil
}

// addUp sets the portfolio, if there is one, from the columns before it.
func (t *targets) addUp(columns [][]float64) {
	if t.weights == nil {
		return
	}
	sum := columns[len(t.weights)]
	clear(sum)
	for j, weight := range t.weights {
		if weight != 0 {
			floats.AddScaled(sum, weight, columns[j])
		}
	}
}

// table gives the targets in a view's rows, under its labels.
func (t *targets) table(v coding.View) *dataset.Table {
	given, columns := v.InFileUnits(), make([][]float64, len(t.names))
	for j := range columns {
		if columns[j] = make([]float64, v.Rows); j < len(v.Places) {
			mat.Col(columns[j], v.Places[j], given.Values)
		}
	}
	t.addUp(columns)
	values := mat.DenseCopyOf(mat.NewDense(len(columns), v.Rows, slices.Concat(columns...)).T())
	result := &dataset.Table{Columns: t.names, Values: values, Units: given.Units, Levels: given.Levels, Options: t.schema.Ordering(given.Options)}
	if !t.cumulative {
		result.Censored = given.Censored
	}
	for position, label := range given.Labels {
		if !slices.Contains(t.names, label.Name) {
			result.Labels = append(result.Labels, dataset.Label{Name: label.Name, Position: position, Values: label.Values})
		}
	}
	return result
}

// exponential reports whether a target is a column that was loaded in logarithms, or a portfolio that holds one.
func (t *targets) exponential(j int) bool {
	if j < len(t.decoders) {
		return t.schema.Loading.Scale(t.names[j]) != dataset.Linear
	}
	for k, weight := range t.weights {
		if weight != 0 && t.exponential(k) {
			return true
		}
	}
	return false
}

// tame leaves in dst the paths from which a target's moments are taken, and returns the quantiles of the untamed ones. The exponential of a value whose
// variance is in doubt has no moments, and its farthest path would decide them. So the last thousandth on each side counts as at that quantile.
// Nor has any value whose tails are in doubt. If its sd is over half of its 98% interval, which is twice a Gaussian's, the last hundredth does so.
func (t *targets) tame(dst []float64, j int, paths []float64) (quantiles [len(OutlookLevels)]float64) {
	copy(dst, paths)
	predict.Quantiles(quantiles[:], dst, OutlookLevels[:])
	confine := func(low, high float64) {
		for k, x := range paths {
			dst[k] = min(max(x, low), high)
		}
	}
	if copy(dst, paths); t.exponential(j) {
		var ends [2]float64
		predict.Quantiles(ends[:], dst, []float64{0.001, 0.999})
		confine(ends[0], ends[1])
	}
	if low, high := quantiles[0], quantiles[len(quantiles)-1]; low < high && !(stat.PopStdDev(dst, nil) < (high-low)/2) {
		confine(low, high)
	}
	return quantiles
}

// outlooks sums up the paths of each target. A category has no mean or quantiles.
func (t *targets) outlooks(columns [][]float64) []Outlook {
	outlooks, scratch := make([]Outlook, len(columns)), make([]float64, len(columns[0]))
	for j, paths := range columns {
		o := &outlooks[j]
		if t.category(j) {
			o.Mean, o.SD = math.NaN(), math.NaN()
			floats.AddConst(math.NaN(), o.Quantiles[:])
			continue
		}
		o.Quantiles = t.tame(scratch, j, paths)
		o.Mean, o.SD = stat.PopMeanStdDev(scratch, nil)
	}
	return outlooks
}
