package hnfa

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// An Imputation is a table with its gaps filled by their predictive means, and what is known of each.
type Imputation struct {
	Table *dataset.Table
	Cells []Cell // row by row
}

// A Cell is the predictive distribution of one gap, which is not Gaussian.
type Cell struct {
	Row, Column int     // in the table that was given
	Mean, SD    float64 // SD is +Inf under tails too heavy for it to exist
	Q05, Q95    float64
	LogDensity  float64 // of the true value, or NaN if there is none
}

// Impute predicts the gaps in the fit's columns, by sampling the nodes of each row that has any. A constant
// column is filled with its value, and one that was empty stays so. If truth is not nil, it has the same
// rows with true values at some gaps; it changes nothing but the cells' LogDensity.
func (f *Fit) Impute(ctx context.Context, data, truth mat.Matrix, opts UseOptions) (*Imputation, error) {
	v, coded, err := f.read(data)
	if err != nil {
		return nil, err
	}
	for j, place := range v.places {
		if v.Differenced(place) {
			return nil, fmt.Errorf("column %q holds differences, and filling those would not fill the file's own gaps; load it without differencing", f.schema.Names[j])
		}
	}
	trueValue, err := f.truthOf(truth, v.rows)
	if err != nil {
		return nil, err
	}
	units := make([]int, len(v.places))
	for j := range units {
		units[j] = f.schema.unit(j)
	}
	var gaps []predict.Gap
	var cells []Cell
	for t := range v.rows {
		for j, c := range f.schema.Coding {
			switch {
			case !math.IsNaN(v.At(t, v.places[j])):
			case c.Varies:
				gaps = append(gaps, predict.Gap{Row: t, Column: units[j], Width: c.Step / c.Scale, Truth: c.Code(trueValue(t, j))})
			default:
				cells = append(cells, Cell{t, v.places[j], c.Centre, c.FixedSigma(), c.Centre, c.Centre, pointLogDensity(c.Centre, trueValue(t, j))})
			}
		}
	}
	if err := f.posterior(opts).Fill(ctx, coded, gaps); err != nil {
		return nil, err
	}
	columns := f.schema.varying()
	for _, gap := range gaps {
		j := columns[gap.Column]
		c := f.schema.Coding[j]
		if math.IsNaN(gap.Mean) || math.IsInf(gap.Mean, 0) {
			return nil, fmt.Errorf("row %d lies too far from the fitted data to predict its %q", gap.Row+1, f.schema.Names[j])
		}
		cells = append(cells, Cell{gap.Row, v.places[j], c.Decode(gap.Mean), c.Scale * gap.SD, c.Decode(gap.Q05), c.Decode(gap.Q95), gap.LogDensity - math.Log(c.Scale)})
	}
	slices.SortFunc(cells, func(a, b Cell) int { return (a.Row-b.Row)*len(v.Columns) + a.Column - b.Column })
	values := mat.DenseCopyOf(v.Values)
	for _, cell := range cells {
		values.Set(cell.Row, cell.Column, cell.Mean)
	}
	return &Imputation{v.WithValues(values), cells}, nil
}

// truthOf gives the true value at a row and one of the fit's columns, or NaN.
func (f *Fit) truthOf(truth mat.Matrix, rows int) (func(row, column int) float64, error) {
	if t, isTable := truth.(*dataset.Table); truth == nil || isTable && t == nil {
		return func(int, int) float64 { return math.NaN() }, nil
	}
	v, err := f.schema.match(truth)
	if err != nil {
		return nil, fmt.Errorf("the true values: %w", err)
	}
	if v.rows != rows {
		return nil, fmt.Errorf("the table has %d rows, but the true values have %d", rows, v.rows)
	}
	return func(t, j int) float64 { return v.At(t, v.places[j]) }, nil
}

// pointLogDensity is the log density at x of a distribution that has all its mass at one point.
func pointLogDensity(point, x float64) float64 {
	switch {
	case math.IsNaN(point - x):
		return math.NaN()
	case x == point:
		return math.Inf(1)
	}
	return math.Inf(-1)
}
