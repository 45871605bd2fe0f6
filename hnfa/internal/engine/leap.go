package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A source with lags can keep still for long and then leap, as a setpoint does. If rows that are inferred afresh start
// with its usual innovations, it is too stiff to follow. The noise then takes up the leap, and the source never catches up.

// farOut is a number of standard deviations.
const farOut = 3

// expectLeaps starts those innovations as large as their variance neurons can make them from one row to the next.
func (n *Network) expectLeaps() {
	for l, layer := range n.Layers {
		for j := 0; layer.Plan.Lags > 0 && layer.Plan.VarianceNeurons && j < layer.Size(); j++ {
			variance := 1 / layer.Noise.Sub[j].Mean
			for _, from := range n.Hidden() {
				if link := n.Link(from, l, Variance); link != nil {
					for _, w := range link.Weights[j] {
						variance += w.Mean * w.Mean
					}
				}
			}
			floats.AddConst(-farOut*math.Sqrt(variance), n.units[l][j].nodes[Variance].Mean)
		}
	}
}

// keepLeaps makes a row's innovations usual again, but for those that it shows beyond doubt.
// The others would pass for as large as the doubt about them, and draw the slow parts after that.
func (s *sourceFilter) keepLeaps(row int) {
	for j, u := range s.net.units[s.layer] {
		node, at := u.nodes[Value], row*s.k+j
		if innovation := node.Mean[row] - s.parent[at] - s.carried[at]; innovation*innovation < farOut*farOut*node.Var[row] {
			s.carried[at], node.Var[row] = s.carried[at]+innovation, 1
		}
	}
}
