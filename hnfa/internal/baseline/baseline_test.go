package baseline

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestForecastersLearnAnAutoregression(t *testing.T) {
	const phi, ahead = 0.8, 2
	rng, x := rand.New(rand.NewPCG(1, 1)), make([]float64, 4000)
	for k := 1; k < len(x); k++ {
		x[k] = phi*x[k-1] + rng.NormFloat64()
	}
	last := len(x) - 1
	mean, sd := stat.MeanStdDev(x[:last-ahead+1], nil)
	if got := Constant(x, ahead)[last]; !(math.Abs(got.Mu-mean)+math.Abs(got.Sigma-sd) < 1e-9) {
		t.Errorf("the constant forecast is %v, want %g ± %g", got, mean, sd)
	}
	var misses, sigmas []float64
	for k, got := range Adaptive(x, ahead)[len(x)/2:] {
		misses, sigmas = append(misses, got.Mu-phi*phi*x[len(x)/2+k-ahead]), append(sigmas, got.Sigma)
	}
	if miss, sigma := stat.StdDev(misses, nil), stat.Mean(sigmas, nil); !(miss < 0.1 && math.Abs(sigma/math.Hypot(1, phi)-1) < 0.06) {
		t.Errorf("the adaptive forecast is %g from the best, with the sd %g", miss, sigma)
	}
}
