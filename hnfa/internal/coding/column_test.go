package coding

import (
	"math"
	"math/rand/v2"
	"testing"
)

func column(n int, value func(*rand.Rand) float64) []float64 {
	rng, values := rand.New(rand.NewPCG(1, 1)), make([]float64, n)
	for t := range values {
		values[t] = value(rng)
	}
	return values
}

func TestBins(t *testing.T) {
	for name, c := range map[string]struct {
		value func(*rand.Rand) float64
		step  float64
		atoms int
	}{
		"integers":           {func(r *rand.Rand) float64 { return math.Round(8 * r.NormFloat64()) }, 1, 0},
		"thirds far from 0":  {func(r *rand.Rand) float64 { return 1e6 + math.Round(8*r.NormFloat64())/3 }, 1.0 / 3, 0},
		"a fine grid":        {func(r *rand.Rand) float64 { return math.Round(200 * r.NormFloat64()) }, finestShare, 0},
		"two values":         {func(r *rand.Rand) float64 { return float64(r.IntN(2)) }, coarsest / 2, 0},
		"continuous":         {(*rand.Rand).NormFloat64, resolution, 0},
		"continuous or zero": {func(r *rand.Rand) float64 { return float64(min(r.IntN(10), 1)) * r.NormFloat64() }, resolution * math.Sqrt(0.9), 1},
	} {
		got := realColumn(newMarginal(column(2000, c.value), nil), true)
		if math.Abs(got.Step/c.step-1) > 0.05 || len(got.Atoms) != c.atoms {
			t.Errorf("%s: step %g and atoms %v, want %g and %d", name, got.Step, got.Atoms, c.step, c.atoms)
		}
	}
}

func TestCodingRoundTripsAtAnyScale(t *testing.T) {
	for _, scale := range []float64{1e-250, 1, 1e307} {
		c := realColumn(newMarginal(column(100, func(r *rand.Rand) float64 { return scale * (3 + r.NormFloat64()) }), nil), true)
		if z, _, _ := c.latent(4 * scale); math.Abs(z-1) > 0.3 || math.Abs(c.Decode(z)/(4*scale)-1) > 1e-14 {
			t.Errorf("at the scale %g, one sigma up is coded as %g", scale, z)
		}
	}
}
