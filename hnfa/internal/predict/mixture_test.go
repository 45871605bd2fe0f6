package predict

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

func TestMixtureOfAVarianceNeuronAgreesWithQuadrature(t *testing.T) {
	layer := &engine.Layer{Plan: engine.LayerPlan{VarianceNeurons: true}, Noise: engine.Tree{Prior: prior.Hierarchy{Parameter: math.Inf(1)}}}
	const spread = 1.5
	var m mixture
	for shift := range shifts {
		m.add(engine.Conditional{Mean: 2, Variance: 0.1, LogPrecision: 1}, 1.0/shifts, newNoiseRule(layer, 0), shift, spread)
	}
	average := func(of func(distuv.Normal) float64) float64 {
		return quad.Fixed(func(z float64) float64 {
			return distuv.UnitNormal.Prob(z) * of(distuv.Normal{Mu: 2, Sigma: math.Sqrt(0.1 + math.Exp(-1-spread*z))})
		}, -9, 9, 300, nil, 0)
	}
	for _, x := range []float64{2, 3, -4, 20} {
		if got, want := m.logDensity(x), math.Log(average(func(n distuv.Normal) float64 { return n.Prob(x) })); math.Abs(got-want) > 0.01 {
			t.Errorf("log density %g at %g, not %g", got, x, want)
		}
	}
	for _, w := range [][2]float64{{math.Inf(-1), 1}, {2.5, 3}, {9, math.Inf(1)}} {
		if got, want := m.logMass(w[0], w[1]), math.Log(average(func(n distuv.Normal) float64 { return n.CDF(w[1]) - n.CDF(w[0]) })); !(math.Abs(got-want) < 0.01) {
			t.Errorf("log probability %g in %v, not %g", got, w, want)
		}
	}
	above := average(func(n distuv.Normal) float64 { return n.Survival(2.4) })
	if mean, sd := m.expect(func(x float64) float64 { return min(max(math.Floor(x-1.4), 0), 1) }); !(math.Abs(mean-above) < 0.02 && math.Abs(sd-math.Sqrt(above*(1-above))) < 0.02) {
		t.Errorf("a step has the mean %g and the sd %g, though it is 1 with the probability %g", mean, sd, above)
	}
	for _, p := range []float64{0.05, 0.95} {
		if got := average(func(n distuv.Normal) float64 { return n.CDF(m.quantile(p)) }); math.Abs(got-p) > 5e-4 {
			t.Errorf("the %g quantile has %g below it", p, got)
		}
	}
}

func TestAFarCellHasTheDensityOfTheNoisesTail(t *testing.T) {
	const spread, step = 0.5, 0.01
	layer := &engine.Layer{Plan: engine.LayerPlan{VarianceNeurons: true}, Noise: engine.Tree{Prior: prior.Hierarchy{Parameter: math.Inf(1)}}}
	layer.Noise.Sub = make([]engine.Precision, 1)
	d := Distribution{record: newRecord(layer, make([]Gap, 1), shifts)}
	floats.AddConst(spread, d.spreads)
	for _, x := range []float64{5, 30, 250} {
		var terms []float64
		for u := -40.0; u < 5; u += step {
			terms = append(terms, distuv.Normal{Sigma: spread}.LogProb(u)+distuv.Normal{Sigma: math.Exp(-u / 2)}.LogProb(x)+math.Log(step))
		}
		if got, want := d.LogDensity(engine.Bin(x, 1e-9)), floats.LogSumExp(terms); !(math.Abs(got-want) < 0.1) {
			t.Errorf("the log density at %g is %.2f, not %.2f", x, got, want)
		}
	}
}

func TestOneDrawOfHeavyTailsDoesNotDecideTheMoments(t *testing.T) {
	const steps, rare = 20 * shifts, 6.0
	layer := &engine.Layer{Plan: engine.LayerPlan{VarianceNeurons: true}, Noise: engine.Tree{Prior: prior.Hierarchy{Parameter: math.Inf(1)}}}
	layer.Noise.Sub = make([]engine.Precision, 1)
	d := Distribution{record: newRecord(layer, make([]Gap, 1), steps)}
	floats.AddConst(1, d.inflations)
	d.spreads[3], d.inflations[3] = rare, math.Exp(rare*rare/2)
	_, sd := d.Moments()
	// The positive part of a standard normal has the mean 1/√2π.
	if mean, _ := d.Expect(func(z float64) float64 { return max(z, 0) }); !(math.Abs(sd-1) < 0.15 && math.Abs(mean-0.4) < 0.03) {
		t.Errorf("the sd is %g, and the mean of the positive part %g", sd, mean)
	}
}
