package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// haunts are where the hidden units were in the fitted rows: their innovations by layer and unit, through the rows for one draw after another.
//
// A curve is learnt only where its sources have been, and they can gather in clusters that their prior knows nothing of. Rows from
// that prior would then lie on the parts of the curve between. So a simulated row stays near a fitted one, as under a kernel density estimate.
type haunts [][][]float64

// newHaunts gives nil for a network that needs none. In time, the rows before lead a source to where it goes.
func newHaunts(n *Network) (h haunts) {
	if n.Curved() && !n.Timed() {
		for _, size := range n.Sizes() {
			h = append(h, make([][]float64, size))
		}
	}
	return h
}

// record adds the rows of a chain, which has the given outputs.
func (h haunts) record(chain *Network, outputs [][][]float64) {
	for l := range h {
		for j := 0; chain.Layers[l].Plan.Hidden() && j < len(h[l]); j++ {
			expected := chain.Expected(l, j, Value, chain.rows, outputs)
			h[l][j] = append(h[l][j], floats.SubTo(expected, chain.Node(l, j, Value).Mean, expected)...)
		}
	}
}

// attract mixes a layer's fresh innovations with those at some places among so many fitted rows. The fresh ones take a row as far as the nearest
// few others lie, in this layer and those above. The others shrink to make room for them (Liu and West, 2001), so innovations that follow their prior still do.
func (h haunts) attract(n *Network, l int, origins []int, fitted int, outputs [][][]float64) {
	if h == nil || !n.Layers[l].Plan.Hidden() {
		return
	}
	size := 0
	for _, above := range n.Hidden() {
		if above >= l {
			size += len(h[above])
		}
	}
	fresh := min(3*math.Pow(float64(fitted), -1/float64(size)), 1)
	kept := math.Sqrt(1 - fresh*fresh)
	for j, innovations := range h[l] {
		values := n.Node(l, j, Value).Mean
		for t, expected := range n.Expected(l, j, Value, n.rows, outputs) {
			values[t] = expected + fresh*(values[t]-expected) + kept*innovations[origins[t]]
		}
	}
}
