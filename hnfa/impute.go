package hnfa

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// An Imputation is a table with its gaps filled, and what is known of each.
type Imputation struct {
	Table *dataset.Table
	Cells []Cell // row by row
	Slips []Slip
}

// A Cell is the predictive distribution of one gap, which is not Gaussian, in the file's units.
// For a logged column, Mean is the geometric mean, and SD is that times the SD of the logarithm.
// A category has neither, and no quantiles: they are NaN, and its values are indices into its Levels.
type Cell struct {
	Row, Column int     // in the table that was given
	Mean, SD    float64 // SD is +Inf under tails too heavy for it to exist
	Q05, Q95    float64
	// LogDensity is that of the true value, or NaN if there is none. It is a log probability for a
	// category, a binary, ordinal or count column, a censored cell, and a floor, ceiling or pile.
	LogDensity float64

	Truth    float64 // or NaN
	Censored int8    // −1 if the true value is only known to lie below Truth, and +1 if above
	// Fill is the mean or, where that is not a possible value, the nearest that is. For a category it is the likeliest level.
	Fill float64

	// Levels are those of a category or of a binary or ordinal column, and must not be changed. Each has a probability.
	Levels        []string
	Probabilities []float64
}

// Covered reports whether the 90% interval holds the true value or, if that is censored, one that it can have been.
func (c Cell) Covered() bool {
	nearest := c.nearestTruth((c.Q05 + c.Q95) / 2)
	return c.Q05 <= nearest && nearest <= c.Q95
}

func (c Cell) nearestTruth(x float64) float64 {
	return coding.Truth{Value: c.Truth, Side: c.Censored}.Nearest(x)
}

// Level is the one of the cell's Levels that it is filled with, or "" if it has none.
func (c Cell) Level() string {
	switch {
	case c.Levels == nil || math.IsNaN(c.Fill):
		return ""
	case math.IsNaN(c.Mean):
		return c.Levels[int(c.Fill)]
	}
	return strconv.FormatFloat(c.Fill, 'g', -1, 64)
}

// Impute predicts the gaps in the fit's columns, by sampling the nodes of each row that has any. A constant
// column is filled with its value, and one that was empty stays so. If truth is not nil, it has the same
// rows with true values at some gaps; it changes nothing but the cells' Truth and LogDensity.
func (f *Fit) Impute(ctx context.Context, data, truth mat.Matrix, opts UseOptions) (*Imputation, error) {
	v, err := f.readToFill(data)
	if err != nil {
		return nil, err
	}
	known := v.View
	if t, isTable := truth.(*dataset.Table); truth != nil && (!isTable || t != nil) {
		if known, err = f.schema.Match(truth); err != nil {
			return nil, fmt.Errorf("the true values: %w", err)
		}
		if known.Rows != v.Rows {
			return nil, fmt.Errorf("the table has %d rows, but the true values have %d", v.Rows, known.Rows)
		}
	}
	q := f.ask(v.View, known, func(t, j int) bool { return math.IsNaN(v.At(t, v.Places[j])) })
	result := &Imputation{Table: v.InFileUnits(), Cells: make([]Cell, len(q.places))}
	if err := q.answer(ctx, v.data, opts, []float64{0.05, 0.95}, func(k int, p coding.Prediction) {
		result.Cells[k] = q.cell(k, p, p.Quantiles[0], p.Quantiles[1])
	}); err != nil {
		return nil, err
	}
	result.Slips = q.slips
	for _, cell := range result.Cells {
		result.Table.Values.Set(cell.Row, cell.Column, cell.Fill)
	}
	return result, nil
}

// readToFill is read for rows whose own gaps are to be filled.
func (f *Fit) readToFill(data mat.Matrix) (reading, error) {
	v, err := f.read(data)
	if _, isTable := data.(*dataset.Table); err != nil || !isTable {
		return v, err
	}
	if j := slices.IndexFunc(v.Places, v.Differenced); j >= 0 {
		err = fmt.Errorf("column %q holds differences, and filling those would not fill the file's own gaps; load it without differencing", f.schema.Names[j])
	}
	return v, err
}

// A query is some cells to predict, row by row.
type query struct {
	*Fit
	view, truth coding.View
	places      []struct{ row, column int } // with the fit's columns
	decoders    []coding.Decoder
	levels      [][]string
	slips       []Slip
}

func (f *Fit) ask(v, truth coding.View, wanted func(row, column int) bool) *query {
	q := &query{Fit: f, view: v, truth: truth, decoders: f.schema.Decoders()}
	var columns []int
	for j, d := range q.decoders {
		columns, q.levels = append(columns, j), append(q.levels, d.Levels())
	}
	slices.SortFunc(columns, func(a, b int) int { return v.Places[a] - v.Places[b] })
	for t := range v.Rows {
		for _, j := range columns {
			if wanted(t, j) {
				q.places = append(q.places, struct{ row, column int }{t, j})
			}
		}
	}
	return q
}

// answer calls take with the prediction of each cell, on several goroutines. The coded rows must have gaps there.
func (q *query) answer(ctx context.Context, coded []engine.Column, opts UseOptions, quantiles []float64, take func(k int, p coding.Prediction)) error {
	var gaps []predict.Gap
	var asked []int // for each gap, the cell whose first unit it is, or −1
	for k, at := range q.places {
		d := q.decoders[at.column]
		if len(d.Units) == 0 {
			take(k, d.PredictFixed(q.truth.Truth(at.row, at.column), quantiles))
		}
		for question, unit := range d.Units {
			if gaps, asked = append(gaps, predict.Gap{Row: at.row, Column: unit}), append(asked, k); question > 0 {
				asked[len(asked)-1] = -1
			}
		}
	}
	if gaps == nil {
		return nil
	}
	failed := make([]bool, len(q.places))
	var units []int
	for _, gap := range gaps {
		units = append(units, gap.Column)
	}
	predictor, err := q.wary(ctx, opts, slices.Compact(slices.Sorted(slices.Values(units)))...)
	if err != nil {
		return err
	}
	if coded, q.slips, err = q.withoutSlips(ctx, predictor, coded, q.view.Rows); err != nil {
		return err
	}
	err = predictor.Fill(opts.watch(ctx, "predicting"), coded, gaps, func(gap int, z *predict.Distribution) {
		if k := asked[gap]; k >= 0 {
			at := q.places[k]
			p := q.decoders[at.column].Predict(z, q.truth.Truth(at.row, at.column), quantiles)
			failed[k] = !finite(p.Fill)
			take(k, p)
		}
	})
	if k := slices.Index(failed, true); k >= 0 && err == nil {
		return q.tooFar(q.places[k].row, q.places[k].column)
	}
	return err
}

func (f *Fit) tooFar(row, column int) error {
	return fmt.Errorf("row %d lies too far from the fitted data to predict its %q", row+1, f.schema.Names[column])
}

func (q *query) cell(k int, p coding.Prediction, q05, q95 float64) Cell {
	t, j := q.places[k].row, q.places[k].column
	truth := q.truth.Truth(t, j)
	return Cell{
		Row: t, Column: q.view.Places[j], Mean: p.Mean, SD: p.SD, Q05: q05, Q95: q95, LogDensity: p.LogDensity,
		Truth: q.decoders[j].ToFile(truth.Value), Censored: truth.Side, Fill: p.Fill, Levels: q.levels[j], Probabilities: p.Probabilities,
	}
}
