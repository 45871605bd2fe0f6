package search

import (
	"math/rand/v2"
	"testing"
)

func TestTheOrderOfAnAutoregressionIsFound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(series, ticks, lag int) (all [][][]float64) {
		for range series {
			var path [][]float64
			for t := range ticks {
				x := []float64{rng.NormFloat64(), rng.NormFloat64()}
				if t >= lag {
					x[0] += 0.6 * path[t-lag][1]
				}
				path = append(path, x)
			}
			all = append(all, path)
		}
		return all
	}
	for _, c := range []struct{ series, ticks, lag, want int }{{1, 2000, 1, 1}, {1, 2000, 5, 5}, {200, 10, 3, 3}, {200, 2, 1, 1}, {1, 3, 1, 1}, {5, 1, 1, 1}} {
		if got := order(draw(c.series, c.ticks, c.lag), 1, 12); got != c.want {
			t.Errorf("%+v: the order is %d", c, got)
		}
	}
	for want, memory := range []float64{0, 0.5} {
		walk, step := [][]float64{{0}}, 0.0
		for t := range 300 {
			step = memory*step + rng.NormFloat64()
			walk = append(walk, []float64{walk[t][0] + 2 + step})
		}
		if got := order(centredSteps([][][]float64{walk}), 0, 12); got != want {
			t.Errorf("the steps of a walk with a drift have the order %d, want %d", got, want)
		}
	}
}
