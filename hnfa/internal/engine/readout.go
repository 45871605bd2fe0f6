package engine

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/band"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A readout is the weights into the data's means, in a flight that integrates them out.
//
// Where the inputs feed gauss units, many arrangements of those give much the same curve, each with its own weights to the
// data. Together they lie along a narrow valley that bends. Given the units those weights are Gaussian, and without them the valley is wide.
type readout struct {
	*regression
	net         *Network
	covariances []band.Matrix // Σ, by target
	step        []float64
}

// BendsInputs reports whether a layer of [Parameters.Features] has units, which gives flights a readout.
func (p *Parameters) BendsInputs() bool {
	return slices.ContainsFunc(p.Hidden(), func(l int) bool { return p.Layers[l].Size() > 0 && p.Features(l) })
}

// readsOut reports whether flights have one. Yes/no answers gain more if those integrate out their cells.
func (n *Network) readsOut() bool { return n.BendsInputs() && !n.mostlyThresholds() }

func newReadout(n *Network, r *regression) *readout {
	o := &readout{regression: r, net: n, step: make([]float64, r.width)}
	for range r.targets {
		o.covariances = append(o.covariances, band.New(r.width, 0, 1))
	}
	return o
}

// integrates reports whether these are the weights of a regression. A readout may be nil.
func (o *readout) integrates(r *regression) bool { return o != nil && o.regression == r }

// each visits the weights into a target, with their places in x and their prior precisions.
func (o *readout) each(target int, visit func(k int, w *float64, prior float64)) {
	for _, m := range o.inputs {
		for j := range m.sources {
			visit(m.offset+j, &m.Weights[target][j].Mean, o.net.priorPrecision(m.Link, target, j))
		}
	}
}

// reading is the pass that adds up what the rows say of the weights.
type reading flight

func (f *reading) visit(b *block) { (*flight)(f).forward(b) }

func (*reading) gather(b *block, s *statistics) {
	b.layers[Data].gather(Value, &s.moments[Data][Value])
}

func (f *flight) read() { f.sum((*reading)(f), (*reading)(f).gather) }

// solve follows that pass. It moves the weights to the mean of their conditional, or to a draw if rng is not nil, and
// finds its covariances. It returns the terms of the log density that no block counts: their prior, and ½ ln det Σ.
func (o *readout) solve(rng *rand.Rand) (logDensity float64) {
	for i, precision := range o.covariances {
		o.each(i, func(k int, _ *float64, prior float64) {
			for j := range k + 1 {
				precision.Data[j*o.width+k] = o.scale[i] * o.gramAt(i, j, k)
			}
			precision.Data[k*o.width+k] += prior
		})
		floats.ScaleTo(o.step, o.scale[i], o.total.cross[i*o.width:][:o.width])
		precision.Factor()
		precision.Forward(o.step)
		for k := 0; rng != nil && k < o.width; k++ {
			o.step[k] += rng.NormFloat64()
		}
		precision.Backward(o.step)
		o.each(i, func(k int, w *float64, prior float64) {
			*w = o.step[k]
			logDensity -= prior * *w * *w / 2
		})
		logDensity -= precision.LogDet() / 2
		precision.Invert()
	}
	return logDensity
}

// readoutBlock is what the doubt about the weights does to a block's rows.
type readoutBlock struct {
	spread lanes // xᵀ·Σ·x, by target
	drag   lanes // the gradient that this gives x: −Σ p·Σ·x, over the targets
	term   lanes
}

func (r *readoutBlock) fill(o *readout, b *block) {
	if r.drag == nil {
		allocate(o.width, &r.drag, &r.term)
		allocate(o.targets, &r.spread)
	}
	y, x := &b.layers[Data].nodes[Value], b.gathering.x[:o.width]
	for _, e := range y.parents {
		copy(x[e.offset:], e.from.output)
	}
	clear(r.spread)
	clear(r.drag)
	for i, covariance := range o.covariances {
		clear(r.term)
		vec.Apply(r.term, covariance.Panel(0), x)
		vec.SumProducts(&r.spread[i], x, r.term)
		vec.Scale(r.term, r.term, &y.precision[i])
		vec.Sub(r.drag, r.drag, r.term)
	}
}
