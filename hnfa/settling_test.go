package hnfa

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/mcmc"
)

// lone fits a mean and a noise to one column.
func lone(t *testing.T) *Fit {
	t.Helper()
	f, err := (&Model{Data: Data{NoVarianceNeurons: true}}).Fit(t.Context(), mat.NewDense(6, 1, []float64{0.3, -1.2, 0.8, 2.1, -0.4, 0.1}), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func bias(p *engine.Parameters) engine.Weight {
	return p.Link(engine.Constant, engine.Data, engine.Value).Weights[0][0]
}

func TestTheLaterHalfOfARunIsAWholeRecord(t *testing.T) {
	t.Parallel()
	fit := lone(t)
	run := func(iterations int, halved bool, from *mcmc.Result) mcmc.Result {
		r, err := mcmc.Run(t.Context(), fit.net, mcmc.Options{
			Plan: mcmc.Plan{Warmup: 5, Iterations: iterations}, Chains: 8, Threads: 1, From: from, Starter: fit.predictor(UseOptions{}).Starter(t.Context()),
			Quantities: []mcmc.Quantity{func(s *mcmc.State) float64 { return bias(s.Parameters).Mean }},
			Judge:      func(_, _ mcmc.Result, _ bool) (bool, bool) { return false, halved },
		})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	whole, later := run(700, false, nil), run(700, true, nil)
	if later.Skipped != 320 || later.Iterations != 380 || !slices.Equal(later.Traces[0][1], whole.Traces[0][1][320:]) {
		t.Fatalf("%d iterations were skipped, and %d are left", later.Skipped, later.Iterations)
	}
	for _, r := range []mcmc.Result{whole, later, run(100, false, &later), run(500, true, &later)} {
		each := len(r.Draws) / 8
		for k, draw := range r.Draws[:each] {
			if every := 1 << int(math.Log2(float64(r.Iterations/each))); bias(draw).Mean != r.Traces[0][0][(k+1)*every-1] {
				t.Fatalf("of %d iterations, draw %d is not that of iteration %d", r.Iterations, k, (k+1)*every)
			}
		}
		mean, variance := stat.PopMeanVariance(slices.Concat(r.Traces[0]...), nil)
		if got := bias(r.Summary.Parameters); !(math.Abs(got.Mean-mean) < 0.25*math.Sqrt(variance) && math.Abs(got.Var/variance-1) < 0.4) {
			t.Errorf("of %d iterations, the summary is %v, and the traces have %g and %g", r.Iterations, got, mean, variance)
		}
	}
}

func TestDrawsFromBeforeTheChainsSettledAreLeftOut(t *testing.T) {
	t.Parallel()
	for offset, wanted := range map[float64]bool{0: false, 50: true} {
		s, err := lone(t).Sample(t.Context(), SampleOptions{Seed: 1, Iterations: 100})
		if err != nil {
			t.Fatal(err)
		}
		for _, draws := range s.report.Summary.Chains.Traces[0].Draws {
			for k := range draws {
				draws[k] += offset
			}
		}
		s.net.Link(engine.Constant, engine.Data, engine.Value).Weights[0][0].Mean += offset
		if s, err = s.Sample(t.Context(), SampleOptions{Seed: 1}); err != nil {
			t.Fatal(err)
		}
		said := strings.Join(s.Summary().Diagnosis, " ")
		if !s.Summary().Converged || strings.Contains(said, "still settling") != wanted || !(math.Abs(bias(s.net.Parameters).Mean) < 0.5) {
			t.Errorf("after early draws that were off by %g, the bias is %v: %s", offset, bias(s.net.Parameters), said)
		}
	}
}

func TestChainsThatStayApartAreNotRescuedByHalving(t *testing.T) {
	t.Parallel()
	rng, traced := rand.New(rand.NewPCG(1, 1)), &traced{names: []string{"x"}}
	var whole, later [][]float64
	for chain := range 4 {
		draws := make([]float64, 400)
		for k := range draws {
			draws[k] = float64(chain) + rng.NormFloat64()
		}
		whole, later = append(whole, draws), append(later, draws[200:])
	}
	if judged := traced.judge([][][]float64{whole}, 1); traced.orLater(judged, [][][]float64{later}, true, 1) != judged {
		t.Error("half of the draws were given up for nothing")
	}
}

func TestChainsThatNeverMoveAreSaidTo(t *testing.T) {
	c := Chains{Chains: 2, Traces: []Trace{diagnose(countTrace, [][]float64{slices.Repeat([]float64{2}, 20), slices.Repeat([]float64{3}, 20)})}}
	if said := c.verdict(); !strings.Contains(said, "each stays at its own number of linear sources") {
		t.Error(said)
	}
}
