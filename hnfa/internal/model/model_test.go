package model

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

// everySetting is a model file that uses each key, and everySettingBuilt the same model in Go.
const everySetting = `
layers:
  - name: features
    units: 16
    variance_neurons: false
    adjust: 2.5
    bias: 5          # directly in the layer
    priors: {A: x0.5:1, noise: 1:2}
  - name: "slow, wide: #1"
    units: 4
    activation: linear
    mean: [features, 1]
    variance: data
    prune: false
    variance_noise: "0.3"
  - {units: 2, mean: [], B: 1e-3::1}
data:
  scale: false
  adjust: 3
  priors:
    bias: +
priors:
  B: 0.2::1
  bias: 2:1
`

func everySettingBuilt() *Model {
	spec := prior.MustParse
	return &Model{
		Layers: []Layer{
			{Name: "features", Units: 16, NoVarianceNeurons: true, Adjust: 2.5, Priors: Priors{A: spec("x0.5:1"), Bias: spec("5"), Noise: spec("1:2")}},
			{
				Name: "slow, wide: #1", Units: 4, Activation: Linear, Mean: []string{"features", "1"}, Variance: []string{"data"},
				KeepAll: true, Priors: Priors{VarianceNoise: spec("0.3")},
			},
			{Units: 2, Mean: []string{}, Priors: Priors{B: spec("0.001::1")}},
		},
		Data:   Data{Unscaled: true, Adjust: 3, Priors: Priors{Bias: spec("+")}},
		Priors: Priors{B: spec("0.2::1"), Bias: spec("2:1")},
	}
}

func TestArchitectureFillsInDefaults(t *testing.T) {
	in := func(text string, role prior.Role) prior.Hierarchy {
		h, err := prior.MustParse(text).For(role, 16)
		if err != nil {
			t.Fatal(err)
		}
		return h
	}
	none := math.Inf(1)
	want := engine.Architecture{
		Layers: []engine.LayerPlan{
			{Kind: engine.Observed, Units: 7, VarianceNeurons: true, Bias: in("+", prior.Bias), Noise: in("0.7::2", prior.Noise), Adjust: 3},
			{Kind: engine.Gauss, Units: 16, Bias: in("5", prior.Bias), Noise: in("1:2", prior.Noise), Adjust: 2.5},
			{Kind: engine.Linear, Units: 4, VarianceNeurons: true, KeepAll: true, Noise: in("0.3", prior.Noise), Adjust: none},
			{Kind: engine.Gauss, Units: 2, VarianceNeurons: true, Bias: in("2:1", prior.Bias), Noise: in("0.7::2", prior.Noise), Adjust: none},
		},
		Links: []engine.LinkPlan{
			{From: 1, To: 0, Part: engine.Value, Prior: in("x0.5:1", prior.Weights)},
			{From: 1, To: 0, Part: engine.Variance, Prior: in("0.2::1", prior.Weights)},
			{From: 2, To: 0, Part: engine.Value, Prior: in("0.1::0.5", prior.Weights)},
			{From: 2, To: 1, Part: engine.Value, Prior: in("0.1::0.5", prior.Weights)},
			{From: 2, To: 0, Part: engine.Variance, Prior: in("0.2::1", prior.Weights)},
			{From: 3, To: 2, Part: engine.Variance, Prior: in("0.001::1", prior.Weights)},
		},
	}
	m := everySettingBuilt()
	got, err := m.Architecture(7)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
	m.KeepAll = true
	got, _ = m.Architecture(7)
	if !got.Layers[1].KeepAll || !got.Layers[3].KeepAll {
		t.Error("the model's KeepAll did not reach its layers")
	}
}

// TestValidateBuiltModels covers the faults that no model file can express.
func TestValidateBuiltModels(t *testing.T) {
	one := func(l Layer) *Model { l.Units = 1; return &Model{Layers: []Layer{l}} }
	for want, m := range map[string]*Model{
		"model: the model is nil":                  nil,
		"model, layers: 9 layers exceed":           {Layers: make([]Layer, MaxLayers+1)},
		"model, layer 2, units:":                   {Layers: []Layer{{}}},
		"model, layer 2, activation: Activation(7": one(Layer{Activation: 7}),
		"model, layer 2, name:":                    one(Layer{Name: "\xff"}),
		"model, layer 2, adjust:":                  one(Layer{Adjust: math.NaN()}),
		"model, data, adjust:":                     {Data: Data{Adjust: -1}},
		"+Inf to omit it":                          {Priors: Priors{A: prior.Spec{Width: 1}}},
	} {
		if err := m.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTwoPointPriorsAreValidButNotFittable(t *testing.T) {
	for file, place := range map[string]string{
		"{layers: [{units: 1}], priors: {A: 1!}}":  "model, A:",
		"{layers: [], data: {bias: 1!}}":           "model, data, bias:",
		"layers: [{units: 1}, {units: 1, B: 1:!}]": "model, layer 3, B:",
	} {
		m, err := Parse([]byte(file))
		if err != nil {
			t.Fatal(err)
		}
		if err := m.Fittable(); err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), `remove the "!"`) {
			t.Errorf("%s: got %v", file, err)
		}
	}
	if err := everySettingBuilt().Fittable(); err != nil {
		t.Error(err)
	}
}

func TestModelCloneSharesNothing(t *testing.T) {
	m := everySettingBuilt()
	c := m.Clone()
	if !reflect.DeepEqual(c, m) {
		t.Fatalf("the clone differs:\n%v", c)
	}
	c.Layers[0].Units++
	c.Layers[1].Mean[0], c.Layers[1].Variance[0] = "x", "x"
	if !reflect.DeepEqual(m, everySettingBuilt()) {
		t.Errorf("changing the clone changed the original:\n%v", m)
	}
}
