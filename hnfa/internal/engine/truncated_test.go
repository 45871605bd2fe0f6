package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

func TestTruncatedGaussiansAgreeWithQuadrature(t *testing.T) {
	const centre, sd, draws = 0.7, 0.5, 20000
	inf, rng := math.Inf(1), rand.New(rand.NewPCG(1, 1))
	for _, w := range [][2]float64{{-inf, 0}, {0, inf}, {-inf, 4}, {1, 1.001}, {0.5, 1.4}, {-3, 3}, {0.8, 2}, {1, 1.8}, {30, inf}, {-41, -40}} {
		nearest := min(max(centre, w[0]), w[1])
		reach := 12 * sd / max(1, math.Abs(nearest-centre)/sd/3)
		energy := func(x float64) float64 { return (x - centre) * (x - centre) / (2 * sd * sd) }
		integral := func(f func(x float64) float64) float64 {
			return quad.Fixed(func(x float64) float64 { return f(x) * math.Exp(energy(nearest)-energy(x)) }, max(w[0], nearest-reach), min(w[1], nearest+reach), 300, nil, 0)
		}
		mass := integral(func(float64) float64 { return 1 })
		mean := integral(func(x float64) float64 { return x }) / mass
		variance := integral(func(x float64) float64 { return (x - mean) * (x - mean) }) / mass
		twice := 2*(integral(func(x float64) float64 { return energy(nearest) - energy(x) })/mass-math.Log(mass)) + logTwoPi

		q := newTruncated()
		var lower, upper, precision single
		vec.Fill(q.centre, centre)
		vec.Fill(lower[:], w[0])
		vec.Fill(upper[:], w[1])
		vec.Fill(precision[:], 1/(sd*sd))
		q.cut(lower[:], upper[:], precision[:])
		if !(math.Abs(centre+q.shift[0][0]-mean) < 1e-9 && math.Abs(q.variance[0][0]-variance) < 1e-9 && math.Abs(q.twiceCost[0][0]-twice) < 1e-8) {
			t.Errorf("%v: mean, variance and cost %g, %g, %g; quadrature %g, %g, %g", w, centre+q.shift[0][0], q.variance[0][0], q.twiceCost[0][0], mean, variance, twice)
		}

		column := NewColumn(vec.Width+3, func(t int) Cell { return []Cell{{Lower: w[0], Upper: w[1]}, {}, Bin(1, 1)}[t%3] })
		all := func(x float64) []float64 { return slices.Repeat([]float64{x}, 2*vec.Width) }
		const windows = 12
		got, want := q.logProbability(column, all(centre), all(1/(sd*sd)))/windows, math.Log(mass/sd)-energy(nearest)-logTwoPi/2
		if !(math.Abs(got-want) < 1e-8) {
			t.Errorf("%v: the log probability is %g; quadrature %g", w, got, want)
		}

		x := make([]float64, draws)
		for k := range x {
			x[k] = centre + noiseWithin(w[0]-centre, w[1]-centre, 1/(sd*sd), rng)
		}
		if m, v := stat.MeanVariance(x, nil); !(math.Abs(m-mean) < 4*math.Sqrt(variance/draws) && math.Abs(v/variance-1) < 0.08) {
			t.Errorf("%v: the draws have the moments %g, %g; quadrature %g, %g", w, m, v, mean, variance)
		}
	}
}
