package hnfa

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// A Score says how probable a row is.
type Score struct {
	// LogDensity is a variational lower bound on the log density of the row's observed cells,
	// as the fitted table held them: after any logarithms.
	LogDensity float64
	// Observed is the number of those cells. Columns that did not vary in the fit do not count.
	Observed int
	// PValue is the probability that the fit gives a row so improbable, whatever its gaps and
	// units. A low value marks a surprising row. It is NaN for a row with no cells.
	PValue float64
}

// Score gives the score of each row.
func (f *Fit) Score(ctx context.Context, data mat.Matrix, opts UseOptions) ([]Score, error) {
	v, coded, err := f.read(data)
	if err != nil {
		return nil, err
	}
	costs, err := f.predictor(opts).Costs(ctx, v.Rows, coded)
	if err != nil {
		return nil, err
	}
	return f.scores(ctx, coded, costs, opts)
}

// Surprise returns the scores of the rows that were fitted, with p-values under the seed 1.
func (f *Fit) Surprise() ([]Score, error) {
	if f.table == nil {
		return nil, ErrNoData
	}
	if f.Sampled() {
		return f.Score(context.Background(), f.table, UseOptions{Seed: 1})
	}
	return f.scores(context.Background(), f.net.Data(), f.rowCosts, UseOptions{Seed: 1})
}

func (f *Fit) scores(ctx context.Context, data []engine.Column, costs []float64, opts UseOptions) ([]Score, error) {
	pValues, err := f.predictor(opts).PValues(ctx, data, costs, f.binWidths())
	if err != nil {
		return nil, err
	}
	offsets, seen := f.schema.LogScales(data, len(costs))
	scores := make([]Score, len(costs))
	for t, cost := range costs {
		scores[t] = Score{0 - cost - offsets[t], seen[t], pValues[t]}
	}
	return scores, nil
}

// binWidths has one for each column that varies, as coded.
func (f *Fit) binWidths() []float64 {
	var widths []float64
	for _, j := range f.schema.Varying() {
		widths = append(widths, f.schema.Coding[j].Step/f.schema.Coding[j].Scale)
	}
	return widths
}

// A CellScore sets a cell against what the other cells of its row predict, in the units of a [Cell].
type CellScore struct {
	Row          int
	Column       string
	Value        float64
	Expected, SD float64
	PValue       float64 // of a value so far out, on either side
}

// ScoreCells scores every observed cell that [Fit.Score] counts. They come row by row, and in each row
// the most surprising first, which is the one to blame. Each is predicted as [Fit.Impute] would if it
// were a gap, so this takes as long as imputing a row for each cell.
func (f *Fit) ScoreCells(ctx context.Context, data mat.Matrix, opts UseOptions) ([]CellScore, error) {
	v, coded, err := f.read(data)
	if err != nil {
		return nil, err
	}
	gaps, err := f.predictor(opts).LeaveOut(ctx, v.Rows, coded, f.binWidths())
	if err != nil {
		return nil, err
	}
	distance := func(g predict.Gap) float64 { return math.Abs(g.Truth-g.Mean) / (g.Q95 - g.Q05) } // where both p-values underflow
	slices.SortStableFunc(gaps, func(a, b predict.Gap) int {
		return cmp.Or(a.Row-b.Row, cmp.Compare(a.PValue, b.PValue), cmp.Compare(distance(b), distance(a)))
	})
	columns, decoders, given := f.schema.Varying(), f.schema.Decoders(), v.InFileUnits()
	cells := make([]CellScore, len(gaps))
	for k, gap := range gaps {
		j := columns[gap.Column]
		p := decoders[j].Prediction(coding.Prediction{Mean: gap.Mean, SD: gap.SD}, math.NaN())
		cells[k] = CellScore{gap.Row, f.schema.Names[j], given.At(gap.Row, v.Places[j]), p.Mean, p.SD, gap.PValue}
	}
	return cells, nil
}
