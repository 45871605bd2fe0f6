package predict

import (
	"context"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
)

// An Omission is one column's cell in a row, as the units that stand for it.
type Omission struct {
	Row   int
	Units []int
	Width float64 // as in a Gap
}

// LeaveOut predicts each of some observed cells from the others in its row.
// It calls answer with the distribution of the cell's first unit, as [Predictor.Fill] does.
func (p Predictor) LeaveOut(ctx context.Context, data []engine.Column, cells []Omission, answer func(cell int, d *Distribution)) error {
	const mostCells = 1 << 20 // among the copies that are held at once
	if p.Moments.Timed() {
		return p.leaveOutInTime(ctx, data, cells, answer)
	}
	done := 0
	for part := range slices.Chunk(cells, max(mostCells/max(len(data), 1), 1)) {
		// Each cell gets a copy of its row, in which it is a gap.
		copies := make([]engine.Column, len(data))
		for i, column := range data {
			copies[i] = engine.NewColumn(len(part), func(k int) engine.Cell {
				if slices.Contains(part[k].Units, i) {
					return engine.Cell{}
				}
				return column.Cell(part[k].Row)
			})
		}
		ctx := meter.Part(ctx, done, done+len(part), len(cells))
		var gaps []Gap
		for k, cell := range part {
			for _, unit := range cell.Units {
				gaps = append(gaps, Gap{Row: k, Column: unit, Width: cell.Width})
			}
		}
		if err := p.Fill(ctx, copies, gaps, func(gap int, d *Distribution) {
			if k := gaps[gap].Row; gaps[gap].Column == part[k].Units[0] {
				answer(done+k, d)
			}
		}); err != nil {
			return err
		}
		done += len(part)
	}
	return nil
}
