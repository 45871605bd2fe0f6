package engine

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/hamilton"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Footprint estimates the bytes that a network with every declared unit needs:
// for the latent state of its rows, and for a runner on the given number of threads.
func Footprint(a Architecture, rows, threads int) (state, runner float64) {
	n, widest := empty(a), 0
	shards := shardCount((rows + vec.Width - 1) / vec.Width)
	for l, layer := range n.Layers {
		units, perUnit := float64(layer.Plan.Units), 2*len(layer.Parts())
		if !layer.Plan.Hidden() {
			perUnit -= 2
		}
		if n.hasSites(l) {
			perUnit++
		}
		if layer.heavyTailed() {
			perUnit++
		}
		if layer.Plan.Persistent {
			perUnit += 2
			runner += 8 * 3 * float64(rows) * units // what its track's rows emit
		}
		if lags := layer.Plan.Lags; lags > 0 { // the band with four vectors, and the sums of the regression and of the expansion
			window := layer.Plan.Units * (lags + 1)
			widest = max(widest, window)
			runner += 8 * units * (float64(rows)*float64(window+4) + 2*float64(vec.Pairs(window)*shards))
		}
		for _, link := range a.Links {
			if from := a.Layers[link.From]; link.To == l && layer.Plan.Kind == Gauss && from.Lags > 0 { // the trail
				runner += 8 * float64(rows) * (units*float64(from.Units+2) + float64(from.Units))
			}
		}
		state += 8 * float64(rows) * units * float64(perUnit)
		for _, part := range layer.Parts() {
			width := 1
			for _, link := range a.Links {
				if link.To == l && link.Part == part {
					width += a.Layers[link.From].Units
				}
			}
			widest = max(widest, width)
			runner += 8 * units * float64(vec.Pairs(width)) * float64(shards+2) // the shards, their total and the pairs of weights
		}
	}
	const packedPerWorker = 5
	return state, runner + 8*vec.Width*packedPerWorker*float64(vec.Pairs(widest)*min(threads, shards))
}

// Work estimates the arithmetic in one sweep, in multiply-adds. Budgets that follow it
// are the same on every machine.
func (n *Network) Work() float64 {
	const perNode = 800
	work := 0.0
	w := newWiring(n)
	for _, r := range slices.Concat(w.ridges, w.laggedRidges) {
		if r != nil {
			k, lags := float64(r.feed.sources), float64(n.Layers[r.feed.From].Plan.Lags)
			work += 2*math.Pow(k+float64(len(r.feed.Weights)), 3) + 4*k*k*k*lags*(lags+2)
		}
	}
	for _, r := range w.all {
		work += float64(r.targets * (perNode + vec.Pairs(r.width)))
		for _, m := range r.inputs {
			if m.linear {
				work += float64(2 * r.targets * vec.Pairs(m.sources))
			}
		}
	}
	for _, layer := range n.Layers {
		k := float64(layer.Size())
		work += layer.Plan.Kind.work(k)
		if lags := float64(layer.Plan.Lags); lags > 0 {
			work += k * (perNode + 4*k*k*(lags+1)*(lags+1))
		}
		if layer.Plan.Persistent {
			work += 2 * perNode * k
		}
	}
	return work * float64(n.rows)
}

// WorkOn is [Network.Work] for some rows that have yet to be attached.
func (p *Parameters) WorkOn(rows int, data []Column) float64 {
	return bare(p, Variational, rows, data).Work()
}

// flying is about the number of parameters that a Hamiltonian move has.
func (n *Network) flying() (parameters float64) {
	for _, link := range n.allLinks() {
		parameters += float64(len(link.Weights) * len(link.Tree.Sub))
	}
	for _, layer := range n.Layers {
		parameters += float64(layer.Size() + len(layer.Drift.Sub))
	}
	return parameters
}

// FlightFootprint estimates the bytes that those moves add to a chain whose rows have a state of so many.
func (n *Network) FlightFootprint(state float64) float64 {
	const states, matrices = 7, 7 // positions, momenta, gradients and soundings; the mass, its factor and a survey's workspace
	return float64(len(newWiring(n).integrable())) * (states*state + 8*matrices*n.flying()*n.flying())
}

// FlightWork is [Network.Work] for a step of a Hamiltonian move, and for a survey of the curvature.
func (n *Network) FlightWork() (step, survey float64) {
	const eigen = 50 // for the cube of a matrix's size, since its eigenvectors are not found in lanes
	parameters, gradient := n.flying(), n.Work()/4
	w := newWiring(n)
	if data := w.regressions[Data][Value]; n.readsOut() { // one more pass, and a covariance for each column
		gradient = 1.5*gradient + float64(data.targets*data.width*data.width)*float64(2*n.rows+data.width)
	}
	if main := w.mainSources(); n.Layers[main].Plan.Lags > 0 { // its band is factored and inverted, and not in lanes
		gradient *= 3
	}
	square := parameters * parameters
	return float64(hamilton.Stages) * (gradient + 8*square), parameters * (gradient + eigen*square)
}
