package engine

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/prior"
)

const gewekeRows = 4

// redraw gives a chain new data from its conditional, recorded in bins, with two gaps.
func redraw(n *Network, rng *rand.Rand) {
	const width = 0.8
	outputs, layer := n.Outputs(), n.Layers[0]
	n.data = n.data[:0]
	for i := range layer.units {
		cells, logPrecision := n.filled(0), n.LogPrecision(0, i).Mean
		for t, mean := range n.Expected(0, i, Value, n.rows, outputs) {
			cells[t] = mean + rng.NormFloat64()*math.Exp(-logPrecision[t]/2)
		}
		layer.units[i].nodes[Value].Mean = cells
		n.data = append(n.data, NewColumn(n.rows, func(t int) (float64, float64) {
			if t == i+1 && i < 2 {
				return math.NaN(), 0
			}
			return math.Round(cells[t]/width) * width, width
		}))
	}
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
	for _, link := range n.Links {
		w := link.Weights[0][0]
		add(w.Mean)
		add(w.Mean * math.Sqrt(link.Tree.Sub[0].Mean*w.Tail*n.adjustment(link, 0).Mean))
		add(math.Log(w.Tail))
	}
	outputs := n.Outputs()
	for l, layer := range n.Layers {
		for _, part := range layer.Parts() {
			node := layer.units[0].nodes[part].Mean[0]
			add(node)
			add((node - n.Expected(l, 0, part, n.rows, outputs)[0]) * math.Exp(n.logPrecisionOf(l, part)/2))
		}
		if tail := layer.units[0].tail; tail != nil {
			add(math.Log(tail[0]))
		}
	}
	return x
}

// logPrecisionOf is that of a part of the layer's first unit, in the first row of a chain.
func (n *Network) logPrecisionOf(l int, part Part) float64 {
	layer := n.Layers[l]
	if part != layer.NoisyPart() {
		return layer.units[0].nodes[Variance].Mean[0]
	}
	if tail := layer.units[0].tail; tail != nil {
		return layer.Noise.Sub[0].Log + math.Log(tail[0])
	}
	return layer.Noise.Sub[0].Log
}

// geweke starts many short chains from the joint distribution, and alternates sweeps with fresh data.
// A correct sampler leaves that distribution alone, so each probe's change has a mean of zero.
// It returns the largest |z| among them.
func geweke(m model, p priors, chains int, spoil func(*Runner)) float64 {
	rng, a := rand.New(rand.NewPCG(7, 11)), m.architecture(p)
	var changes [][]float64
	for chain := range chains {
		_, n := FromPrior(a, rng).Simulate(gewekeRows, rng)
		redraw(n, rng)
		before := probes(n)
		r := NewRunner(n, 1)
		spoil(r)
		for range 5 {
			redraw(n, rng)
			r.Draw(uint64(chain))
		}
		changes = slices.Grow(changes, len(before))[:len(before)]
		for k, after := range probes(n) {
			changes[k] = append(changes[k], after-before[k])
		}
	}
	worst := 0.0
	for _, change := range changes {
		if mean, sd := stat.MeanStdDev(change, nil); sd != 0 {
			worst = max(worst, math.Abs(mean)/sd*math.Sqrt(float64(chains)))
		}
	}
	return worst
}

const gewekeChains, gewekeLimit = 2500, 4.3

func TestSamplerKeepsTheJointDistribution(t *testing.T) {
	skipIfShort(t)
	check := func(m model, p priors) {
		if z := geweke(m, p, gewekeChains, func(*Runner) {}); !(z < gewekeLimit) {
			t.Errorf("%s, %v: |z| = %.1f", m.name, p, z)
		} else {
			t.Logf("%s, %v: largest |z| %.1f", m.name, p, z)
		}
	}
	for _, m := range wirings {
		check(m, priors{"0.35:12:12:12", "0.7:8:8", "0.5:8:8:8", 12}) // tame enough for exp(u) of a variance source
	}
	check(wirings[2], priors{"1", "1", "0.3", math.Inf(1)})                // variance neurons that cling to their sources
	check(wirings[0], priors{"2:6", "0.7:6", "0.5:6", math.Inf(1)})        // strong gauss units, and group levels alone
	check(wirings[4], priors{"1:6::6", "0.7::6", "0.5:6::6", math.Inf(1)}) // no sub-groups
}

func TestGewekeNoticesAWrongConditional(t *testing.T) {
	skipIfShort(t)
	for name, spoil := range map[string]func(*Runner){
		"the noise's multipliers use another alpha":    func(r *Runner) { r.tails[0].alpha /= 2 },
		"gauss units overlook their variance children": func(r *Runner) { r.children[2] = r.children[2][:1] },
		"sub-groups of weights use another alpha":      func(r *Runner) { r.net.Links[0].Tree.Prior.Subgroup /= 2 },
	} {
		if z := geweke(wirings[0], priors{"1.5:8:8:8", "0.7:8:8", "0.5:8:8:8", 8}, gewekeChains, spoil); z < gewekeLimit {
			t.Errorf("%s, yet |z| is only %.1f", name, z)
		} else {
			t.Logf("%s: |z| %.1f", name, z)
		}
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
