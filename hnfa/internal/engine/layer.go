package engine

import "github.com/hnfalab/hnfalab/hnfa/internal/vec"

// layerBlock is what a block holds of a layer of any kind. Each array has an element for each unit.
type layerBlock struct {
	*Layer
	outputs
	b        *block
	number   int
	values   values
	nodes    [2]nodeBlock
	neurons  neuronBlock
	children []edge

	past               outputs // with lags, the sources of the last rows
	slow, slowVariance lanes   // with persistence, E g and Var g

	seen    lanes // 0 for a gap, and 1 for every hidden unit
	tail    lanes // the Student-t multiplier of the noise
	squared bool  // nodes[Value].square is up to date
}

// outputs is a layer as its children see it.
type outputs struct {
	parent
	output, outputSquare lanes // E f and E f²
}

// nodeBlock is one part y of a layer's units.
type nodeBlock struct {
	*regression
	parents []edge

	mean, variance lanes
	residual       lanes // e = E y − E W·x
	square         lanes // E (y − W·x)²
	weight         lanes // the factors of the precision that vary by row; 0 for a gap
	precision      lanes // p: weight times the regression's scale
	pulled         lanes
	carried        lanes // the part of E W·x that comes from the past without an edge, or nil
}

// An edge is a matrix of weights, with the two ends that it has in a block.
type edge struct {
	*matrix
	from *outputs
	to   *layerBlock
	node *nodeBlock
}

func newLayerBlock(b *block, number int) *layerBlock {
	l := &layerBlock{Layer: b.net.Layers[number], b: b, number: number}
	allocate(l.Size(), &l.seen, &l.tail)
	vec.Fill(l.seen, 1)
	vec.Fill(l.tail, 1)
	for _, part := range l.Parts() {
		n := &l.nodes[part]
		n.regression = b.regressions[number][part]
		allocate(l.Size(), &n.mean, &n.variance, &n.residual, &n.square, &n.weight, &n.precision, &n.pulled)
	}
	if l.Plan.VarianceNeurons {
		l.neurons = newNeuronBlock(l)
	}
	if l.Plan.Persistent {
		allocate(l.Size(), &l.slow, &l.slowVariance)
		l.nodes[Variance].carried = l.slow
	}
	return l
}

// largestLog keeps the exponential of a gap's variance neuron, which no data restrain,
// from overflowing and turning its mask's 0 into NaN.
const largestLog = 600

// tiny keeps a gap's 0/0 at 0.
const tiny = 1e-300

// weigh works out the precisions of one part. That of a value under a variance neuron is
// E exp u = exp(E u + ½ Var u); any other is its noise level times its Student-t multiplier.
func (l *layerBlock) weigh(part Part) {
	node := &l.nodes[part]
	if part == l.NoisyPart() {
		vec.Mul(node.weight, l.tail, l.seen)
	} else {
		u := &l.nodes[Variance]
		vec.Times(node.weight, 0.5, u.variance)
		vec.Add(node.weight, node.weight, u.mean)
		vec.Clamp(node.weight, node.weight, -largestLog, largestLog)
		vec.Exp(node.weight, node.weight)
		vec.Mul(node.weight, node.weight, l.seen)
	}
	for i, scale := range node.scale {
		vec.Times(at(node.precision, i), scale, at(node.weight, i))
	}
}

// pull gives p·e, the gradient of the expected log density in W·x. It lasts until the next call.
func (n *nodeBlock) pull() lanes {
	vec.Mul(n.pulled, n.precision, n.residual)
	return n.pulled
}

// predict works out E W·E x from the parents.
func (n *nodeBlock) predict(dst lanes) {
	clear(dst)
	copy(dst, n.carried)
	for _, e := range n.parents {
		vec.Apply(dst, e.mean, e.from.output)
	}
}

// expected gives E W·x from the residual.
func (n *nodeBlock) expected(dst lanes) { vec.Sub(dst, n.mean, n.residual) }

// addDoubt adds Var(W·x) = Var W·E x² + Var(E W·x) to dst, leaving out what comes from sources that the node is joint with.
func (l *layerBlock) addDoubt(dst lanes, part Part) {
	for _, e := range l.nodes[part].parents {
		vec.Apply(dst, e.variance, e.from.outputSquare)
		if !l.b.drawn() && !e.joint {
			e.from.addSpread(dst, e.matrix)
		}
	}
}

// squares gives E (s − A·x)² = e² + Var s + Var(A·x), with 0 for a gap.
func (l *layerBlock) squares() lanes {
	s := &l.nodes[Value]
	if !l.squared {
		vec.Square(s.square, s.residual)
		if !l.b.drawn() {
			vec.Add(s.square, s.square, s.variance)
		}
		l.addDoubt(s.square, Value)
		vec.Mul(s.square, s.square, l.seen)
		l.squared = true
	}
	return s.square
}

// curvature gives z = ½·E exp u·E (s − A·x)², the second derivative in u of a value's cost.
func (l *layerBlock) curvature(dst lanes) {
	vec.Mul(dst, l.nodes[Value].weight, l.squares())
	vec.Times(dst, 0.5, dst)
}

// passDown tells the children that the expected outputs of the units from first on have fallen: e ← e + W·fall.
func (l *layerBlock) passDown(first int, fall lanes) {
	for _, e := range l.children {
		vec.Apply(e.node.residual, column(e.mean, first), fall)
		if e.Part == Value {
			e.to.squared = false
		}
	}
	l.squared = false
}

// sumSquares gives Σ p·(E w)² over each unit's children.
func (l *layerBlock) sumSquares(dst lanes) {
	clear(dst)
	for _, e := range l.children {
		vec.Apply(dst, e.square.T(), e.node.precision)
	}
}

// sumDoubts gives Σ p·Var w over each unit's children: the precision with which uncertain weights pull its output to 0.
func (l *layerBlock) sumDoubts(dst lanes) {
	clear(dst)
	for _, e := range l.children {
		vec.Apply(dst, e.variance.T(), e.node.precision)
	}
}
