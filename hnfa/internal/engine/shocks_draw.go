package engine

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// shockSpace is the part of a tightener's workspace that draws shocks.
type shockSpace struct {
	shocks, noise lanes
	form          lanes  // ½·(C⁻¹ − I), packed, with the entries off the diagonal counted twice
	logRoot       single // ½·ln det C
}

// drawShocks takes them from their posterior, given the precisions and the conditional of the sources that integrate has left.
// It uses up the noise. With lags, the innovation has only a share in a source's deviation δ from its prediction, whose
// covariance is S. Matheron's rule finds that from a draw ẽ of the prior and the δ̃ which comes with it: e = ẽ + S⁻¹·(δ − δ̃)/√p.
func (t *tightener) drawShocks() {
	data, k := t.neurons[0], len(t.shocks)-t.layers[Data].Size()
	cells, own := &data.nodes[Value], t.shocks[k:]
	copy(own, cells.residual)
	if s := t.sources; s != nil {
		step, prior, past, sd := t.noise[:k], t.noise[k:2*k], t.noise[2*k:3*k], s.fall
		vec.Add(step, step, s.prior.slope)
		vec.Backward(s.prior.precision, step)
		vec.Neg(s.step, step)
		vec.Apply(own, s.children[0].mean, s.step)

		vec.Plus(sd, t.sourcePrecisions(), tiny)
		vec.Div(sd, s.seen, sd)
		vec.Sqrt(sd, sd)
		colour(s.step, s.spreadRoot, past)
		vec.AddMul(s.step, sd, prior)
		vec.Add(step, step, s.offset)
		vec.Sub(step, step, s.step)
		vec.Forward(s.conditional.precision, step)
		vec.Backward(s.conditional.precision, step)
		copy(t.shocks, prior)
		vec.AddMul(t.shocks[:k], sd, step)
	}
	work := data.change
	vec.Sqrt(work, data.weight)
	vec.Mul(own, own, work)
	vec.Minus(work, 1, data.seen) // the variance that is left: all at a gap, and that of a cell in its bin or window
	vec.AddMul(work, data.weight, cells.variance)
	vec.Sqrt(work, work)
	vec.AddMul(own, work, t.noise[3*k:])
}

// logShocks draws those of the block's rows under q's precisions. A row's age keys its noise, so the order of the file has no say.
func (t *tightener) logShocks(log *shockLog) {
	if t.sources != nil {
		t.sources.recall()
	}
	for _, u := range t.neurons {
		copy(u.weight, u.nodes[Value].precision)
	}
	t.integrate()
	for lane, tick := range t.ticks() {
		t.key(0, 1, log.clock.age[tick])
		for j := range t.noise {
			t.noise[j][lane] = t.rng.NormFloat64()
		}
	}
	t.drawShocks()
	for lane, tick := range t.ticks() {
		for j := range t.shocks {
			log.values[tick*log.size+j] = t.shocks[j][lane]
		}
	}
}

// recallShocks works out the covariance that the earlier rows give each row's shocks.
func (t *tightener) recallShocks(log *shockLog) {
	for lane, tick := range t.ticks() {
		c, _ := log.before(tick, log.clock.age[tick]).covariance()
		for j := range log.size {
			for i := range j + 1 {
				t.form[vec.Pair(j, i)][lane] = c.At(i, j)
			}
		}
	}
	vec.Cholesky(t.form, log.size)
	t.cost = single{}
	t.addLogRoot(1, t.form, log.size)
	t.logRoot = t.cost
	vec.Invert(t.form, slices.Clone(t.form), make(lanes, len(t.form)), log.size)
	for j := range log.size {
		diagonal := at(t.form, vec.Pair(j, j))
		vec.Affine(diagonal, 0.5, diagonal, -0.5)
	}
}

// mingle weighs a draw by N(e; 0, C) / N(e; 0, I), at one draw of its shocks e.
func (t *tightener) mingle() {
	clear(t.noise)
	addNoise(t.noise, t.rng)
	t.drawShocks()
	vec.Add(t.cost[:], t.cost[:], t.logRoot[:])
	for j := range t.shocks {
		var sum single
		vec.SumProducts(&sum[0], t.form[vec.Pair(j, 0):][:j+1], t.shocks[:j+1])
		vec.AddMul(t.cost[:], sum[:], at(t.shocks, j))
	}
}
