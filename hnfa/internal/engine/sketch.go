package engine

import "github.com/hnfalab/hnfalab/hnfa/internal/vec"

// A sketch is a Gaussian that stands in for what a node's children say of it in each row, exp(h·y − ½·k·y²). A flight carries
// a node with the prior N(m, 1/p) along with its parents as far as the sketch leaves it free. Its coordinate is z, where
//
//	y = m + s·(q + z),   s = 1/√(p + k),   q = s·(h − k·m).
//
// That is centred in a row that pins the node, and non-centred in one that says nothing of it (Papaspiliopoulos, Roberts and Sköld, 2007).
// Any sketch keeps the posterior. Under a good one z hardly depends on m and p, so the rows put no drag on those.
type sketch struct{ precision, pull []float64 } // k and h, by row

// blankSketch says nothing.
func (n *Network) blankSketch() sketch { return sketch{n.filled(tiny), n.filled(0)} }

// frame gives s and q for a part that is carried. It reads m from the node's residual, and s is 0 where the node is integrated out.
func (f *flight) frame(l *layerBlock, part Part) (s, q lanes) {
	b, y := l.b, &l.nodes[part]
	k, s, q := b.gathering.weight[:l.Size()], y.square, b.gathering.product[:l.Size()]
	for j, unit := range f.byUnit[l.number] {
		vec.Stream(&k[j], b.part(unit[part].precision))
		vec.Stream(&q[j], b.part(unit[part].pull))
	}
	vec.Add(s, y.precision, k)
	vec.Sqrt(s, s)
	vec.Div(s, l.seen, s)
	vec.AddScaledMul(q, -1, k, y.residual)
	vec.Mul(q, q, s)
	return s, q
}

// board replaces y by z.
func (f *flight) board(l *layerBlock, part Part) {
	y := &l.nodes[part]
	copy(y.pulled, y.residual)
	y.expected(y.residual)
	s, q := f.frame(l, part)
	vec.Plus(s, s, tiny)
	vec.Mul(y.mean, y.pulled, l.seen)
	vec.Div(y.mean, y.mean, s)
	vec.Sub(y.mean, y.mean, q)
}

// carry is the way back, from m in the node's residual. It leaves s in its square, and s·(2q + z) in its pulled.
func (f *flight) carry(l *layerBlock, part Part) {
	y := &l.nodes[part]
	s, q := f.frame(l, part)
	vec.Add(y.mean, y.mean, q)
	vec.Mul(y.pulled, y.mean, s)
	vec.Add(y.mean, y.residual, y.pulled)
	copy(y.residual, y.pulled)
	vec.AddMul(y.pulled, q, s)
}

// throughSketch turns own from the gradient G that a node's children give it into that in z, given the pull p·e of its prior.
// It adds ln r to twice. With D = G − p·e and r = p·s², the log density is ½·(ln r − p·e²), and its gradients are
//
//	in z   D·s        in m   p·e + D·r        in ln p   ½·(1 − r − p·e² − D·r·s·(2q + z)).
func (l *layerBlock) throughSketch(part Part, own, pull lanes, twice *vec.Lanes) {
	y, passed := &l.nodes[part], l.b.gathering.spare[:l.Size()]
	vec.Sub(own, own, pull)
	vec.Mul(own, own, y.square)
	vec.Mul(passed, y.precision, y.square)
	r := y.square
	vec.Mul(r, y.square, passed)
	vec.Mul(passed, passed, own) // D·r

	vec.Mul(y.pulled, y.pulled, passed)
	vec.AddMul(y.pulled, pull, y.residual)
	vec.Add(passed, passed, pull)
	vec.Minus(pull, 1, l.seen)
	vec.Add(pull, pull, r)
	vec.AddLogs(twice, pull)

	vec.Sub(y.square, l.seen, r)
	vec.Sub(y.square, y.square, y.pulled)
	vec.Times(y.square, 0.5, y.square)
	copy(y.pulled, passed)
}
