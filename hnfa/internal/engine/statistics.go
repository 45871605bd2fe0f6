package engine

import (
	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// statistics is all that the parameter updates and the cost need to know about some rows.
type statistics struct {
	moments [][2]moments // by layer and part
	coupled [][]float64  // by coupling
	fixed   float64      // the terms of the cost in which no parameter appears
}

// moments are sums over rows, one set for each target y of a regression, with the weights w of its cells.
type moments struct {
	count  []float64   // the number of cells
	square []float64   // Σ w·E (y − W·x)²
	cross  []float64   // Σ w·E y·E x
	gram   []float64   // Σ w·E x xᵀ, packed; once only for a uniform regression
	joint  [][]float64 // by input, for those joint with y: Σ w·gain·Cov x, packed

	// In a wide regression cross is Σ w·e·E x, and gram is the one that all targets share, not packed.
	diagonal, spread []float64 // Σ w·E x² and Σ w·Var x; once only for a uniform regression
}

func newMoments(r *regression) moments {
	n, grams := r.targets, r.targets
	if r.uniform {
		grams = 1
	}
	m := moments{
		count: make([]float64, n), square: make([]float64, n), cross: make([]float64, n*r.width),
		joint: make([][]float64, len(r.inputs)),
	}
	if r.wide() {
		m.gram, m.diagonal, m.spread = make([]float64, r.width*r.width), make([]float64, grams*r.width), make([]float64, grams*r.width)
		return m
	}
	m.gram = make([]float64, grams*vec.Pairs(r.width))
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
	for _, c := range w.couplings {
		s.coupled = append(s.coupled, make([]float64, c.size()))
	}
	return s
}

func (s *statistics) reset() {
	s.fixed = 0
	for _, sums := range s.coupled {
		clear(sums)
	}
	for l := range s.moments {
		for _, m := range s.moments[l] {
			clear(m.count)
			clear(m.square)
			clear(m.cross)
			clear(m.gram)
			clear(m.diagonal)
			clear(m.spread)
			for _, joint := range m.joint {
				clear(joint)
			}
		}
	}
}

// reduce sums the shards' moments of targets [from, to), always in the same order.
// A shared Gram matrix goes with target 0.
func (r *regression) reduce(shards []*statistics, from, to int) {
	gram := vec.Pairs(r.width)
	if r.wide() {
		gram = r.width * r.width
	}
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
		add(r.total.gram, m.gram, gram)
		add(r.total.diagonal, m.diagonal, r.width)
		add(r.total.spread, m.spread, r.width)
		for j, input := range r.inputs {
			add(r.total.joint[j], m.joint[j], vec.Pairs(input.sources))
		}
	}
	if r.wide() && from == 0 {
		r.mirror()
	}
}
