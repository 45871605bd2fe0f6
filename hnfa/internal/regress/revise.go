package regress

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Revise finds the variances again, once a network has been fitted to the [Start.Residuals]. Those are mostly sources and partly
// noise, and an input that widens only one of the two can hardly be seen in their sum. So each is now regressed by itself.
func (s *Start) Revise(ctx context.Context, n *engine.Network) {
	feeding := slices.DeleteFunc(n.Hidden(), func(l int) bool {
		link := n.Link(l, engine.Data, engine.Value)
		return link == nil || link.Empty()
	})
	if len(feeding) == 0 || ctx.Err() != nil {
		return
	}
	residuals, outputs := s.parts[engine.Value].residuals(s.means), n.Outputs()
	for i, column := range residuals {
		floats.Sub(column, n.Expected(engine.Data, i, engine.Value, n.Rows(), outputs))
	}
	s.learnNoise(ctx, residuals)
	if k := slices.IndexFunc(feeding, func(l int) bool { return n.Layers[l].Plan.Kind == engine.Linear }); k >= 0 {
		s.learnSway(ctx, n, feeding[k])
	}
}

// Swayed is the layer of linear sources whose variances clearly follow the inputs, or 0.
func (s *Start) Swayed() int { return s.swayed }

// learnNoise regresses the log precisions of the columns' residuals, which it overwrites. A window that is open at one end says nothing of the spread.
func (s *Start) learnNoise(ctx context.Context, residuals [][]float64) {
	for i, column := range residuals {
		for t, r := range column {
			cell := s.data[i].Cell(t)
			if column[t] = r*r + cell.Width*cell.Width/12; math.IsInf(cell.Upper-cell.Lower, 0) {
				column[t] = math.NaN()
			}
		}
	}
	p := s.means
	p.y = logPrecisions(residuals)
	s.learn(ctx, engine.Variance, p)
}

// learnSway regresses those of a layer's innovations by direct weights, and keeps them if they predict held-back rows clearly better than none.
func (s *Start) learnSway(ctx context.Context, n *engine.Network, l int) {
	p := s.means
	p.y = n.Innovations(l)
	for _, innovations := range p.y {
		floats.AddConst(-stat.Mean(innovations, nil), innovations)
		floats.Mul(innovations, innovations)
	}
	p.y = logPrecisions(p.y)
	p = p.pick(s.live)
	blind := p
	blind.x = newTable(len(p.x), p.rows())
	if p.rows() >= fewestToDuel && duel(ctx, rival{p, 0}, rival{blind, 0}, s.rng).clear() {
		s.swayed, s.sway = l, newTrainer(p, 0, s.rng).train(ctx).result()
	}
}

// logPrecisions turns each variable's squared residuals, in place, into noisy readings of its log precision:
// −ln(r² + floor), centred. The floor trims the long tail that logarithms have near 0.
func logPrecisions(squares [][]float64) [][]float64 {
	const floorQuantile = 0.1
	for _, column := range squares {
		seen := slices.DeleteFunc(slices.Clone(column), math.IsNaN)
		if len(seen) == 0 {
			continue
		}
		slices.Sort(seen)
		floor, mean := max(stat.Quantile(floorQuantile, stat.Empirical, seen, nil), math.SmallestNonzeroFloat64), 0.0
		for _, square := range seen {
			mean += math.Log(square+floor) / float64(len(seen))
		}
		for t, square := range column {
			column[t] = mean - math.Log(square+floor)
		}
	}
	return squares
}
