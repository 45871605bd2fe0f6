package predict

import (
	"context"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Gap is a cell to predict, and then the prediction.
type Gap struct {
	Row, Column int
	Width       float64 // of the bin to which the column's values are rounded
	Truth       float64 // or NaN

	Mean, SD, Q05, Q95 float64
	LogDensity, PValue float64 // of Truth
}

// Fill predicts gaps, which must be in order of their rows. It works through those rows a part
// at a time, so that its memory does not grow with the table.
func (p Predictor) Fill(ctx context.Context, data []engine.Column, gaps []Gap) error {
	const mostGaps = 1 << 15
	for len(gaps) > 0 {
		count := min(len(gaps), mostGaps)
		for count < len(gaps) && gaps[count].Row == gaps[count-1].Row {
			count++
		}
		var rows []int
		places := make([]int, count)
		for k, gap := range gaps[:count] {
			if k == 0 || gap.Row != gaps[k-1].Row {
				rows = append(rows, gap.Row)
			}
			places[k] = len(rows) - 1
		}
		from := p.inferring(ctx, len(rows), engine.PickRows(data, rows))
		if err := p.forecast(ctx, from, len(rows), gaps[:count], places, fullWalk, true); err != nil {
			return err
		}
		gaps = gaps[count:]
	}
	return nil
}

// Test quickly finds the means and log densities of gaps in the rows that a variational fit is attached to.
func Test(ctx context.Context, fit *engine.Network, gaps []Gap, seed uint64, threads int) error {
	p := Predictor{engine.Posterior{Moments: fit.Parameters}, seed, threads}
	places := make([]int, len(gaps))
	for k, gap := range gaps {
		places[k] = gap.Row
	}
	const work = 1.5e10 // multiply-adds
	asItIs := func(*engine.Parameters) (*engine.Network, error) { return fit, nil }
	return p.forecast(ctx, asItIs, fit.Rows(), gaps, places, int(min(max(work/fit.Work(), fullWalk/5), fullWalk)), false)
}

// forecast predicts gaps that lie at the given places among so many rows.
func (p Predictor) forecast(ctx context.Context, from start, rows int, gaps []Gap, places []int, steps int, quantiles bool) error {
	columns := p.Moments.Layers[engine.Data].Size()
	slots := make([]int32, rows*columns) // 1 + the index of the gap at a cell
	for k, gap := range gaps {
		slots[places[k]*columns+gap.Column] = int32(k + 1)
	}
	draws := make([]draw, len(gaps)*steps)
	spreads, inflations := make([]float64, columns*steps), make([]float64, columns*steps)
	step := 0
	err := p.walk(ctx, steps, from, func(row, column int, mean, variance, logPrecision float64) {
		if k := int(slots[row*columns+column]) - 1; k >= 0 {
			if p.Sampled() { // a variational fit's noise has the rounding in it already
				variance += gaps[k].Width * gaps[k].Width / 12
			}
			draws[k*steps+step] = draw{mean, variance, logPrecision}
		}
	}, func(chain *engine.Network) {
		for i := range columns {
			spreads[i*steps+step], inflations[i*steps+step] = chain.Layers[engine.Data].NoiseSpread(i), chain.Layers[engine.Data].NoiseInflation(i)
		}
		step++
	})
	if err != nil {
		return err
	}
	rule := newNoiseRule(p.Moments.Layers[engine.Data])
	return p.inParts(ctx, len(gaps), func(k int, m *mixture) {
		gap, own := &gaps[k], draws[k*steps:][:steps]
		m.reset()
		weight, mean, variance := 1/float64(steps), 0.0, 0.0
		for s, d := range own {
			m.add(d, weight, rule, s, spreads[gap.Column*steps+s])
			mean += weight * d.mean
		}
		for s, d := range own {
			variance += weight * ((d.mean-mean)*(d.mean-mean) + d.variance + math.Exp(-d.logPrecision)*inflations[gap.Column*steps+s])
		}
		gap.Mean, gap.SD, gap.LogDensity = mean, math.Sqrt(variance), math.NaN()
		if !math.IsNaN(gap.Truth) {
			gap.LogDensity, gap.PValue = m.logDensity(gap.Truth), m.pValue(gap.Truth)
		}
		if quantiles {
			gap.Q05, gap.Q95 = m.quantile(0.05), m.quantile(0.95)
		}
	})
}

// inParts calls describe for each number below count, on the predictor's threads, with a mixture to work in.
func (p Predictor) inParts(ctx context.Context, count int, describe func(k int, m *mixture)) error {
	const part = 256
	var group errgroup.Group
	group.SetLimit(p.Threads)
	for from := 0; from < count; from += part {
		group.Go(func() error {
			var m mixture
			for k := from; k < min(from+part, count) && ctx.Err() == nil; k++ {
				describe(k, &m)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
