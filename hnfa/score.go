package hnfa

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// A Score says how probable a row is.
type Score struct {
	// LogDensity is a variational lower bound on the log density of the row's observed cells,
	// as the fitted table held them: after any logarithms.
	LogDensity float64
	// Observed is the number of those cells. Columns that did not vary in the fit do not count. A row in which one
	// has moved, or that has a level that the fit never saw, is as improbable as that is by the rule of succession.
	Observed int
	// PValue is the probability that the fit gives a row so improbable, whatever its gaps and
	// units. A low value marks a surprising row. It is NaN for a row with no cells.
	PValue float64
}

// Score gives the score of each row: under time, given the earlier ones, which are found as for [Fit.Forecast].
func (f *Fit) Score(ctx context.Context, data mat.Matrix, opts UseOptions) ([]Score, error) {
	v, err := f.read(data)
	if err != nil {
		return nil, err
	}
	if ctx = opts.watch(ctx, "scoring rows"); f.Timed() {
		return f.scoreInTime(ctx, v, opts)
	}
	p, err := f.wary(ctx, opts)
	if err != nil {
		return nil, err
	}
	costs, err := p.Costs(meter.Part(ctx, 0, 9, 10), v.Rows, v.data)
	if err != nil {
		return nil, err
	}
	scores, err := f.scores(meter.Part(ctx, 9, 9, 10), p, v.data, costs) // how much it will simulate is not known
	if err != nil {
		return nil, err
	}
	return f.withNovelties(scores, v.View), nil
}

func (f *Fit) withNovelties(scores []Score, v coding.View) []Score {
	for t, logNovelty := range f.schema.LogNovelties(v) {
		if s := &scores[t]; logNovelty < 0 {
			if s.LogDensity += logNovelty; !(s.PValue < math.Exp(logNovelty)) {
				s.PValue = math.Exp(logNovelty)
			}
		}
	}
	return scores
}

// stuckShare is the part of a p-value's false alarms that is spent on sensors that stick.
const stuckShare = 0.05

// noticeStuck lowers the p-values of rows in which a column has kept one value for improbably long.
func (f *Fit) noticeStuck(r reading, scores []Score) []Score {
	for j := range f.schema.Names {
		for t, chance := range f.schema.Stuck(r.data, r.rows, j)[:r.Rows] {
			scores[t].PValue = min(scores[t].PValue, chance*float64(len(f.schema.Names))/stuckShare)
		}
	}
	return scores
}

// Surprise returns the scores of the rows that were fitted, with p-values under the seed 1.
func (f *Fit) Surprise() ([]Score, error) {
	scores, err := f.surprise()
	return slices.Clone(scores), err
}

func (f *Fit) trainingScores() ([]Score, error) {
	if f.table == nil {
		return nil, ErrNoData
	}
	if f.Sampled() || f.Timed() || f.scarce() {
		return f.Score(context.Background(), f.table, UseOptions{Seed: 1})
	}
	v, err := f.schema.Fitted(f.table)
	if err != nil {
		return nil, err
	}
	scores, err := f.scores(context.Background(), f.predictor(UseOptions{Seed: 1}), f.net.Data(), f.rowCosts)
	if err != nil {
		return nil, err
	}
	return f.withNovelties(scores, v), nil
}

func (f *Fit) scores(ctx context.Context, p predict.Predictor, data []engine.Column, costs []float64) ([]Score, error) {
	pValues, err := p.PValues(ctx, data, costs, f.schema.Recorder())
	if err != nil {
		return nil, err
	}
	return f.scoresOf(data, costs, pValues), nil
}

func (f *Fit) scoresOf(data []engine.Column, costs, pValues []float64) []Score {
	offsets, seen := f.schema.LogScales(data, len(costs))
	scores := make([]Score, len(costs))
	for t, cost := range costs {
		scores[t] = Score{0 - cost - offsets[t], seen[t], pValues[t]}
	}
	return scores
}
