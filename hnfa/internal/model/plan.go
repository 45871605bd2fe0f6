package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

// maxLayerName is the most characters in a layer's name.
const maxLayerName = 64

// Validate reports the first fault of a model, with its place and a remedy. A
// setting that would have no effect on the layer that it is given for is a fault.
func (m *Model) Validate() error {
	_, err := m.Architecture(0)
	return err
}

// Fittable refuses what a valid model may declare but only simulation can honour.
func (m *Model) Fittable() error {
	if err := m.Validate(); err != nil {
		return err
	}
	declared := []Priors{m.Priors}
	for _, l := range m.Stack() {
		declared = append(declared, l.Priors)
	}
	for i, priors := range declared {
		for _, f := range priors.fields() {
			if f.spec.TwoPoint {
				return m.nameInputs(place{topLevel + i, f.key}.errorf(
					`%q allows a parameter only the two values ±sigma, which can be simulated but not learnt; remove the "!" to fit`, *f.spec))
			}
		}
	}
	return nil
}

// Architecture validates the model, fills in its defaults and resolves its names.
// Links are in order of their source layer, A before B, and then of their target.
// If the model has inputs, spans gives the number of units of each.
func (m *Model) Architecture(columns int, spans ...int) (engine.Architecture, error) {
	if m == nil {
		return engine.Architecture{}, place{layer: topLevel}.errorf("the model is nil")
	}
	plan, err := m.plan(columns, max(len(spans), 1))
	if err == nil && m.Inputs != nil {
		planInputs(&plan.Layers[len(plan.Layers)-1], spans)
	}
	return plan, m.nameInputs(err)
}

func (m *Model) plan(columns, inputs int) (engine.Architecture, error) {
	var none, plan engine.Architecture
	if err := checkLayerCount(len(m.Layers)); err != nil {
		return none, err
	}
	if err := checkPriorRoles(topLevel, m.Priors); err != nil {
		return none, err
	}
	layers := layerStack(m.Stack())
	if layers[0].Units = columns; m.Inputs != nil {
		layers[len(layers)-1].Units = inputs
	}
	for i, l := range layers {
		if err := cmp.Or(layers.checkHidden(i), checkPriorRoles(i, l.Priors)); err != nil {
			return none, err
		}
		defaults := defaultPriors
		if l.Walk {
			defaults = walkPriors.over(defaults)
		}
		priors := l.Priors.over(m.Priors.over(defaults))
		own, err := planLayer(i, l, priors)
		if err != nil {
			return none, err
		}
		own.KeepAll = i > 0 && (l.KeepAll || m.KeepAll)
		links, err := layers.planLinks(i, priors)
		if err != nil {
			return none, err
		}
		plan.Layers, plan.Links = append(plan.Layers, own), append(plan.Links, links...)
	}
	for i, l := range layers {
		if err := checkEffect(i, l, plan.Links); err != nil {
			return none, err
		}
	}
	return plan, nil
}

func checkLayerCount(n int) error {
	if n > MaxLayers {
		return place{topLevel, "layers"}.errorf("%d layers exceed the limit of %d", n, MaxLayers)
	}
	return nil
}

// checkPriorRoles refuses a specification that cannot play its role, used or not.
func checkPriorRoles(layer int, priors Priors) error {
	for _, f := range priors.fields() {
		if !f.given() {
			continue
		}
		if _, err := f.spec.For(f.role, 1); err != nil {
			return place{layer, f.key}.errorf("%w", err)
		}
	}
	return nil
}

// planLayer settles what governs the units of layer i.
func planLayer(i int, l Layer, priors Priors) (engine.LayerPlan, error) {
	plan := engine.LayerPlan{
		Units: l.Units, Kind: engine.Gauss, VarianceNeurons: !l.NoVarianceNeurons,
		Adjust: cmp.Or(l.Adjust, math.Inf(1)),
	}
	if i == engine.Data {
		plan.Kind = engine.Observed
	} else if l.Activation == Linear {
		plan.Kind = engine.Linear
	}
	if math.IsInf(l.Adjust, 1) {
		return plan, place{i, "adjust"}.errorf("an infinite alpha adjusts nothing; leave it out")
	}
	if _, err := (prior.Hierarchy{Role: prior.Weights}).WithAdjustment(plan.Adjust); err != nil {
		return plan, place{i, "adjust"}.errorf("%w", err)
	}
	var biasErr, noiseErr error
	if plan.Kind != engine.Linear || l.Walk {
		plan.Bias, biasErr = priors.Bias.For(prior.Bias, 0)
	}
	if plan.VarianceNeurons {
		plan.Noise, noiseErr = priors.VarianceNoise.For(prior.Noise, 0)
	} else if plan.Kind != engine.Linear {
		plan.Noise, noiseErr = priors.Noise.For(prior.Noise, 0)
	}
	timeErr := planTime(&plan, i, l, priors)
	return plan, cmp.Or(biasErr, noiseErr, timeErr)
}

// checkEffect refuses the settings of layer i that the model would not use.
func checkEffect(i int, l Layer, links []engine.LinkPlan) error {
	feeds := func(part engine.Part) bool {
		return slices.ContainsFunc(links, func(k engine.LinkPlan) bool { return k.From == i && k.Part == part })
	}
	fed := slices.ContainsFunc(links, func(k engine.LinkPlan) bool { return k.To == i && k.Part == engine.Value })
	linear := l.Activation == Linear
	given := map[string]bool{"adjust": l.Adjust != 0}
	for _, f := range l.Priors.fields() {
		given[f.key] = f.given()
	}
	const outward = "it governs the weights out of a layer, and the data have none; set it on the layer that feeds them"
	for _, rule := range []struct {
		key    string
		idle   bool
		reason string
	}{
		{"A", i == 0, outward},
		{"B", i == 0, outward},
		{"A", !feeds(engine.Value), "the layer feeds no means; remove it, or list a layer under mean"},
		{"B", !feeds(engine.Variance), "the layer feeds no variance neurons; remove it, or list a layer under variance"},
		{"bias", linear && !l.Walk, "a linear layer has no biases, unless it walks; remove it"},
		{"noise", !l.NoVarianceNeurons, "variance neurons set this layer's noise; give their prior as variance_noise"},
		{"noise", linear, "the noise of a linear layer without variance neurons is fixed at 1; remove it"},
		{"variance_noise", l.NoVarianceNeurons, "the layer has no variance neurons; remove it, or turn them on"},
		{"dynamics", l.Lags == 0, "the layer has no lags; remove it, or give it some"},
		{"drift", !l.Persistent, "the layer is not persistent; remove it, or add \"persistent: true\""},
		{"adjust", linear && !fed && l.Lags == 0, "a linear layer has no biases, and no layer feeds this one's means; remove it"},
	} {
		if rule.idle && given[rule.key] {
			return place{i, rule.key}.errorf("this has no effect: %s", rule.reason)
		}
	}
	return nil
}

// A layerStack is a model's layers, all named, with the data first.
type layerStack []Layer

// checkHidden checks what layer i declares if it is hidden.
func (s layerStack) checkHidden(i int) error {
	l, name := s[i], place{i, "name"}
	_, notNumber := strconv.Atoi(l.Name)
	switch first := s.find(l.Name); {
	case i == 0:
		return nil
	case l.Units < 1 || l.Units > MaxUnits:
		return place{i, "units"}.errorf("a layer has from 1 to %d units, not %d", MaxUnits, l.Units)
	case l.Activation != Gauss && l.Activation != Linear:
		return place{i, "activation"}.errorf("%v is neither Gauss nor Linear", l.Activation)
	case utf8.RuneCountInString(l.Name) > maxLayerName:
		return name.errorf("a name has at most %d characters", maxLayerName)
	case !utf8.ValidString(l.Name), strings.ContainsFunc(l.Name, func(r rune) bool { return !unicode.IsPrint(r) }), l.Name != strings.TrimSpace(l.Name):
		return name.errorf("%q must be printable text on one line, with no blanks around it", l.Name)
	case notNumber == nil:
		return name.errorf("%q would be taken for a layer's number; use a word", l.Name)
	case first != i:
		return name.errorf("%q is already the name of layer %d; choose another", l.Name, first+1)
	}
	return nil
}

// find returns the index of the layer with the given name or number, or -1.
func (s layerStack) find(target string) int {
	if number, err := strconv.Atoi(target); err == nil && number >= 1 && number <= len(s) {
		return number - 1
	}
	return slices.IndexFunc(s, func(l Layer) bool { return l.Name == target })
}

// planLinks returns the links out of layer i.
func (s layerStack) planLinks(i int, priors Priors) ([]engine.LinkPlan, error) {
	if i == 0 {
		return nil, nil
	}
	var links []engine.LinkPlan
	for _, out := range []struct {
		key     string
		part    engine.Part
		targets []string
		spec    prior.Spec
	}{
		{"mean", engine.Value, s[i].Mean, priors.A},
		{"variance", engine.Variance, s[i].Variance, priors.B},
	} {
		targets, err := s.targets(place{i, out.key}, out.part, out.targets)
		if err != nil {
			return nil, err
		}
		// N is the declared number of units, so that pruning leaves costs comparable.
		hierarchy, err := out.spec.For(prior.Weights, s[i].Units)
		if err != nil {
			return nil, err
		}
		for _, to := range targets {
			links = append(links, engine.LinkPlan{From: i, To: to, Part: out.part, Prior: hierarchy})
		}
	}
	if len(links) == 0 {
		return nil, place{i, "mean"}.errorf("the layer feeds nothing; list a lower layer under mean or variance, or remove the layer")
	}
	return links, nil
}

// targets resolves the list of layers that stands at a place, in ascending order.
func (s layerStack) targets(at place, part engine.Part, names []string) ([]int, error) {
	hasPart := func(j int) bool { return part == engine.Value || !s[j].NoVarianceNeurons }
	if names == nil && hasPart(at.layer-1) {
		return []int{at.layer - 1}, nil
	}
	var targets []int
	for _, name := range names {
		j := s.find(name)
		switch {
		case j < 0:
			var lower []string
			for _, l := range s[:at.layer] {
				lower = append(lower, l.Name)
			}
			return nil, at.errorf("there is no layer %q; %s", name, suggestChoice(name, lower))
		case j >= at.layer:
			return nil, at.errorf("%q is not below this layer; layers are listed from the data (layer 1) upwards, and feed only lower ones", name)
		case slices.Contains(targets, j):
			return nil, at.errorf("%q is listed twice", s[j].Name)
		case !hasPart(j):
			return nil, at.errorf("%q has no variance neurons; turn them on, or take it off this list", s[j].Name)
		}
		targets = append(targets, j)
	}
	slices.Sort(targets)
	return targets, nil
}
