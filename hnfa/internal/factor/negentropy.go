package factor

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Unmixing estimates by how many nats a row the variables of R·x are less Gaussian than those of x.
func Unmixing(x [][]float64, rotation *mat.Dense) (gain float64) {
	x = thin(x)
	for j := range x {
		turned := make([]float64, len(x[j]))
		for k, r := range rotation.RawRowView(j) {
			floats.AddScaled(turned, r, x[k])
		}
		gain += negentropy(turned) - negentropy(x[j])
	}
	return gain
}

// negentropy is Hyvärinen's approximation k·(E ln cosh y − E ln cosh ν)², for y standardised and ν standard normal.
func negentropy(y []float64) float64 {
	const k, gaussian = 79.047, 0.37457
	mean, sd := stat.PopMeanStdDev(y, nil)
	sum := 0.0
	for _, v := range y {
		z := math.Abs(v-mean) / max(sd, 1e-12)
		sum += z + math.Log1p(math.Exp(-2*z)) - math.Ln2
	}
	excess := sum/float64(len(y)) - gaussian
	return k * excess * excess
}
