package predict

import (
	"context"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// LeaveOut predicts every observed cell from the others in its row, and returns them row by row.
// Widths has the bins of the columns.
func (p Predictor) LeaveOut(ctx context.Context, rows int, data []engine.Column, widths []float64) ([]Gap, error) {
	const mostCells = 1 << 20 // among the copies that are held at once
	var all []Gap
	for t := range rows {
		for i, column := range data {
			if value, _ := column.Cell(t); !math.IsNaN(value) {
				all = append(all, Gap{Row: t, Column: i, Width: widths[i], Truth: value})
			}
		}
	}
	for part := range slices.Chunk(all, max(mostCells/max(len(data), 1), 1)) {
		// Each cell gets a copy of its row, in which it is a gap.
		copies, gaps := make([]engine.Column, len(data)), slices.Clone(part)
		for i, column := range data {
			copies[i] = engine.NewColumn(len(part), func(k int) (value, width float64) {
				if part[k].Column == i {
					return math.NaN(), 0
				}
				return column.Cell(part[k].Row)
			})
		}
		for k := range gaps {
			gaps[k].Row = k
		}
		if err := p.Fill(ctx, copies, gaps); err != nil {
			return nil, err
		}
		for k, gap := range gaps {
			gap.Row = part[k].Row
			part[k] = gap
		}
	}
	return all, nil
}

// pValue is twice the lesser of the masses below x and above it.
func (m *mixture) pValue(x float64) float64 {
	var below, above float64
	for k, mean := range m.means {
		z := (x - mean) / m.sds[k] / math.Sqrt2
		below, above = below+m.weights[k]*math.Erfc(-z), above+m.weights[k]*math.Erfc(z)
	}
	return min(below, above, 1)
}
