package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// statistics is all that the parameter updates and the cost need to know about some rows.
type statistics struct {
	moments [][2]moments // by layer and part
	grams   [][]float64  // by expansion
	fixed   float64      // the terms of the cost in which no parameter appears
}

// moments are sums over rows, one set for each target y of a regression, with the weights w of its cells.
type moments struct {
	count  []float64   // the number of cells
	square []float64   // Σ w·E (y − W·x)²
	cross  []float64   // Σ w·E y·E x
	gram   []float64   // Σ w·E x xᵀ, packed; once only for a uniform regression
	joint  [][]float64 // by input, for those joint with y: Σ w·gain·Cov x, packed
}

func newMoments(r *regression) moments {
	n, grams := r.targets, r.targets
	if r.uniform {
		grams = 1
	}
	m := moments{
		count: make([]float64, n), square: make([]float64, n), cross: make([]float64, n*r.width),
		gram: make([]float64, grams*vec.Pairs(r.width)), joint: make([][]float64, len(r.inputs)),
	}
	for k, input := range r.inputs {
		if input.joint {
			m.joint[k] = make([]float64, n*vec.Pairs(input.sources))
		}
	}
	return m
}

func newStatistics(w *wiring) *statistics {
	s := &statistics{moments: make([][2]moments, len(w.regressions))}
	for _, r := range w.all {
		s.moments[r.layer][r.part] = newMoments(r)
	}
	for _, e := range w.expansions {
		s.grams = append(s.grams, make([]float64, len(e.grams)))
	}
	return s
}

func (s *statistics) reset() {
	s.fixed = 0
	for _, grams := range s.grams {
		clear(grams)
	}
	for l := range s.moments {
		for _, m := range s.moments[l] {
			clear(m.count)
			clear(m.square)
			clear(m.cross)
			clear(m.gram)
			for _, joint := range m.joint {
				clear(joint)
			}
		}
	}
}

// reduce sums the shards' moments of targets [from, to), always in the same order.
// A uniform regression's Gram matrix goes with target 0.
func (r *regression) reduce(shards []*statistics, from, to int) {
	for k, s := range shards {
		m := &s.moments[r.layer][r.part]
		add := func(dst, src []float64, stride int) {
			lo, hi := min(from*stride, len(dst)), min(to*stride, len(dst))
			if k == 0 {
				copy(dst[lo:hi], src[lo:hi])
			} else {
				floats.Add(dst[lo:hi], src[lo:hi])
			}
		}
		add(r.total.count, m.count, 1)
		add(r.total.square, m.square, 1)
		add(r.total.cross, m.cross, r.width)
		add(r.total.gram, m.gram, vec.Pairs(r.width))
		for j, input := range r.inputs {
			add(r.total.joint[j], m.joint[j], vec.Pairs(input.sources))
		}
	}
}

// gather adds the block's rows to the statistics.
func (b *block) gather(s *statistics) {
	if b.rng == nil {
		var fixed single
		b.addFixedCosts(&fixed[0])
		vec.Mul(fixed[:], fixed[:], b.live[:])
		s.fixed += vec.Sum(&fixed[0])
	}
	for _, r := range b.all {
		b.gatherMoments(r, &s.moments[r.layer][r.part])
	}
	for k, e := range b.expansions {
		b.gatherExpansion(e, s.grams[k])
	}
}

func (b *block) gatherMoments(r *regression, m *moments) {
	lb := &b.layers[r.layer]
	node := &lb.nodes[r.part]
	weight, product, _ := b.scratch(r.targets)
	for i := range weight {
		vec.Mul(at(weight, i), at(node.weight, i), b.live[:])
	}
	vec.Dots(m.count, r.targets, b.live[:], lb.seen)
	vec.Mul(product, node.weight, node.square)
	vec.Dots(m.square, r.targets, b.live[:], product)
	if r.width == 0 {
		return
	}

	x, second := b.stacked[:r.width], b.packed[:vec.Pairs(r.width)]
	for _, input := range r.inputs {
		copy(x[input.offset:], b.source(input).output)
	}
	vec.Mul(product, weight, node.mean)
	vec.Dots(m.cross, r.width, product, x)

	vec.Outer(second, x)
	for k, input := range r.inputs {
		if b.rng != nil {
			break
		}
		source := b.source(input)
		for j := range input.sources {
			row := second[vec.Pair(input.offset+j, input.offset):][:j+1]
			if input.linear {
				vec.Add(row, row, source.covariance[vec.Pair(j, 0):][:j+1])
			} else {
				row[j] = source.outputSquare[j]
			}
		}
		if input.joint {
			vec.Mul(product, weight, lb.gain)
			vec.Dots(m.joint[k], len(source.covariance), product, source.covariance)
		}
	}
	if r.uniform {
		weight = weight[:1]
	}
	vec.Dots(m.gram, len(second), weight, second)
}

// addFixedCosts adds, for each row, the terms of the cost in which no parameter appears.
// A node costs ½ ln 2π − ½ E ln precision + ½ precision·square, and a latent one also −½ ln(2πe·variance).
func (b *block) addFixedCosts(dst *vec.Lanes) {
	for l, layer := range b.net.Layers {
		lb := &b.layers[l]
		twice, term, _ := b.scratch(layer.Size())
		switch {
		case l == 0:
			vec.Fill(twice, math.Log(2*math.Pi))
		case layer.Plan.Linear: // ln det Σ = Σ ln (1/L_jj)²
			for j := range term {
				vec.Log(at(term, j), lb.conditional.diagonal(j))
			}
			vec.Affine(twice, -2, term, -1)
		default:
			vec.Log(term, lb.nodes[Value].variance)
			vec.Affine(twice, -1, term, -1)
		}
		if layer.Plan.VarianceNeurons {
			vec.Log(term, lb.conditionalVar)
			vec.Add(term, term, lb.nodes[Variance].mean)
			vec.Affine(term, -1, term, -1)
			vec.Add(twice, twice, term)
		}
		if layer.heavyTailed() {
			vec.Log(term, lb.tail)
			for i := range twice {
				for t, g := range &lb.tail[i] {
					twice[i][t] += 2 * b.tails[l].cost(g, term[i][t])
				}
			}
		}
		vec.Affine(twice, 0.5, twice, 0)
		vec.SumProducts(dst, twice, lb.seen)
	}
}

// rowCosts gives each row's cost under the parameters as they stand.
func (b *block) rowCosts(dst *vec.Lanes) {
	*dst = vec.Lanes{}
	b.addFixedCosts(dst)
	for _, r := range b.all {
		lb := &b.layers[r.layer]
		node := &lb.nodes[r.part]
		for i := range r.targets {
			logNoise := r.noise(b.net.Layers[r.layer], i).Log
			for t := range dst {
				dst[t] += (node.precision[i][t]*node.square[i][t] - lb.seen[i][t]*logNoise) / 2
			}
		}
	}
	for t, live := range &b.live[0] {
		dst[t] *= live
	}
}
