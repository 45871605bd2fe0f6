package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A Descent sweeps a network with Nesterov's momentum: each sweep starts further along the direction
// of the last. One that then fails to lower the cost is undone, and the momentum starts again.
type Descent struct {
	*Runner
	previous *Network
	streak   int // sweeps since the momentum started
}

// NewDescent prepares to sweep a network, as [NewRunner] does.
func NewDescent(n *Network, threads int) *Descent {
	return &Descent{Runner: NewRunner(n, threads), previous: n.Clone()}
}

// Step makes one sweep from a state of the given cost, and returns the cost of the state that it leaves.
// If even a plain sweep gives no finite cost, it leaves the network as it was, and reports that.
func (d *Descent) Step(before float64) (after float64, finite bool) {
	d.net.extrapolate(d.previous, float64(d.streak)/float64(d.streak+3))
	plain := d.streak == 0
	if !plain {
		d.hasten()
	}
	if cost := d.Sweep(); math.Abs(cost) <= math.MaxFloat64 && (plain || cost <= before) {
		d.streak++
		return cost, true
	}
	d.net.restore(d.previous)
	d.streak, d.fresh = 0, false
	return before, !plain
}

// extrapolate moves the network on by the fraction momentum of the way that it has come
// from previous, a clone, and leaves in previous the state that it moved from.
// Means move in a straight line and precisions in their logarithms.
func (n *Network) extrapolate(previous *Network, momentum float64) {
	for l, layer := range n.Layers {
		before := previous.Layers[l]
		layer.Noise.extrapolate(&before.Noise, momentum)
		layer.Adjust.extrapolate(&before.Adjust, momentum)
		layer.Opening.extrapolate(&before.Opening, momentum)
		layer.Drift.extrapolate(&before.Drift, momentum)
		for j := range n.units[l] {
			u, old := &n.units[l][j], &previous.units[l][j]
			for part, node := range u.nodes {
				extrapolateRows(node.Mean, old.nodes[part].Mean, momentum)
				copy(old.nodes[part].Var, node.Var)
			}
			extrapolateRows(u.slow.Mean, old.slow.Mean, momentum)
			copy(old.slow.Var, u.slow.Var)
			copy(old.site, u.site)
			copy(old.tail, u.tail)
		}
	}
	earlier := previous.allLinks()
	for k, link := range n.allLinks() {
		before := earlier[k]
		link.Tree.extrapolate(&before.Tree, momentum)
		for i, row := range link.Weights {
			for j, w := range row {
				row[j].Mean += momentum * (w.Mean - before.Weights[i][j].Mean)
				before.Weights[i][j] = w
			}
		}
	}
}

// longestStride limits an extrapolation: a longer move was a jump to another mode, not a trend.
const longestStride = 0.3

func extrapolateRows(now, before []float64, momentum float64) {
	x, old := vec.View(now), vec.View(before)
	var work [16]vec.Lanes
	for len(x) > 0 {
		n := min(len(x), len(work))
		stride := work[:n]
		vec.Sub(stride, x[:n], old[:n])
		vec.Clamp(stride, stride, -longestStride, longestStride)
		copy(old, x[:n])
		vec.AddScaled(x[:n], momentum, stride)
		x, old = x[n:], old[n:]
	}
}

func (t *Tree) extrapolate(before *Tree, momentum float64) {
	step := func(now, old *Precision) {
		stride := min(max(now.Log-old.Log, -longestStride), longestStride)
		*old = *now
		if stride != 0 {
			*now = now.scaled(math.Exp(momentum * stride))
		}
	}
	step(&t.Group, &before.Group)
	for j := range t.Sub {
		step(&t.Sub[j], &before.Sub[j])
	}
}
