package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/factor"
)

// centre tries to take a layer of variance sources to a mean of 0. They get there only slowly
// otherwise, since the linear sources that they feed must change their scale on the way.
func (s *Search) centre(l int) bool {
	const offCentre = 0.05
	if s.Net.Layers[l].Plan.Lags > 0 { // sources that wander need not average 0
		return false
	}
	if !slices.ContainsFunc(s.Net.Outputs()[l], func(x []float64) bool { return math.Abs(stat.Mean(x, nil)) > offCentre }) {
		return false
	}
	return s.try(move{kind: "centre", layer: l, patience: 3, edit: func(n *engine.Network) { n.Centre(l) }})
}

// rotate tries the rotation of a linear layer that makes its sources least Gaussian. Sweeps turn the sources
// too, and where they have done as well, the race would be a long tie.
func (s *Search) rotate(l int) bool {
	if s.Net.Layers[l].Plan.Lags > 0 || s.halted() { // each sweep turns these well enough, and sweeps are dear
		return false
	}
	const promising = 0.01 // nats a row
	sources := whitened(s.Net.Innovations(l))
	rotation := factor.Independent(sources, s.rng)
	return factor.Unmixing(sources, rotation) > promising && s.try(move{kind: "rotate", layer: l, patience: 60, edit: func(n *engine.Network) { n.Rotate(l, rotation) }})
}

func whitened(outputs [][]float64) [][]float64 {
	white := make([][]float64, len(outputs))
	for j, output := range outputs {
		mean, sd := stat.PopMeanStdDev(output, nil)
		white[j] = slices.Clone(output)
		floats.AddConst(-mean, white[j])
		floats.Scale(1/max(sd, 1e-12), white[j])
	}
	return white
}
