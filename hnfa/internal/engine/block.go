package engine

import (
	"math/rand/v2"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A block is one worker's copy of vec.Width rows. Each slice has an element for each unit.
type block struct {
	*wiring
	index    int // of the block that is loaded
	layers   []layerBlock
	constant layerBlock
	live     single // 1 for a row that has an observed cell; any other row integrates out exactly

	stream rand.PCG
	random *rand.Rand // reads stream
	rng    *rand.Rand // random while sampling, and otherwise nil

	work        [3][]vec.Lanes // as long as the largest layer
	packed      []vec.Lanes    // as long as the largest packed matrix
	stacked     []vec.Lanes    // as long as the widest regression
	gauss       gaussBlock
	neuronSpace neuronSpace
	ridgeBlocks []*ridgeBlock

	// The update of the weights borrows the workers.
	weights gaussian
	vector  []float64
}

type layerBlock struct {
	nodes [2]nodeBlock
	seen  []vec.Lanes // 0 for a gap, and 1 for every hidden unit
	tail  []vec.Lanes

	output, outputSquare, outputVar []vec.Lanes // E f, E f² and Var f

	// Linear layers.
	conditional gaussian
	covariance  []vec.Lanes // packed

	// Variance neurons. Given the sources r that it is joint with, a neuron has the variance
	// conditionalVar, and its mean follows the fraction gain of a change in B·r.
	site, gain, conditionalVar []vec.Lanes

	squared bool // nodes[Value].square is up to date
}

type nodeBlock struct {
	mean, variance []vec.Lanes
	residual       []vec.Lanes // E node − E W·x
	square         []vec.Lanes // E (node − W·x)²
	weight         []vec.Lanes // the factors of the precision that vary by row; 0 for a gap
	precision      []vec.Lanes // weight times the regression's scale
}

func newBlock(w *wiring) *block {
	lanes := func(n int) []vec.Lanes { return make([]vec.Lanes, n) }
	ones := func(n int) []vec.Lanes {
		x := lanes(n)
		vec.Fill(x, 1)
		return x
	}
	b := &block{wiring: w, constant: layerBlock{output: ones(1), outputSquare: ones(1), outputVar: lanes(1)}}
	b.random = rand.New(&b.stream)
	largest, widest := 0, 0
	for l, layer := range w.net.Layers {
		n := layer.Size()
		lb := layerBlock{
			seen: ones(n), tail: ones(n), site: lanes(n), gain: lanes(n), conditionalVar: lanes(n),
			output: lanes(n), outputSquare: lanes(n), outputVar: lanes(n),
		}
		for _, part := range layer.Parts() {
			lb.nodes[part] = nodeBlock{lanes(n), lanes(n), lanes(n), lanes(n), lanes(n), lanes(n)}
			widest = max(widest, w.regressions[l][part].width)
		}
		if layer.Plan.Linear {
			lb.conditional, lb.covariance = newGaussian(n), lanes(vec.Pairs(n))
			lb.output, lb.outputVar = lb.nodes[Value].mean, lb.nodes[Value].variance
			widest = max(widest, n+1)
		}
		b.layers = append(b.layers, lb)
		largest = max(largest, n)
	}
	for i := range b.work {
		b.work[i] = lanes(largest)
	}
	for _, r := range w.ridges {
		b.ridgeBlocks = append(b.ridgeBlocks, newRidgeBlock(b, r))
		widest = max(widest, r.feed.sources+len(r.feed.Weights))
	}
	b.packed, b.stacked, b.weights = lanes(vec.Pairs(widest)), lanes(widest), newGaussian(widest)
	b.vector = make([]float64, widest)
	return b
}

// source is the layer that a matrix reads.
func (b *block) source(m *matrix) *layerBlock {
	if m.From == Constant {
		return &b.constant
	}
	return &b.layers[m.From]
}

// target is the nodes that a matrix feeds.
func (b *block) target(m *matrix) *nodeBlock { return &b.layers[m.To].nodes[m.Part] }

// scratch gives the workspaces, cut to length n. They last until the next call.
func (b *block) scratch(n int) (x, y, z []vec.Lanes) {
	return b.work[0][:n], b.work[1][:n], b.work[2][:n]
}

func lanesOf(column []float64, index int) *vec.Lanes { return (*vec.Lanes)(column[index*vec.Width:]) }

// exchange copies a block's latent nodes from the network, or back to it.
func (b *block) exchange(store bool) {
	move := func(column []float64, lanes []vec.Lanes, j int) {
		switch {
		case column == nil:
		case store:
			*lanesOf(column, b.index) = lanes[j]
		default:
			lanes[j] = *lanesOf(column, b.index)
		}
	}
	for l, layer := range b.net.Layers {
		lb := &b.layers[l]
		for j := range layer.units {
			u := &layer.units[j]
			for part, node := range u.nodes {
				move(node.Mean, lb.nodes[part].mean, j)
				move(node.Var, lb.nodes[part].variance, j)
			}
			move(u.site, lb.site, j)
			move(u.tail, lb.tail, j)
		}
	}
}

// load brings in the rows of a block, and works out what follows from them.
func (b *block) load(index int, hastened bool) {
	b.index = index
	b.loadData()
	b.exchange(false)
	for l := 1; l < len(b.layers); l++ {
		b.activate(l)
	}
	if hastened {
		b.followStrides()
	}
	for l, layer := range b.net.Layers {
		lb := &b.layers[l]
		lb.squared = false
		for _, part := range layer.Parts() {
			node := &lb.nodes[part]
			clear(node.residual)
			for _, m := range b.regressions[l][part].inputs {
				vec.Apply(node.residual, m.mean, b.source(m).output)
			}
			vec.Sub(node.residual, node.mean, node.residual)
			b.weigh(l, part)
		}
	}
}

func (b *block) loadData() {
	data := &b.layers[0]
	value := &data.nodes[Value]
	for i, c := range b.net.data {
		value.mean[i], value.variance[i] = *lanesOf(c.centre, b.index), *lanesOf(c.variance, b.index)
	}
	zero, one, _ := b.scratch(len(b.net.data))
	clear(zero)
	vec.Fill(one, 1)
	vec.Where(data.seen, zero, value.variance, one, zero)
	clear(b.live[:])
	vec.SumProducts(&b.live[0], data.seen, data.seen)
	vec.Clamp(b.live[:], b.live[:], 0, 1)
}

// activate works out the moments of a layer's outputs from those of its values.
func (b *block) activate(l int) {
	lb := &b.layers[l]
	value := &lb.nodes[Value]
	if b.net.Layers[l].Plan.Linear {
		copy(lb.outputSquare, value.variance)
		vec.AddMul(lb.outputSquare, value.mean, value.mean)
		return
	}
	vec.Bump(lb.output, lb.outputSquare, value.mean, value.variance)
	lb.deriveOutputVar()
}

func (lb *layerBlock) deriveOutputVar() {
	vec.Mul(lb.outputVar, lb.output, lb.output)
	vec.Sub(lb.outputVar, lb.outputSquare, lb.outputVar)
	vec.Clamp(lb.outputVar, lb.outputVar, 0, 1)
}

// weigh works out the precisions of one part of a layer.
func (b *block) weigh(l int, part Part) {
	lb := &b.layers[l]
	node := &lb.nodes[part]
	if part == b.net.Layers[l].NoisyPart() {
		vec.Mul(node.weight, lb.tail, lb.seen)
	} else { // E exp(u) = exp(m + v/2)
		neuron := &lb.nodes[Variance]
		vec.Affine(node.weight, 0.5, neuron.variance, 0)
		vec.Add(node.weight, node.weight, neuron.mean)
		vec.Clamp(node.weight, node.weight, -largestLog, largestLog)
		vec.Exp(node.weight, node.weight)
		vec.Mul(node.weight, node.weight, lb.seen)
	}
	for i, scale := range b.regressions[l][part].scale {
		vec.Affine(at(node.precision, i), scale, at(node.weight, i), 0)
	}
}

// largestLog keeps the exponential of a gap's variance neuron, which no data restrain,
// from overflowing and turning its mask's 0 into NaN.
const largestLog = 600

// shift takes a change in a layer's expected outputs out of its children's residuals.
// It leaves the change negated.
func (b *block) shift(l, first int, change []vec.Lanes) {
	vec.Affine(change, -1, change, 0)
	for _, m := range b.children[l] {
		vec.Apply(b.target(m).residual, column(m.mean, first), change)
		if m.Part == Value {
			b.layers[m.To].squared = false
		}
	}
	b.layers[l].squared = false
}

// sumOverChildren gives, for each unit of a layer, the sum over its children of their precision times a function of the weight.
func (b *block) sumOverChildren(dst []vec.Lanes, l int, of func(*matrix) vec.Matrix) {
	clear(dst)
	for _, m := range b.children[l] {
		vec.Apply(dst, of(m).T(), b.target(m).precision)
	}
}

func weightSquares(m *matrix) vec.Matrix   { return m.square }
func weightVariances(m *matrix) vec.Matrix { return m.variance }

// addSpread adds to dst the variance of a matrix's contribution E W·x that comes from x.
func (b *block) addSpread(dst []vec.Lanes, m *matrix) {
	source := b.source(m)
	if !m.linear {
		vec.Apply(dst, m.square, source.outputVar)
		return
	}
	// wᵀΣw is a sum over the lower triangle in which the off-diagonal entries count twice.
	doubled := b.packed[:len(source.covariance)]
	vec.Affine(doubled, 2, source.covariance, 0)
	for j := range m.sources {
		doubled[vec.Pair(j, j)] = source.covariance[vec.Pair(j, j)]
	}
	vec.Apply(dst, m.pairs, doubled)
}

// addDoubt adds to dst the variance of W·x, leaving out what comes from sources that the node is joint with.
func (b *block) addDoubt(dst []vec.Lanes, r *regression) {
	for _, m := range r.inputs {
		vec.Apply(dst, m.variance, b.source(m).outputSquare)
		if b.rng == nil && !m.joint && m.From != Constant {
			b.addSpread(dst, m)
		}
	}
}

// squares gives E (s − A·x)² for a layer's values, with 0 for a gap.
func (b *block) squares(l int) []vec.Lanes {
	lb := &b.layers[l]
	value := &lb.nodes[Value]
	if !lb.squared {
		vec.Mul(value.square, value.residual, value.residual)
		if b.rng == nil {
			vec.Add(value.square, value.square, value.variance)
		}
		b.addDoubt(value.square, b.regressions[l][Value])
		vec.Mul(value.square, value.square, lb.seen)
		lb.squared = true
	}
	return value.square
}
