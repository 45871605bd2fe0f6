package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Flip negates a hidden unit's values and the weights that make up for it, which leaves the posterior as probable as it was.
func (n *Network) Flip(l, j int) {
	floats.Scale(-1, n.units[l][j].nodes[Value].Mean)
	n.scaleRegression(l, j, -1)
	for _, link := range n.Links {
		if link.From == l && n.Layers[l].Plan.Kind == Linear {
			for _, row := range link.Weights {
				row[j].Mean *= -1
			}
		}
	}
}

// Rotate replaces the values s of a linear layer by R·s, for an orthogonal R, and its weights W by W·Rᵀ.
// In a variational posterior, what described the old directions alone starts afresh. A draw keeps its sigmas.
func (n *Network) Rotate(l int, rotation *mat.Dense) {
	n.rotateValues(l, rotation)
	layer, old := n.Layers[l], slices.Clone(n.units[l])
	for j := range n.units[l] {
		if n.units[l][j] = n.newUnit(l, 0, 0, 0); n.form == Drawn {
			n.units[l][j].nodes[Value].Var = nil
		}
		value := n.units[l][j].nodes[Value]
		copy(value.Mean, old[j].nodes[Value].Mean)
		for k, r := range rotation.RawRowView(j) {
			floats.AddScaled(value.Var, r*r, old[k].nodes[Value].Var)
		}
		if layer.Plan.VarianceNeurons && layer.Noise.LearnsSub() {
			layer.Noise.Sub[j] = point(startingVarianceNoise)
		}
	}
	for _, link := range n.Links {
		switch {
		case link.From == l:
			n.suitSigmas(link)
		case link.To == l && link.Part == Variance:
			for _, row := range link.Weights {
				for k := range row {
					row[k] = Weight{Tail: 1}
				}
			}
		}
	}
}

// rotateValues is [Network.Rotate] for the means of the values and of their weights alone.
func (n *Network) rotateValues(l int, rotation *mat.Dense) {
	means := make([]float64, n.Layers[l].Size())
	rotate := func(mean func(j int) *float64) {
		for j := range means {
			means[j] = *mean(j)
		}
		for j := range means {
			*mean(j) = floats.Dot(rotation.RawRowView(j), means)
		}
	}
	old := make([][]float64, len(means))
	for j, u := range n.units[l] {
		old[j] = slices.Clone(u.nodes[Value].Mean)
	}
	for j, u := range n.units[l] {
		clear(u.nodes[Value].Mean)
		for k, r := range rotation.RawRowView(j) {
			floats.AddScaled(u.nodes[Value].Mean, r, old[k])
		}
	}
	n.rotateLags(l, rotation)
	for _, link := range n.Links {
		switch {
		case link.From == l:
			for _, row := range link.Weights {
				rotate(func(j int) *float64 { return &row[j].Mean })
			}
		case link.To == l && link.Part == Value:
			for k := range link.Tree.Sub {
				rotate(func(j int) *float64 { return &link.Weights[j][k].Mean })
			}
		}
	}
}

// suitSigmas gives the precisions of a link in a variational posterior their optimum for its weights.
func (n *Network) suitSigmas(link *Link) {
	if n.form != Drawn {
		n.updateLink(link, tally{make([]float64, len(link.Tree.Sub)), make([]float64, len(link.Tree.Sub))}, nil)
	}
}

// Isotropic reports whether a layer has several sources, and no rotation of them would change the density of any row.
func (p *Parameters) Isotropic(l int) bool {
	layer := p.Layers[l]
	return layer.Plan.Kind == Linear && !layer.Plan.VarianceNeurons && layer.Size() > 1
}

// Centre gives a linear layer's sources a mean of 0 without changing the likelihood. Its children's biases take up
// the change; a linear child has none, so its variance neuron shifts, and the child is rescaled to match.
// That fails where a linear layer's mean has parents, so in such a network it does nothing.
func (n *Network) Centre(l int) {
	if !n.centrable() {
		return
	}
	for j, u := range n.units[l] {
		n.Lower(l, j, stat.Mean(u.nodes[Value].Mean[:n.rows], nil))
	}
}

// Lower takes an amount from a linear source in every row, and makes up for that as Centre does, and in a walk's own biases.
// The network must be one that Centre acts on.
func (n *Network) Lower(l, j int, amount float64) {
	floats.AddConst(-amount, n.units[l][j].nodes[Value].Mean)
	if n.Layers[l].Plan.Walk {
		biases := n.Link(Constant, l, Value).Weights
		for i := range biases {
			biases[i][0].Mean += amount * n.Retention(l, i, j)
		}
		biases[j][0].Mean -= amount
	}
	for _, link := range n.LinksFrom(l) {
		for i, row := range link.Weights {
			n.makeUp(link.To, i, link.Part, row[j].Mean*amount)
		}
	}
}

// CentreVariances does that for the sources of variance that have lags, and for the slow parts. A path that persists hardly
// knows its level, and can lie far from 0 to suit the priors of the weights. But 0 is where forecasts and simulations return to.
// It reports whether the network has any.
func (n *Network) CentreVariances() (found bool) {
	for l, layer := range n.Layers {
		if layer.Plan.Lags > 0 && !n.FeedsMeans(l) {
			n.Centre(l)
			found = true
		}
		for j := 0; layer.Plan.Persistent && n.centrable() && j < layer.Size(); j++ {
			g := n.units[l][j].slow.Mean
			mean := stat.Mean(g[:n.rows], nil)
			floats.AddConst(-mean, g)
			n.makeUp(l, j, Variance, mean)
			found = true
		}
	}
	return found
}

func (n *Network) centrable() bool {
	return !slices.ContainsFunc(n.Links, func(link *Link) bool {
		return link.Part == Value && link.From != Constant && !link.Empty() && n.Layers[link.To].Plan.Kind == Linear
	})
}

// makeUp makes up for a fall in what a node's parents predict.
func (n *Network) makeUp(l, i int, part Part, fall float64) {
	if bias := n.Link(Constant, l, part); bias != nil {
		bias.Weights[i][0].Mean += fall
	} else {
		n.rescale(l, i, math.Exp(fall/2))
	}
}

// Scalable reports whether a layer is of linear sources whose scales only the priors know, since their variances persist.
func (n *Network) Scalable(l int) bool {
	return n.Layers[l].Plan.Kind == Linear && n.Layers[l].Plan.Persistent && n.centrable()
}

// Rescale multiplies such a source by c, without changing the density of any row.
func (n *Network) Rescale(l, j int, c float64) {
	n.rescale(l, j, c)
	floats.AddConst(-2*math.Log(c), n.units[l][j].slow.Mean)
}

// rescale multiplies a linear source by c, with its variance neuron, its weights and the spread of its first rows to match.
func (n *Network) rescale(l, j int, c float64) {
	u := n.units[l][j]
	floats.Scale(c, u.nodes[Value].Mean)
	n.scaleRegression(l, j, c)
	floats.AddConst(-2*math.Log(c), u.nodes[Variance].Mean)
	if opening := n.Layers[l].Opening.Sub; n.Layers[l].Plan.Lags > 0 {
		opening[j] = opening[j].scaled(1 / (c * c))
	}
	for _, link := range n.LinksFrom(l) {
		for _, row := range link.Weights {
			row[j].Mean, row[j].Var = row[j].Mean/c, row[j].Var/(c*c)
		}
		if link.Tree.LearnsSub() {
			link.Tree.Sub[j] = link.Tree.Sub[j].scaled(c * c)
		}
	}
}
