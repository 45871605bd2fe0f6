package engine

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/hamilton"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A flight is a Hamiltonian move of a chain's weights, noise levels and hidden nodes together.
//
// One thing at a time, a chain crawls wherever a precise node pins its parents. So a flight integrates out the
// linear sources of the data, or else a [readout], or else the cells in windows, which otherwise move within those. It carries every other gauss
// unit and variance neuron along with its parents, as far as its [sketch] leaves it free. A node that has a past has a [whitener].
// Neal's sigmas of weights, the Student-t multipliers and the cells in bins stay as they are.
type flight struct {
	*Runner
	integrated int       // the layer, or Data for none
	carried    [][2]bool // by layer and part
	readout    *readout  // or nil
	movesCells bool      // in their windows; or it integrates them out

	parameters []parameter
	weights    [][2]int // by layer and part: where a regression's weights start in the position, target by target
	noises     []int    // by layer: where the logarithms of its noise precisions start, or Missing
	drifts     []int    // likewise for those of its slow parts, and
	decays     []int    // for their φ
	nodes      []*coordinate
	byUnit     [][][3]*coordinate // by layer and unit: its value, variance neuron and slow part, or nil

	position []float64
	sounded  []float64 // the gradient of the last sounding
	sounding bool      // one is being taken
	mover    *hamilton.Mover
	metric
}

// A parameter is a weight, whose coordinate is itself, or a precision, whose coordinate is its logarithm.
// The φ of a slow part is a weight with a coordinate and a prior of its own: see [flight.grain].
type parameter struct {
	name      name
	weight    *Weight
	precision *Precision
	decays    bool // it is a φ
	// The prior is N(0, 1/curvature) for a weight. For a precision it is a Gamma of that shape, whose mean is the parent.
	curvature float64
	parent    *Precision
	above     int // the parent's place if it moves too, or Missing
}

// slowPart follows a unit's two nodes.
const slowPart = 2

// A name tells a parameter or a node from every other, in any chain and whichever other units are there.
// A weight has the ends of its link, and the labels of its own. Anything else comes from nowhere.
type name struct {
	from, to     int
	part         Part
	source, unit int
}

const nowhere = Past - 1

func (n *Network) nameOf(l, j int, part Part) name {
	return name{from: nowhere, to: l, part: part, unit: n.units[l][j].label}
}

func (n *Network) nameOfWeight(link *Link, i, j int) name {
	if lags := n.Layers[link.To].Plan.Lags; link.From == Past && link.Part == Value {
		j = n.units[link.To][j/lags].label*lags + j%lags
	} else if link.From > Data {
		j = n.units[link.From][j].label
	}
	return name{link.From, link.To, link.Part, j, n.units[link.To][i].label}
}

// A coordinate is a node in every row. One that has a past is laid out in order of time.
type coordinate struct {
	name        name
	layer, unit int
	part        Part
	timed       bool
	start, end  int     // its place in the position
	known       float64 // if it is timed, the curvature that a row gives it

	// By row.
	home     []float64 // the network's own array; for a node without a past, a position stands in for it until the landing
	live     []float64 // 0 where it is integrated out, and otherwise 1
	gradient []float64 // of the log density, leaving out the prior of a node that has a past
	said     []float64 // the gradient that its children gave it in the last sounding, if it is carried or timed
	tension  []float64 // p·e, for a source with lags
	sketch

	lead []float64 // by tick, for its whitener
}

func newFlight(r *Runner, integrated int) *flight {
	n := r.net
	f := &flight{Runner: r, integrated: integrated, carried: make([][2]bool, len(n.Layers)), byUnit: make([][][3]*coordinate, len(n.Layers))}
	if integrated == Data && n.readsOut() {
		f.readout = newReadout(n, r.regressions[Data][Value])
	}
	f.movesCells = integrated != Data || f.readout != nil
	f.listParameters()
	size, blank := f.firstNode(), n.blankSketch()
	for l, layer := range n.Layers {
		for _, part := range layer.Parts() {
			fed := integrated != Data && n.Link(integrated, l, part) != nil
			f.carried[l][part] = !fed && (part == Variance || layer.Plan.Kind.traits().bends)
		}
		f.byUnit[l] = make([][3]*coordinate, layer.Size())
		for j := range layer.Size() {
			value := layer.Plan.Hidden() && l != integrated || l == Data && f.movesCells && n.data[j].Windowed()
			for part, moves := range [...]bool{value, layer.Plan.VarianceNeurons, layer.Plan.Persistent} {
				if !moves {
					continue
				}
				c := &coordinate{name: n.nameOf(l, j, Part(part)), layer: l, unit: j, part: Part(part), start: size, live: n.filled(0), sketch: blank}
				if c.timed = part == slowPart || c.part == Value && layer.Plan.Lags > 0; c.timed {
					c.gradient, c.lead = n.filled(0), n.filled(0)
					c.said = c.gradient
				} else if f.carried[l][part] {
					c.said = n.filled(0)
				}
				if c.timed && c.part == Value {
					c.tension = n.filled(0)
				}
				size += len(c.live)
				c.end, f.nodes, f.byUnit[l][j][part] = size, append(f.nodes, c), c
			}
		}
	}
	if n.Layers[integrated].Size() == 0 {
		f.integrated = Data
	}
	f.position, f.sounded, f.mover = make([]float64, size), make([]float64, size), hamilton.NewMover(size)
	return f
}

// listParameters reads the priors as they stand.
func (f *flight) listParameters() {
	n, layers := f.net, len(f.net.Layers)
	f.parameters, f.weights = f.parameters[:0], make([][2]int, layers)
	f.noises, f.drifts, f.decays = make([]int, layers), make([]int, layers), make([]int, layers)
	precisions := func(t *Tree, l int, part Part) int {
		if len(t.Sub) == 0 || !t.LearnsSub() {
			return Missing
		}
		above := Missing
		if t.LearnsGroup() {
			above = len(f.parameters)
			f.parameters = append(f.parameters, parameter{name: name{from: nowhere, to: l, part: part, unit: Missing}, precision: &t.Group, curvature: t.Prior.Group / 2, parent: new(t.top()), above: Missing})
		}
		for j := range t.Sub {
			f.parameters = append(f.parameters, parameter{name: n.nameOf(l, j, part), precision: &t.Sub[j], curvature: t.Prior.Subgroup / 2, parent: &t.Group, above: above})
		}
		return len(f.parameters) - len(t.Sub)
	}
	for _, r := range f.all {
		f.weights[r.layer][r.part] = len(f.parameters)
		for i := 0; i < r.targets && !f.readout.integrates(r); i++ {
			for _, m := range r.inputs {
				for j := range m.Weights[i] {
					f.parameters = append(f.parameters, parameter{name: n.nameOfWeight(m.Link, i, j), weight: &m.Weights[i][j], curvature: n.priorPrecision(m.Link, i, j)})
				}
			}
		}
	}
	for l, layer := range n.Layers {
		f.noises[l], f.drifts[l] = precisions(&layer.Noise, l, layer.NoisyPart()), precisions(&layer.Drift, l, slowPart)
		f.decays[l] = len(f.parameters)
		for i := 0; layer.Plan.Persistent && i < layer.Size(); i++ {
			link := n.PastOf(l, Variance)
			f.parameters = append(f.parameters, parameter{name: n.nameOfWeight(link, i, 0), weight: &link.Weights[i][0], decays: true})
		}
	}
}

// firstNode is the place in a position of the first node, which is at the start of a block.
func (f *flight) firstNode() int { return padded(len(f.parameters)) }

// kept is a coordinate's node in the network.
func (f *flight) kept(c *coordinate) *Node {
	u := &f.net.units[c.layer][c.unit]
	if c.part == slowPart {
		return &u.slow
	}
	return &u.nodes[c.part]
}

// grain is the scale of a φ's coordinate ψ, where φ = 1 + grain·sinh ψ. The nearer
// φ is to 1, the better the rows know it, down to a few parts in their number.
func (f *flight) grain() float64 { return 4 / float64(f.net.span()) }

// takeOff reads the position from the network, in which each carried node gives way to its coordinate until the landing.
func (f *flight) takeOff() {
	f.listParameters()
	for k, p := range f.parameters {
		switch {
		case p.decays:
			f.position[k] = math.Asinh((usualPersistence + p.weight.Mean - 1) / f.grain())
		case p.weight != nil:
			f.position[k] = p.weight.Mean
		default:
			f.position[k] = p.precision.Log
		}
	}
	f.run((*takingOff)(f))
	for _, c := range f.nodes {
		if c.home = f.kept(c).Mean; c.timed {
			f.whitenerOf(c).whiten(f.position[c.start:], c, f.net.clock)
		} else {
			copy(f.position[c.start:], c.home)
		}
	}
}

type takingOff flight

func (f *takingOff) visit(b *block) {
	b.load()
	for _, l := range b.layers {
		for _, part := range l.Parts() {
			if f.carried[l.number][part] {
				(*flight)(f).board(l, part)
			}
		}
	}
	for _, c := range f.nodes {
		switch live := b.part(c.live); {
		case c.part == Variance:
			vec.Mul(vec.View(live[:]), b.live, at(b.layers[c.layer].seen, c.unit))
		case c.part == Value && c.layer == Data:
			b.cells().free(c.unit, live)
		default:
			*live = b.live[0]
		}
	}
	b.store()
}

// place writes a position to the network. Sources that are integrated out start from 0, whatever the last position left.
func (f *flight) place(position []float64) {
	for j := 0; f.integrated != Data && j < len(f.net.units[f.integrated]); j++ {
		clear(f.net.units[f.integrated][j].nodes[Value].Mean)
	}
	for k, p := range f.parameters {
		switch {
		case p.decays:
			p.weight.Mean = 1 + f.grain()*math.Sinh(position[k]) - usualPersistence
		case p.weight != nil:
			p.weight.Mean = position[k]
		default:
			*p.precision = point(math.Exp(position[k]))
		}
	}
	for _, c := range f.nodes {
		if c.timed {
			f.whitenerOf(c).colour(c, position[c.start:], f.net.clock)
		} else {
			f.kept(c).Mean = position[c.start:c.end]
		}
	}
}

// land makes the network a draw again, with fresh values for all that was integrated out.
func (f *flight) land() {
	f.place(f.position)
	for _, c := range f.nodes {
		copy(c.home, f.kept(c).Mean)
		f.kept(c).Mean = c.home
	}
	if f.readout != nil {
		f.read()
		b := f.workers[0]
		b.key(f.sampling.seed, f.turn, -1)
		f.readout.solve(b.rng)
	}
	f.run((*landing)(f))
	if t := f.lagged[f.integrated]; t != nil {
		f.emitting = emitting{tracks: []track{t}}
		f.run(&f.emitting)
		t.solve(f.Runner, alone)
	}
}

type landing flight

func (f *landing) visit(b *block) {
	(*flight)(f).forward(b)
	if b.key(f.sampling.seed, b.turn, b.index); !f.movesCells && len(b.cells().windows) > 0 {
		b.cells().draw()
	}
	if v, ok := b.layers[f.integrated].values.(*linearValues); ok {
		v.whiten(alone)
		v.move(v.conditional.step(b.rng), alone)
	}
	b.store()
}

// forward is [block.load] in flight. It goes from the top down, since a carried node follows its parents.
func (f *flight) forward(b *block) {
	b.fetch()
	b.logDensity = single{}
	if f.movesCells {
		b.cells().confine()
	}
	for number, l := range slices.Backward(b.layers) {
		for _, part := range slices.Backward(l.Parts()) {
			y := &l.nodes[part]
			y.predict(y.residual)
			l.weigh(part)
			if !f.carried[number][part] {
				vec.Sub(y.residual, y.mean, y.residual)
				continue
			}
			if f.carry(l, part); part == Value {
				l.values.load()
			}
		}
	}
}
