package explain

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// ColumnSD is the standard deviation of a column's observed cells or, if it has windows, that of its latent value.
func ColumnSD(n *engine.Network, i int) float64 {
	if n.Data()[i].Windowed() {
		_, whole := latentVariances(manageable(n, nil), i)
		return math.Sqrt(whole)
	}
	return stat.PopStdDev(n.Node(engine.Data, i, engine.Value).Mean, seenRows(n, i))
}

// seenRows has 1 for each row in which a column has a cell, and otherwise 0.
func seenRows(n *engine.Network, i int) []float64 {
	seen := make([]float64, n.Rows())
	for t := range seen {
		if n.Data()[i].Seen(t) {
			seen[t] = 1
		}
	}
	return seen
}

// varianceAbout is that of a column's cells about some means, with the doubt about any that lie in windows.
func varianceAbout(n *engine.Network, i int, means []float64) float64 {
	cells, seen := n.Node(engine.Data, i, engine.Value), seenRows(n, i)
	variance := stat.PopVariance(floats.SubTo(make([]float64, len(means)), cells.Mean, means), seen)
	if n.Data()[i].Windowed() {
		variance += stat.Mean(cells.Var, seen)
	}
	return variance
}

// latentVariances gives that of the signal in a column with windows, with the doubt about its sources, and that of the whole latent value.
//
// The signal and the noise add up to too little in a sample, whose spare sources and wandering variances average out.
// The cells show too little under q, where they do not share in the doubt about their sources. So the larger counts.
func latentVariances(n *engine.Network, i int) (signal, whole float64) {
	signal = stat.PopVariance(n.Signal(engine.Data, i, engine.Value, n.Outputs()), nil)
	for _, l := range n.Hidden() {
		if link := n.Link(l, engine.Data, engine.Value); link != nil {
			for j, w := range link.Weights[i] {
				spread := n.OutputSpread(l, j)
				signal += w.Mean * w.Mean * (spread*spread - stat.PopVariance(n.Output(l, j).Mean, nil))
			}
		}
	}
	noise := stat.Mean(variances(n.LogPrecision(engine.Data, i).Mean), nil)
	return signal, max(signal+noise, varianceAbout(n, i, make([]float64, n.Rows())))
}
