package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

// sizes lists every sigma, and the size of a weight of each link: its sign can depend on a source's.
func sizes(p *Parameters) (x []float64) {
	for _, t := range p.Trees() {
		if t.LearnsSub() && len(t.Sub) > 0 {
			x = append(x, t.Sub[0].Log)
		}
	}
	for _, link := range p.allLinks() {
		x = append(x, math.Abs(link.Weights[0][0].Mean))
	}
	return x
}

// This is simulation-based calibration (Talts and others, 2018). Unlike Geweke's
// test it starts away from the truth, so it also fails if the chains do not mix.
func TestTruthHasUniformRanksAmongTheDraws(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const tables, warmup, draws, apart = 200, 60, 9, 20
	m, rng := wiringNamed("time and inputs"+withWindows), rand.New(rand.NewPCG(5, 8))
	var counts [][]float64 // by quantity and rank
	for table := range uint64(tables) {
		inputs := m.inputs(gewekeRows, rng)
		_, truth := FromPrior(m.architecture(tamePriors), rng).simulate(tangledClock(gewekeRows), rng, inputs)
		_, chain := FromPrior(m.architecture(tamePriors), rng).simulate(tangledClock(gewekeRows), rng, inputs)
		m.redraw(truth, rng)
		chain.data = truth.data
		for i, column := range chain.Modelled() {
			chain.units[Data][i].nodes[Value].Mean = slices.Clone(column.centre)
		}
		r, wanted := NewRunner(chain, 1), sizes(truth.Parameters)
		pilot, ranks := NewPilot(parallel.NewPool(1), r), make([]int, len(wanted))
		for i := 1 - warmup; i <= draws*apart; i++ {
			if i == -warmup/2 || slices.Contains([]int{30, 70, 120}, i) {
				pilot.Survey(t.Context())
			}
			if i%apart == 0 {
				pilot.Fly(t.Context(), 20, i <= 0)
			}
			if r.Draw(table); i <= 0 || i%apart != 0 {
				continue
			}
			for q, x := range sizes(chain.Parameters) {
				if x < wanted[q] {
					ranks[q]++
				}
			}
		}
		for q, rank := range ranks {
			if table == 0 {
				counts = append(counts, make([]float64, draws+1))
			}
			counts[q][rank]++
		}
	}
	even := slices.Repeat([]float64{tables / (draws + 1)}, draws+1)
	for q, count := range counts {
		if p := (distuv.ChiSquared{K: draws}).Survival(stat.ChiSquare(count, even)); p < 0.01/float64(len(counts)) {
			t.Errorf("quantity %d has the ranks %v, whose p-value is %.2g", q, count, p)
		}
	}
}
