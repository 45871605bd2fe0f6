package engine

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/prior"
)

func hierarchy(spec string, role prior.Role) prior.Hierarchy {
	h, err := prior.MustParse(spec).For(role, 3)
	if err != nil {
		panic(err)
	}
	return h
}

// priors are the specifications of a test model.
type priors struct {
	weights, bias, noise string
	adjust               float64
}

var plainPriors = priors{"0.5::6", "1", "0.5::6", math.Inf(1)}

// everyLevel has a finite alpha everywhere, large enough to keep draws from the prior tame.
var everyLevel = priors{"0.5:8:8:8", "0.7:8:8", "0.5:8:8:8", 8}

type shape struct {
	units   int
	kind    Kind
	neurons bool
}

// A wire from Past gives a layer's values one more lag, or makes its variance neurons persistent. One from Constant makes them walk.
type wire struct {
	from, to int
	part     Part
}

type model struct {
	name   string
	layers []shape
	links  []wire
}

// windows are the ways in which a column can record a value in a window.
var windows = map[string]func(x, width float64) Cell{
	"binary":  func(x, _ float64) Cell { return between(x, 0.2) },
	"ordinal": func(x, _ float64) Cell { return between(x, -0.8, -0.1, 0, 1.1) },
	"floor and pile": func(x, width float64) Cell {
		if c := between(x, -1.5*width, 0.5*width, 2.5*width); c.Upper < 0 || c.Lower > 0 && c.Upper < math.Inf(1) {
			return c
		}
		return binned(x, width)
	},
}

func binned(x, width float64) Cell { return Bin(math.Round(x/width)*width, width) }

func between(x float64, cuts ...float64) Cell {
	cuts = slices.Concat([]float64{math.Inf(-1)}, cuts, []float64{math.Inf(1)})
	k, _ := slices.BinarySearch(cuts[1:len(cuts)-1], x)
	return Window(cuts[k], cuts[k+1])
}

// record gives the cell of a column's latent value. A model whose name says so has windows in its first columns.
func (m model) record(column int, x, width float64) Cell {
	if kinds := slices.Sorted(maps.Keys(windows)); strings.HasSuffix(m.name, withWindows) && column < len(kinds) {
		return windows[kinds[column]](x, width)
	}
	return binned(x, width)
}

const withWindows = ", with windows"

// wirings has every kind, in each way in which kinds can feed one another. The checks of the cost
// and of the sampler both run over it.
var wirings = []model{
	{"the paper's", []shape{{4, Observed, true}, {3, Gauss, true}, {2, Gauss, true}},
		[]wire{{1, 0, Value}, {1, 0, Variance}, {2, 1, Value}, {2, 1, Variance}}},
	{"factor analysis", []shape{{4, Observed, false}, {2, Linear, false}}, []wire{{1, 0, Value}}},
	{"variance sources", []shape{{4, Observed, true}, {2, Linear, true}, {2, Linear, false}},
		[]wire{{1, 0, Value}, {2, 0, Variance}, {2, 1, Variance}}},
	{"one layer to mean and variance", []shape{{4, Observed, true}, {2, Linear, true}}, []wire{{1, 0, Value}, {1, 0, Variance}}},
	{"shortcuts", []shape{{4, Observed, false}, {2, Gauss, false}, {2, Linear, false}},
		[]wire{{1, 0, Value}, {2, 0, Value}, {2, 1, Value}}},
	{"two joint layers in a chain", []shape{{3, Observed, true}, {2, Linear, true}, {2, Linear, true}},
		[]wire{{1, 0, Variance}, {2, 0, Variance}, {2, 1, Value}}},
	{"everything", []shape{{4, Observed, true}, {2, Gauss, true}, {2, Linear, true}, {2, Linear, false}},
		[]wire{{1, 0, Value}, {1, 0, Variance}, {2, 0, Value}, {2, 1, Variance}, {3, 0, Variance}, {3, 1, Value}, {3, 2, Variance}}},
	{"regression", []shape{{2, Observed, true}, {3, Input, false}}, []wire{{1, 0, Value}, {1, 0, Variance}}},
	{"inputs into every kind", []shape{{3, Observed, true}, {2, Gauss, false}, {2, Linear, true}, {3, Input, false}},
		[]wire{{1, 0, Value}, {1, 0, Variance}, {2, 0, Value}, {3, 0, Value}, {3, 1, Value}, {3, 2, Value}, {3, 2, Variance}}},
	{"features" + withWindows, []shape{{4, Observed, false}, {2, Gauss, false}, {3, Input, false}}, []wire{{1, 0, Value}, {2, 0, Value}, {2, 1, Value}}},
	{"factor analysis" + withWindows, []shape{{4, Observed, false}, {2, Linear, false}}, []wire{{1, 0, Value}}},
	{"curves and variance sources" + withWindows, []shape{{4, Observed, true}, {2, Gauss, false}, {2, Linear, true}, {1, Linear, false}},
		[]wire{{1, 0, Value}, {2, 0, Value}, {2, 1, Value}, {3, 0, Variance}}},
	{"one answer" + withWindows, []shape{{1, Observed, false}, {1, Linear, false}, {2, Gauss, false}, {3, Input, false}},
		[]wire{{1, 0, Value}, {2, 0, Value}, {3, 2, Value}}},
	{"a state space", []shape{{3, Observed, false}, {2, Linear, false}}, []wire{{1, 0, Value}, {Past, 1, Value}, {Past, 1, Value}}},
	{"stochastic volatility", []shape{{3, Observed, true}, {2, Linear, true}, {2, Linear, false}},
		[]wire{{1, 0, Value}, {2, 0, Variance}, {2, 1, Variance}, {Past, 0, Variance}, {Past, 1, Value}, {Past, 1, Variance}, {Past, 2, Value}}},
	{"time above and below gauss units", []shape{{3, Observed, true}, {1, Linear, true}, {2, Gauss, true}, {2, Linear, false}},
		[]wire{{1, 0, Value}, {2, 0, Value}, {2, 1, Value}, {3, 2, Value}, {3, 0, Variance}, {Past, 1, Value}, {Past, 2, Variance}, {Past, 3, Value}}},
	{"curves in time", []shape{{3, Observed, true}, {2, Gauss, false}, {2, Linear, true}},
		[]wire{{1, 0, Value}, {2, 0, Value}, {2, 1, Value}, {Past, 2, Value}, {Past, 2, Value}}},
	{"walks", []shape{{3, Observed, false}, {2, Linear, true}},
		[]wire{{1, 0, Value}, {Past, 1, Value}, {Past, 1, Value}, {Past, 1, Value}, {Constant, 1, Value}, {Past, 1, Variance}}},
	{"curves that walk", []shape{{3, Observed, false}, {2, Gauss, false}, {1, Linear, false}},
		[]wire{{1, 0, Value}, {2, 0, Value}, {2, 1, Value}, {Past, 2, Value}, {Past, 2, Value}, {Constant, 2, Value}}},
	{"time and inputs" + withWindows, []shape{{4, Observed, true}, {1, Linear, false}, {3, Input, false}},
		[]wire{{1, 0, Value}, {2, 0, Variance}, {2, 1, Value}, {Past, 0, Variance}, {Past, 1, Value}}},
}

func TestWiringsHaveEveryKind(t *testing.T) {
	for _, kind := range Kinds {
		for _, neurons := range []bool{false, true} {
			if (kind != Input || !neurons) && !slices.ContainsFunc(wirings, func(m model) bool {
				return slices.ContainsFunc(m.layers, func(s shape) bool { return s.kind == kind && s.neurons == neurons })
			}) {
				t.Errorf("no wiring has a layer of the kind %v with variance neurons %v", kind, neurons)
			}
		}
	}
}

func (m model) architecture(p priors) Architecture {
	var a Architecture
	for _, s := range m.layers {
		a.Layers = append(a.Layers, LayerPlan{
			Units: s.units, Kind: s.kind, VarianceNeurons: s.neurons,
			Bias: hierarchy(p.bias, prior.Bias), Noise: hierarchy(p.noise, prior.Noise), Adjust: p.adjust,
			Dynamics: hierarchy(p.weights, prior.Weights), Opening: hierarchy(p.noise, prior.Noise), Drift: hierarchy(p.noise, prior.Noise),
		})
	}
	if last := &a.Layers[len(a.Layers)-1]; last.Kind == Input {
		last.Tied, last.Adjust = []bool{false, true, false}, math.Inf(1)
	}
	for _, w := range m.links {
		switch {
		case w.from == Constant:
			a.Layers[w.to].Walk = true
		case w.from != Past:
			a.Links = append(a.Links, LinkPlan{w.from, w.to, w.part, hierarchy(p.weights, prior.Weights)})
		case w.part == Value:
			a.Layers[w.to].Lags++
		default:
			a.Layers[w.to].Persistent = true
		}
	}
	for l := range a.Layers { // steps that keep a long series tame
		h := &a.Layers[l].Dynamics
		h.LogWidth, h.Group, h.Subgroup, h.Parameter, a.Layers[l].Drift.LogWidth = math.Log(0.15), 4*h.Group, 4*h.Subgroup, 4*h.Parameter, math.Log(0.15)
		if a.Layers[l].Walk {
			h.LogWidth, a.Layers[l].Bias.LogWidth = math.Log(0.03), math.Log(0.2)
		}
	}
	return a
}

// inputs draws the values of the model's inputs, if it has any.
func (m model) inputs(rows int, rng *rand.Rand) (columns []Column) {
	for last := m.layers[len(m.layers)-1]; last.kind == Input && len(columns) < last.units; {
		columns = append(columns, NewInput(rows, func(int) float64 { return rng.NormFloat64() }))
	}
	return columns
}

// tangledClock has two series, of which the first runs backwards and has the given ticks after its third.
func tangledClock(rows int, extra ...int) *Clock {
	all := inOrder(rows).order
	slices.Reverse(all[:rows/2])
	return NewClock(rows, slices.Concat(all[:3], extra, all[3:rows/2]), all[rows/2:])
}

func wiringNamed(name string) model {
	return wirings[slices.IndexFunc(wirings, func(m model) bool { return m.name == name })]
}

// simulate draws from the model itself: its dynamics are not made stable, and its walks start as the prior has them.
func (p *Parameters) simulate(clock *Clock, rng *rand.Rand, inputs []Column) (values [][]float64, chain *Network) {
	return p.simulateBy(clock, rng, inputs, (*Network).simulateLayer, nil)
}

// releaseFirst lets the first source of a layer that walks return, with its sigma and its weights drawn from their priors.
func releaseFirst(p *Parameters, rng *rand.Rand) *Parameters {
	for l, layer := range p.Layers {
		if link := p.PastOf(l, Value); layer.Plan.Walk {
			link.Tree.Sub[0] = stepDown(link.Tree.Group, link.Tree.Prior.Subgroup, rng)
			for i, row := range link.Weights {
				row[0].Mean = rng.NormFloat64() / math.Sqrt(p.priorPrecision(link, i, 0))
			}
		}
	}
	return p
}

// planted returns a network, started at random, on data with gaps and bins that the same wiring made.
func (m model) planted(p priors, rows int, seed uint64) *Network {
	rng := rand.New(rand.NewPCG(seed, 1))
	inputs := m.inputs(rows, rng)
	values, _ := FromPrior(m.architecture(priors{"1", "0.7", "0.6", math.Inf(1)}), rng).Simulate(rows, rng, inputs...)
	var data []Column
	for i, column := range values {
		data = append(data, NewColumn(rows, func(t int) Cell {
			if t == 1 || rng.Float64() < 0.15 {
				return Cell{}
			}
			return m.record(i, column[t], []float64{1e-6, 0.3}[i%2])
		}))
	}
	if data = append(data, inputs...); m.architecture(p).Timed() {
		data = tangledClock(rows, Missing).Stamp(data)
	}
	n := New(m.architecture(p), rows, data)
	defer releaseFirst(n.Parameters, rng)
	for _, l := range n.Hidden() {
		for range m.layers[l].units {
			means := make([]float64, rows)
			for t := range means {
				means[t] = rng.NormFloat64()
			}
			n.AddUnit(l, means, 0.1)
		}
	}
	for _, link := range n.Links {
		for _, row := range link.Weights {
			for j := range row {
				row[j].Mean += 0.7 * rng.NormFloat64()
			}
		}
	}
	return n
}

// alphaCombinations has every combination of finite and omitted alphas, with and without adjustments.
func alphaCombinations() []priors {
	var all []priors
	for bits := range 16 {
		alpha := func(bit int, text string) string {
			if bits>>bit&1 == 1 {
				return ":" + text
			}
			return ":"
		}
		levels := alpha(0, "1.5") + alpha(1, "2") + alpha(2, "4")
		p := priors{"x1.2" + levels, "1" + alpha(0, "2") + alpha(2, "3"), "0.6" + levels, math.Inf(1)}
		if bits>>3 == 1 {
			p.adjust = 3
		}
		all = append(all, p)
	}
	return all
}

// skipIfShort spares the race detector a long test that runs on one goroutine.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("long, and on one goroutine")
	}
}
