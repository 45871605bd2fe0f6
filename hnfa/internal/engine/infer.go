package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Infer finds the nodes of rows that have just been attached, with the parameters held, and returns each row's cost.
// Before each sweep it asks more, with the number of sweeps so far and the fall in the cost, in nats a cell,
// that the last one brought.
func Infer(n *Network, threads int, more func(sweeps int, fall float64) bool) []float64 {
	if n.swelling() && !n.Curved() {
		n.startSwelling(threads)
	}
	n.expectLeaps()
	r := NewRunner(n, threads)
	r.anneal(func(blur *annealing) {
		if t := r.lagged[r.forecaster]; t != nil {
			r.improveTogether([]track{t}, emitting{held: blur.held, ceiling: blur.ceiling})
		}
	})
	return r.refine(more)
}

// Refine is [Infer] for rows whose values have been put where they should start.
func Refine(n *Network, threads int, more func(sweeps int, fall float64) bool) []float64 {
	return NewRunner(n, threads).refine(more)
}

func (r *Runner) refine(more func(sweeps int, fall float64) bool) []float64 {
	n := r.net
	p := &pricing{costs: n.filled(math.Inf(1))}
	costs, last := p.costs[:n.rows], make([]float64, n.rows)
	whole := math.Inf(1)
	for sweeps, fall := 0, math.Inf(1); more(sweeps, fall/float64(n.rows*len(n.Modelled()))); sweeps++ {
		copy(last, costs)
		r.improveTracks(emitting{})
		r.runSafely(p, last)
		fall = 0
		for t, cost := range costs {
			if cost < last[t] { // a wild row must not drown the progress of the others
				fall += min(last[t]-cost, 1)
			}
		}
		if n.Timed() { // cost passes between neighbours, so only the whole tells
			now := floats.Sum(p.costs)
			for _, t := range r.tracks {
				now += t.cost()
			}
			fall, whole = whole-now, now
		}
	}
	return costs
}

// anneal brings rows that start at their priors near to a good optimum. Gauss units give a row many, and a sharp
// likelihood would hold it in the nearest; so it blurs every value, and takes the blur away by degrees.
// At each degree, alongTime moves what the blocks cannot.
func (r *Runner) anneal(alongTime func(*annealing)) {
	sharpest, p := 0.0, &annealing{}
	for l, layer := range r.net.Layers {
		if slices.ContainsFunc(r.readers[l], func(m *matrix) bool { return m.joint }) { // sources of variance would undo the blur
			p.held = append(p.held, l)
		}
		for i := range layer.Size() {
			sharpest = max(sharpest, min(math.Exp(r.net.level(l, i)), 1e8))
		}
	}
	for p.ceiling = 3; r.net.Curved() && p.ceiling < sharpest; p.ceiling *= 2 {
		alongTime(p)
		r.run(p)
	}
}

// Signal gives the variational posterior of each column without its noise, A·x. It does not change the network.
func Signal(n *Network, threads int) []Node {
	signal := make([]Node, len(n.Modelled()))
	for i := range signal {
		signal[i] = Node{n.filled(0), n.filled(0)}
	}
	if n.Timed() { // the covariances along time are not kept, and finding them moves the means
		n = n.Clone()
	}
	r := NewRunner(n, threads)
	r.improveTracks(emitting{})
	r.run(&denoising{signal})
	for i, node := range signal {
		signal[i] = n.cut(node)
	}
	return signal
}

// RowCosts gives a bound on minus the log density of each row's cells. It does not change the network.
// Under time that is no density: see [Filter].
func RowCosts(n *Network, threads int) []float64 {
	costs := n.filled(0)
	NewRunner(n, threads).run(&pricing{costs: costs, dry: true})
	return costs[:n.rows]
}
