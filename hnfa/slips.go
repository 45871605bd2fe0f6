package hnfa

import (
	"context"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// A Slip is a cell of a new row that was taken for a mistake, and did not inform the row's other cells.
type Slip struct {
	Row    int
	Column string
}

// withoutSlips hides each cell that lies far from its column although the rest of its row puts it near, and leaves no room for doubt.
// A fit that saw no such mistake has no tail for one, and would drag the row's sources after it. In time it may be a shock.
func (f *Fit) withoutSlips(ctx context.Context, p predict.Predictor, coded []engine.Column, rows int) ([]engine.Column, []Slip, error) {
	const far, known, impossible = 10, 0.5, 1e-6 // standard deviations, the share of the variance that is left, and a p-value
	if f.Timed() || !f.model.scaled() {
		return coded, nil, nil
	}
	var suspects []predict.Omission
	var doubted []coding.Decoder
	for j, d := range f.schema.Decoders() {
		if len(d.Units) == 1 && !slices.Contains(f.schema.Loading.Real, f.schema.Names[j]) {
			doubted = append(doubted, d)
		}
	}
	for t := range rows {
		for _, d := range doubted {
			if math.Abs(coded[d.Units[0]].Cell(t).Value) > far {
				suspects = append(suspects, predict.Omission{Row: t, Units: d.Units})
			}
		}
	}
	slipped := make([]bool, len(suspects))
	if err := p.LeaveOut(meter.Part(ctx, 0, 0, 1), coded, suspects, func(k int, z *predict.Distribution) {
		mean, sd := z.Moments()
		slipped[k] = math.Abs(mean) < far/2 && sd*sd < known && z.PValue(coded[suspects[k].Units[0]].Cell(suspects[k].Row)) < impossible
	}); err != nil {
		return nil, nil, err
	}
	var hidden []predict.Gap
	var slips []Slip
	for k, s := range suspects {
		if slipped[k] {
			hidden, slips = append(hidden, predict.Gap{Row: s.Row, Column: s.Units[0]}), append(slips, Slip{s.Row, f.schema.NamesOf(s.Units)[0]})
		}
	}
	return predict.Hide(coded, hidden), slips, nil
}
