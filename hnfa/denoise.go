package hnfa

import (
	"context"
	"maps"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// Denoise returns the table with each of the fit's columns replaced by what the sources predict for it,
// gaps included, in the file's units. A spike counts as a gap, so that no source takes it up: that is the
// cell to blame in a surprising row, if the other cells make it improbable.
func (f *Fit) Denoise(ctx context.Context, data mat.Matrix, opts UseOptions) (*dataset.Table, error) {
	v, err := f.read(data)
	if err != nil {
		return nil, err
	}
	ctx = opts.watch(ctx, "denoising")
	if v.data, err = f.withoutSpikes(meter.Part(ctx, 0, 2, 3), v, opts); err != nil {
		return nil, err
	}
	signal, err := f.predictor(opts).Signal(meter.Part(ctx, 2, 3, 3), v.rows, v.data)
	if err != nil {
		return nil, err
	}
	result := v.InFileUnits()
	for j, d := range f.schema.Decoders() {
		for t := range v.Rows {
			if len(d.Units) > 0 || math.IsNaN(v.At(t, v.Places[j])) {
				result.Values.Set(t, v.Places[j], d.Value(func(unit int) float64 { return signal[unit].Mean[t] }))
			}
		}
		if len(d.Units) > 0 && result.Censored[f.schema.Names[j]] != nil {
			result.Censored = maps.Clone(result.Censored)
			delete(result.Censored, f.schema.Names[j])
		}
	}
	return result, result.Validate()
}

func (f *Fit) withoutSpikes(ctx context.Context, v reading, opts UseOptions) ([]engine.Column, error) {
	const surprising = 0.01 // a row's p-value, and that of the least among its cells
	opts.Observer = nil
	scores, err := f.Score(meter.Part(ctx, 0, 1, 2), v.Table, opts)
	if err != nil {
		return nil, err
	}
	cells, err := f.rankCells(meter.Part(ctx, 1, 2, 2), v, func(t int) bool { return scores[t].PValue < surprising && scores[t].Observed > 1 }, opts)
	if err != nil {
		return nil, err
	}
	var spikes []predict.Gap
	units := f.schema.Units()
	for k, c := range cells {
		if (k == 0 || cells[k-1].Row != c.Row) && c.PValue*float64(scores[c.Row].Observed) < surprising {
			for _, unit := range units[c.column] {
				spikes = append(spikes, predict.Gap{Row: c.Row, Column: unit})
			}
		}
	}
	return predict.Hide(v.data, spikes), nil
}
