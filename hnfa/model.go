package hnfa

import (
	"fmt"
	"slices"

	"github.com/hnfalab/hnfalab/prior"
)

// Limits on the size of a model.
const (
	MaxLayers = 8   // hidden layers
	MaxUnits  = 256 // in one hidden layer
)

// A Model declares the layers above a table and the priors of their parameters.
// Zero values mean the defaults, so that
//
//	&hnfa.Model{Layers: []hnfa.Layer{{Units: 30}, {Units: 5}}}
//
// is Raiko's HNFA+VM. [ParseModel] reads the same thing from a model file.
type Model struct {
	// Layers are the hidden layers, from the data upwards. The data are layer 1,
	// so Layers[0] is layer 2. With none, the columns are independent.
	Layers []Layer
	Data   Data
	// Priors hold wherever they apply and a layer does not override them.
	Priors Priors
	// KeepAll stops a fit from removing units, in every layer.
	KeepAll bool
}

// A Layer declares one hidden layer.
type Layer struct {
	// Name is optional. An unnamed layer is called "layer 2", and so on.
	Name string
	// Units is an upper bound: a fit removes the units that the data don't support.
	Units      int
	Activation Activation
	// Mean and Variance list the lower layers whose means and whose variance
	// neurons this one feeds, by name or by number. An empty list means none. Nil
	// means the next layer down, and for Variance only if that has variance neurons.
	Mean, Variance []string
	// NoVarianceNeurons gives each unit a noise level that is the same in every row.
	NoVarianceNeurons bool
	// Adjust is the alpha of Neal's adjustments, which multiply the sigmas of the
	// weights and the bias of each unit's mean. Zero means no adjustments.
	Adjust float64
	// KeepAll stops a fit from removing this layer's units.
	KeepAll bool
	Priors  Priors
}

// Data holds the settings of the data layer, whose name is "data".
type Data struct {
	// Unscaled applies the priors to the columns as they are, not standardised.
	Unscaled bool
	// NoVarianceNeurons, Adjust and Priors are as in a [Layer].
	NoVarianceNeurons bool
	Adjust            float64
	Priors            Priors
}

// Priors are Neal's specifications for a model or for one layer. A zero Spec
// inherits: a layer's from the model, and the model's from the default given here.
type Priors struct {
	// A and B govern the weights out of a layer, to means and to variance neurons.
	// The default of each is 0.1::0.5.
	A, B prior.Spec
	// Bias governs a layer's own biases. The default is 5.
	Bias prior.Spec
	// Noise governs the noise of a layer without variance neurons. The default is 0.001:0.1:1.
	Noise prior.Spec
	// VarianceNoise governs the noise of a layer's variance neurons. The default is 0.7::2.
	VarianceNoise prior.Spec
}

var defaultPriors = Priors{
	A:             prior.MustParse("0.1::0.5"),
	B:             prior.MustParse("0.1::0.5"),
	Bias:          prior.MustParse("5"),
	Noise:         prior.MustParse("0.001:0.1:1"),
	VarianceNoise: prior.MustParse("0.7::2"),
}

// A priorField is one field of a Priors, with its key in the model file.
type priorField struct {
	key  string
	role prior.Role
	spec *prior.Spec
}

func (f priorField) given() bool { return *f.spec != prior.Spec{} }

func (p *Priors) fields() []priorField {
	return []priorField{
		{"A", prior.Weights, &p.A},
		{"B", prior.Weights, &p.B},
		{"bias", prior.Bias, &p.Bias},
		{"noise", prior.Noise, &p.Noise},
		{"variance_noise", prior.Noise, &p.VarianceNoise},
	}
}

// over returns base with the specifications that p gives put in their places.
func (p Priors) over(base Priors) Priors {
	into := base.fields()
	for i, f := range p.fields() {
		if f.given() {
			*into[i].spec = *f.spec
		}
	}
	return base
}

// dataLayerName is what the model file calls layer 1.
const dataLayerName = "data"

// stack returns every layer with its name filled in, indexed as in the engine:
// the data first.
func (m *Model) stack() []Layer {
	data := Layer{Name: dataLayerName, NoVarianceNeurons: m.Data.NoVarianceNeurons, Adjust: m.Data.Adjust, Priors: m.Data.Priors}
	layers := append([]Layer{data}, m.Layers...)
	for i := range layers {
		if layers[i].Name == "" {
			layers[i].Name = fmt.Sprintf("layer %d", i+1)
		}
	}
	return layers
}

// scaled reports whether the priors apply to standardised columns.
func (m *Model) scaled() bool { return !m.Data.Unscaled }

// clone returns a copy that shares no memory with m.
func (m *Model) clone() *Model {
	c := *m
	c.Layers = slices.Clone(m.Layers)
	for i, l := range c.Layers {
		c.Layers[i].Mean, c.Layers[i].Variance = slices.Clone(l.Mean), slices.Clone(l.Variance)
	}
	return &c
}
