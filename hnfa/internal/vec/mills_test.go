package vec

import (
	"math"
	"testing"
)

func TestMills(t *testing.T) {
	x, got := make([]Lanes, 20), make([]Lanes, 20)
	for k := range len(x) * Width {
		x[k/Width][k%Width] = math.Expm1(float64(k*k) / 15000)
	}
	for _, on := range []bool{false, true} {
		previous := SetAccelerated(on)
		Mills(got, x)
		SetAccelerated(previous)
		for k := range len(x) * Width {
			z := x[k/Width][k%Width]
			want := math.Erfc(z/math.Sqrt2) * math.Exp(z*z/2) * math.Sqrt(math.Pi/2)
			if z > 4 { // Laplace's continued fraction
				want = 1 / z
				for n := 200.0; n > 0; n-- {
					want = 1 / (z + n*want)
				}
			}
			if ratio := got[k/Width][k%Width] / want; !(math.Abs(ratio-1) < 1e-14) {
				t.Fatalf("at %g, accelerated %v: %g times the true ratio", z, on, ratio)
			}
		}
	}
}
