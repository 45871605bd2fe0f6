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
}

// mostCopied is the most cells among the copies of rows that are held at once.
const mostCopied = 1 << 20

// LeaveOut predicts each of some observed cells from the others in its row.
// It calls answer with the distribution of the cell's first unit, as [Predictor.Fill] does.
func (p Predictor) LeaveOut(ctx context.Context, data []engine.Column, cells []Omission, answer func(cell int, d *Distribution)) error {
	if p.Moments.Timed() {
		return p.leaveOutInTime(ctx, data, cells, answer)
	}
	done := 0
	for part := range slices.Chunk(cells, max(mostCopied/max(len(data), 1), 1)) {
		copies := without(data, part)
		ctx := meter.Part(ctx, done, done+len(part), len(cells))
		var gaps []Gap
		for k, cell := range part {
			for _, unit := range cell.Units {
				gaps = append(gaps, Gap{Row: k, Column: unit})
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

// without gives each cell a copy of its row, in which it is a gap.
func without(data []engine.Column, cells []Omission) []engine.Column {
	copies := make([]engine.Column, len(data))
	for i, column := range data {
		copies[i] = engine.NewColumn(len(cells), func(k int) engine.Cell {
			if slices.Contains(cells[k].Units, i) {
				return engine.Cell{}
			}
			return column.Cell(cells[k].Row)
		})
	}
	return copies
}

// CostsWithout gives, for each of some cells in rows that are not in time, a bound on the cost of the rest of its row.
func (p Predictor) CostsWithout(ctx context.Context, data []engine.Column, cells []Omission) (all []float64, err error) {
	for part := range slices.Chunk(cells, max(mostCopied/max(len(data), 1), 1)) {
		costs, err := p.Costs(ctx, len(part), without(data, part))
		if err != nil {
			return nil, err
		}
		all = append(all, costs...)
	}
	return all, nil
}
