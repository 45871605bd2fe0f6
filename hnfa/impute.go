package hnfa

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// An Imputation is a table with its gaps filled by their predictive means, and what is known of each.
type Imputation struct {
	Table *dataset.Table
	Cells []Cell // row by row
}

// A Cell is the predictive distribution of one gap, which is not Gaussian, in the file's units.
// For a logged column, Mean is the geometric mean, and SD is that times the SD of the logarithm.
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
	_, isTable := data.(*dataset.Table)
	for j, place := range v.Places {
		if isTable && v.Differenced(place) {
			return nil, fmt.Errorf("column %q holds differences, and filling those would not fill the file's own gaps; load it without differencing", f.schema.Names[j])
		}
	}
	trueValue, err := f.truthOf(truth, v.Rows)
	if err != nil {
		return nil, err
	}
	columns, decoders := f.schema.Varying(), f.schema.Decoders()
	result := &Imputation{Table: v.InFileUnits()}
	fill := func(t, j int, p coding.Prediction) {
		result.Cells = append(result.Cells, Cell{t, v.Places[j], p.Mean, p.SD, p.Q05, p.Q95, p.LogDensity})
		result.Table.Values.Set(t, v.Places[j], p.Mean)
	}
	var gaps []predict.Gap
	for t := range v.Rows {
		unit := 0
		for j, c := range f.schema.Coding {
			switch {
			case !math.IsNaN(v.At(t, v.Places[j])):
			case c.Varies:
				gaps = append(gaps, predict.Gap{Row: t, Column: unit, Width: c.Step / c.Scale, Truth: c.Code(trueValue(t, j))})
			default:
				fill(t, j, decoders[j].FixedPrediction(trueValue(t, j)))
			}
			if c.Varies {
				unit++
			}
		}
	}
	if err := f.predictor(opts).Fill(ctx, coded, gaps); err != nil {
		return nil, err
	}
	for _, gap := range gaps {
		j, z := columns[gap.Column], coding.Prediction{Mean: gap.Mean, SD: gap.SD, Q05: gap.Q05, Q95: gap.Q95, LogDensity: gap.LogDensity}
		p := decoders[j].Prediction(z, trueValue(gap.Row, j))
		if !finite(gap.Mean) || !finite(p.Mean) {
			return nil, fmt.Errorf("row %d lies too far from the fitted data to predict its %q", gap.Row+1, f.schema.Names[j])
		}
		fill(gap.Row, j, p)
	}
	slices.SortFunc(result.Cells, func(a, b Cell) int { return cmp.Or(a.Row-b.Row, a.Column-b.Column) })
	return result, nil
}

// truthOf gives the true value at a row and one of the fit's columns, as a table holds it, or NaN.
func (f *Fit) truthOf(truth mat.Matrix, rows int) (func(row, column int) float64, error) {
	if t, isTable := truth.(*dataset.Table); truth == nil || isTable && t == nil {
		return func(int, int) float64 { return math.NaN() }, nil
	}
	v, err := f.schema.Match(truth)
	if err != nil {
		return nil, fmt.Errorf("the true values: %w", err)
	}
	if v.Rows != rows {
		return nil, fmt.Errorf("the table has %d rows, but the true values have %d", rows, v.Rows)
	}
	return func(t, j int) float64 { return v.At(t, v.Places[j]) }, nil
}
