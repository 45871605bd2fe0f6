package hnfa

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
)

// A Portfolio is a weighted sum of columns, as the table holds them.
type Portfolio struct {
	Weights map[string]float64 // by column; with none, every column has the same weight
}

func (p Portfolio) vector(columns []string) ([]float64, error) {
	weights := make([]float64, len(columns))
	if len(p.Weights) == 0 {
		floats.AddConst(1/float64(len(columns)), weights)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Weights)) {
		j := slices.Index(columns, name)
		if j < 0 {
			return nil, fmt.Errorf("the portfolio has a weight for %q, which is no column of the fit", name)
		}
		if weights[j] = p.Weights[name]; !finite(weights[j]) {
			return nil, fmt.Errorf("the portfolio's weight for %q is not a finite number", name)
		}
	}
	return weights, nil
}

// An Attribution says what drove some rows. Each share is one of the mean square of their deviations
// from the means of all rows, and is negative for something that worked against the rest.
type Attribution struct {
	Sources []SourceShare // those that feed the data's means
	Noise   float64       // the rest, so that all add up to 1
	// Columns has, for a portfolio, each column's share, and these add up to 1 too. Without one,
	// it has what the sources explain of each column, or NaN if that has no deviation.
	Columns []float64
	// Spread is the root mean square of the deviations, as a multiple of that over all rows.
	Spread float64
}

// A SourceShare is one hidden unit's part in an [Attribution].
type SourceShare struct {
	Layer, Unit int
	Share       float64
}

// Attribute shares out the variation in some rows among the sources: that of a portfolio or, if it is
// nil, of the columns, each in its own standard deviations. If the deviations y are Σ cₖ + noise, the
// share of source k is Σ cₖ·y / Σ y² over the rows. A gap or a stray adds nothing to its row.
func (f *Fit) Attribute(span dataset.Span, portfolio *Portfolio) (*Attribution, error) {
	if f.table == nil {
		return nil, ErrNoData
	}
	rows, err := f.table.Rows(span)
	if err != nil {
		return nil, err
	}
	a := new(Attribution)
	deviations, sds := f.deviations()
	weights, outputs := f.directSources(a)

	// Each cell is weighed against a target: its own deviation, or the portfolio's.
	scales, target := make([]float64, len(sds)), func(j int) []float64 { return deviations[j] }
	if portfolio == nil {
		for j, sd := range sds {
			if sd > 0 {
				scales[j] = 1 / (sd * sd)
			}
		}
	} else {
		if scales, err = portfolio.vector(f.schema.Names); err != nil {
			return nil, err
		}
		sum := make([]float64, f.Rows())
		for j, y := range deviations {
			floats.AddScaled(sum, scales[j], y)
		}
		target = func(int) []float64 { return sum }
	}
	var total, usual float64
	for j, y := range deviations {
		var own, explained float64
		cells := f.schema.Believed(f.table, j)
		for _, t := range rows {
			if math.IsNaN(cells[t]) {
				continue
			}
			against := scales[j] * target(j)[t]
			own += against * y[t]
			for k := range a.Sources {
				part := against * weights[k][j] * outputs[k][t]
				a.Sources[k].Share, explained = a.Sources[k].Share+part, explained+part
			}
		}
		if total, usual = total+own, usual+scales[j]*floats.Dot(target(j), y); portfolio == nil {
			own = explained / own
		}
		a.Columns = append(a.Columns, own)
	}
	if !(total > 0) {
		return nil, errors.New("nothing varies in the rows asked for, so there is nothing to explain")
	}
	if portfolio != nil {
		floats.Scale(1/total, a.Columns)
	}
	a.Noise, a.Spread = 1, math.Sqrt(total/f.rowsWithData(rows)/(usual/f.rowsWithData(nil)))
	for k := range a.Sources {
		a.Sources[k].Share /= total
		a.Noise -= a.Sources[k].Share
	}
	return a, nil
}

// deviations returns each column less its mean, with 0 at a gap or a stray and for a category, and its standard deviation.
func (f *Fit) deviations() (deviations [][]float64, sds []float64) {
	for j, c := range f.schema.Coding {
		y := f.schema.Believed(f.table, j)
		mean, sd := 0.0, 0.0
		counts := c.Varies && c.Kind != coding.Category
		if counts {
			mean, sd = stat.PopMeanStdDev(slices.DeleteFunc(slices.Clone(y), math.IsNaN), nil)
		}
		for t, x := range y {
			if y[t] = x - mean; !counts || math.IsNaN(x) {
				y[t] = 0
			}
		}
		deviations, sds = append(deviations, y), append(sds, sd)
	}
	return deviations, sds
}

// directSources lists in a the sources that feed the data's means, and returns their weights and centred outputs.
func (f *Fit) directSources(a *Attribution) (weights, outputs [][]float64) {
	for _, w := range f.Weights() {
		for unit := 0; w.Matrix == A && w.To == 1 && unit < w.Mean.RawMatrix().Cols; unit++ {
			output := slices.Clone(f.net.Output(w.From-1, unit).Mean)
			floats.AddConst(-stat.Mean(output, nil), output)
			a.Sources = append(a.Sources, SourceShare{Layer: w.From, Unit: unit})
			weights, outputs = append(weights, mat.Col(nil, unit, w.Mean)), append(outputs, output)
		}
	}
	return weights, outputs
}

// rowsWithData counts among some rows or, for nil, among all.
func (f *Fit) rowsWithData(rows []int) (count float64) {
	if rows == nil {
		rows, _ = f.table.Rows(dataset.Span{})
	}
	for _, t := range rows {
		if slices.ContainsFunc(f.table.Values.RawRowView(t), finite) {
			count++
		}
	}
	return count
}
