package mcmc

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// align reorders and flips a chain's units so that their outputs match those of a reference. The posterior
// and the sampler are blind to both, so the chain goes on as it would have.
func align(chain, reference *engine.Network) {
	const mostRows = 1024
	rows := engine.Spaced(chain.Rows(), mostRows)
	some, same := chain.Pick(rows), reference.Pick(rows)
	for _, l := range chain.Hidden() {
		linear := chain.Layers[l].Plan.Kind == engine.Linear
		own, wanted := directions(some, l), directions(same, l)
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
			if floats.Dot(some.Node(l, j, engine.Value).Mean, same.Node(l, k, engine.Value).Mean) < 0 {
				chain.Flip(l, k)
			}
		}
	}
}

// directions gives the outputs of each unit of a layer, centred and of unit length.
func directions(n *engine.Network, l int) [][]float64 {
	all := make([][]float64, n.Layers[l].Size())
	for j := range all {
		d := slices.Clone(n.Output(l, j).Mean)
		floats.AddConst(-stat.Mean(d, nil), d)
		floats.Scale(1/max(floats.Norm(d, 2), 1e-300), d)
		all[j] = d
	}
	return all
}
