package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A State is all that some rows of a series tell of its future, under one set of parameters.
type State struct {
	parameters *Parameters
	age        int             // the number of those rows
	sources    []gaussianState // by layer: those of the last rows, the latest first
	slow       []Node          // by layer, and then by unit
	shocks     recentShocks    // none if they stay independent
}

type gaussianState struct{ mean, covariance []float64 }

func newState(p *Parameters) *State {
	s := &State{parameters: p, sources: make([]gaussianState, len(p.Layers)), slow: make([]Node, len(p.Layers))}
	for l, layer := range p.Layers {
		if layer.Plan.Persistent {
			s.slow[l] = Node{make([]float64, layer.Size()), make([]float64, layer.Size())}
		}
	}
	return s
}

// Paths is the number of paths that a [Future] draws at once.
const Paths = vec.Width

// A Future draws the rows that follow a state, a path in each lane. The second half of the lanes mirrors the
// first in whatever feeds means, and has the same variances. So in a linear model, their average is exact.
type Future struct {
	*Parameters
	rng    *rand.Rand
	layers []futureLayer
	age    int
	state  *State

	mingling *mingling // that of the state, or nil
	shocks   lanes     // of the row so far, before they mingle
	fade     float64   // of that
}

type futureLayer struct {
	regressions [2]*regression
	phi, damped vec.Matrix // Φ at first, and in the long run
	sign        float64    // of the mirrored noise

	node, spread, noise, output lanes
	past, slow                  lanes
	stray                       lanes // of a walk: how far each path's biases are from their means
	root                        lanes // the state's covariance, factored
}

// NewFuture prepares to draw from the states that one filter gave. No shock grows for ever in it. But values that
// grow go on doing so, for as many rows again as their series has had.
func NewFuture(from *State) *Future {
	p := from.parameters.Stable()
	f, n := &Future{Parameters: p, layers: make([]futureLayer, len(p.Layers))}, bare(p.withoutLags(), Drawn, 0, nil)
	for l, layer := range p.Layers {
		fl, k := &f.layers[l], layer.Size()
		allocate(k, &fl.node, &fl.spread, &fl.noise, &fl.output, &fl.slow, &fl.stray)
		for _, part := range layer.Parts() {
			fl.regressions[part] = newRegression(n, l, part)
			fl.regressions[part].refresh(layer, 0, k)
		}
		if fl.sign = 1; l == Data || p.FeedsMeans(l) {
			fl.sign = -1
		}
		if m := k * layer.Plan.Lags; m > 0 {
			fl.damped, fl.past, fl.root = vec.Matrix{Data: p.companion(l).RawMatrix().Data, RowStride: m, ColStride: 1}, make(lanes, m), make(lanes, vec.Pairs(m))
			if fl.phi = fl.damped; p.FeedsMeans(l) {
				fl.phi.Data = from.parameters.companion(l).RawMatrix().Data
			}
		}
	}
	return f
}

// normal fills x with standard normal noise, mirrored by a sign.
func (f *Future) normal(x lanes, sign float64) {
	for j := range x {
		for t := range Paths / 2 {
			z := f.rng.NormFloat64()
			x[j][t], x[j][t+Paths/2] = z, sign*z
		}
	}
}

// Start begins new paths at a state.
func (f *Future) Start(s *State, rng *rand.Rand) {
	f.rng, f.age, f.fade = rng, s.age, 1
	for l := range f.layers {
		fl, slow, sources := &f.layers[l], s.slow[l], s.sources[l]
		f.normal(fl.slow[:len(slow.Mean)], 1)
		for i, mean := range slow.Mean {
			vec.Affine(at(fl.slow, i), math.Sqrt(slow.Var[i]), at(fl.slow, i), mean)
		}
		if f.Layers[l].Plan.Walk { // unlike the doubt about any other weight, this adds up from row to row
			f.normal(fl.stray, fl.sign)
			for j, bias := range f.Link(Constant, l, Value).Weights {
				vec.Times(at(fl.stray, j), math.Sqrt(bias[0].Var), at(fl.stray, j))
			}
		}
		if sources.mean == nil {
			continue
		}
		if s != f.state {
			fl.factor(sources)
		}
		f.normal(fl.past, fl.sign)
		colour(fl.past, fl.root, fl.past)
		for j, mean := range sources.mean {
			vec.Plus(at(fl.past, j), at(fl.past, j), mean)
		}
	}
	if s != f.state {
		f.state, f.mingling = s, s.shocks.mingling()
	}
}

// factor finds the L for which a state's covariance is L·Lᵀ. Early in a series, the end of the state is empty.
func (fl *futureLayer) factor(s gaussianState) {
	m := len(s.mean)
	for j := range m {
		for i, entry := range s.covariance[j*m:][:j+1] {
			vec.Fill(at(fl.root, vec.Pair(j, i)), entry)
		}
	}
	factorSingular(fl.root, fl.root, m)
}

// Next draws the next row, with any inputs as in a row of data, or 0 for [Missing].
// It returns the values of each column, which last until the next call.
func (f *Future) Next(data []Column, row int) [][Paths]float64 {
	for l, layer := range slices.Backward(f.Layers) {
		fl := &f.layers[l]
		if l == f.Inputs() {
			clear(fl.output)
			for j := 0; row != Missing && j < len(fl.output); j++ {
				vec.Fill(at(fl.output, j), data[len(data)-len(fl.output)+j].centre[row])
			}
			continue
		}
		f.drawValues(l)
		if copy(fl.output, fl.node); layer.Plan.Kind.traits().bends {
			vec.Square(fl.output, fl.node)
			vec.Neg(fl.output, fl.output)
			vec.Exp(fl.output, fl.output)
		}
	}
	if f.age++; f.mingling != nil {
		f.shocks, f.fade = f.shocks[:0], f.fade*f.mingling.keeps
	}
	return f.layers[Data].output
}

func (f *Future) drawValues(l int) {
	layer, fl := f.Layers[l], &f.layers[l]
	for i, noise := range layer.Noise.Sub {
		vec.Fill(at(fl.spread, i), 1/math.Sqrt(noise.Mean))
		for t := 0; layer.heavyTailed() && t < Paths/2; t++ {
			fl.spread[i][t] /= math.Sqrt(stepDown(point(1), layer.Noise.Prior.Parameter, f.rng).Mean)
			fl.spread[i][t+Paths/2] = fl.spread[i][t]
		}
	}
	if layer.Plan.VarianceNeurons {
		f.drawNode(fl, Variance, 1)
		if layer.Plan.Persistent {
			f.drawSlow(l)
			vec.Add(fl.node, fl.node, fl.slow)
		}
		vec.Times(fl.spread, -0.5, fl.node)
		vec.Clamp(fl.spread, fl.spread, -largestLog/4, largestLog/4)
		vec.Exp(fl.spread, fl.spread)
	}
	f.drawNode(fl, Value, fl.sign)
	if fl.past == nil {
		return
	}
	if vec.Add(fl.node, fl.node, fl.stray); f.age < 2*f.state.age {
		vec.Apply(fl.node, fl.phi, fl.past)
	} else {
		vec.Apply(fl.node, fl.damped, fl.past)
	}
	for j := 0; f.age < layer.Plan.Lags && j < len(fl.node); j++ {
		vec.Times(at(fl.node, j), 1/math.Sqrt(layer.Opening.Sub[j].Mean), at(fl.noise, j))
	}
	copy(fl.past[len(fl.node):], fl.past)
	copy(fl.past, fl.node)
}

// drawNode sets the layer's node to W·x + spread·noise.
func (f *Future) drawNode(fl *futureLayer, part Part, sign float64) {
	var one single
	vec.Fill(one[:], 1)
	if f.normal(fl.noise, sign); sign < 0 && f.mingling != nil {
		f.mingle(fl.noise, fl.node)
	}
	vec.Mul(fl.node, fl.spread, fl.noise)
	for _, m := range fl.regressions[part].inputs {
		if m.From == Constant {
			vec.Apply(fl.node, m.mean, one[:])
		} else {
			vec.Apply(fl.node, m.mean, f.layers[m.From].output)
		}
	}
}

// mingle gives a layer's shocks their covariance with one another, and with those that the row has had.
func (f *Future) mingle(shocks, work lanes) {
	rows := f.mingling.excess
	rows.Data, f.shocks = rows.Data[len(f.shocks)*rows.RowStride:], append(f.shocks, shocks...)
	clear(work)
	vec.Apply(work, rows, f.shocks)
	vec.AddScaled(shocks, f.fade, work)
}

func (f *Future) drawSlow(l int) {
	fl := &f.layers[l]
	f.normal(fl.noise, 1)
	for i, tau := range f.Layers[l].Drift.Sub {
		phi, variance := f.Persistence(l, i), 1/tau.Mean
		if f.age == 0 {
			variance *= slowOpening
		}
		vec.Times(at(fl.slow, i), phi, at(fl.slow, i))
		vec.AddScaled(at(fl.slow, i), math.Sqrt(variance), at(fl.noise, i))
	}
}
