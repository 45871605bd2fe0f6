package mcmc

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Quantity is a property of a column that does not depend on the order, signs or rotation of the sources.
type Quantity struct {
	Kind   Kind
	Column int
}

// Kind is what a Quantity measures. All are taken over the same evenly spaced rows.
type Kind int

// The kinds.
const (
	Signal     Kind = iota // the standard deviation of the column without its noise
	Noise                  // the geometric mean of the standard deviation of its noise
	Volatility             // the standard deviation of the logarithm of that, where it has variance neurons
)

func quantities(n *engine.Network) []Quantity {
	var all []Quantity
	for i := range n.Layers[0].Size() {
		all = append(all, Quantity{Signal, i}, Quantity{Noise, i})
		if n.Layers[0].Plan.VarianceNeurons {
			all = append(all, Quantity{Volatility, i})
		}
	}
	return all
}

// measure gives the quantities of a chain's present state.
func measure(n *engine.Network) []float64 {
	const mostRows = 256
	rows := min(n.Rows(), mostRows)
	sample := func(x []float64) []float64 {
		picked := make([]float64, rows)
		for k := range picked {
			picked[k] = x[k*len(x)/rows]
		}
		return picked
	}
	outputs := make([][][]float64, len(n.Layers))
	for l := 1; l < len(outputs); l++ {
		for j := range n.Layers[l].Size() {
			output := sample(n.Node(l, j, engine.Value).Mean)
			if !n.Layers[l].Plan.Linear {
				for k, s := range output {
					output[k] = math.Exp(-s * s)
				}
			}
			outputs[l] = append(outputs[l], output)
		}
	}
	var values []float64
	for i, noise := range n.Layers[0].Noise.Sub {
		values = append(values, stat.PopStdDev(n.Expected(0, i, engine.Value, rows, outputs), nil))
		if !n.Layers[0].Plan.VarianceNeurons {
			values = append(values, math.Exp(-noise.Log/2))
			continue
		}
		mean, sd := stat.PopMeanStdDev(sample(n.Node(0, i, engine.Variance).Mean), nil)
		values = append(values, math.Exp(-mean/2), sd/2)
	}
	return values
}
