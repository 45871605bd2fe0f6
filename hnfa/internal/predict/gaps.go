package predict

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
)

// A Gap is a cell to predict.
type Gap struct {
	Row, Column int

	// For [Test] and [Predictor.Sit] alone.
	Truth            engine.Cell
	Mean, LogDensity float64
}

// Fill calls answer with the distribution of each gap, on several goroutines. The gaps must be in order of their rows.
// It works through those rows a part at a time, so that its memory does not grow with the table.
func (p Predictor) Fill(ctx context.Context, data []engine.Column, gaps []Gap, answer func(gap int, d *Distribution)) error {
	return p.fill(ctx, thorough, data, gaps, answer)
}

// Sit is [Test] for rows that are inferred afresh, so that nothing is left of their having seen the truths.
func (p Predictor) Sit(ctx context.Context, data []engine.Column, gaps []Gap) error {
	e := quick
	if !p.Moments.Curved() { // with one mode and the sources integrated out, little is left to chance
		e.steps = 2 * shifts
	}
	return p.fill(ctx, e, data, gaps, func(k int, d *Distribution) {
		gaps[k].Mean, _ = d.Moments()
		gaps[k].LogDensity = d.LogDensity(gaps[k].Truth)
	})
}

func (p Predictor) fill(ctx context.Context, e effort, data []engine.Column, gaps []Gap, answer func(gap int, d *Distribution)) error {
	const mostGaps = 1 << 15
	for done := 0; len(gaps) > 0; {
		count := min(len(gaps), mostGaps)
		for count < len(gaps) && gaps[count].Row == gaps[count-1].Row {
			count++
		}
		ctx := meter.Part(ctx, done, done+count, done+len(gaps))
		var rows []int
		places := make([]int, count)
		for k, gap := range gaps[:count] {
			if k == 0 || gap.Row != gaps[k-1].Row {
				rows = append(rows, gap.Row)
			}
			places[k] = len(rows) - 1
		}
		part, size := p.surroundings(data, rows, places)
		if err := p.forecast(ctx, e, p.inferring(meter.Part(ctx, 0, 1, 10), e, size, part), size, gaps[:count], places, func(k int, d *Distribution) { answer(done+k, d) }); err != nil {
			return err
		}
		gaps, done = gaps[count:], done+count
	}
	return nil
}

// surroundings gives the data that bear on some rows, and how many rows those have. Without time they are
// the rows themselves. Otherwise it changes places, which index the rows, to match.
func (p Predictor) surroundings(data []engine.Column, rows, places []int) ([]engine.Column, int) {
	if !p.Moments.Timed() {
		return engine.PickRows(data, rows), len(rows)
	}
	const reach = 1000 // ticks
	clock := engine.ClockOf(data)
	part, size, moved := clock.Pick(data, clock.Around(rows, reach))
	for k, place := range places {
		places[k] = moved[rows[place]]
	}
	return part, size
}

// Test quickly finds the means and log densities of gaps in the rows that a variational fit is attached to.
func Test(ctx context.Context, fit *engine.Network, gaps []Gap, seed uint64, threads int) error {
	p := Predictor{Posterior: engine.Posterior{Moments: fit.Parameters}, Seed: seed, Threads: threads}
	places := make([]int, len(gaps))
	for k, gap := range gaps {
		places[k] = gap.Row
	}
	const work = 1.5e10 // multiply-adds
	asItIs := func(*engine.Parameters, int, int) (*engine.Network, error) { return fit, nil }
	e := effort{legs: 4, steps: min(max(int(work/fit.Work()), quick.steps), thorough.steps)}
	return p.forecast(ctx, e, asItIs, fit.Rows(), gaps, places, func(k int, d *Distribution) {
		gaps[k].Mean, _ = d.Moments()
		gaps[k].LogDensity = d.LogDensity(gaps[k].Truth)
	})
}

// forecast predicts gaps that lie at the given places among so many rows.
func (p Predictor) forecast(ctx context.Context, e effort, from start, rows int, gaps []Gap, places []int, answer func(gap int, d *Distribution)) error {
	columns, steps := p.Moments.Layers[engine.Data].Size(), e.steps
	slots := make([]int32, rows*columns) // 1 + the index of the gap at a cell
	for k, gap := range gaps {
		slots[places[k]*columns+gap.Column] = int32(k + 1)
	}
	r := newRecord(p.Moments.Layers[engine.Data], gaps, steps)
	step := 0
	err := p.walk(ctx, e, from, func(row, column int, given engine.Conditional) {
		if k := int(slots[row*columns+column]) - 1; k >= 0 {
			r.draws[k*steps+step] = given
		}
	}, func(chain *engine.Network) {
		for i := range columns {
			r.spreads[i*steps+step], r.inflations[i*steps+step] = chain.Layers[engine.Data].NoiseSpread(i), chain.Layers[engine.Data].NoiseInflation(i)
		}
		step++
	})
	if err != nil {
		return err
	}
	const part = 256
	var group errgroup.Group
	group.SetLimit(p.Threads)
	for from := 0; from < len(gaps); from += part {
		group.Go(func() error {
			d := Distribution{record: r}
			for d.gap = from; d.gap < min(from+part, len(gaps)) && ctx.Err() == nil; d.gap++ {
				d.built.reset()
				answer(d.gap, &d)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
