package engine

import (
	"errors"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/prior"
)

var errShape = errors.New("its layers and weights do not fit together")

// Architecture gives back what the network was declared as.
func (n *Network) Architecture() Architecture {
	var a Architecture
	for _, layer := range n.Layers {
		a.Layers = append(a.Layers, layer.Plan)
	}
	for _, l := range n.Links {
		if l.From != Constant {
			a.Links = append(a.Links, LinkPlan{From: l.From, To: l.To, Part: l.Part, Prior: l.Tree.Prior})
		}
	}
	return a
}

// Validate checks parameters that were decoded from a file: the networks must all have
// the architecture, and the same units. Only a valid network is safe to use.
func Validate(a Architecture, networks []*Network) error {
	want := empty(a)
	for _, n := range networks {
		if n == nil || len(n.Layers) != len(want.Layers) || len(n.Links) != len(want.Links) ||
			slices.Contains(n.Layers, nil) || slices.Contains(n.Links, nil) || n.Layers[0].Size() != max(a.Layers[0].Units, 1) {
			return errShape
		}
		if err := n.validate(want, networks[0].Sizes()); err != nil {
			return err
		}
	}
	return nil
}

func (n *Network) validate(want *Network, sizes []int) error {
	for l, layer := range n.Layers {
		plan := want.Layers[l].Plan
		if layer.Plan.Linear != plan.Linear || layer.Plan.VarianceNeurons != plan.VarianceNeurons || layer.Plan.Units != plan.Units ||
			sizes[l] > plan.Units || layer.Size() != sizes[l] || len(layer.Adjust.Sub) != sizes[l] {
			return errShape
		}
	}
	for k, link := range n.Links {
		w := want.Links[k]
		sources := 1
		if w.From != Constant {
			sources = sizes[w.From]
		}
		if link.From != w.From || link.To != w.To || link.Part != w.Part || len(link.Weights) != sizes[w.To] || len(link.Tree.Sub) != sources ||
			slices.ContainsFunc(link.Weights, func(row []Weight) bool { return len(row) != sources }) {
			return errShape
		}
	}
	if !n.possible() {
		return errors.New("it holds a parameter that no fit can have")
	}
	return nil
}

func (n *Network) possible() bool {
	positive := func(x float64) bool { return x > 0 && x <= math.MaxFloat64 }
	finite := func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
	impossible := func(p Precision) bool {
		proper := p.Rate == 0 || positive(p.Rate) && finite(p.Shape) && (positive(p.InverseRate) || p.InverseRate == 0 && p.Shape > 0)
		return !positive(p.Mean) || !finite(p.Log) || !proper
	}
	improper := func(h prior.Hierarchy) bool {
		return !finite(h.LogWidth) || !(min(h.Group, h.Subgroup, h.Parameter, h.Adjust) >= 1e-12)
	}
	for _, t := range n.Trees() {
		if impossible(t.Group) || slices.ContainsFunc(t.Sub, impossible) || improper(t.Prior) {
			return false
		}
	}
	for _, link := range n.Links {
		for _, row := range link.Weights {
			if slices.ContainsFunc(row, func(w Weight) bool { return !finite(w.Mean) || !finite(w.Var) || w.Var < 0 || !positive(w.Tail) }) {
				return false
			}
		}
		if slices.ContainsFunc(link.Removed, func(r Removal) bool { return impossible(r.Sub) || improper(r.Prior) }) {
			return false
		}
	}
	return true
}
