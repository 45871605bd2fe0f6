package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Canonicalise settles what the model leaves free: it sorts each layer's units by their shares,
// and gives each a sign by a fixed rule.
func Canonicalise(n *engine.Network) {
	shares := Shares(n).Shares
	for _, l := range n.Hidden() {
		order := make([]int, n.Layers[l].Size())
		for j := range order {
			order[j] = j
			if orientation(n, l, j) < 0 {
				n.Flip(l, j)
			}
		}
		importance := func(j int) float64 { return shares[l][j].Means + shares[l][j].Variances }
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(importance(b), importance(a)) })
		n.Arrange(l, order)
	}
}

// orientation is positive for a unit that has the canonical sign. A gauss unit's values are then mostly
// positive. A linear source's strongest weights raise its children's means or, if it feeds none, their variances.
func orientation(n *engine.Network, l, j int) float64 {
	if n.Layers[l].Plan.Kind != engine.Linear {
		return floats.Sum(n.Node(l, j, engine.Value).Mean)
	}
	var sums [2]float64
	for _, link := range n.LinksFrom(l) {
		if sums[link.Part] != 0 { // the lowest child decides
			continue
		}
		for _, row := range link.Weights {
			sums[link.Part] += row[j].Mean * math.Abs(row[j].Mean)
		}
	}
	return cmp.Or(sums[engine.Value], -sums[engine.Variance])
}
