package hnfa

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// A CellScore sets a cell against what the other cells of its row predict, in the units of a [Cell].
type CellScore struct {
	Row          int
	Column       string
	Value        float64
	Expected, SD float64
	PValue       float64 // of a value so far out, on either side
	// Levels are those of a category, whose Value and likeliest level, Expected, are indices into them.
	Levels []string
}

// ScoreCells scores every observed cell that [Fit.Score] counts. They come row by row, and in each row
// the most surprising first, which is the one to blame. Each is predicted as [Fit.Impute] would if it
// were a gap, so this takes as long as imputing a row for each cell.
func (f *Fit) ScoreCells(ctx context.Context, data mat.Matrix, opts UseOptions) ([]CellScore, error) {
	r, err := f.read(data)
	if err != nil {
		return nil, err
	}
	all, err := f.rankCells(opts.watch(ctx, "scoring cells"), r, func(int) bool { return true }, opts)
	if err != nil {
		return nil, err
	}
	cells := make([]CellScore, len(all))
	for k, c := range all {
		cells[k] = c.CellScore
	}
	return cells, nil
}

type ranked struct {
	CellScore
	column   int
	distance float64 // for where p-values underflow
}

// rankCells scores the cells of the wanted rows.
func (f *Fit) rankCells(ctx context.Context, v reading, wanted func(row int) bool, opts UseOptions) ([]ranked, error) {
	var all []ranked
	var stuck [][]float64
	for j := range f.schema.Names {
		stuck = append(stuck, f.schema.Stuck(v.data, v.rows, j))
	}
	var omissions []predict.Omission
	decoders, given := f.schema.Decoders(), v.InFileUnits()
	for t := range v.Rows {
		for j, d := range decoders {
			if x := given.At(t, v.Places[j]); wanted(t) && len(d.Units) > 0 && !math.IsNaN(x) {
				all = append(all, ranked{CellScore: CellScore{Row: t, Column: f.schema.Names[j], Value: x}, column: j})
				omissions = append(omissions, predict.Omission{Row: t, Units: d.Units})
			}
		}
	}
	if all == nil {
		return nil, nil
	}
	predictor, err := f.wary(ctx, opts)
	if err != nil {
		return nil, err
	}
	if err := predictor.LeaveOut(meter.Part(ctx, 0, 19, 20), v.data, omissions, func(k int, z *predict.Distribution) {
		c := &all[k]
		d, truth := decoders[c.column], v.Truth(c.Row, c.column)
		p := d.Predict(z, truth, []float64{0.05, 0.95})
		c.Expected, c.SD, c.PValue = p.Mean, p.SD, min(d.PValue(z, truth, p), stuck[c.column][c.Row]/stuckShare)
		c.distance = math.Abs(c.Value-p.Mean) / (p.Quantiles[1] - p.Quantiles[0])
		if f.schema.Coding[c.column].Kind == coding.Category && finite(p.Fill) {
			c.Expected, c.Levels = p.Fill, given.Levels[c.Column]
		}
	}); err != nil {
		return nil, err
	}
	if err := f.settleBlame(meter.Part(ctx, 19, 20, 20), predictor, v.data, all, omissions); err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b ranked) int {
		return cmp.Or(a.Row-b.Row, cmp.Compare(a.PValue, b.PValue), cmp.Compare(b.distance, a.distance))
	})
	return all, nil
}

// settleBlame decides among several improbable cells of a row. A wild cell can strand the sampling of its neighbours, which
// then look wilder still. But p(cell | rest) = p(row)/p(rest), so the least probable cell is the one whose rest costs least.
func (f *Fit) settleBlame(ctx context.Context, p predict.Predictor, coded []engine.Column, all []ranked, cells []predict.Omission) error {
	const improbable = 1e-3
	var suspects []int
	var omissions []predict.Omission
	counts := map[int]int{}
	for _, c := range all {
		if c.PValue < improbable {
			counts[c.Row]++
		}
	}
	for k, c := range all {
		if c.PValue < improbable && counts[c.Row] > 1 && !f.Timed() {
			suspects, omissions = append(suspects, k), append(omissions, cells[k])
		}
	}
	costs, err := p.CostsWithout(ctx, coded, omissions)
	for len(costs) > 0 {
		count := counts[all[suspects[0]].Row]
		culprit := suspects[floats.MinIdx(costs[:count])]
		for _, k := range suspects[:count] {
			if k != culprit {
				all[k].PValue = max(all[k].PValue, math.Nextafter(all[culprit].PValue, 1))
			}
		}
		suspects, costs = suspects[count:], costs[count:]
	}
	return err
}
