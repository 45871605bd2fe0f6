package engine

import (
	"math/rand/v2"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// lanes is one quantity in every row of a block, for each of some units.
type lanes = []vec.Lanes

// allocate gives each array n elements, side by side in memory.
func allocate(n int, arrays ...*lanes) {
	all := make(lanes, n*len(arrays))
	for k, array := range arrays {
		*array = all[k*n:][:n:n]
	}
}

// at is element j of x, in the form that the kernels take.
func at(x lanes, j int) lanes { return x[j : j+1] }

// A block is one worker's copy of vec.Width rows.
type block struct {
	*wiring
	index    int // of the rows that are loaded
	turn     int // the number of the pass: it varies the gauss units' candidates, and keys the random streams
	layers   []*layerBlock
	live     lanes // 1 for a row that has an observed cell; any other row integrates out exactly
	liveRows float64

	stream   rand.PCG
	rng      *rand.Rand // reads stream
	moves    acceptance
	forecast Forecast // if not nil, is told of each gap as the block is drawn

	logDensity single // of each row, in a flight
	readout    readoutBlock

	slowPath *path // the tracks borrow the workers
	scratch  []float64

	ridgeBlocks []*ridgeBlock
	margins     []*margin // by layer, or nil
	gathering   gatherSpace
	learning    weightSpace // the update of the weights borrows the workers
	bounding    wideSpace
}

func newBlock(w *wiring) *block {
	b := &block{wiring: w, live: make(lanes, 1), gathering: newGatherSpace(w), learning: newWeightSpace(w.widest), bounding: newWideSpace(w.widestBound)}
	b.rng = rand.New(&b.stream)
	for l := range w.net.Layers {
		b.layers = append(b.layers, newLayerBlock(b, l))
	}
	constant := &outputs{parent: known{}}
	allocate(1, &constant.output, &constant.outputSquare)
	vec.Fill(constant.output, 1)
	vec.Fill(constant.outputSquare, 1)
	for _, r := range w.all {
		to := b.layers[r.layer]
		node := &to.nodes[r.part]
		for _, m := range r.inputs {
			e := edge{matrix: m, from: constant, to: to, node: node}
			if m.From == Past {
				e.from = &to.past
			} else if m.From != Constant {
				from := b.layers[m.From]
				e.from = &from.outputs
				from.children = append(from.children, e)
			}
			node.parents = append(node.parents, e)
		}
	}
	for _, l := range b.layers {
		l.values = l.Plan.Kind.open(l)
		l.parent = l.values
	}
	for _, r := range w.ridges {
		b.ridgeBlocks = append(b.ridgeBlocks, newRidgeBlock(b, r))
	}
	b.margins = make([]*margin, len(b.layers))
	for l, r := range w.laggedRidges {
		if r != nil {
			b.margins[l] = newMargin(newRidgeBlock(b, r))
		}
	}
	return b
}

// drawn reports whether the rows hold a draw, whose variances are all 0.
func (b *block) drawn() bool { return b.net.form == Drawn }

// part is the block's share of an array that has a number for every row.
func (b *block) part(column []float64) *vec.Lanes { return (*vec.Lanes)(column[b.index*vec.Width:]) }

// exchange calls move with each of the block's latent arrays, and its place in the network.
func (b *block) exchange(move func(own, kept *vec.Lanes)) {
	each := func(own lanes, j int, kept []float64) {
		if kept != nil {
			move(&own[j], b.part(kept))
		}
	}
	for l, layer := range b.layers {
		for j := range b.net.units[l] {
			u := &b.net.units[l][j]
			for part, node := range u.nodes {
				if Part(part) == Value && layer.Plan.Lags > 0 { // other blocks are reading it
					continue
				}
				each(layer.nodes[part].mean, j, node.Mean)
				each(layer.nodes[part].variance, j, node.Var)
			}
			each(layer.neurons.site, j, u.site)
			each(layer.tail, j, u.tail)
		}
	}
}

// fetch brings in the latent nodes and the data, and works out the outputs.
func (b *block) fetch() {
	b.exchange(vec.Stream)
	for _, l := range b.layers {
		l.values.load()
		l.loadSlow()
	}
	if b.net.clock != nil {
		b.enliven()
	}
}

// store writes the latent nodes back to the network.
func (b *block) store() { b.exchange(func(own, kept *vec.Lanes) { vec.Stream(kept, own) }) }

// relate works out every node's residual, e = E y − E W·E x, and its precision.
func (b *block) relate() {
	for _, l := range b.layers {
		l.squared = false
		for _, part := range l.Parts() {
			node := &l.nodes[part]
			node.predict(node.residual)
			vec.Sub(node.residual, node.mean, node.residual)
			l.weigh(part)
		}
	}
}

// load brings in the block's rows, with all that follows from them.
func (b *block) load() {
	b.fetch()
	b.relate()
}
