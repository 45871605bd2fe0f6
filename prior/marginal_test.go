package prior_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/prior"
)

var probabilities = []float64{1e-9, 1e-4, 0.05, 0.4, 0.75, 0.99, 1 - 1e-6}

func near(t *testing.T, name string, got, want, relative float64) {
	t.Helper()
	if !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Errorf("%s = %.12g, want %.12g", name, got, want)
	}
}

func TestOneStepIsGammaAndStudent(t *testing.T) {
	for _, alpha := range []float64{0.1, 0.5, 2, 7, 1000} {
		m := hierarchy(t, fmt.Sprint("0.3:", alpha), prior.Weights, 1, inf).Marginals()
		gamma := distuv.Gamma{Alpha: alpha / 2, Beta: alpha / 2 * 0.09}
		student := distuv.StudentsT{Sigma: 0.3, Nu: alpha}
		for _, p := range probabilities {
			name := fmt.Sprintf("alpha %v at %v: ", alpha, p)
			precision := m.Precision(prior.Group).Quantile(p)
			near(t, name+"precision quantile", gamma.CDF(precision), p, 1e-7)
			near(t, name+"precision CDF", m.Precision(prior.Group).CDF(precision), p, 1e-7)
			near(t, name+"precision density", m.Precision(prior.Group).Prob(precision), gamma.Prob(precision), 1e-7)
			near(t, name+"sigma survival", m.Sigma(prior.Parameter).Survival(1/math.Sqrt(precision)), p, 1e-7)

			value := m.Value().Quantile(p)
			near(t, name+"value quantile", student.CDF(value), p, 1e-6)
			near(t, name+"value CDF", m.Value().CDF(value), p, 1e-6)
			near(t, name+"value density", m.Value().Prob(value), student.Prob(value), 1e-7)
		}
		near(t, "density at zero", m.Value().Prob(0), student.Prob(0), 1e-7)
	}
}

// Legendre's duplication formula makes the product of Gamma variates of shapes
// a and a + ½ the square of one of shape 2a.
func TestTwoStepsByDuplication(t *testing.T) {
	for _, alpha := range []float64{0.1, 1, 30, 5000} {
		precision := hierarchy(t, fmt.Sprintf("1:%v:%v", alpha, alpha+1), prior.Weights, 1, inf).Marginals().Precision(prior.Subgroup)
		root := distuv.Gamma{Alpha: alpha, Beta: math.Sqrt(alpha * (alpha + 1))}
		for _, p := range probabilities {
			near(t, fmt.Sprintf("alpha %v: quantile %v", alpha, p), root.CDF(math.Exp(precision.Log.Quantile(p)/2)), p, 1e-7)
		}
	}
}

func TestMarginalsAgreeWithDrawsAtAnyAlphas(t *testing.T) {
	const draws = 4000
	alphas := []float64{1e-12, 1e-4, 0.01, 0.01, 0.3, 2, 50, 1e6, 1e20, inf}
	rng := rand.New(rand.NewPCG(3, 4))
	pick := func() float64 { return alphas[rng.IntN(len(alphas))] }
	for range 40 {
		h := prior.Hierarchy{Group: pick(), Subgroup: pick(), Parameter: pick(), Adjust: pick(), TwoPoint: rng.IntN(4) == 0}
		m := h.Marginals()
		check := func(name string, marginal prior.LogMarginal, of func(prior.Draw) float64) {
			if marginal.Fixed() {
				return
			}
			logs := make([]float64, draws)
			for i := range logs {
				logs[i] = of(h.Rand(rng))
			}
			slices.Sort(logs)
			for _, p := range []float64{0.02, 0.3, 0.7, 0.98} {
				below, _ := slices.BinarySearch(logs, marginal.Quantile(p))
				if got := float64(below) / draws; math.Abs(got-p) > 4.5*math.Sqrt(p*(1-p)/draws) {
					t.Errorf("%+v, %s: %v of the draws are below quantile %v", h, name, got, p)
				}
			}
			near(t, name+" mass under the density", quad.Fixed(marginal.Prob, marginal.Quantile(0.3), marginal.Quantile(0.7), 50, nil, 0), 0.4, 1e-6)
		}
		for _, level := range h.Levels() {
			check(level.String(), m.Sigma(level).Log, func(d prior.Draw) float64 { return d.LogSigma[level] })
		}
		check("magnitude", m.Value().Magnitude.Log, func(d prior.Draw) float64 { return d.Value.Log })
	}
}

func TestHugeAlphasAreGaussianInLogs(t *testing.T) {
	for _, alpha := range []float64{1e30, 1e300} {
		log := prior.Hierarchy{Group: alpha, Subgroup: alpha, Parameter: inf, Adjust: inf}.Marginals().Sigma(prior.Subgroup).Log
		near(t, "quantile", log.Quantile(0.9), distuv.UnitNormal.Quantile(0.9)/math.Sqrt(alpha), 1e-7)
	}
}

func TestTwoPointValue(t *testing.T) {
	v := hierarchy(t, "2!", prior.Bias, 0, inf).Marginals().Value()
	for x, want := range map[float64]float64{-2.1: 0, -2: 0.5, 0: 0.5, 2: 1} {
		if got := v.CDF(x); got != want {
			t.Errorf("CDF(%v) = %v, want %v", x, got, want)
		}
	}
	near(t, "lower quartile", v.Quantile(0.25), -2, 1e-15)
}

// FBM floors its Gamma variates at 1e-30, which caps 71% of these draws.
func TestTinyAlphasAreNotClipped(t *testing.T) {
	const draws, shape = 20_000, 0.005
	rng := rand.New(rand.NewPCG(5, 6))
	beyond := 0.0
	for range draws {
		if prior.StepDown(0, 2*shape, rng) > 400 {
			beyond++
		}
	}
	// For tiny x, P(g < x) = (ax)ᵃ / Γ(a+1).
	near(t, "share beyond e^400", beyond/draws, math.Exp(shape*(math.Log(shape)-800))/math.Gamma(shape+1), 0.2)
}

func TestPrintedDrawsAreNotClipped(t *testing.T) {
	h := hierarchy(t, "1:0.01:0.01:0.01", prior.Weights, 1, 2)
	var text strings.Builder
	if err := h.WriteDraws(&text, 200, rand.New(rand.NewPCG(1, 1))); err != nil {
		t.Fatal(err)
	}
	rng, largest := rand.New(rand.NewPCG(1, 1)), 0.0
	for _, line := range strings.Fields(text.String())[1:] {
		d := h.Rand(rng)
		for i, want := range []float64{d.LogSigma[prior.Group], d.LogSigma[prior.Subgroup], d.LogSigma[prior.Parameter], d.Value.Log} {
			x, _, err := big.ParseFloat(strings.Split(line, ",")[i], 10, 53, big.ToNearestEven)
			if err != nil {
				t.Fatal(err)
			}
			exponent := x.MantExp(x)
			mantissa, _ := x.Float64()
			near(t, line, math.Log(math.Abs(mantissa))+float64(exponent)*math.Ln2, want, 1e-9)
			largest = max(largest, want)
		}
	}
	if largest < math.Log(math.MaxFloat64) {
		t.Error("no draw went beyond the range of a float64")
	}
}

func TestBetween(t *testing.T) {
	for _, c := range [][3]float64{{0.1, 2, 0.9}, {1, 1.001, 0.99}, {1e-8, 1e8, 0.5}, {3, 4, 0.01}, {1e-3, 10, 0.999999}} {
		s, err := prior.Between(c[0], c[1], c[2])
		if err != nil {
			t.Fatal(err)
		}
		precision := distuv.Gamma{Alpha: s.AlphaGroup / 2, Beta: s.AlphaGroup / 2 * s.Width * s.Width}
		near(t, s.String()+" below", precision.Survival(1/(c[0]*c[0])), (1-c[2])/2, 1.1e-4)
		near(t, s.String()+" above", precision.CDF(1/(c[1]*c[1])), (1-c[2])/2, 1.1e-4)
	}
	for _, c := range [][3]float64{{0, 1, 0.9}, {2, 1, 0.9}, {1, inf, 0.9}, {1, 2, 1}, {1, 2, math.NaN()}, {1e-300, 1e300, 1e-14}} {
		if s, err := prior.Between(c[0], c[1], c[2]); err == nil {
			t.Errorf("Between%v = %v, want an error", c, s)
		}
	}
}

// The ratio of an outer quantile to the median of |f(0)| tells the limits apart,
// and the median itself settles as N grows.
func TestRandomFunctionsTendToTheirLimits(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	quantiles := func(text string, units int) (median, outer float64) {
		h := hierarchy(t, text, prior.Weights, units, inf)
		values := make([]float64, 1500)
		for i := range values {
			shape, logScale := h.RandFunction(units, []float64{0}, rng)
			values[i] = math.Abs(shape[0]) * math.Exp(logScale)
		}
		slices.Sort(values)
		return stat.Quantile(0.5, stat.Empirical, values, nil), stat.Quantile(0.9, stat.Empirical, values, nil)
	}
	for text, want := range map[string]float64{
		"x1::8": distuv.UnitNormal.Quantile(0.95) / distuv.UnitNormal.Quantile(0.75),
		"x1::1": math.Tan(0.45 * math.Pi), // Cauchy
	} {
		few, _ := quantiles(text, 200)
		median, outer := quantiles(text, 1000)
		near(t, text+" tail ratio", outer/median, want, 0.25)
		near(t, text+" median", median, few, 0.25)
	}
}

func BenchmarkMarginals(b *testing.B) {
	for _, text := range []string{"0.05:0.5", "x0.05:0.5::4", "1:2:3:4", "1:0.01:0.01:0.01", "1:1e-12:1e-12:1e-12"} {
		h := hierarchy(b, text, prior.Weights, 10, inf)
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				h.Marginals().Value()
			}
		})
	}
}
