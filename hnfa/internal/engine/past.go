package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/prior"
)

// This file has the parameters through which a row depends on earlier ones:
//
//	s(t) ~ N(A·x + Σ_d Φ_d·s(t−d), exp(−u))   for the sources of a layer with lags
//	u(t) ~ N(B·x + g(t), 1/τ)                 for a persistent variance neuron, whose slow part is
//	g(t) ~ N(φ·g(t−1), 1/τ_g).
//
// A layer that walks has other weights in the place of Φ; see walk.go.
// The first rows of a series have no past. There s ~ N(0, 1/τ_0), and g ~ N(0, slowOpening/τ_g).

const (
	// The weight of a slow part on its last value is φ less this, so that its prior holds it near here.
	usualPersistence = 0.95
	// slowOpening is 1/(1 − φ²) for a φ of 0.98.
	slowOpening = 25
)

var persistencePrior = prior.Hierarchy{Role: prior.Weights, LogWidth: math.Log(0.05), Group: math.Inf(1), Subgroup: math.Inf(1), Parameter: math.Inf(1), Adjust: math.Inf(1)}

// startingDrift is the precision τ_g at which a new slow part starts: free enough to move.
const startingDrift = 60

// Timed reports whether any row depends on earlier ones.
func (p *Parameters) Timed() bool { return len(p.Past) > 0 }

// Timed reports whether any row depends on earlier ones.
func (a Architecture) Timed() bool {
	return slices.ContainsFunc(a.Layers, func(l LayerPlan) bool { return l.Lags > 0 || l.Persistent })
}

// MostLags is the greatest number that any source has.
func (p *Parameters) MostLags() (lags int) {
	for _, layer := range p.Layers {
		if layer.Size() > 0 {
			lags = max(lags, layer.Plan.Lags)
		}
	}
	return lags
}

// addPast gives a layer, which has no units yet, what its plan says of time.
func (p *Parameters) addPast(l int) {
	layer := p.Layers[l]
	if layer.Plan.Lags > 0 {
		layer.Opening = newTree(layer.Plan.Opening)
		p.Past = append(p.Past, &Link{From: Past, To: l, Part: Value, Tree: newTree(layer.Plan.Dynamics)})
	}
	if layer.Plan.Persistent {
		layer.Drift = newTree(layer.Plan.Drift)
		link := &Link{From: Past, To: l, Part: Variance, Tree: newTree(persistencePrior)}
		link.Tree.grow(1)
		p.Past = append(p.Past, link)
	}
}

// PastOf finds the weights of one part of a layer on its past, or nil. For the values they are Φ, in which
// source j at lag d has the column j·Lags + d − 1. For the variance neurons they are one column, φ − usualPersistence.
func (p *Parameters) PastOf(l int, part Part) *Link {
	for _, link := range p.Past {
		if link.To == l && link.Part == part {
			return link
		}
	}
	return nil
}

// phi gives E Φ at column x of row i of its link. In a layer that walks, Φ_1 = I + Π + Γ_1 and Φ_d = Γ_d − Γ_(d−1).
func (p *Parameters) phi(link *Link, i, x int) float64 {
	plan, row := &p.Layers[link.To].Plan, link.Weights[i]
	phi := plan.centre(i, x) + row[x].Mean
	if plan.Walk && x%plan.Lags > 0 {
		phi = -phi
	}
	if plan.Walk && (x+1)%plan.Lags > 0 {
		phi += row[x+1].Mean
	}
	return phi
}

// centre is what a source has of its past beside its weight in column x: in a layer that walks, its own last value. No change
// of the sources' basis changes it.
func (p *LayerPlan) centre(i, x int) float64 {
	if p.Walk && x == i*p.Lags {
		return 1
	}
	return 0
}

// Persistence gives φ for the slow part of a unit's variance neuron.
func (p *Parameters) Persistence(l, i int) float64 {
	return usualPersistence + p.PastOf(l, Variance).Weights[i][0].Mean
}

// allLinks lists the links between layers, and then those from the past.
func (p *Parameters) allLinks() []*Link {
	if !p.Timed() {
		return p.Links
	}
	return slices.Concat(p.Links, p.Past)
}

// timeTrees lists the layer's hierarchies that come with time.
func (l *Layer) timeTrees() []*Tree {
	var trees []*Tree
	if l.Plan.Lags > 0 {
		trees = append(trees, &l.Opening)
	}
	if l.Plan.Persistent {
		trees = append(trees, &l.Drift)
	}
	return trees
}

// growPast extends the parameters of time to a layer's new unit.
func (p *Parameters) growPast(l int) {
	layer := p.Layers[l]
	if link := p.PastOf(l, Value); link != nil {
		layer.Opening.grow(layer.Opening.top().Mean)
		link.Weights = append(link.Weights, slices.Repeat([]Weight{{Tail: 1}}, len(link.Tree.Sub)))
		for range layer.Plan.Lags {
			link.Tree.grow(1)
			for i := range link.Weights {
				link.Weights[i] = append(link.Weights[i], Weight{Tail: 1})
			}
		}
		if layer.Plan.Walk {
			link.Tree.Sub[len(link.Tree.Sub)-layer.Plan.Lags] = held
		}
	}
	if link := p.PastOf(l, Variance); link != nil {
		layer.Drift.grow(startingDrift)
		link.Weights = append(link.Weights, []Weight{{Tail: 1}})
	}
}

// arrangePast keeps the parameters of time of the listed units, in the order of the list.
func (p *Parameters) arrangePast(l int, order []int) {
	layer := p.Layers[l]
	for _, t := range layer.timeTrees() {
		t.Sub = pick(t.Sub, order)
	}
	if link := p.PastOf(l, Variance); link != nil {
		link.Weights = pick(link.Weights, order)
	}
	if link := p.PastOf(l, Value); link != nil {
		var columns []int
		for _, j := range order {
			for d := range layer.Plan.Lags {
				columns = append(columns, j*layer.Plan.Lags+d)
			}
		}
		link.Weights, link.Tree.Sub = pick(link.Weights, order), pick(link.Tree.Sub, columns)
		for i, row := range link.Weights {
			link.Weights[i] = pick(row, columns)
		}
	}
}

// adoptPast takes over what a layer of other parameters, with the same units, has in common with layer l.
func (p *Parameters) adoptPast(l int, from *Parameters, o int) {
	layer, old := p.Layers[l], from.Layers[o]
	if lags, before := layer.Plan.Lags, old.Plan.Lags; lags > 0 && before > 0 {
		layer.Opening.adopt(old.Opening)
		if layer.Plan.Walk == old.Plan.Walk {
			p.PastOf(l, Value).adopt(from.PastOf(o, Value).withLags(before, lags))
		}
		for j := range old.Size() {
			if layer.Plan.Walk && !from.walks(o, j) && p.walks(l, j) { // its sigma was not taken over
				p.SetWalks(l, j, false)
			}
		}
	}
	if layer.Plan.Persistent && old.Plan.Persistent {
		layer.Drift.adopt(old.Drift)
		p.PastOf(l, Variance).adopt(from.PastOf(o, Variance))
	}
}

// withLags gives a Φ of some lags under another number of them. A new lag has no weights yet, and the sigma of the last, unless that is held.
func (l *Link) withLags(old, lags int) *Link {
	resized := *l
	resized.Tree.Sub, resized.Weights = nil, make([][]Weight, len(l.Weights))
	for x := range len(l.Weights) * lags {
		from := x/lags*old + min(x%lags, old-1)
		resized.Tree.Sub = append(resized.Tree.Sub, l.Tree.Sub[from])
		if x%lags >= old && l.Tree.Sub[from].isHeld() {
			resized.Tree.Sub[x] = l.Tree.Group
		}
		for i, row := range l.Weights {
			w := row[from]
			if x%lags >= old {
				w = Weight{Tail: 1}
			}
			resized.Weights[i] = append(resized.Weights[i], w)
		}
	}
	return &resized
}

// scaleRegression makes up for the change s_j → c·s_j in the weights into a layer's values, among which is Φ if it has lags.
func (p *Parameters) scaleRegression(l, j int, c float64) {
	for _, link := range p.Links {
		for k := 0; link.To == l && link.Part == Value && k < len(link.Tree.Sub); k++ {
			link.Weights[j][k].Mean *= c
		}
	}
	link, lags := p.PastOf(l, Value), p.Layers[l].Plan.Lags
	for i := 0; link != nil && i < len(link.Weights); i++ {
		for d := 0; i != j && d < lags; d++ {
			link.Weights[j][i*lags+d].Mean *= c
			link.Weights[i][j*lags+d].Mean /= c
		}
	}
}

// shearLags makes up in Φ, and in the biases of a walk, for the change s_j → s_j + c·s_by.
func (p *Parameters) shearLags(l, j, by int, c float64) {
	weights, lags := p.PastOf(l, Value).Weights, p.Layers[l].Plan.Lags
	if bias := p.Link(Constant, l, Value); bias != nil {
		bias.Weights[j][0].Mean += c * bias.Weights[by][0].Mean
	}
	for k, w := range weights[by] {
		weights[j][k].Mean += c * w.Mean
	}
	for _, row := range weights {
		for d := range lags {
			row[by*lags+d].Mean -= c * row[j*lags+d].Mean
		}
	}
}

// rotateLags makes up in Φ, if the layer has lags, for the change s → R·s with an orthogonal R.
func (n *Network) rotateLags(l int, rotation *mat.Dense) {
	link, lags := n.PastOf(l, Value), n.Layers[l].Plan.Lags
	for d := range lags {
		var turned mat.Dense
		turned.Product(rotation, n.Dynamics(l, d+1), rotation.T())
		for i, row := range link.Weights {
			for j, w := range turned.RawRowView(i) {
				row[j*lags+d].Mean = w - n.Layers[l].Plan.centre(i, j*lags+d)
			}
		}
	}
	if link != nil {
		n.suitSigmas(link)
	}
}

// Dynamics gives E Φ_d, for a lag from 1, in a layer that has lags and units. If it walks, that is I + Π, and then Γ_(d−1).
func (p *Parameters) Dynamics(l, lag int) *mat.Dense {
	layer := p.Layers[l]
	phi, link := mat.NewDense(layer.Size(), layer.Size(), nil), p.PastOf(l, Value)
	for i := range layer.Size() {
		for j := range layer.Size() {
			x := j*layer.Plan.Lags + lag - 1
			phi.Set(i, j, layer.Plan.centre(i, x)+link.Weights[i][x].Mean)
		}
	}
	return phi
}

// Retention is the sum over the lags of the weights of source i on the past of source j.
func (p *Parameters) Retention(l, i, j int) (sum float64) {
	link, lags := p.PastOf(l, Value), p.Layers[l].Plan.Lags
	for d := range lags {
		sum += p.phi(link, i, j*lags+d)
	}
	return sum
}

// addRemembered adds to dst, row by row, factor times what the past contributes to a node's mean: Φ·s or g.
func (n *Network) addRemembered(dst []float64, factor float64, l, i int, part Part) {
	link, lags := n.PastOf(l, part), n.Layers[l].Plan.Lags
	switch {
	case link == nil:
	case part == Variance:
		floats.AddScaled(dst, factor, n.units[l][i].slow.Mean[:len(dst)])
	default:
		path, sums := make([]float64, n.span()), make([]float64, n.span()) // in order of time
		for j, u := range n.units[l] {
			for t, row := range n.clock.order {
				path[t] = u.nodes[Value].Mean[row]
			}
			for d := range min(lags, len(path)) {
				floats.AddScaled(sums[d+1:], n.phi(link, i, j*lags+d), path[:len(path)-d-1])
			}
		}
		for row, t := range n.clock.tick[:min(len(dst), n.span())] {
			if n.clock.age[t] >= lags {
				dst[row] += factor * sums[t]
			}
		}
	}
}

// Remembered gives Φ·E s for a source in each row, or nil if its layer has no lags.
func (n *Network) Remembered(l, j int) []float64 {
	if n.Layers[l].Plan.Lags == 0 {
		return nil
	}
	remembered := slices.Clone(n.Output(l, j).Mean) // an opening row is taken as it is
	for row := range remembered {
		if n.clock.Age(row) >= n.Layers[l].Plan.Lags {
			remembered[row] = 0
		}
	}
	n.addRemembered(remembered, 1, l, j, Value)
	return remembered
}

// Paths gives the expected values of a hidden layer of a timed network, by series, tick and unit.
func (n *Network) Paths(l int) (series [][][]float64) {
	for t, row := range n.clock.order {
		if n.clock.age[t] == 0 {
			series = append(series, nil)
		}
		values := make([]float64, len(n.units[l]))
		for j, u := range n.units[l] {
			values[j] = u.nodes[Value].Mean[row]
		}
		series[len(series)-1] = append(series[len(series)-1], values)
	}
	return series
}

// Innovations gives the expected outputs of a hidden layer, by unit and row, less what their own past predicts.
func (n *Network) Innovations(l int) [][]float64 {
	innovations := make([][]float64, n.Layers[l].Size())
	for j := range innovations {
		innovations[j] = slices.Clone(n.Output(l, j).Mean)
		if remembered := n.Remembered(l, j); remembered != nil {
			floats.Sub(innovations[j], remembered)
		}
	}
	return innovations
}

// silenceOpenings sets x to 0 in the rows in which a layer with lags has too short a past to regress on.
func (n *Network) silenceOpenings(x []float64, l int) {
	for row, lags := 0, n.Layers[l].Plan.Lags; lags > 0 && row < min(len(x), n.span()); row++ {
		if n.clock.age[n.clock.tick[row]] < lags {
			x[row] = 0
		}
	}
}
