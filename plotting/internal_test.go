package plotting

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMovingMeanMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	xs := make([]float64, 50)
	for i := range xs {
		xs[i] = rng.Float64()
	}
	xs[3], xs[20] = 1e30, math.NaN()
	for _, window := range []int{2, 3, 10, 49, math.MaxInt} {
		for i, got := range movingMean(xs, window) {
			sum, n := 0.0, 0.0
			for j, x := range xs {
				if max(i-j, j-i) <= window/2 && !math.IsNaN(x) {
					sum, n = sum+x, n+1
				}
			}
			if !(math.Abs(got*n/sum-1) < 1e-12) {
				t.Fatalf("window %d at %d: %v, want %v", window, i, got, sum/n)
			}
		}
	}
}

func TestClassesByRankKeepTiesAndGapsApart(t *testing.T) {
	c := byRank("y", []float64{0, 0, 0, 0, 0, 1, 2, 3, 4, 5, math.NaN()}, number)
	if want := []string{"0 to 1", "2 to 3", "4 to 5", "gap"}; !slices.Equal(c.names, want) || !slices.Equal(c.of, []uint8{0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3}) {
		t.Errorf("classes %q, of %v", c.names, c.of)
	}
}

func TestLongColumnNamesStayDistinct(t *testing.T) {
	for _, c := range []struct{ names, want []string }{
		{[]string{"gdp", "a name that is the only long one"}, []string{"gdp", "a name that is the only long one"}},
		{[]string{"Consumer prices in Bern (all items)", "gdp", "Consumer prices in Basel (all items)"}, []string{"…prices in Bern…", "gdp", "…prices in Basel…"}},
		{[]string{"north-east-sensor-12-temperature", "north-east-sensor-13-temperature"},
			[]string{"#1 north-east-sensor-12-temperature", "#2 north-east-sensor-13-temperature"}},
	} {
		if got := columnLabels(c.names); !slices.Equal(got, c.want) {
			t.Errorf("%q became %q, want %q", c.names, got, c.want)
		}
	}
}
