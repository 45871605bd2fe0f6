package engine

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A layer that walks has its dynamics in error-correction form. With the steps Δs(t) = s(t) − s(t−1),
//
//	Δs(t) ~ N(A·x + b + Π·s(t−1) + Σ_d Γ_d·Δs(t−d), exp(−u))   for d below the number of lags.
//
// Its link from the past has Π in the place of Φ_1, and Γ_d in that of Φ_(d+1). A source walks if its column of Π is held at 0:
// its level is many times its steps, and weights on that would fit what it happened to do. The others may return to a level.

// levels is the number of lags at which the weights are on values, and not on steps.
func (p *LayerPlan) levels() int {
	if p.Walk {
		return 1
	}
	return p.Lags
}

// SetWalks makes a source of a layer that walks do so, or lets it return to a level.
func (p *Parameters) SetWalks(l, j int, walks bool) {
	link, x := p.PastOf(l, Value), j*p.Layers[l].Plan.Lags
	if link.Tree.Sub[x] = link.Tree.Group; !walks {
		return
	}
	link.Tree.Sub[x] = held
	for _, row := range link.Weights {
		row[x] = Weight{Tail: 1}
	}
}

// walks reports whether a source does.
func (p *Parameters) walks(l, j int) bool {
	plan := &p.Layers[l].Plan
	return plan.Walk && p.PastOf(l, Value).Tree.Sub[j*plan.Lags].isHeld()
}

// Returns reports whether any source of a layer does not.
func (p *Parameters) Returns(l int) bool {
	return slices.ContainsFunc(Spaced(p.Layers[l].Size(), p.Layers[l].Size()), func(j int) bool { return !p.walks(l, j) })
}

// Walks reports whether any source does.
func (p *Parameters) Walks() bool {
	for l, layer := range p.Layers {
		for j := range layer.Size() {
			if p.walks(l, j) {
				return true
			}
		}
	}
	return false
}

// SuitOpenings gives each source the spread that its first rows have. One that holds levels starts far wider than any other.
func (n *Network) SuitOpenings(l int) {
	var first [][]float64
	for _, path := range n.Paths(l) {
		first = append(first, path[:min(n.Layers[l].Plan.Lags, len(path))]...)
	}
	for j := range n.Layers[l].Opening.Sub {
		variance := 1.0
		for _, values := range first {
			variance += values[j] * values[j] / float64(len(first))
		}
		n.Layers[l].Opening.Sub[j] = point(1 / variance)
	}
}

// Anchor has the sources of each layer that walks start at 0, on average over the series, and reports whether there is such a layer.
// Under q they are independent of the biases that set their level, and so seem to know a start that no cell shows. So it also
// adds to the variance of the openings many times what a source gains in a series, shared among those.
func (n *Network) Anchor() (found bool) {
	const many = 10
	for l, layer := range n.Layers {
		if !layer.Plan.Walk || layer.Size() == 0 {
			continue
		}
		paths := n.Paths(l)
		series := float64(len(paths))
		for j, tau := range layer.Opening.Sub {
			start := 0.0
			for _, path := range paths {
				start += path[0][j] / series
			}
			if n.centrable() {
				n.Lower(l, j, start)
			}
			gain := float64(n.span()) / series
			if !n.walks(l, j) {
				gain = min(gain, stat.PopVariance(n.Output(l, j).Mean[:n.rows], nil))
			}
			layer.Opening.Sub[j] = tau.scaled(1 / (1 + tau.Mean*many*gain/series))
		}
		found = true
	}
	return found
}

// origins gives openings of 0 for the layers that walk, as simulateBy takes them.
func (p *Parameters) origins() map[int][][]float64 {
	origins := map[int][][]float64{}
	for l, layer := range p.Layers {
		if layer.Plan.Walk {
			origins[l] = slices.Repeat([][]float64{make([]float64, layer.Size())}, layer.Plan.Lags)
		}
	}
	return origins
}

// A stepper changes the basis of such a layer's past, from the values at each lag to the last value and the steps before it.
type stepper struct {
	lags int
	row  lanes // workspace
}

// change does so in place, for a vector, the start of one, or several in turn.
func (s stepper) change(x lanes) {
	for j := len(x) - 1; j > 0; j-- {
		if j%s.lags > 0 {
			vec.Sub(at(x, j), at(x, j-1), at(x, j))
		}
	}
}

// changeCovariance does so for a packed covariance. Each row needs the one before it as it was, and its own place in that.
func (s stepper) changeCovariance(packed lanes) {
	for x := len(s.row) - 1; x > 0; x-- {
		row := packed[vec.Pair(x, 0):][:x+1]
		if x%s.lags > 0 {
			copy(s.row, packed[vec.Pair(x-1, 0):][:x])
			s.row[x] = row[x-1]
			vec.Sub(row, s.row[:x+1], row)
		}
		s.change(row)
	}
}

// doubtSteps adds to a tick's panel and slope what the doubt about Γ does: it is a precision on the step into the tick, and on that out of it.
func (t *laggedTrack) doubtSteps(tick int, work []float64) {
	k, panel, slope := t.Size(), t.precision.Panel(tick), t.at(t.slope, tick, tick+1)
	for ahead, neighbour := range [...]int{tick - 1, tick + 1} {
		if neighbour < 0 || neighbour == len(t.order) {
			continue
		}
		t.sumDoubts(work, max(tick, neighbour)-1, 2, t.Plan.Lags)
		for j, precision := range work {
			panel.Data[j*panel.RowStride+j] += precision
			panel.Data[j*panel.RowStride+k+j] -= float64(ahead) * precision
			slope[j] -= precision * (t.means[j][t.order[tick]] - t.means[j][t.order[neighbour]])
		}
	}
}
