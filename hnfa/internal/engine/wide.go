package engine

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Under a wide layer of gauss units, a Gram matrix for each target would be nearly all the work of a sweep. So one bounds them all.
// With a level for each target, and c = max w/level over the targets of a row,
//
//	Σ w·E x xᵀ ≤ level·Σ c·E x E xᵀ + diag Σ w·Var x.
//
// The gradient and the weights' variances are exact. Only the step is shorter than it could be, so it still lowers the cost and stops
// at the same place. The sum of squares that it leaves is an upper bound, which is tight where the step is 0 or the regression is uniform.

// Wide is the number of gauss units beyond which the variational fit does so.
const Wide = 48

// suitsBound reports whether a regression is wide, with inputs that are independent under q.
func (r *regression) suitsBound(n *Network) bool {
	return n.form == Variational && r.width-1 > Wide && !r.pinned && !slices.ContainsFunc(r.inputs, func(m *matrix) bool {
		return m.From == Past || m.From != Constant && !n.Layers[m.From].Plan.Kind.traits().bends
	})
}

// gatherWide adds the rows to the sums of a wide regression, given the weights of their cells and the outputs x.
func (l *layerBlock) gatherWide(y *nodeBlock, m *moments, weight, x lanes) {
	product, work := l.b.gathering.product[:y.targets], l.b.gathering.second[:y.width]
	vec.Mul(product, weight, y.residual)
	vec.Dots(m.cross, y.width, product, x)

	if y.uniform {
		weight = weight[:1]
	}
	for _, e := range y.parents {
		copy(work[e.offset:], e.from.outputSquare)
	}
	vec.Dots(m.diagonal, y.width, weight, work)
	for j := range x {
		var square single
		vec.Square(square[:], at(x, j))
		vec.Sub(at(work, j), at(work, j), square[:])
	}
	vec.Dots(m.spread, y.width, weight, work)

	var most single
	for i := range weight {
		vec.Times(product[:1], 1/y.level[i], at(weight, i))
		vec.Max(most[:], most[:], product[:1])
	}
	vec.Scale(work, x, &most[0])
	const strip = 16 // the lower triangle is enough
	for j := 0; j < y.width; j += strip {
		end := min(j+strip, y.width)
		vec.Dots(m.gram[j*y.width:], y.width, work[j:end], x[:end])
	}
}

// mirror completes the shared Gram matrix from its lower triangle.
func (r *regression) mirror() {
	for j := range r.width {
		for k := range j {
			r.total.gram[k*r.width+j] = r.total.gram[j*r.width+k]
		}
	}
}

// wideSpace is the workspace of the weights' update in a wide regression. Each lane is a target, and everything is in units of its scale.
type wideSpace struct {
	gradient, spread, prior lanes // of half the sum of squares; Σ w·Var x; and the prior's precision

	step, rest, diagonal, direction, image lanes // of the conjugate gradients
}

func newWideSpace(width int) wideSpace {
	var s wideSpace
	allocate(width, &s.gradient, &s.spread, &s.prior, &s.step, &s.rest, &s.diagonal, &s.direction, &s.image)
	return s
}

// update is [weightSpace.update] for a wide regression.
func (s wideSpace) update(p *Parameters, b batch) {
	r := b.regression
	for _, array := range []*lanes{&s.gradient, &s.spread, &s.prior, &s.step, &s.rest, &s.diagonal, &s.direction, &s.image} {
		*array = (*array)[:r.width]
		clear(*array)
	}
	vec.Fill(s.diagonal, 1) // for the lanes that have no target
	var level vec.Lanes
	for i := b.from; i < b.to; i++ {
		lane, own := i-b.from, i
		if r.uniform {
			own = 0
		}
		level[lane] = r.level[own]
		squares, spreads := r.total.diagonal[own*r.width:], r.total.spread[own*r.width:]
		for _, m := range r.inputs {
			for j := range m.Weights[i] {
				w, k, prior := &m.Weights[i][j], m.offset+j, p.priorPrecision(m.Link, i, j)/r.scale[i]
				s.spread[k][lane], s.prior[k][lane] = max(spreads[k], 0), prior
				s.gradient[k][lane] = r.total.cross[i*r.width+k] - spreads[k]*w.Mean
				s.rest[k][lane] = s.gradient[k][lane] - prior*w.Mean
				s.diagonal[k][lane] = level[lane]*r.total.gram[k*r.width+k] + s.spread[k][lane] + prior
				variance := 1 / (r.scale[i] * (squares[k] + prior))
				r.total.square[i] += (variance - w.Var) * squares[k]
				w.Var = variance
			}
		}
	}
	s.solve(r, &level)

	// A step δ lowers the sum of squares by at least δᵀ(2·gradient − bound·δ).
	var fall vec.Lanes
	s.bound(r, &level, s.step)
	vec.AddScaled(s.image, -2, s.gradient)
	vec.SumProducts(&fall, s.step, s.image)
	for i := b.from; i < b.to; i++ {
		r.total.square[i] = max(r.total.square[i]+fall[i-b.from], 0)
		for _, m := range r.inputs {
			for j := range m.Weights[i] {
				m.Weights[i][j].Mean += s.step[m.offset+j][i-b.from]
			}
		}
	}
}

// bound sets image to the bound on each target's Gram matrix, times x.
func (s wideSpace) bound(r *regression, level *vec.Lanes, x lanes) {
	clear(s.image)
	vec.Apply(s.image, vec.Matrix{Data: r.total.gram, RowStride: r.width, ColStride: 1}, x)
	vec.Scale(s.image, s.image, level)
	vec.AddMul(s.image, s.spread, x)
}

// solve takes step towards (bound + prior)⁻¹·rest by preconditioned conjugate gradients, each of which lowers the cost.
func (s wideSpace) solve(r *regression, level *vec.Lanes) {
	const iterations = 12
	var last vec.Lanes
	for range iterations {
		var length, curvature, ratio vec.Lanes
		vec.Div(s.image, s.rest, s.diagonal)
		vec.SumProducts(&length, s.image, s.rest)
		quotient(&ratio, &length, &last)
		vec.Scale(s.direction, s.direction, &ratio)
		vec.Add(s.direction, s.direction, s.image)

		s.bound(r, level, s.direction)
		vec.AddMul(s.image, s.prior, s.direction)
		vec.SumProducts(&curvature, s.direction, s.image)
		quotient(&ratio, &length, &curvature)
		vec.Scale(s.image, s.image, &ratio)
		vec.Sub(s.rest, s.rest, s.image)
		vec.Scale(s.image, s.direction, &ratio)
		vec.Add(s.step, s.step, s.image)
		last = length
	}
}

// quotient is a/b, or 0 where b is not positive.
func quotient(dst, a, b *vec.Lanes) {
	for t := range dst {
		if dst[t] = 0; b[t] > 0 {
			dst[t] = a[t] / b[t]
		}
	}
}

// relevel takes each target's level for the next pass from the last: the sum of its weights w, which the bias has gathered.
func (r *regression) relevel() {
	for _, m := range r.inputs {
		for i := 0; m.From == Constant && !r.uniform && i < r.targets; i++ {
			if sum := r.total.diagonal[i*r.width+m.offset]; sum > 0 {
				r.level[i] = sum / r.total.count[i]
			}
		}
	}
}
