package search

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Swells reports whether a network's noise follows the sources of its means by enough to matter.
func Swells(n *engine.Network) bool {
	const slight = 0.002 // nats a cell
	return Swelling(n) > slight
}

// Swelling is about how many nats a cell a network gains by letting the data's noise follow the sources of their means.
// To know a log variance that itself has the variance v gains v/4.
func Swelling(n *engine.Network) (gain float64) {
	for _, l := range n.Hidden() {
		link := n.Link(l, engine.Data, engine.Variance)
		if link == nil || link.Empty() || !feedsDataLinearly(n, l) {
			continue
		}
		sources := outputsOf(n, l)
		for _, row := range link.Weights {
			gain += stat.PopVariance(combine(sources, meansOf(row)), nil) / 4 / float64(len(link.Weights))
		}
	}
	return gain
}

// startSwell starts a new link from linear sources to the data's variance neurons, which sweeps would grow only slowly from 0.
func startSwell(n *engine.Network, link *engine.Link) {
	if n.Rows() < n.Layers[link.From].Size() {
		return
	}
	sources := outputsOf(n, link.From)
	var factors mat.QR
	factors.Factorize(sources)
	regress := func(y []float64) []float64 {
		var slopes mat.VecDense
		if factors.SolveVecTo(&slopes, false, mat.NewVecDense(len(y), y)) != nil {
			return make([]float64, sources.RawMatrix().Cols)
		}
		return slopes.RawVector().Data
	}
	for i, slopes := range missedSlopes(n, sources, regress) {
		addToMeans(link.Weights[i], 1, slopes)
		floats.Add(n.Node(engine.Data, i, engine.Variance).Mean, combine(sources, slopes))
	}
	// Sources of variance may have stood in for the link. Each hands over the part of itself that the sources predict.
	for _, l := range n.Hidden() {
		old := n.Link(l, engine.Data, engine.Variance)
		for j := 0; old != nil && feedsVariancesLinearly(n, l) && !feedsDataLinearly(n, l) && j < n.Layers[l].Size(); j++ {
			values := n.Node(l, j, engine.Value).Mean
			slopes := regress(values)
			floats.Sub(values, combine(sources, slopes))
			for i, row := range link.Weights {
				addToMeans(row, old.Weights[i][j].Mean, slopes)
			}
		}
	}
}

// missedSlopes regresses on the sources what the cells say of each variance neuron beyond its parents, and shrinks all the slopes by what
// chance would give. A cell lends its neuron the precision ½, so one with the prior precision τ has moved 1/(1 + 2τ) of that way.
func missedSlopes(n *engine.Network, sources *mat.Dense, regress func([]float64) []float64) (slopes [][]float64) {
	const margin = 3 // standard deviations of a χ²
	outputs, evidence := n.Outputs(), 0.0
	for i, column := range n.Modelled() {
		said := n.Expected(engine.Data, i, engine.Variance, n.Rows(), outputs)
		neuron, precisions, seen := n.Node(engine.Data, i, engine.Variance).Mean, n.Precisions(engine.Data, i, engine.Variance), 0.0
		for t := range said {
			if said[t] = (neuron[t] - said[t]) * (1 + 2*precisions[t]); column.Seen(t) {
				seen++
			} else {
				said[t] = 0
			}
		}
		slopes = append(slopes, regress(said))
		if whole := stat.PopVariance(said, nil); whole > 0 {
			evidence += float64(n.Rows()) * stat.PopVariance(combine(sources, slopes[i]), nil) / whole
			floats.Scale(float64(n.Rows())/seen, slopes[i])
		}
	}
	count := float64(len(slopes) * sources.RawMatrix().Cols)
	for _, row := range slopes {
		floats.Scale(max(1-(count+margin*math.Sqrt(2*count))/evidence, 0), row)
	}
	return slopes
}

func outputsOf(n *engine.Network, l int) *mat.Dense {
	outputs := mat.NewDense(n.Rows(), n.Layers[l].Size(), nil)
	for j := range n.Layers[l].Size() {
		outputs.SetCol(j, n.Output(l, j).Mean)
	}
	return outputs
}

func combine(columns *mat.Dense, weights []float64) []float64 {
	var sum mat.VecDense
	sum.MulVec(columns, mat.NewVecDense(len(weights), weights))
	return sum.RawVector().Data
}

func meansOf(weights []engine.Weight) (means []float64) {
	for _, w := range weights {
		means = append(means, w.Mean)
	}
	return means
}

func addToMeans(weights []engine.Weight, factor float64, steps []float64) {
	for j, step := range steps {
		weights[j].Mean += factor * step
	}
}
