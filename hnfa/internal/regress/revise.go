package regress

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Revise looks again, once a network has been fitted to the [Start.Residuals]. Its sources, such as a trend, may have hidden a curve in the means.
// And an input that widens only the sources or only the noise can hardly be seen in their sum, so each is now regressed by itself.
func (s *Start) Revise(ctx context.Context, n *engine.Network) {
	feeding := slices.DeleteFunc(n.Hidden(), func(l int) bool {
		link := n.Link(l, engine.Data, engine.Value)
		return link == nil || link.Empty()
	})
	if len(feeding) == 0 || ctx.Err() != nil {
		return
	}
	left, outputs := s.means, n.Outputs()
	left.y = newTable(len(left.y), left.rows())
	for i, y := range s.means.y {
		floats.SubTo(left.y[i], y, n.Expected(engine.Data, i, engine.Value, left.rows(), outputs))
	}
	mean := &s.parts[engine.Value]
	left.y = mean.residuals(left)
	if f, lead := fit(ctx, left.pick(s.live), s.routes[engine.Value].room-mean.units(), s.rng); f.units() > 0 {
		if mean.units() == 0 {
			s.Leads[engine.Value] = lead
		}
		*mean, s.noise, left.y = sum([]function{*mean, f}, 1), f.noise, f.residuals(left)
	}
	s.learnNoise(ctx, left.y)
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

// learnSway regresses those of a layer's innovations too. If that predicts held-back rows clearly better than no inputs do, they become further targets of the variances' function.
func (s *Start) learnSway(ctx context.Context, n *engine.Network, l int) {
	p := s.means
	p.y = n.Innovations(l)
	for _, innovations := range p.y {
		floats.AddConst(-stat.Mean(innovations, nil), innovations)
		floats.Mul(innovations, innovations)
	}
	p.y = logPrecisions(p.y)
	p = p.pick(s.live)
	blind, noise := p, s.parts[engine.Variance]
	blind.x = newTable(len(p.x), p.rows())
	f, lead := fit(ctx, p, s.routes[engine.Variance].room-noise.units(), s.rng)
	if f.units() > 0 && noise.units() == 0 {
		s.Leads[engine.Variance] = lead
	}
	if f.units() > 0 || p.rows() >= fewestToDuel && duel(ctx, rival{p, 0}, rival{blind, 0}, s.rng).clear() {
		s.swayed, s.parts[engine.Variance] = l, noise.beside(f)
	}
}

// beside gives a function with the units and the targets of both.
func (f function) beside(g function) function {
	both := function{in: slices.Concat(f.in, g.in), noise: slices.Concat(f.noise, g.noise)}
	for _, weights := range f.out {
		both.out = append(both.out, slices.Concat(weights[:f.units()], make([]float64, g.units()), weights[f.units():]))
	}
	for _, weights := range g.out {
		both.out = append(both.out, slices.Concat(make([]float64, f.units()), weights))
	}
	return both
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
