package engine

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// gauss is the kind whose output is f = exp(−s²). Under q its units are independent Gaussians.
type gauss struct{}

func (gauss) String() string             { return "gauss" }
func (gauss) traits() traits             { return traits{hidden: true, bends: true} }
func (gauss) work(units float64) float64 { return 1500 * units }

func (gauss) output(value Node) Node {
	f := Node{make([]float64, len(value.Mean)), slices.Clone(value.Var)}
	if value.Var == nil {
		bumpAt(vec.View(f.Mean), vec.View(value.Mean))
		return f
	}
	vec.Bump(vec.View(f.Mean), vec.View(f.Var), vec.View(value.Mean), vec.View(f.Var))
	for t, mean := range f.Mean {
		f.Var[t] = max(f.Var[t]-mean*mean, 0)
	}
	return f
}

// bumpAt gives the outputs of draws, for a third of the work of [vec.Bump] and with its floor.
func bumpAt(f, s lanes) {
	const floor = -200
	vec.Square(f, s)
	vec.Neg(f, f)
	vec.Clamp(f, f, floor, 0)
	vec.Exp(f, f)
}

type gaussValues struct {
	*layerBlock
	outputVar    lanes // Var f
	gains, doubt lanes // Σ p·(E w)² and Σ p·Var w over the children
	unit         bump
	fall         lanes // of that unit's output
}

func (gauss) open(l *layerBlock) values {
	v := &gaussValues{layerBlock: l, unit: newBump(), fall: make(lanes, 1)}
	allocate(l.Size(), &l.output, &l.outputSquare, &v.outputVar, &v.gains, &v.doubt)
	return v
}

func (v *gaussValues) load() {
	s := &v.nodes[Value]
	if v.b.drawn() {
		bumpAt(v.output, s.mean)
		vec.Square(v.outputSquare, v.output)
		return
	}
	vec.Bump(v.output, v.outputSquare, s.mean, s.variance)
	v.spread()
}

// spread works out Var f = E f² − (E f)².
func (v *gaussValues) spread() {
	vec.Square(v.outputVar, v.output)
	vec.Sub(v.outputVar, v.outputSquare, v.outputVar)
	vec.Clamp(v.outputVar, v.outputVar, 0, 1)
}

// addSpread adds Σ (E w)²·Var f.
func (v *gaussValues) addSpread(dst lanes, m *matrix) { vec.Apply(dst, m.square, v.outputVar) }

func (v *gaussValues) addCovariance(second lanes, offset int) {
	for j := range v.outputSquare {
		second[vec.Pair(offset+j, offset+j)] = v.outputSquare[j]
	}
}

// twiceCost is −ln Var s − 1.
func (v *gaussValues) twiceCost(dst lanes) {
	vec.Log(dst, v.nodes[Value].variance)
	vec.Minus(dst, -1, dst)
}

// backward multiplies by df/ds = −2·s·f.
func (v *gaussValues) backward(gradient lanes) {
	vec.Mul(gradient, gradient, v.nodes[Value].mean)
	vec.Mul(gradient, gradient, v.output)
	vec.Times(gradient, -2, gradient)
}

func (v *gaussValues) prepare(bool) {}

func (v *gaussValues) improve() { v.visit(func(j int) { v.unit.improve(v.b.turn + j) }) }

func (v *gaussValues) draw() { v.visit(func(int) { v.unit.draw(v.b) }) }

// visit updates the units in turn. With everything else held, the children give unit j the energy
// linear·f + ½·quadratic·f², where
//
//	linear    = −Σ p·w·(e + w·E f)
//	quadratic = Σ p·(w² + Var w).
func (v *gaussValues) visit(update func(j int)) {
	s, g := &v.nodes[Value], &v.unit
	v.sumSquares(v.gains)
	v.sumDoubts(v.doubt)
	for j := range s.mean {
		vec.Mul(g.linear, at(v.gains, j), at(v.output, j))
		for _, e := range v.children {
			vec.WeightedProducts(&g.linear[0], column(e.mean, j), e.node.precision, e.node.residual)
		}
		vec.Neg(g.linear, g.linear)
		vec.Add(g.quadratic, at(v.gains, j), at(v.doubt, j))
		vec.Sub(g.centre, at(s.mean, j), at(s.residual, j))
		g.precision = at(s.precision, j)
		g.best = bumpPoint{at(s.mean, j), at(s.variance, j), at(v.output, j), at(v.outputSquare, j), g.best.cost}

		v.fall[0] = v.output[j]
		update(j)
		vec.Sub(v.fall, v.fall, at(v.output, j))
		v.passDown(j, v.fall)
		vec.Sub(at(s.residual, j), at(s.mean, j), g.centre)
	}
	v.spread()
}
