package engine

import (
	"errors"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/prior"
)

var errShape = errors.New("its layers and weights do not fit together")

// Validate checks parameters that were decoded from a file: they must all have
// the architecture, and the same units, though the first may lack the last of the counted layer. Only valid ones are safe to use.
func Validate(a Architecture, all []*Parameters) error {
	want := empty(a)
	for _, p := range all {
		if p == nil || len(p.Layers) != len(want.Layers) || len(p.Links) != len(want.Links) || len(p.Past) != len(want.Past) ||
			slices.Contains(p.Layers, nil) || slices.Contains(p.allLinks(), nil) || p.Layers[0].Size() != max(a.Layers[0].Units, 1) {
			return errShape
		}
		if err := p.validate(want, p.Sizes()); err != nil {
			return err
		}
	}
	sizes, counted := all[0].Sizes(), all[0].Counted()
	sizes[counted] = max(sizes[counted], all[len(all)-1].Layers[counted].Size())
	if slices.ContainsFunc(all[1:], func(p *Parameters) bool { return !slices.Equal(p.Sizes(), sizes) }) {
		return errShape
	}
	return nil
}

func (p *Parameters) validate(want *Parameters, sizes []int) error {
	for l, layer := range p.Layers {
		plan := want.Layers[l].Plan
		if layer.Plan.Kind != plan.Kind || layer.Plan.VarianceNeurons != plan.VarianceNeurons || layer.Plan.Units != plan.Units ||
			sizes[l] > plan.Units || layer.Size() != sizes[l] || len(layer.Adjust.Sub) != sizes[l] {
			return errShape
		}
		if plan.Kind == Input && sizes[l] != plan.Units || !slices.Equal(layer.Plan.Tied, plan.Tied) {
			return errShape
		}
		if layer.Plan.Lags != plan.Lags || layer.Plan.Walk != plan.Walk || layer.Plan.Persistent != plan.Persistent ||
			slices.ContainsFunc(layer.timeTrees(), func(t *Tree) bool { return len(t.Sub) != sizes[l] }) {
			return errShape
		}
	}
	wanted := want.allLinks()
	for k, link := range p.allLinks() {
		w := wanted[k]
		sources := 1
		if w.From == Past && w.Part == Value {
			sources = sizes[w.To] * p.Layers[w.To].Plan.Lags
		} else if w.From != Past && w.From != Constant {
			sources = sizes[w.From]
		}
		if link.From != w.From || link.To != w.To || link.Part != w.Part || len(link.Weights) != sizes[w.To] || len(link.Tree.Sub) != sources ||
			slices.ContainsFunc(link.Weights, func(row []Weight) bool { return len(row) != sources }) {
			return errShape
		}
	}
	if !p.possible() {
		return errors.New("it holds a parameter that no fit can have")
	}
	return nil
}

func (p *Parameters) possible() bool {
	positive := func(x float64) bool { return x > 0 && x <= math.MaxFloat64 }
	finite := func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
	impossible := func(p Precision) bool {
		proper := p.Rate == 0 || positive(p.Rate) && finite(p.Shape) && (positive(p.InverseRate) || p.InverseRate == 0 && p.Shape > 0)
		return !positive(p.Mean) || !finite(p.Log) || !proper
	}
	improper := func(h prior.Hierarchy) bool {
		return !finite(h.LogWidth) || !(min(h.Group, h.Subgroup, h.Parameter, h.Adjust) >= 1e-12)
	}
	for _, t := range p.Trees() {
		if impossible(t.Group) || slices.ContainsFunc(t.Sub, impossible) || improper(t.Prior) {
			return false
		}
	}
	for _, link := range p.allLinks() {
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
