package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/prior"
)

// Parameters are the units that there are now, with the posterior of their weights and precisions, or a draw from it.
type Parameters struct {
	Layers []*Layer
	Links  []*Link
	Past   []*Link // see PastOf
}

// Layer is a vector of units.
type Layer struct {
	Plan   LayerPlan
	Noise  Tree // a sub-group for each unit: the noise of its variance neuron or else of its value
	Adjust Tree // a sub-group for each unit: its adjustment

	Opening Tree // with lags, a sub-group for each unit: the precision of its first values in a series
	Drift   Tree // with persistence, a sub-group for each unit: the precision of the steps of its slow part
}

// Link is a matrix of weights, or a vector of biases, under one of Neal's priors.
type Link struct {
	From, To int
	Part     Part
	Tree     Tree       // a sub-group for each unit of From
	Weights  [][]Weight // [unit of To][unit of From]
	Removed  []Removal  // the units that were removed from From
}

// Removal is the last posterior of a removed unit's sub-group precision, with the prior that it had then.
type Removal struct {
	Prior prior.Hierarchy
	Sub   Precision
}

// Weight is a Gaussian posterior, with the Student-t multiplier of its prior precision.
type Weight struct{ Mean, Var, Tail float64 }

// empty returns parameters with no units at all.
func empty(a Architecture) *Parameters {
	p := &Parameters{}
	for _, l := range a.Links {
		link := &Link{From: l.From, To: l.To, Part: l.Part, Tree: newTree(l.Prior)}
		link.Tree.Tied = a.Layers[l.From].Tied
		p.Links = append(p.Links, link)
	}
	for l, plan := range a.Layers {
		noise, adjust, anchored := plan.Noise, fixedPrior, plan.Kind.traits().anchored
		if anchored && !plan.VarianceNeurons {
			noise = fixedPrior
		}
		adjust.Subgroup = plan.Adjust
		layer := &Layer{Plan: plan, Noise: newTree(noise), Adjust: newTree(adjust)}
		p.Layers = append(p.Layers, layer)
		p.addPast(l)
		for _, part := range layer.Parts() {
			if anchored && (!plan.Walk || part != Value) {
				continue
			}
			bias := &Link{From: Constant, To: l, Part: part, Tree: newTree(plan.Bias)}
			bias.Tree.grow(1)
			p.Links = append(p.Links, bias)
		}
	}
	return p
}

// startingVarianceNoise is the precision at which a new variance neuron starts: free enough to move.
const startingVarianceNoise = 4

// grow adds a unit that has no weights yet, and whose values have the given mean and variance.
func (p *Parameters) grow(l int, mean, variance float64) {
	layer := p.Layers[l]
	layer.Adjust.grow(1)
	p.growPast(l)
	if layer.Plan.VarianceNeurons {
		layer.Noise.grow(startingVarianceNoise)
	} else {
		layer.Noise.grow(1 / variance)
	}
	for _, link := range p.Links {
		switch l {
		case link.To:
			row := slices.Repeat([]Weight{{Tail: 1}}, len(link.Tree.Sub))
			if link.From == Constant {
				row[0].Mean = [2]float64{Value: mean, Variance: -math.Log(variance)}[link.Part]
			}
			link.Weights = append(link.Weights, row)
		case link.From:
			link.Tree.grow(1)
			for i := range link.Weights {
				link.Weights[i] = append(link.Weights[i], Weight{Tail: 1})
			}
		}
	}
}

// Architecture gives back what the parameters were declared as.
func (p *Parameters) Architecture() Architecture {
	var a Architecture
	for _, layer := range p.Layers {
		a.Layers = append(a.Layers, layer.Plan)
	}
	for _, l := range p.Links {
		if l.From != Constant {
			a.Links = append(a.Links, LinkPlan{From: l.From, To: l.To, Part: l.Part, Prior: l.Tree.Prior})
		}
	}
	return a
}

// Sizes gives the number of units in each layer.
func (p *Parameters) Sizes() []int {
	sizes := make([]int, len(p.Layers))
	for l, layer := range p.Layers {
		sizes[l] = layer.Size()
	}
	return sizes
}

// Hidden lists the hidden layers, from the data upwards.
func (p *Parameters) Hidden() []int {
	var hidden []int
	for l, layer := range p.Layers {
		if layer.Plan.Hidden() {
			hidden = append(hidden, l)
		}
	}
	return hidden
}

// Curved reports whether any unit bends, which gives a row's posterior several modes.
func (p *Parameters) Curved() bool {
	return slices.ContainsFunc(p.Layers, func(l *Layer) bool { return l.Plan.Kind.traits().bends && l.Size() > 0 })
}

// Size is the number of units that the layer has now.
func (l *Layer) Size() int { return len(l.Noise.Sub) }

var bothParts = []Part{Value, Variance}

// Parts lists the nodes that each of the layer's units has.
func (l *Layer) Parts() []Part {
	if l.Plan.Kind.traits().given {
		return nil
	}
	return bothParts[:l.NoisyPart()+1]
}

// NoisyPart is the node whose precision the layer's Noise governs.
func (l *Layer) NoisyPart() Part {
	if l.Plan.VarianceNeurons {
		return Variance
	}
	return Value
}

func (l *Layer) heavyTailed() bool { return !omitted(l.Noise.Prior.Parameter) }

// Empty reports whether the link has no weights.
func (l *Link) Empty() bool { return len(l.Weights) == 0 || len(l.Tree.Sub) == 0 }

// Link finds the weights from one layer into a part of another, or nil.
func (p *Parameters) Link(from, to int, part Part) *Link {
	for _, l := range p.Links {
		if l.From == from && l.To == to && l.Part == part {
			return l
		}
	}
	return nil
}

// LinksFrom lists the links out of a layer.
func (p *Parameters) LinksFrom(from int) []*Link {
	var links []*Link
	for _, l := range p.Links {
		if l.From == from {
			links = append(links, l)
		}
	}
	return links
}

// FeedsMeans reports whether a layer has units that reach some mean.
func (p *Parameters) FeedsMeans(l int) bool {
	return slices.ContainsFunc(p.LinksFrom(l), func(link *Link) bool { return link.Part == Value && !link.Empty() })
}

// Trees lists every hierarchy: each link's, and then each layer's own.
func (p *Parameters) Trees() []*Tree {
	var trees []*Tree
	for _, link := range p.allLinks() {
		trees = append(trees, &link.Tree)
	}
	for _, layer := range p.Layers {
		trees = append(append(trees, &layer.Noise, &layer.Adjust), layer.timeTrees()...)
	}
	return trees
}

func (p *Parameters) bias(l int, part Part, i int) float64 {
	if link := p.Link(Constant, l, part); link != nil {
		return link.Weights[i][0].Mean
	}
	return 0
}

// level is the log precision of a unit's value when its parents are silent.
func (p *Parameters) level(l, i int) float64 {
	if layer := p.Layers[l]; !layer.Plan.VarianceNeurons {
		return layer.Noise.Sub[i].Log
	}
	return p.bias(l, Variance, i)
}

// Coarsen adds a variance to that of each column's noise when its parents are silent.
func (p *Parameters) Coarsen(variances []float64) {
	data := p.Layers[Data]
	for i, variance := range variances {
		if factor := 1 + variance*math.Exp(p.level(Data, i)); data.Plan.VarianceNeurons {
			p.Link(Constant, Data, Variance).Weights[i][0].Mean -= math.Log(factor)
		} else {
			data.Noise.Sub[i] = data.Noise.Sub[i].scaled(1 / factor)
		}
	}
}

func (t Tree) clone() Tree {
	t.Sub = slices.Clone(t.Sub)
	return t
}

// Clone returns a copy that shares nothing.
func (p *Parameters) Clone() *Parameters {
	c := &Parameters{}
	for _, l := range p.Layers {
		c.Layers = append(c.Layers, &Layer{Plan: l.Plan, Noise: l.Noise.clone(), Adjust: l.Adjust.clone(), Opening: l.Opening.clone(), Drift: l.Drift.clone()})
	}
	for _, l := range p.allLinks() {
		link := *l
		link.Tree, link.Removed, link.Weights = l.Tree.clone(), slices.Clone(l.Removed), make([][]Weight, len(l.Weights))
		for i, row := range l.Weights {
			link.Weights[i] = slices.Clone(row)
		}
		if l.From == Past {
			c.Past = append(c.Past, &link)
		} else {
			c.Links = append(c.Links, &link)
		}
	}
	return c
}

// Set copies parameters of the same shape.
func (p *Parameters) Set(from *Parameters) {
	set := func(dst, src *Tree) {
		dst.Group = src.Group
		copy(dst.Sub, src.Sub)
	}
	for l, layer := range p.Layers {
		set(&layer.Noise, &from.Layers[l].Noise)
		set(&layer.Adjust, &from.Layers[l].Adjust)
		set(&layer.Opening, &from.Layers[l].Opening)
		set(&layer.Drift, &from.Layers[l].Drift)
	}
	theirs := from.allLinks()
	for k, link := range p.allLinks() {
		set(&link.Tree, &theirs[k].Tree)
		for i, row := range link.Weights {
			copy(row, theirs[k].Weights[i])
		}
	}
}

// Collapse replaces each weight's posterior by a draw from it, widened by the factor
// dispersion, and each precision's by its mean.
func (p *Parameters) Collapse(dispersion float64, rng *rand.Rand) {
	for _, link := range p.allLinks() {
		for _, row := range link.Weights {
			for j, w := range row {
				row[j] = Weight{Mean: w.Mean + dispersion*math.Sqrt(w.Var)*rng.NormFloat64(), Tail: w.Tail}
			}
		}
	}
	for _, t := range p.Trees() {
		t.Group = point(t.Group.Mean)
		for j, sub := range t.Sub {
			t.Sub[j] = point(sub.Mean)
		}
	}
}

// Recentre moves a variational posterior to the means of another of the same shape, and keeps its spreads.
func (p *Parameters) Recentre(to *Parameters) {
	links, trees := to.allLinks(), to.Trees()
	for k, link := range p.allLinks() {
		for i, row := range link.Weights {
			for j, w := range links[k].Weights[i] {
				row[j].Mean, row[j].Tail = w.Mean, w.Tail
			}
		}
	}
	for k, t := range p.Trees() {
		if t.LearnsGroup() {
			t.Group = t.Group.scaled(math.Exp(trees[k].Group.Log - t.Group.Log))
		}
		for j, sub := range t.Sub {
			t.Sub[j] = sub.scaled(math.Exp(trees[k].Sub[j].Log - sub.Log))
		}
		if !t.LearnsSub() {
			t.tie()
		}
	}
}
