package engine

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestSourcesCrossWindowsThatHaveNoNoise(t *testing.T) {
	const rows = 2000
	rng := rand.New(rand.NewPCG(1, 2))
	m := model{"", []shape{{2, Observed, false}, {1, Linear, false}}, []wire{{1, 0, Value}}}
	p := FromPrior(m.architecture(tamePriors), rng)
	for i := range 2 {
		p.Link(1, Data, Value).Weights[i][0].Mean, p.Link(Constant, Data, Value).Weights[i][0].Mean = 1, 0
		p.Layers[Data].Noise.Sub[i] = point(1e8)
	}
	yes := NewColumn(rows, func(int) Cell { return Window(0, math.Inf(1)) })
	n := p.Attach(Variational, rows, []Column{yes, yes}).Chain(0, rng)
	r := NewRunner(n, 1)
	for range 30 {
		r.DrawRows(1, nil)
	}
	// All that is known of the source is that it is positive.
	if mean, sd := stat.MeanStdDev(n.Node(1, 0, Value).Mean, nil); !(math.Abs(mean-math.Sqrt(2/math.Pi)) < 0.05 && math.Abs(sd-math.Sqrt(1-2/math.Pi)) < 0.05) {
		t.Errorf("the source is %.2f ± %.2f, and a half-normal 0.80 ± 0.60", mean, sd)
	}
}
