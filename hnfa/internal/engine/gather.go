package engine

import "github.com/hnfalab/hnfalab/hnfa/internal/vec"

// gatherSpace is the workspace in which a block's rows are added up.
type gatherSpace struct {
	weight, product, spare lanes // as long as the largest layer
	x, second              lanes // the longest stack of outputs, and its products, packed
}

func newGatherSpace(w *wiring) gatherSpace {
	largest, widest := 0, w.widest
	for _, layer := range w.net.Layers {
		largest, widest = max(largest, layer.Size()), max(widest, layer.Size()*(layer.Plan.Lags+1)*min(layer.Plan.Lags, 1))
	}
	stack := max(widest, w.widestBound) + 1
	g := gatherSpace{x: make(lanes, stack), second: make(lanes, max(vec.Pairs(widest+1), stack))}
	allocate(largest, &g.weight, &g.product, &g.spare)
	return g
}

// gather adds the block's rows to the statistics.
func (b *block) gather(s *statistics) {
	if !b.drawn() {
		var fixed single
		b.addFixedCosts(&fixed[0])
		vec.Mul(fixed[:], fixed[:], b.live)
		s.fixed += vec.Sum(&fixed[0])
	}
	for _, r := range b.all {
		b.layers[r.layer].gather(r.part, &s.moments[r.layer][r.part])
	}
	for k, c := range b.couplings {
		c.emit(b, s.coupled[k])
	}
}

// gather adds the rows to one part's sums, as [moments] defines them.
func (l *layerBlock) gather(part Part, m *moments) {
	y, live, space := &l.nodes[part], l.b.live, &l.b.gathering
	weight, product := space.weight[:y.targets], space.product[:y.targets]
	vec.Dots(m.count, y.targets, live, l.seen)
	vec.Mul(product, y.weight, y.square)
	vec.Dots(m.square, y.targets, live, product)
	if y.width == 0 {
		return
	}

	x := space.x[:y.width]
	for _, e := range y.parents {
		copy(x[e.offset:], e.from.output)
	}
	vec.Scale(weight, y.weight, &live[0])
	if y.wide() {
		l.gatherWide(y, m, weight, x)
		return
	}
	if y.carried != nil {
		vec.Sub(product, y.mean, y.carried)
		vec.Mul(product, weight, product)
	} else {
		vec.Mul(product, weight, y.mean)
	}
	vec.Dots(m.cross, y.width, product, x)

	second := space.second[:vec.Pairs(y.width)]
	vec.Outer(second, x)
	for k, e := range y.parents {
		if l.b.drawn() {
			break
		}
		e.from.addCovariance(second, e.offset)
		if past, ok := e.from.parent.(pastOf); ok {
			past.addCross(m.cross, e, weight)
		} else if e.joint {
			covariance := e.from.sources().covariance
			vec.Mul(product, weight, l.neurons.gain)
			vec.Dots(m.joint[k], len(covariance), product, covariance)
		}
	}
	if y.uniform {
		weight = weight[:1]
	}
	vec.Dots(m.gram, len(second), weight, second)
}

// addFixedCosts adds, for each row, the terms of the cost in which no parameter appears. A node y costs
//
//	E ln q(y) + ½ ln 2π − ½ E ln p + ½ p·E (y − W·x)²,
//
// of which the parameters' update takes care of the last term, and of the noise level in the one before.
func (b *block) addFixedCosts(dst *vec.Lanes) {
	for _, l := range b.layers {
		twice, term := b.gathering.weight[:l.Size()], b.gathering.product[:l.Size()]
		l.values.twiceCost(twice)
		if l.Plan.VarianceNeurons { // −1 − ln Var(u | sources) for the neuron, and −E u for its value
			vec.Log(term, l.neurons.conditionalVar)
			vec.Add(term, term, l.nodes[Variance].mean)
			vec.Minus(term, -1, term)
			vec.Add(twice, twice, term)
		}
		if l.heavyTailed() {
			vec.Log(term, l.tail)
			for i := range twice {
				for t, g := range &l.tail[i] {
					twice[i][t] += 2 * b.tails[l.number].cost(g, term[i][t])
				}
			}
		}
		vec.Times(twice, 0.5, twice)
		vec.SumProducts(dst, twice, l.seen)
	}
}

// rowCosts gives each row's cost under the parameters as they stand.
func (b *block) rowCosts(dst *vec.Lanes) {
	*dst = vec.Lanes{}
	b.addFixedCosts(dst)
	for _, r := range b.all {
		l := b.layers[r.layer]
		y := &l.nodes[r.part]
		for i := range r.targets {
			logNoise := r.noise(l.Layer, i).Log
			for t := range dst {
				dst[t] += (y.precision[i][t]*y.square[i][t] - l.seen[i][t]*logNoise) / 2
			}
		}
	}
	for t, live := range &b.live[0] {
		dst[t] *= live
	}
}
