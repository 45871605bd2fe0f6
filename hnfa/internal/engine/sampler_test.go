package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
	"github.com/hnfalab/hnfalab/prior"
)

// gewekeRows reaches into a second block, so that streams and sums are tested across blocks.
const gewekeRows = vec.Width + 2

// redraw gives a chain new data from its conditional, recorded in bins or windows, with a few gaps.
func (m model) redraw(n *Network, rng *rand.Rand) {
	const width = 0.8
	outputs := n.Outputs()
	inputs := n.Given()
	n.data = nil
	for i := range n.units[Data] {
		cells, logPrecision := n.filled(0), n.LogPrecision(0, i).Mean
		for t, mean := range n.Expected(0, i, Value, n.rows, outputs) {
			cells[t] = mean + rng.NormFloat64()*math.Exp(-logPrecision[t]/2)
		}
		n.units[Data][i].nodes[Value].Mean = cells
		n.data = append(n.data, NewColumn(n.rows, func(t int) Cell {
			if i > 0 && t%16 == i || n.Timed() && t == 9 {
				return Cell{}
			}
			return m.record(i, cells[t], width)
		}))
	}
	n.data = append(n.data, inputs...)
}

// probes are bounded functions of every kind of variable, and of pairs that depend on each other.
func probes(n *Network) []float64 {
	var x []float64
	add := func(v float64) { x = append(x, math.Tanh(v), math.Tanh(v*v/2)) }
	for _, t := range n.Trees() {
		if t.LearnsGroup() {
			add(t.Group.Log - t.top().Log)
		}
		if t.LearnsSub() {
			add(t.Sub[0].Log - t.Group.Log)
		}
	}
	for _, link := range n.allLinks() {
		w := link.Weights[0][0]
		add(w.Mean)
		add(w.Mean * math.Sqrt(link.Tree.Sub[0].Mean*w.Tail*n.adjustment(link, 0).Mean))
		add(math.Log(w.Tail))
	}
	outputs := n.Outputs()
	for l, layer := range n.Layers {
		for _, part := range layer.Parts() {
			node, expected := n.Node(l, 0, part).Mean, n.Expected(l, 0, part, n.rows, outputs)
			n.addRemembered(expected, 1, l, 0, part)
			errors := make([]float64, n.rows)
			for t := range errors {
				if l != Data || n.data[0].Seen(t) { // a gap is integrated out
					errors[t] = (node[t] - expected[t]) * math.Exp(n.logPrecisionOf(l, part, t)/2)
				}
			}
			if part == Variance { // so is the variance neuron of a row that opens a series
				n.silenceOpenings(errors, l)
			}
			for _, t := range []int{0, vec.Width} {
				add(node[t])
				add(errors[t])
			}
			add(errors[0] * errors[vec.Width]) // the same lane of two blocks
			add(stat.PopVariance(errors, nil) - 1)
		}
		if g := n.units[l][0].slow.Mean; g != nil {
			add(g[0])
			add((g[21] - n.Persistence(l, 0)*g[20]) * math.Sqrt(n.Layers[l].Drift.Sub[0].Mean))
		}
		if tail := n.units[l][0].tail; tail != nil {
			add(math.Log(tail[0]))
		}
	}
	return x
}

// logPrecisionOf is that of a part of the layer's first unit, in a row of a chain.
func (n *Network) logPrecisionOf(l int, part Part, t int) float64 {
	layer, u := n.Layers[l], n.units[l][0]
	if part != layer.NoisyPart() {
		return u.nodes[Variance].Mean[t]
	}
	if u.tail != nil {
		return layer.Noise.Sub[0].Log + math.Log(u.tail[t])
	}
	return layer.Noise.Sub[0].Log
}

// drawn gives a chain at a draw from the joint distribution.
func (m model) drawn(p priors, rng *rand.Rand) *Network {
	_, n := releaseFirst(FromPrior(m.architecture(p), rng), rng).simulate(tangledClock(gewekeRows), rng, m.inputs(gewekeRows, rng))
	m.redraw(n, rng)
	return n
}

// geweke starts many short chains from the joint distribution, and alternates sweeps with fresh data.
// A correct sampler leaves that distribution alone, so each probe's change has a mean of zero.
// It returns the largest |z| among them, and how the moves fared.
func geweke(chains int, start func(*rand.Rand) *Network, probes func(*Network) []float64, move func(*Runner, *rand.Rand)) (worst float64, moves acceptance) {
	rng := rand.New(rand.NewPCG(7, 11))
	var changes [][]float64
	for range chains {
		n := start(rng)
		before := probes(n)
		r := NewRunner(n, 1)
		move(r, rng)
		changes = slices.Grow(changes, len(before))[:len(before)]
		for k, after := range probes(n) {
			changes[k] = append(changes[k], after-before[k])
		}
		for k, count := range r.workers[0].moves {
			moves[k].tried, moves[k].refused = moves[k].tried+count.tried, moves[k].refused+count.refused
		}
	}
	for _, change := range changes {
		if mean, sd := stat.MeanStdDev(change, nil); sd != 0 {
			worst = max(worst, math.Abs(mean)/sd*math.Sqrt(float64(chains)))
		}
	}
	return worst, moves
}

const gewekeLimit = 4.3

// gewekeOfSweeps checks the sweeps of a runner that may have been spoilt.
func gewekeOfSweeps(m model, p priors, spoil func(*Runner)) (float64, acceptance) {
	return geweke(2000, func(rng *rand.Rand) *Network { return m.drawn(p, rng) }, probes, func(r *Runner, rng *rand.Rand) {
		spoil(r)
		for range 5 {
			m.redraw(r.net, rng)
			r.Draw(rng.Uint64())
		}
	})
}

var tamePriors = priors{"0.25:12:12:12", "0.7:8:8", "0.4:12:12:12", 12} // tame enough for exp(u) of a variance source

func TestSamplerKeepsTheJointDistribution(t *testing.T) {
	skipIfShort(t)
	const leastAcceptance = 0.2
	var tried [moveCount]atomic.Bool
	t.Cleanup(func() {
		for k := range tried[:inFlight] { // flights and jumps have tests of their own
			if !tried[k].Load() {
				t.Errorf("no wiring tries move %d", k)
			}
		}
	})
	check := func(m model, p priors) {
		t.Run(fmt.Sprint(m.name, p), func(t *testing.T) {
			t.Parallel()
			z, moves := gewekeOfSweeps(m, p, func(*Runner) {})
			if t.Logf("largest |z| %.1f, moves %v", z, moves); !(z < gewekeLimit) {
				t.Error("the chains drift from the joint distribution")
			}
			for k, count := range moves {
				if count.tried > 0 {
					tried[k].Store(true)
				}
				if count.refused > (1-leastAcceptance)*count.tried {
					t.Errorf("move %d is refused %g times of %g", k, count.refused, count.tried)
				}
			}
		})
	}
	for _, m := range wirings {
		check(m, tamePriors)
	}
	check(wirings[2], priors{"1", "1", "0.3", math.Inf(1)})                // variance neurons that cling to their sources
	check(wirings[0], priors{"2:6", "0.7:6", "0.5:6", math.Inf(1)})        // strong gauss units, and group levels alone
	check(wirings[4], priors{"1:6::6", "0.7::6", "0.5:6::6", math.Inf(1)}) // no sub-groups
}

func TestGewekeNoticesAWrongConditional(t *testing.T) {
	skipIfShort(t)
	for name, spoil := range map[string]func(*Runner){
		"the noise's multipliers use another alpha": func(r *Runner) { r.tails[Data].alpha /= 2 },
		"gauss units overlook their variance children": func(r *Runner) {
			top := r.workers[0].layers[2]
			top.children = top.children[:1]
		},
		"sub-groups of weights use another alpha": func(r *Runner) { r.net.Links[0].Tree.Prior.Subgroup /= 2 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			z, _ := gewekeOfSweeps(wirings[0], priors{"1.5:8:8:8", "0.7:8:8", "0.5:8:8:8", 8}, spoil)
			if t.Logf("largest |z| %.1f", z); z < gewekeLimit {
				t.Error("the test does not notice")
			}
		})
	}
}

func TestUpperPrecisionsMatchFBM(t *testing.T) {
	text, err := os.ReadFile("testdata/cond-sigma-quantiles.tsv")
	if err != nil {
		t.Fatal(err)
	}
	const draws = 100000
	rng := rand.New(rand.NewPCG(1, 1))
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		var f []float64
		for field := range strings.SplitSeq(line, "\t") {
			x, err := strconv.ParseFloat(field, 64)
			if err != nil {
				t.Fatal(err)
			}
			f = append(f, x)
		}
		tree := Tree{Prior: prior.Hierarchy{LogWidth: math.Log(f[0]), Group: f[1], Subgroup: f[2]}, Sub: make([]Precision, int(f[4]))}
		for j := range tree.Sub {
			tree.Sub[j] = point(f[3] / f[4])
		}
		sigmas, logs := make([]float64, draws), make([]float64, draws)
		for i := range sigmas {
			tree.updateAboveSubs(rng)
			sigmas[i], logs[i] = math.Sqrt(tree.Group.Inverse), tree.Group.Log
		}
		slices.Sort(sigmas)
		for k, p := range []float64{0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99} {
			if got := stat.CDF(f[6+k], stat.Empirical, sigmas, nil); math.Abs(got-p) > 4.5*math.Sqrt(p*(1-p)*(1.0/draws+1e-6)) {
				t.Errorf("%s: %.4f of the draws lie below the %g quantile", line, got, p)
			}
		}
		tree.updateAboveSubs(nil)
		if mean, sd := stat.MeanStdDev(logs, nil); math.Abs(mean-tree.Group.Log) > 4.5*sd/math.Sqrt(draws) {
			t.Errorf("%s: E ln t is %g by quadrature and %g in the draws", line, tree.Group.Log, mean)
		}
	}
}
