package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A filter's bound on a row loses a few hundredths of a nat for every variance neuron, mostly because q takes the sources to be
// independent of their variances. Where the data are Gaussian given those, importance sampling wins that back:
// it draws the sources of variance r and the neurons u, and integrates out the slow parts and the sources s.
// The result is still too low on average, never too high.

// importanceDraws is the number of draws for each row.
const importanceDraws = 64

// conditionallyGaussian reports whether the data have variance neurons without Student-t tails, and every hidden layer is
// either the one linear layer that feeds their means and nothing else, or a linear layer without neurons that feeds only variances.
func (w *wiring) conditionallyGaussian() bool {
	means := 0
	for _, l := range w.hidden {
		layer := w.net.Layers[l]
		for _, m := range w.readers[l] {
			if m.Part == Value {
				means++
			}
			if m.Part == Value && (m.To != Data || len(w.readers[l]) > 1) || m.Part == Variance && layer.Plan.VarianceNeurons {
				return false
			}
		}
		if layer.Plan.Kind != Linear || layer.heavyTailed() {
			return false
		}
	}
	data := w.net.Layers[Data]
	return means <= 1 && data.Plan.VarianceNeurons && !data.heavyTailed()
}

// A tightener is one worker's workspace.
type tightener struct {
	*block
	filtering *filtering
	sources   *predicted // nil if nothing feeds the means
	variances []*predicted
	neurons   []*proposal

	cost single // ln q − ln p of the draw
	shockSpace
}

// predicted is a linear layer, with the prior that the earlier rows give it: N(E s − offset, spread + diag(1/p)).
type predicted struct {
	*linearValues
	offset, spread lanes
	spreadRoot     lanes
	prior          gaussian // the precision of that, and its product with a deviation
	step, work     lanes
}

// proposal is the prior N(centre, variance) of a layer's neurons given r = E r, with their slow parts integrated out.
type proposal struct {
	*layerBlock
	centre, variance      lanes
	change, noise, weight lanes // B·(r − E r); workspace; and exp(u), or 0 at a gap
}

func newTightener(f *filtering, b *block) *tightener {
	t := &tightener{block: b, filtering: f}
	for _, l := range b.layers {
		k := l.Size()
		if l.Plan.VarianceNeurons {
			p := &proposal{layerBlock: l}
			allocate(k, &p.centre, &p.variance, &p.change, &p.noise, &p.weight)
			t.neurons = append(t.neurons, p)
		}
		if l.Plan.Kind != Linear || len(l.children) == 0 || k == 0 {
			continue
		}
		p := &predicted{linearValues: l.sources(), prior: newGaussian(k)}
		allocate(k, &p.offset, &p.step)
		if allocate(vec.Pairs(k), &p.spread, &p.spreadRoot, &p.work); l.children[0].Part == Value {
			t.sources = p
		} else {
			t.variances = append(t.variances, p)
		}
	}
	if log := f.shocks; log != nil {
		columns := b.layers[Data].Size()
		t.shocks, t.noise, t.form = make(lanes, log.size), make(lanes, 3*(log.size-columns)+columns), make(lanes, vec.Pairs(log.size))
	}
	return t
}

// costs gives −ln of the mean importance weight in each row.
func (t *tightener) costs(dst *vec.Lanes) {
	t.key(0, 0, t.index)
	if t.sources != nil {
		t.sources.recall()
	}
	for _, r := range t.variances {
		r.recall()
	}
	for _, u := range t.neurons {
		u.recall(t.filtering.slow[u.number])
	}
	log := t.filtering.shocks
	if log != nil {
		t.recallShocks(log)
	}
	var sum vec.Lanes
	for k := range importanceDraws {
		if t.draw(); log != nil {
			t.mingle()
		}
		for lane, cost := range &t.cost[0] {
			if k == 0 || cost < dst[lane] {
				sum[lane], dst[lane] = sum[lane]*math.Exp(min(cost-dst[lane], 0)), cost
			}
			sum[lane] += math.Exp(dst[lane] - cost)
		}
	}
	for lane := range dst {
		dst[lane] -= math.Log(sum[lane] / importanceDraws)
	}
}

func (p *predicted) recall() {
	copy(p.offset, p.nodes[Value].residual)
	if v, filtered := p.values.(*filteredValues); filtered {
		p.recallFrom(v.filter)
	}
	factorSingular(p.spreadRoot, p.spread, p.Size())
}

func (p *predicted) recallFrom(filter *sourceFilter) {
	k := p.Size()
	clear(p.spread)
	for j := range k {
		vec.Fill(at(p.spread, vec.Pair(j, j)), 1) // for the lanes that have no row
		for lane := range p.b.ticks() {
			at := (p.b.index*vec.Width+lane)*k + j
			p.offset[j][lane] = filter.offset[at]
			for i, entry := range filter.spread[at*k:][:j+1] {
				p.spread[vec.Pair(j, i)][lane] = entry
			}
		}
	}
}

func (u *proposal) recall(slow *slowFilter) {
	node := &u.nodes[Variance]
	node.expected(u.centre)
	for i, tau := range node.scale {
		vec.Fill(at(u.variance, i), 1/tau)
		if slow != nil {
			vec.Add(at(u.variance, i), at(u.variance, i), lanes{*u.b.part(slow.predicted[i].Var)})
			vec.Add(at(u.centre, i), at(u.centre, i), lanes{*u.b.part(slow.predicted[i].Mean)})
			vec.Sub(at(u.centre, i), at(u.centre, i), at(u.slow, i))
		}
	}
}

// addLogRoot adds factor·ln det L to the cost, for a factored matrix L·Lᵀ of n rows.
func (t *tightener) addLogRoot(factor float64, l lanes, n int) {
	for j := range n {
		var log single
		vec.Log(log[:], at(l, vec.Pair(j, j)))
		vec.AddScaled(t.cost[:], -factor, log[:])
	}
}

// addProducts adds factor·Σ x·y to the cost.
func (t *tightener) addProducts(factor float64, x, y lanes) {
	var sum single
	vec.SumProducts(&sum[0], x, y)
	vec.AddScaled(t.cost[:], factor, sum[:])
}

// addPrior adds ½·δᵀPδ − ½·ln det P for a deviation δ of a layer whose innovations have the precisions p. It leaves P and P·δ in its prior.
func (t *tightener) addPrior(l *predicted, p, deviation lanes) {
	k, root := l.Size(), l.conditional.precision
	copy(root, l.spread)
	for j := range k {
		var variance single
		vec.Plus(variance[:], at(p, j), tiny)
		vec.Div(variance[:], at(l.seen, j), variance[:])
		vec.Add(at(root, vec.Pair(j, j)), at(root, vec.Pair(j, j)), variance[:])
	}
	vec.Cholesky(root, k)
	t.addLogRoot(1, root, k)
	copy(l.prior.slope, deviation)
	vec.Forward(root, l.prior.slope)
	t.addProducts(0.5, l.prior.slope, l.prior.slope)
	vec.Backward(root, l.prior.slope)
	vec.Invert(l.prior.precision, root, l.work, k)
}

func (t *tightener) draw() {
	t.cost = single{}
	for _, u := range t.neurons {
		clear(u.change)
	}
	for _, r := range t.variances {
		t.drawSources(r)
	}
	for _, u := range t.neurons {
		t.drawNeurons(u)
	}
	t.integrate()
}

// drawSources takes r from q, whose covariance is Σ = L·Lᵀ.
func (t *tightener) drawSources(r *predicted) {
	k, root, z := r.Size(), r.packed, r.fall
	factorSingular(root, r.covariance, k)
	clear(z)
	addNoise(z, t.rng)
	colour(r.step, root, z)
	t.addLogRoot(-1, root, k)
	t.addProducts(-0.5, z, z)
	for _, u := range t.neurons {
		for _, e := range r.children {
			if e.to == u.layerBlock {
				vec.Apply(u.change, e.mean, r.step)
			}
		}
	}
	vec.Add(r.step, r.step, r.offset)
	t.addPrior(r, r.nodes[Value].precision, r.step)
}

// drawNeurons takes u about its variational mean, with half the curvature z that q has, since s can give way.
func (t *tightener) drawNeurons(u *proposal) {
	clear(u.noise)
	addNoise(u.noise, t.rng)
	for i := range u.noise {
		var narrowing single
		for lane, z := range &u.noise[i] {
			variance, change, seen := u.variance[i][lane], u.change[i][lane], u.seen[i][lane]
			gain := 1 / (1 + variance*u.neurons.site[i][lane]/2)
			drawn := u.nodes[Variance].mean[i][lane] + gain*change + math.Sqrt(gain*variance)*z
			miss := drawn - u.centre[i][lane] - change
			t.cost[0][lane] += seen * (miss*miss/variance - z*z) / 2
			narrowing[0][lane], u.weight[i][lane] = gain, min(drawn, largestLog)*seen
		}
		vec.Log(narrowing[:], narrowing[:])
		vec.AddScaled(t.cost[:], -0.5, narrowing[:])
	}
	if u.number == Data {
		t.addProducts(-0.5, u.weight, u.seen)
	}
	vec.Exp(u.weight, u.weight)
	vec.Mul(u.weight, u.weight, u.seen)
}

// sourcePrecisions gives those of the innovations in the present draw.
func (t *tightener) sourcePrecisions() lanes {
	if t.sources.Plan.VarianceNeurons {
		return t.neurons[1].weight
	}
	return t.sources.nodes[Value].precision
}

// integrate adds the energy of the cells at E s, and then takes s out: with its slope g and precision Λ = L·Lᵀ, by −½|L⁻¹g|² + ln det L.
func (t *tightener) integrate() {
	data := t.neurons[0]
	cells, term := &data.nodes[Value], data.noise
	data.values.twiceCost(term)
	t.addProducts(0.5, term, data.seen)
	copy(term, cells.variance)
	vec.AddMul(term, cells.residual, cells.residual)
	t.addProducts(0.5, term, data.weight)
	s := t.sources
	if s == nil {
		return
	}
	t.addPrior(s, t.sourcePrecisions(), s.offset)
	g, loadings := s.prior, s.children[0]
	vec.Neg(g.slope, g.slope)
	vec.Mul(term, data.weight, cells.residual)
	vec.Apply(g.slope, loadings.mean.T(), term)
	vec.Apply(g.precision, loadings.pairs.T(), data.weight)
	g.factor()
	vec.Forward(g.precision, g.slope)
	t.addProducts(-0.5, g.slope, g.slope)
	t.addLogRoot(1, g.precision, s.Size())
}
