package model

import (
	"errors"
	"maps"

	"go.yaml.in/yaml/v3"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// inputLayer gives the inputs as a layer. They are wired and checked as linear sources of a fixed noise would be.
func (m *Model) inputLayer() Layer {
	l := Layer{Name: InputLayer, Activation: Linear, NoVarianceNeurons: true, Mean: m.Inputs.Mean, Variance: m.Inputs.Variance, Priors: m.Inputs.Priors}
	if l.Mean == nil {
		l.Mean = []string{DataLayer}
	}
	if l.Variance == nil {
		if l.Variance = []string{}; !m.Data.NoVarianceNeurons {
			l.Variance = []string{DataLayer}
		}
	}
	return l
}

// planInputs turns the plan of that layer into one of inputs that have so many units each.
func planInputs(plan *engine.LayerPlan, spans []int) {
	plan.Kind, plan.KeepAll = engine.Input, true
	for _, span := range spans {
		for k := range span {
			plan.Tied = append(plan.Tied, k > 0)
		}
	}
	plan.Units = len(plan.Tied)
}

// nameInputs has a fault in that layer speak of the inputs, and not of the layer's number.
func (m *Model) nameInputs(err error) error {
	if fault, ok := errors.AsType[*placedError](err); ok && m.Inputs != nil && fault.layer == len(m.Layers)+1 {
		fault.layer = inputLevel
	}
	return err
}

func (r *reader) readInputs(node *yaml.Node) error {
	in := new(Inputs)
	r.model.Inputs, r.lines[place{layer: inputLevel}] = in, node.Line
	if node.Kind != yaml.MappingNode && node.ShortTag() != "!!null" {
		return errors.New(`this says which layers the inputs feed, as in "{mean: [data]}"; name the columns with --inputs`)
	}
	all := priorKeys(&in.Priors)
	priors := keyReaders{"A": all["A"], "B": all["B"]}
	keys := keyReaders{
		"mean":     readTargets(&in.Mean),
		"variance": readTargets(&in.Variance),
		"priors":   func(n *yaml.Node) error { return r.mapping(n, inputLevel, priors) },
	}
	maps.Copy(keys, priors)
	return r.mapping(node, inputLevel, keys)
}

func (in *Inputs) settings() settings {
	var s settings
	s.targets("mean", in.Mean)
	s.targets("variance", in.Variance)
	s.priors(in.Priors)
	return s
}
