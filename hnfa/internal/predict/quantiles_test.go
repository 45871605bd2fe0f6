package predict

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQuantilesAreThoseOfTheSortedDraws(t *testing.T) {
	rng, levels := rand.New(rand.NewPCG(1, 2)), []float64{0.01, 0.05, 0.5, 0.95, 0.99}
	for name, draw := range map[string]func(int) float64{
		"normal":    func(int) float64 { return rng.NormFloat64() },
		"ties":      func(int) float64 { return float64(rng.IntN(3)) },
		"constant":  func(int) float64 { return 7 },
		"ascending": func(k int) float64 { return float64(k) },
		"overflown": func(int) float64 { return math.Exp(2000 * rng.NormFloat64()) },
	} {
		for _, n := range []int{199, 999, 1999} { // at which every level falls on a draw
			draws, got := make([]float64, n), make([]float64, len(levels))
			for k := range draws {
				draws[k] = draw(k)
			}
			sorted := slices.Sorted(slices.Values(draws))
			Quantiles(got, draws, levels)
			for k, level := range levels {
				if want := sorted[int(math.Round(level*float64(n+1)))-1]; got[k] != want {
					t.Errorf("%s, %d draws: the %v quantile is %v, want %v", name, n, level, got[k], want)
				}
			}
		}
	}
	got := []float64{0}
	if Quantiles(got, []float64{40, 10, 30, 20}, []float64{0.5}); got[0] != 25 {
		t.Errorf("the median of 10, 20, 30 and 40 is %v", got[0])
	}
}
