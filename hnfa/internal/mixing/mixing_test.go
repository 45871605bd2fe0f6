package mixing

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// autoregressive returns stationary chains of unit variance with ρ(t) = phiᵗ.
func autoregressive(chains, draws int, phi float64) [][]float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	out := make([][]float64, chains)
	for c := range out {
		x := rng.NormFloat64()
		for range draws {
			x = phi*x + math.Sqrt(1-phi*phi)*rng.NormFloat64()
			out[c] = append(out[c], x)
		}
	}
	return out
}

// tailTime is the autocorrelation time of the indicator that such a chain is below
// its 5% quantile q. By Plackett's identity, the indicators of normals with
// correlation ρ have covariance ∫₀^ρ exp(−q²/(1+r)) / (2π√(1−r²)) dr.
func tailTime(phi float64) float64 {
	q := distuv.UnitNormal.Quantile(0.05)
	tau := 1.0
	for rho := phi; math.Abs(rho) > 1e-6; rho *= phi {
		covariance := rho * quad.Fixed(func(u float64) float64 {
			r := rho * u
			return math.Exp(-q*q/(1+r)) / (2 * math.Pi * math.Sqrt(1-r*r))
		}, 0, 1, 50, nil, 0)
		tau += 2 * covariance / (0.05 * 0.95)
	}
	return tau
}

func TestAutoregressiveTheory(t *testing.T) {
	const chains, draws = 4, 20001
	for _, phi := range []float64{-0.4, 0, 0.5, 0.9} {
		got := Diagnose(autoregressive(chains, draws, phi))
		bulk, tail := chains*draws*(1-phi)/(1+phi), chains*draws/tailTime(phi)
		if !(math.Abs(got.BulkESS/bulk-1) < 0.1 && math.Abs(got.TailESS/tail-1) < 0.1 && math.Abs(got.RHat-1) < 0.005) {
			t.Errorf("phi %v: got %+v, want bulk %.0f and tail %.0f", phi, got, bulk, tail)
		}
	}
}

func TestDisagreementIsSeen(t *testing.T) {
	for name, spoil := range map[string]func(chains [][]float64){
		"shifted": func(chains [][]float64) { floats.AddConst(1, chains[0]) },
		"scaled":  func(chains [][]float64) { floats.Scale(3, chains[0]) },
		"stuck":   func(chains [][]float64) { clear(chains[0]) },
		"drifting alike": func(chains [][]float64) {
			for _, chain := range chains {
				floats.AddConst(1, chain[len(chain)/2:])
			}
		},
	} {
		chains := autoregressive(4, 1000, 0)
		spoil(chains)
		if got := Diagnose(chains); !(got.RHat > 1.05) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

// Two chains a distance d apart have halves whose means have variance d²/3.
func TestShiftHasItsTheoreticalRHat(t *testing.T) {
	chains := autoregressive(2, 20000, 0)
	floats.AddConst(0.6, chains[0])
	if got, want := Diagnose(chains), math.Sqrt(1+0.36/3); !(math.Abs(got.RHat-want) < 0.005 && got.BulkESS < 50) {
		t.Errorf("got %+v, want R-hat %.3f and hardly any effective draws", got, want)
	}
}

func TestEffectiveSizesDependOnlyOnRanks(t *testing.T) {
	chains := autoregressive(3, 500, 0.6)
	plain, heavy := Diagnose(chains), Diagnose(apply(chains, func(x float64) float64 { return math.Exp(50 * x) }))
	if plain.BulkESS != heavy.BulkESS || plain.TailESS != heavy.TailESS {
		t.Errorf("%+v became %+v", plain, heavy)
	}
}

func TestUnevenChainsAreCut(t *testing.T) {
	c := autoregressive(2, 100, 0.3)
	if got, want := Diagnose([][]float64{c[0], c[1][:61]}), Diagnose([][]float64{c[0][:61], c[1][:61]}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestUndefined(t *testing.T) {
	for name, chains := range map[string][][]float64{
		"no chains": nil,
		"no draws":  {{}, {}},
		"too few":   autoregressive(4, minDraws-1, 0),
		"constant":  {slices.Repeat([]float64{0.1}, 100)},
		"NaN":       {{1, 2, 3, 4, 5, math.NaN(), 7, 8}},
	} {
		if got := Diagnose(chains); !math.IsNaN(got.RHat) || !math.IsNaN(got.BulkESS) || !math.IsNaN(got.TailESS) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
