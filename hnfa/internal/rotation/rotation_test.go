package rotation

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

var unrotated = mat.NewDense(8, 3, []float64{
	.7, .4, .1, .6, .5, -.1, .65, .3, .2, .6, -.4, .3, .5, -.5, .2, .55, -.3, .4, .5, -.1, -.6, .4, -.2, -.5,
})

// sameUpToOrder reports whether each column of want is one of got's, or its negative.
func sameUpToOrder(got, want *mat.Dense) bool {
	P := Procrustes(got, want)
	P.Apply(func(_, _ int, x float64) float64 { return math.Round(x) }, P)
	var sorted mat.Dense
	sorted.Mul(got, P)
	return mat.EqualApprox(&sorted, want, 1e-4)
}

// The references are from Varimax and oblimin of the R package GPArotation.
func TestRotationsAgreeWithGPArotation(t *testing.T) {
	T := Varimax(unrotated)
	if got := Pattern(unrotated, T); !sameUpToOrder(got, mat.NewDense(8, 3, []float64{
		0.78189, -0.19375, -0.10544, 0.75826, 0.02622, -0.2106, 0.68886, -0.27824, -0.02354, 0.17039, -0.7559, -0.0979,
		0.01752, -0.71508, -0.16837, 0.21918, -0.70934, 0.03608, 0.20056, -0.06824, -0.75837, 0.07284, -0.12361, -0.6553,
	})) {
		t.Errorf("varimax gives\n%.5f", mat.Formatted(got))
	}
	if got := Pattern(unrotated, Oblimin(unrotated, T)); !sameUpToOrder(got, mat.NewDense(8, 3, []float64{
		0.78568, -0.0764, -0.00036, 0.77729, 0.1548, -0.12521, 0.68684, -0.18308, 0.07793, 0.05149, -0.75607, -0.03713,
		-0.11599, -0.73316, -0.13191, 0.13149, -0.70732, 0.1056, 0.08375, 0.00054, -0.75921, -0.04425, -0.08225, -0.66494,
	})) {
		t.Errorf("oblimin gives\n%.5f", mat.Formatted(got))
	}
}

// The principal axes of two equal factors are the worst rotation, at which a gradient vanishes.
func TestVarimaxLeavesASaddle(t *testing.T) {
	mixed := mat.NewDense(4, 2, []float64{1, 1, 1, 1, 1, -1, 1, -1})
	simple := mat.NewDense(4, 2, []float64{math.Sqrt2, 0, math.Sqrt2, 0, 0, math.Sqrt2, 0, math.Sqrt2})
	if got := Pattern(mixed, Varimax(mixed)); !sameUpToOrder(got, simple) {
		t.Errorf("varimax gives\n%.3f", mat.Formatted(got))
	}
}
