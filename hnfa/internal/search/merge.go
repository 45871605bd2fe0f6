package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// patterns gives the weights out of each unit, each in units of its child's noise.
func patterns(n *engine.Network, l int) [][]float64 {
	all := make([][]float64, n.Layers[l].Size())
	for _, link := range n.LinksFrom(l) {
		for i, row := range link.Weights {
			scale := math.Sqrt(stat.Mean(n.Precisions(link.To, i, link.Part), nil))
			for j, w := range row {
				all[j] = append(all[j], scale*w.Mean)
			}
		}
	}
	return all
}

// merge tries to replace by one unit the pairs that are most alike, in their weights or in their outputs.
func (s *Search) merge(l int) bool {
	const alike, mostTries = 0.5, 3
	if s.Net.Layers[l].Plan.KeepAll {
		return false
	}
	weights, outputs := patterns(s.Net, l), s.Net.Outputs()[l]
	type pair struct {
		a, b     int
		likeness float64
	}
	var pairs []pair
	for a := range weights {
		for b := range a {
			cosine := floats.Dot(weights[a], weights[b]) / floats.Norm(weights[a], 2) / floats.Norm(weights[b], 2)
			if likeness := max(math.Abs(cosine), math.Abs(stat.Correlation(outputs[a], outputs[b], nil))); likeness > alike {
				pairs = append(pairs, pair{a, b, likeness})
			}
		}
	}
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(q.likeness, p.likeness) })
	strength := strengths(s.Net, l)
	for _, p := range pairs[:min(len(pairs), mostTries)] {
		if strength[p.a] < strength[p.b] {
			p.a, p.b = p.b, p.a
		}
		// The stronger unit takes on the part of the weaker that lies along its own weights.
		sum := slices.Clone(outputs[p.a])
		floats.AddScaled(sum, floats.Dot(weights[p.a], weights[p.b])/floats.Dot(weights[p.a], weights[p.a]), outputs[p.b])
		merged := gaussSeed(sum)
		if s.try(move{kind: "merge", layer: l, hold: 3, patience: 60, edit: func(n *engine.Network) {
			n.SetValues(l, p.a, merged.means, merged.variance)
			n.RemoveUnits(l, p.b)
		}}) {
			return true
		}
	}
	return false
}
