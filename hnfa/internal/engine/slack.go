package engine

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// WindowSlack says how far windows are from exact values: it is the variance that they leave to
// a cell, as a fraction of its noise's, averaged over the column in which that is greatest.
func (n *Network) WindowSlack() (greatest float64) {
	for i, c := range n.Modelled() {
		if !c.Windowed() {
			continue
		}
		slack, cells, variance := 0.0, 0.0, n.Node(Data, i, Value).Var
		for t, precision := range n.Precisions(Data, i, Value) {
			if c.Seen(t) {
				cells++
			}
			if c.lower[t] < c.upper[t] {
				slack += precision * variance[t]
			}
		}
		greatest = max(greatest, slack/cells)
	}
	return greatest
}

// Exact is the number of exact values that would say as much of a column's mean as its cells do. One in a window counts for 1 − p·Var s.
//
// Where the noise is small, q can leave every cell far from the ends of its window, as if none said anything. But windows that
// hold the share r of a column's variance say at least as much as values with a further noise of the variance (1 − r)/r.
func (n *Network) Exact(column int) float64 {
	c, variance := n.data[column], n.Node(Data, column, Value).Var
	var places []float64
	for t := range n.rows {
		if c.Seen(t) {
			places = append(places, c.centre[t])
		}
	}
	held, cells, least := stat.PopVariance(places, nil), 0.0, 0.0
	for t, precision := range n.Precisions(Data, column, Value) {
		if c.Windowed() && c.lower[t] < c.upper[t] {
			cells, least = cells+max(1-precision*variance[t], 0), least+held/(held+precision*max(1-held, 0))
		} else if c.Seen(t) {
			cells, least = cells+1, least+1
		}
	}
	return max(cells, least)
}

// Respread gives the weights into columns with windows the variances that q has for them in the rows of a sample's summary.
// Those that they had are of no use there, since the sampler can bring a source to life, or find another latent scale.
func (n *Network) Respread(sample *Network) {
	for i, c := range n.Modelled() {
		if !c.Windowed() {
			continue
		}
		precisions := sample.Precisions(Data, i, Value)
		for _, link := range n.Links {
			for j := 0; link.To == Data && link.Part == Value && j < len(link.Tree.Sub); j++ {
				curvature := floats.Sum(precisions)
				if link.From != Constant {
					x := sample.Output(link.From, j)
					curvature = 0
					for t, p := range precisions {
						curvature += p * (x.Mean[t]*x.Mean[t] + x.Var[t])
					}
				}
				link.Weights[i][j].Var = 1 / (curvature + n.priorPrecision(link, i, j))
			}
		}
	}
}
