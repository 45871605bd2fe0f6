package factor

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestPathFollowsAnArcThatNoDirectionDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, angles := make([][]float64, 2), make([]float64, 400)
	for t := range angles {
		angles[t] = 5.5 * rng.Float64()
		x[0] = append(x[0], math.Cos(angles[t])+0.03*rng.NormFloat64())
		x[1] = append(x[1], math.Sin(angles[t])+0.03*rng.NormFloat64())
	}
	if r := stat.Correlation(Path(x, rng), angles, nil); !(math.Abs(r) > 0.99) {
		t.Errorf("the places along the path have a correlation of %.3f with the angles", r)
	}
}
