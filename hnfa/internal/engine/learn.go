package engine

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// adjustment is the precision that multiplies those of the link's weights into unit i.
func (p *Parameters) adjustment(l *Link, i int) Precision {
	if l.Part == Value {
		return p.Layers[l.To].Adjust.Sub[i]
	}
	return Precision{Mean: 1}
}

// priorPrecision is that of the weight from source j to target i.
func (p *Parameters) priorPrecision(l *Link, i, j int) float64 {
	return l.Tree.Sub[j].Mean * l.Weights[i][j].Tail * p.adjustment(l, i).Mean
}

// gramOf is the packed Gram matrix of target i.
func (r *regression) gramOf(i int) []float64 {
	if r.uniform {
		i = 0
	}
	pairs := vec.Pairs(r.width)
	return r.total.gram[i*pairs:][:pairs]
}

// addPacked adds factor·S·x to dst, for a packed symmetric matrix S.
func addPacked(dst []float64, factor float64, packed, x []float64) {
	for j := range x {
		row := packed[vec.Pair(j, 0):][:j+1]
		sum, scaled := row[j]*x[j], factor*x[j]
		for k, s := range row[:j] {
			sum += s * x[k]
			dst[k] += s * scaled
		}
		dst[j] += factor * sum
	}
}

// weightSpace is the workspace of the weights' update.
type weightSpace struct {
	conditional gaussian
	vector      []float64
}

func newWeightSpace(width int) weightSpace {
	return weightSpace{newGaussian(width), make([]float64, width)}
}

// update updates the weights and biases into a batch of targets, one in each lane.
// A target's means are solved for together; under the variational posterior they are independent.
// It keeps the total of the squared residuals in step, and turns the cross moments into gradients.
func (s weightSpace) update(p *Parameters, b batch, rng *rand.Rand) {
	r, from, to := b.regression, b.from, b.to
	g := gaussian{s.conditional.precision[:vec.Pairs(r.width)], s.conditional.slope[:r.width]}
	clear(g.precision)
	clear(g.slope)
	for j := range r.width {
		vec.Fill(g.diagonal(j), 1) // for the lanes that have no target
	}
	x := s.vector[:r.width]
	for i := from; i < to; i++ {
		gram, gradient, lane := r.gramOf(i), r.total.cross[i*r.width:][:r.width], i-from
		for k, m := range r.inputs {
			mean := x[m.offset:][:m.sources]
			copy(mean, m.row(i))
			if m.joint { // Cov(u, x) = gain·Cov(x)·Bᵀ
				addPacked(gradient[m.offset:], 1, r.total.joint[k][i*vec.Pairs(m.sources):], mean)
			}
		}
		addPacked(gradient, -1, gram, x)
		for k, entry := range gram {
			g.precision[k][lane] = r.scale[i] * entry
		}
		for _, m := range r.inputs {
			for j := range m.Weights[i] {
				w, k := &m.Weights[i][j], m.offset+j
				prior, diagonal := p.priorPrecision(m.Link, i, j), &g.diagonal(k)[0][lane]
				*diagonal += prior
				g.slope[k][lane] = r.scale[i]*gradient[k] - prior*w.Mean
				if rng == nil {
					r.total.square[i] += (1 / *diagonal - w.Var) * gram[vec.Pair(k, k)]
					w.Var = 1 / *diagonal
				}
			}
		}
	}
	if r.pinned && rng == nil {
		return
	}
	g.factor()
	step := g.solve(rng)
	for i := from; i < to; i++ {
		for _, m := range r.inputs {
			for j := range m.Weights[i] {
				x[m.offset+j] = step[m.offset+j][i-from]
				m.Weights[i][j].Mean += x[m.offset+j]
				m.stride.Data[i*m.sources+j] = x[m.offset+j]
			}
		}
		r.descend(i, x)
	}
}

// descend keeps a target's total in step with a step δ of its weights. That lowers the
// gradient by gram·δ, and the sum of squares by δᵀ·(the gradients before and after).
func (r *regression) descend(i int, step []float64) {
	gradient := r.total.cross[i*r.width:][:r.width]
	fall := floats.Dot(step, gradient)
	addPacked(gradient, -1, r.gramOf(i), step)
	r.total.square[i] = max(r.total.square[i]-fall-floats.Dot(step, gradient), 0) // whatever the rounding
}

// gramAt is an entry of target i's Gram matrix.
func (r *regression) gramAt(i, j, k int) float64 { return r.gramOf(i)[vec.Pair(max(j, k), min(j, k))] }

// tally is the workspace of a tree's update.
type tally struct{ counts, squares []float64 }

func (t tally) reset(n int) tally {
	t = tally{t.counts[:n], t.squares[:n]}
	clear(t.counts)
	clear(t.squares)
	return t
}

func (t tally) add(j int, square float64) {
	t.counts[j]++
	t.squares[j] += square
}

func (w Weight) square() float64 { return w.Mean*w.Mean + w.Var }

// updatePrecisions updates every level of every one of Neal's hierarchies, lower levels first.
func (w *wiring) updatePrecisions(work tally, rng *rand.Rand) {
	for _, r := range w.all {
		layer := w.net.Layers[r.layer]
		for _, m := range r.inputs {
			w.net.updateLink(m.Link, work.reset(m.sources), rng)
		}
		if r.part == Value && layer.Adjust.LearnsSub() {
			t := work.reset(r.targets)
			for _, m := range r.inputs {
				for i, row := range m.Weights {
					for j, weight := range row {
						t.add(i, weight.square()*weight.Tail*m.Tree.Sub[j].Mean)
					}
				}
			}
			layer.Adjust.update(t.counts, t.squares, rng)
		}
		if r.part == layer.NoisyPart() {
			if r.pinned && rng == nil && layer.Noise.LearnsSub() {
				layer.Noise.updateAtMeans(r.total.count)
			} else {
				layer.Noise.update(r.total.count, r.total.square, rng)
			}
			for i, sub := range layer.Noise.Sub {
				r.learnt[i] = sub.Mean
			}
		}
	}
	for _, t := range w.tracks {
		t.learn(rng, work)
	}
}

func (p *Parameters) updateLink(l *Link, t tally, rng *rand.Rand) {
	tails := tail{alpha: l.Tree.Prior.Parameter}
	for i, row := range l.Weights {
		adjustment := p.adjustment(l, i).Mean
		for j := range row {
			square := row[j].square() * adjustment
			if !omitted(tails.alpha) {
				row[j].Tail = tails.posterior(square*l.Tree.Sub[j].Mean, rng)
			}
			t.add(j, square*row[j].Tail)
		}
	}
	l.Tree.update(t.counts, t.squares, rng)
}

// cost adds to the fixed terms of the last pass every term in which a parameter appears.
// The parameters of an empty layer or link integrate out.
func (w *wiring) cost(fixed float64) float64 {
	cost := fixed
	for _, r := range w.all {
		layer := w.net.Layers[r.layer]
		for i := range r.targets {
			noise := r.noise(layer, i)
			cost += (noise.Mean*r.total.square[i] - noise.Log*r.total.count[i]) / 2
		}
		for _, m := range r.inputs {
			cost += w.net.linkCost(m.Link)
		}
		if r.part == Value {
			cost += layer.Noise.cost() + layer.Adjust.cost()
			if layer.Plan.Lags > 0 {
				cost += layer.Opening.cost()
			}
			if layer.Plan.Persistent {
				cost += layer.Drift.cost() + w.net.linkCost(w.net.PastOf(r.layer, Variance))
			}
		}
	}
	for _, t := range w.tracks {
		cost += t.cost()
	}
	return cost
}

func (p *Parameters) linkCost(l *Link) float64 {
	cost, tails := l.Tree.cost(), newTail(l.Tree.Prior.Parameter)
	for i, row := range l.Weights {
		adjustment := p.adjustment(l, i)
		for j, w := range row {
			sub := &l.Tree.Sub[j]
			cost += (sub.Mean*adjustment.Mean*w.Tail*w.square() - sub.Log - adjustment.Log - math.Log(w.Var) - 1) / 2
			if !omitted(tails.alpha) {
				cost += tails.cost(w.Tail, math.Log(w.Tail))
			}
		}
	}
	return cost
}
