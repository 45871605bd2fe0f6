package regress

import (
	"context"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// InTime gives a start whose direct weights suit residuals that persist. A trend passes for so much noise that it hides
// an effect, which sources with lags would then take for their own. So the residuals and the inputs each lose the part ρ of
// their last values, where ρ is the residuals' correlation with those, and the rest is regressed again (Cochrane and Orcutt, 1949).
func (s *Start) InTime(ctx context.Context, clock *engine.Clock) *Start {
	p, timed := s.means, *s
	residuals := s.parts[engine.Value].residuals(p)
	last := func(x []float64, t int) float64 {
		if before := clock.Before(t, 1); before != engine.Missing && before < len(x) {
			return x[before]
		}
		return math.NaN()
	}
	var products, squares float64
	rows := slices.DeleteFunc(slices.Clone(s.live), func(t int) bool {
		before := squares
		for _, e := range residuals {
			if now, then := e[t], last(e, t); !math.IsNaN(now + then) {
				products, squares = products+now*then, squares+(now*now+then*then)/2
			}
		}
		return squares == before
	})
	if !(products > 0) {
		return s
	}
	lessPast := func(table [][]float64) [][]float64 {
		steps := newTable(len(table), p.rows())
		for k, x := range table {
			for _, t := range rows {
				steps[k][t] = x[t] - products/squares*last(x, t)
			}
		}
		return steps
	}
	p.x, p.y = lessPast(p.x), lessPast(residuals)
	f, _ := fit(ctx, p.pick(rows), 0, s.rng)
	timed.parts[engine.Value] = sum([]function{s.parts[engine.Value], f}, 1)
	return &timed
}
