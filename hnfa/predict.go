package hnfa

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// Predictions are those of some columns in every row of a table.
type Predictions struct {
	Table    *dataset.Table // the rows as they were read, whose columns and labels the cells refer to
	Cells    []Prediction   // row by row
	Accuracy []Accuracy     // of each target that has true values
	Slips    []Slip
}

// A Prediction is a Cell with further quantiles.
type Prediction struct {
	Cell
	Q01, Q50, Q99 float64
}

// Accuracy says how well a target's true values were predicted, beside a baseline that knows only
// how that column was distributed in the fitted table. A fit of unscaled columns has no baseline: it is NaN.
type Accuracy struct {
	Column        string
	Cells         int
	Fit, Baseline Errors
}

// Errors sum up predictions of values that are known. A censored one counts as the nearest to the prediction that it can have been.
type Errors struct {
	RMSE     float64 // of the means; NaN for a category
	Misses   float64 // the fraction of cells that were filled with a wrong level; NaN for a column that has no levels
	NLPD     float64 // minus the mean LogDensity
	Coverage float64 // of the 90% intervals; NaN for a category
}

var predictedQuantiles = []float64{0.01, 0.05, 0.5, 0.95, 0.99}

// Predict gives the distribution of the targets in every row, from the row's other columns. Any values
// that data has for the targets are hidden, and serve only to score the predictions. With no
// targets named, they are the fit's columns that a table lacks, or that are empty in data.
func (f *Fit) Predict(ctx context.Context, data mat.Matrix, targets []string, opts UseOptions) (_ *Predictions, err error) {
	if t, isTable := data.(*dataset.Table); isTable && t != nil {
		if data, _, err = t.PartlyLike(f.schema.Names, f.schema.Loading); err != nil {
			return nil, err
		}
	}
	v, err := f.read(data)
	if err != nil {
		return nil, err
	}
	wanted, err := f.targets(v.View, targets)
	if err != nil {
		return nil, err
	}
	q := f.ask(v.View, v.View, func(_, j int) bool { return wanted[j] })
	for i, j := range f.schema.Varying() {
		if wanted[j] {
			v.data[i] = v.data[i].Without(func(row int) bool { return row < v.Rows })
		}
	}
	result := &Predictions{Table: v.InFileUnits(), Cells: make([]Prediction, len(q.places))}
	if err := q.answer(ctx, v.data, opts, predictedQuantiles, func(k int, p coding.Prediction) {
		result.Cells[k] = Prediction{q.cell(k, p, p.Quantiles[1], p.Quantiles[3]), p.Quantiles[0], p.Quantiles[2], p.Quantiles[4]}
	}); err != nil {
		return nil, err
	}
	result.Slips = q.slips
	for j := range wanted {
		if a := q.accuracy(j, result.Cells); a.Cells > 0 {
			result.Accuracy = append(result.Accuracy, a)
		}
	}
	return result, nil
}

// targets marks the fit's columns that are to be predicted.
func (f *Fit) targets(v coding.View, names []string) ([]bool, error) {
	wanted, gaps := make([]bool, len(f.schema.Names)), v.Gaps()
	for j, c := range f.schema.Coding {
		wanted[j] = len(names) == 0 && gaps[v.Places[j]] == v.Rows && !math.IsNaN(c.Centre)
	}
	for _, name := range names {
		j := slices.Index(f.schema.Names, name)
		if j < 0 {
			return nil, fmt.Errorf("the fit does not model a column %q; it has %s", name, listNames(f.schema.Names))
		}
		wanted[j] = true
	}
	if !slices.Contains(wanted, true) {
		return nil, errors.New("the table has every column of the fit, so say which to predict with --target")
	}
	return wanted, nil
}

func (q *query) accuracy(column int, cells []Prediction) Accuracy {
	var fit, baseline []Cell
	d := q.decoders[column]
	alone := predict.Standard(len(d.Units))
	for k, at := range q.places {
		if at.column != column || math.IsNaN(cells[k].Truth) || len(d.Units) == 0 {
			continue
		}
		if fit = append(fit, cells[k].Cell); q.model.scaled() {
			p := d.Predict(alone, q.truth.Truth(at.row, column), []float64{0.05, 0.95})
			baseline = append(baseline, q.cell(k, p, p.Quantiles[0], p.Quantiles[1]))
		}
	}
	return Accuracy{q.schema.Names[column], len(fit), errorsOf(fit), errorsOf(baseline)}
}

func errorsOf(cells []Cell) Errors {
	mean := func(of func(Cell) float64) (sum float64) {
		for _, c := range cells {
			sum += of(c)
		}
		return sum / float64(len(cells))
	}
	share := func(applies, holds bool) float64 {
		switch {
		case !applies:
			return math.NaN()
		case holds:
			return 1
		}
		return 0
	}
	return Errors{
		RMSE:     math.Sqrt(mean(func(c Cell) float64 { return math.Pow(c.Mean-c.nearestTruth(c.Mean), 2) })),
		Misses:   mean(func(c Cell) float64 { return share(c.Levels != nil, c.Fill != c.Truth) }),
		NLPD:     mean(func(c Cell) float64 { return -c.LogDensity }),
		Coverage: mean(func(c Cell) float64 { return share(!math.IsNaN(c.Q05), c.Covered()) }),
	}
}
