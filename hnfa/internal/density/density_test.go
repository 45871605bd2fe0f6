package density

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestALogNormalIsRecovered(t *testing.T) {
	normal := distuv.Normal{Mu: -2, Sigma: 0.5}
	// The grid reaches where the density underflows, so the distribution function has ties at both ends.
	grid, values, draws := floats.Span(make([]float64, 4000), -30, 30), make([]float64, 4000), make([]float64, 500)
	for k, x := range grid {
		values[k] = 7 * normal.Prob(x)
	}
	for k := range draws {
		draws[k] = normal.Quantile((float64(k) + 0.5) / float64(len(draws)))
	}
	for name, s := range map[string]Sigma{"tabulated": Tabulate(grid, values), "smoothed": Smooth(draws)} {
		for _, p := range []float64{0.05, 0.3, 0.5, 0.95} {
			x := normal.Quantile(p)
			if !scalar.EqualWithinRel(s.Quantile(p), math.Exp(x), 0.005) || !scalar.EqualWithinRel(s.LogSigmaDensity(x), normal.Prob(x), 0.005) {
				t.Errorf("%s, at %g: the quantile %g and the density %g", name, p, s.Quantile(p), s.LogSigmaDensity(x))
			}
		}
		if s.LogSigmaDensity(-31) != 0 || s.LogSigmaDensity(31) != 0 {
			t.Errorf("%s: there is density outside the grid", name)
		}
	}
}

func TestQuantilesOfTwoModesLieWithinThem(t *testing.T) {
	s := Smooth(slices.Concat(floats.Span(make([]float64, 101), -0.8, -0.6), floats.Span(make([]float64, 101), -11, -10)))
	for p, want := range map[float64]float64{0.05: -10.9, 0.25: -10.5, 0.75: -0.7, 0.95: -0.62} {
		if got := math.Log(s.Quantile(p)); !(math.Abs(got-want) < 0.1) {
			t.Errorf("at %g the logarithm of the quantile is %g, not %g", p, got, want)
		}
	}
}

// A damaged file can hold any number, and gonum panics at a grid that does not increase.
func TestDrawsWithNoSpread(t *testing.T) {
	for _, x := range []float64{0, -200, 1e15, math.Inf(1), math.NaN()} {
		got := Smooth(slices.Repeat([]float64{x}, 3)).Quantile(0.5)
		if math.Abs(x) < 1000 && !scalar.EqualWithinRel(got, math.Exp(x), 1e-6) {
			t.Errorf("draws at %g have the median %g", x, got)
		}
	}
}
