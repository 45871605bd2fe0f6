package mcmc

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// align reorders and flips a chain's units to match those of a reference. The posterior
// and the sampler are blind to both, so the chain goes on as it would have.
func align(chain, reference *engine.Network) {
	for l := 1; l < len(chain.Layers); l++ { // upwards, so that a layer's children are aligned already
		linear := chain.Layers[l].Plan.Linear
		own, wanted := outgoing(chain, l), outgoing(reference, l)
		type match struct {
			unit, place int
			cosine      float64
		}
		var matches []match
		for j := range own {
			for k := range wanted {
				cosine := floats.Dot(own[j], wanted[k])
				if linear {
					cosine = math.Abs(cosine)
				}
				matches = append(matches, match{j, k, cosine})
			}
		}
		slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.cosine, a.cosine) })
		order := slices.Repeat([]int{-1}, len(own))
		for _, m := range matches {
			if order[m.place] < 0 && !slices.Contains(order, m.unit) {
				order[m.place] = m.unit
			}
		}
		chain.Arrange(l, order)
		for k, j := range order {
			agreement := floats.Dot(own[j], wanted[k])
			if !linear { // the weights out of a gauss unit do not know its sign
				agreement = floats.Dot(chain.Node(l, k, engine.Value).Mean, reference.Node(l, k, engine.Value).Mean)
			}
			if agreement < 0 {
				chain.Flip(l, k)
			}
		}
	}
}

// outgoing gives the direction of the weights out of each unit of a layer.
func outgoing(n *engine.Network, l int) [][]float64 {
	directions := make([][]float64, n.Layers[l].Size())
	for _, link := range n.LinksFrom(l) {
		for _, row := range link.Weights {
			for j, w := range row {
				directions[j] = append(directions[j], w.Mean)
			}
		}
	}
	for _, d := range directions {
		floats.Scale(1/max(floats.Norm(d, 2), 1e-300), d)
	}
	return directions
}
