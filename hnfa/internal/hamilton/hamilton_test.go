package hamilton

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// logGammas is the density of the logarithms of independent Gamma variables with these shapes.
type logGammas []float64

func (shapes logGammas) Gradient(gradient, position []float64) (logDensity float64) {
	for i, x := range position {
		logDensity, gradient[i] = logDensity+shapes[i]*x-math.Exp(x), shapes[i]-math.Exp(x)
	}
	return logDensity
}

func (shapes logGammas) Drift(position []float64, length float64, momentum []float64) {
	shapes.Kick(position, length, momentum)
}

func (shapes logGammas) Kick(momentum []float64, length float64, gradient []float64) {
	for i, g := range gradient {
		momentum[i] += length * g / math.Sqrt(shapes[i])
	}
}

func TestMovesFindASkewedDensity(t *testing.T) {
	const moves = 80000
	target, rng := logGammas{0.7, 3, 400}, rand.New(rand.NewPCG(1, 1))
	mover, position, draws := NewMover(len(target)), []float64{0, 1, 6}, make([][]float64, len(target))
	accepted := 0.0
	for range moves {
		chance, _ := mover.Move(t.Context(), target, position, 1+rng.IntN(3), 2.5*rng.Float64(), rng)
		accepted += chance / moves
		for i, x := range position {
			draws[i] = append(draws[i], distuv.Gamma{Alpha: target[i], Beta: 1}.CDF(math.Exp(x)))
		}
	}
	for i, uniform := range draws {
		if mean, variance := stat.MeanVariance(uniform, nil); math.Abs(mean-0.5) > 0.01 || math.Abs(12*variance-1) > 0.03 {
			t.Errorf("shape %g: the draws' quantiles have the mean %.3f and the variance %.4f", target[i], mean, variance)
		}
	}
	if accepted < 0.8 || accepted > 0.995 {
		t.Errorf("%.3f of the moves were accepted", accepted)
	}
}
