package explain

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A Follower is a source of variance that mostly goes with a source of the data's values, though the model has them independent.
type Follower struct {
	Layer, Unit     int
	OfLayer, OfUnit int
	Correlation     float64
}

// Followers lists those whose correlation is beyond chance. Series that change slowly have few independent rows, by Bartlett's formula.
func Followers(n *engine.Network) (all []Follower) {
	const mostly, standardErrors = 0.5, 4 // of its variance
	of := n.Counted()
	if of == engine.Data {
		return nil
	}
	n = manageable(n, nil)
	outputs, rows := n.Outputs(), n.Rows()
	memory := func(x []float64) float64 { return max(stat.Correlation(x[1:], x[:rows-1], nil), 0) }
	for _, l := range n.Hidden() {
		if n.Layers[l].Plan.Kind != engine.Linear || n.Link(l, engine.Data, engine.Value) != nil || n.Link(l, engine.Data, engine.Variance) == nil {
			continue
		}
		for j, variance := range outputs[l] {
			for k, value := range outputs[of] {
				r, both := stat.Correlation(variance, value, nil), memory(variance)*memory(value)
				if r*r > mostly && math.Abs(math.Atanh(r))*math.Sqrt(float64(rows)*(1-both)/(1+both)) > standardErrors {
					all = append(all, Follower{l, j, of, k, r})
				}
			}
		}
	}
	return all
}
