package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// split tries two units in place of one that carries two patterns. Such a unit is betrayed by
// its children's residuals, which then vary together, in one direction, in the rows where it is active.
func (s *Search) split(l int) bool {
	const mostTries = 2
	if s.room(l) == 0 || s.Net.Layers[l].Size() == 0 {
		return false
	}
	var residuals [][]float64
	for _, signal := range signals(s.Net, l) {
		r := standardised(s.Net, signal)
		floats.Scale(1/max(stat.PopStdDev(r, nil), 1e-12), r)
		residuals = append(residuals, r)
	}
	if len(residuals) == 0 {
		return false
	}
	outputs := s.Net.Outputs()[l]
	contrasts, evidence := make([][]float64, len(outputs)), make([]float64, len(outputs))
	for j, output := range outputs {
		contrasts[j], evidence[j] = leadingContrast(residuals, output)
	}
	order := ascending(evidence)
	slices.Reverse(order)
	for _, j := range order[:min(len(order), mostTries)] {
		var halves [2]seed
		for k, sign := range []float64{1, -1} {
			half, least := slices.Clone(outputs[j]), floats.Min(outputs[j])
			for t, c := range contrasts[j] {
				half[t] = (half[t] - least) * (1 + math.Tanh(sign*c))
			}
			halves[k] = gaussSeed(half)
		}
		if s.try(move{kind: "split", layer: l, hold: 10, patience: 80, edit: func(n *engine.Network) {
			n.SetValues(l, j, halves[0].means, halves[0].variance)
			plant(n, l, halves[1:])
		}}) {
			return true
		}
	}
	return false
}

// leadingContrast finds, by power iteration, the first principal component of residuals over rows weighted
// by an activation. It gives its scores, of unit variance there, and how far it stands out from chance.
func leadingContrast(residuals [][]float64, activation []float64) (scores []float64, evidence float64) {
	weights := slices.Clone(activation)
	floats.AddConst(-floats.Min(weights), weights)
	floats.Scale(1/max(floats.Sum(weights), 1e-300), weights)
	scores = slices.Clone(residuals[0])
	weighted, variance := make([]float64, len(scores)), 0.0
	for range 15 {
		floats.AddConst(-floats.Dot(weights, scores), scores)
		floats.MulTo(weighted, weights, scores)
		clear(scores)
		norm := 0.0
		for _, r := range residuals {
			loading := floats.Dot(weighted, r)
			floats.AddScaled(scores, loading, r)
			norm = math.Hypot(norm, loading)
		}
		floats.Scale(1/max(norm, 1e-300), scores)
		variance = stat.PopVariance(scores, weights)
	}
	floats.AddConst(-floats.Dot(weights, scores), scores)
	floats.Scale(1/math.Sqrt(max(variance, 1e-300)), scores)
	// Among p independent variables over n rows, the largest variance is about (1 + √(p/n))².
	chance := 1 + math.Sqrt(float64(len(residuals))*floats.Dot(weights, weights))
	return scores, variance / (chance * chance)
}
