package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
)

// Season gives the longest period of a pattern that some column repeats beyond chance, among those that the lags of so many can span, or 0.
// It looks at the end of the longest series. A table with far more rows than that shows its season to the search for an order.
func Season(rows int, data []engine.Column, clock *engine.Clock) (period int) {
	const level, enough = 0.005, 480 // about the share of the tables without one that get one; ticks
	series := slices.MaxFunc(clock.Series(), func(a, b []int) int { return cmp.Compare(len(a), len(b)) })
	series = series[max(len(series)-enough, 0):]
	for _, column := range data {
		x := along(cells(rows, column), [][]int{series})[0]
		period = max(period, periodOf(x, min(model.MostLags(len(data)), len(x)/2), level/float64(len(data))))
	}
	return period
}

// withoutSeason gives some cells less the mean of their phase in their series.
func withoutSeason(x []float64, series [][]int, period int) []float64 {
	rest := slices.Clone(x)
	for k, cells := range along(x, series) {
		sums, counts := make([]float64, period), make([]float64, period)
		for t, cell := range cells {
			if !math.IsNaN(cell) {
				sums[t%period], counts[t%period] = sums[t%period]+cell, counts[t%period]+1
			}
		}
		for t, cell := range cells {
			if !math.IsNaN(cell) {
				rest[series[k][t]] -= sums[t%period] / counts[t%period]
			}
		}
	}
	return rest
}

// periodOf gives the period, up to the longest, whose harmonics explain some cells best, if that is significant at a level. It weights
// their p-values, so that the many tests of long periods together raise few false alarms.
//
// The correlation of cells that lie a period apart would tell much less, since both have noise.
func periodOf(x []float64, longest int, level float64) (period int) {
	entropy := course{x}.entropy()
	for p := 2; p <= longest; p++ {
		if chance := harmonicsChance(x, p, entropy) * float64(2*p*p); chance < level {
			level, period = chance, p
		}
	}
	return period
}

// harmonicsChance regresses cells on a line and on the last cell, so that neither a trend nor a walk hides a season or passes for one. It
// then adds the harmonics of a period one by one, since a smooth season needs few and a peak all. It gives the least p-value of their F tests, where they matter.
// Cells of little entropy must pass a G-test too, as in [course.significant].
func harmonicsChance(x []float64, period int, entropy float64) float64 {
	r := newStepwise(x)
	r.add(func(t int) float64 { return float64(t) })
	r.add(func(t int) float64 { return x[t-1] })
	r.add(func(int) float64 { return 1 })
	before, terms, least := r.squares(), len(r.basis), 1.0
	for k := 1; k <= period/2; k++ {
		angle := 2 * math.Pi * float64(k) / float64(period)
		r.add(func(t int) float64 { return math.Cos(angle * float64(t)) })
		r.add(func(t int) float64 { return math.Sin(angle * float64(t)) })
		if added, left := len(r.basis)-terms, len(r.ticks)-len(r.basis); added > 0 && left > 0 && r.squares() < (1-matters)*before {
			rest, shared := r.squares()/before, float64(len(r.ticks))*entropy*(1-r.squares()/before)
			least = min(least, max(mathext.RegIncBeta(float64(left)/2, float64(added)/2, rest), mathext.GammaIncRegComp(float64(added)/2, shared)))
		}
	}
	return least
}

// A stepwise regression takes in one term after another, by Gram and Schmidt's method.
type stepwise struct {
	ticks    []int // that have a cell, and one before
	basis    [][]float64
	residual []float64
}

// rounding is the size below which a vector of standardised values counts as 0.
const rounding = 1e-7

func newStepwise(x []float64) *stepwise {
	r := new(stepwise)
	for t := 1; t < len(x); t++ {
		if !math.IsNaN(x[t] + x[t-1]) {
			r.ticks, r.residual = append(r.ticks, t), append(r.residual, x[t])
		}
	}
	return r
}

func (r *stepwise) add(term func(tick int) float64) {
	x := make([]float64, len(r.ticks))
	for k, t := range r.ticks {
		x[k] = term(t)
	}
	for _, b := range r.basis {
		floats.AddScaled(x, -floats.Dot(x, b), b)
	}
	if norm := floats.Norm(x, 2); norm > rounding {
		floats.Scale(1/norm, x)
		floats.AddScaled(r.residual, -floats.Dot(r.residual, x), x)
		r.basis = append(r.basis, x)
	}
}

func (r *stepwise) squares() float64 { return floats.Dot(r.residual, r.residual) + rounding*rounding }
