package factor

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// A Laplace variable has the negentropy ½ ln πe − 1 = 0.072, and an even mixture of two has 0.024, by quadrature.
func TestUnmixingOfLaplaceAndOfGaussianVariables(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	turn := mat.NewDense(2, 2, []float64{math.Sqrt2 / 2, math.Sqrt2 / 2, math.Sqrt2 / 2, -math.Sqrt2 / 2})
	mixed := func(draw func() float64) [][]float64 {
		x := make([][]float64, 2)
		for range 5000 {
			a, b := draw(), draw()
			x[0], x[1] = append(x[0], a+b), append(x[1], a-b)
		}
		return x
	}
	laplace := Unmixing(mixed(func() float64 { return rng.ExpFloat64() - rng.ExpFloat64() }), turn)
	gaussian := Unmixing(mixed(rng.NormFloat64), turn)
	if want := 2 * (0.072 - 0.024); !(laplace > want/2 && laplace < 2*want && math.Abs(gaussian) < 0.002) {
		t.Errorf("the gains are %.3f and %.4f", laplace, gaussian)
	}
}
