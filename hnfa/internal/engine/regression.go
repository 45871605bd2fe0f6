package engine

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A regression says that one part of a layer's units is Gaussian around W·x,
// where x stacks the outputs of its parents and the constant.
type regression struct {
	layer   int
	part    Part
	targets int
	inputs  []*matrix
	bends   []bend
	width   int       // the length of x
	scale   []float64 // each target's expected precision, before the factors that vary by row
	learnt  []float64 // scale as the last sweep left it
	uniform bool      // those factors are the same for every target, so one Gram matrix serves all
	pinned  bool      // see Parameters.Features
	level   []float64 // each target's typical weight w, if the regression is wide; see wide.go
	total   moments   // the statistics of the last pass
}

// A matrix is a link's posterior laid out for the kernels, targets by sources.
type matrix struct {
	*Link
	sources int
	offset  int  // where its sources start in x
	linear  bool // its sources are linear units
	joint   bool // see Parameters.joint

	mean, square, variance vec.Matrix // E w, (E w)² and Var w
	stride                 vec.Matrix // the last step of E w
	pairs                  vec.Matrix // E w_j · E w_k for each pair of linear sources
}

func newRegression(n *Network, layer int, part Part) *regression {
	l := n.Layers[layer]
	r := &regression{layer: layer, part: part, targets: l.Size(), scale: make([]float64, l.Size()), learnt: make([]float64, l.Size())}
	r.uniform = part == l.NoisyPart() && !l.heavyTailed() && (layer != Data || n.complete())
	for _, link := range n.allLinks() {
		if link.To != layer || link.Part != part || link.Empty() || link.From == Past && part == Variance { // φ is its track's
			continue
		}
		k := len(link.Tree.Sub)
		m := &matrix{Link: link, sources: k, offset: r.width, joint: n.joint(link)}
		m.mean, m.square, m.variance, m.stride = dense(r.targets, k), dense(r.targets, k), dense(r.targets, k), dense(r.targets, k)
		if n.fromLinear(link) {
			m.linear, m.pairs = true, dense(r.targets, vec.Pairs(k))
		}
		r.inputs = append(r.inputs, m)
		r.width += k
	}
	if r.pinned = part == Value && n.Features(layer); r.suitsBound(n) {
		r.level = slices.Repeat([]float64{1}, r.targets)
	}
	r.total = newMoments(r)
	return r
}

func (r *regression) wide() bool { return r.level != nil }

func dense(rows, columns int) vec.Matrix {
	return vec.Matrix{Data: make([]float64, rows*columns), RowStride: columns, ColStride: 1}
}

// refresh copies the posterior of the parameters into targets [from, to) from the network.
func (r *regression) refresh(l *Layer, from, to int) {
	for i := from; i < to; i++ {
		r.scale[i] = r.noise(l, i).Mean
		for _, m := range r.inputs {
			mean := m.row(i)
			for j, w := range m.Weights[i] {
				if m.From == Past {
					w.Mean += l.Plan.centre(i, j)
				}
				mean[j] = w.Mean
				m.square.Data[i*m.sources+j] = w.Mean * w.Mean
				m.variance.Data[i*m.sources+j] = w.Var
			}
			if !m.linear {
				continue
			}
			for j, w := range mean {
				scaleTo(m.pairs.Data[i*m.pairs.RowStride+vec.Pair(j, 0):], w, mean[:j+1])
			}
		}
		for _, b := range r.bends {
			b.refresh(i)
		}
	}
}

// reads reports whether the matrix's sources are those of a layer, in the same row or in earlier ones.
func (m *matrix) reads(l int) bool { return m.From == l || m.From == Past && m.To == l }

// row is the expected weights into a target.
func (m *matrix) row(target int) []float64 { return m.mean.Data[target*m.sources:][:m.sources] }

func scaleTo(dst []float64, c float64, x []float64) { floats.ScaleTo(dst[:len(x)], c, x) }

// noise is the factor of target i's precision that is common to all rows.
func (r *regression) noise(l *Layer, i int) Precision {
	if r.part == l.NoisyPart() {
		return l.Noise.Sub[i]
	}
	return Precision{Mean: 1}
}

// column is the weights out of source j, as a matrix with one column.
func column(m vec.Matrix, j int) vec.Matrix {
	m.Data = m.Data[j:]
	return m
}
