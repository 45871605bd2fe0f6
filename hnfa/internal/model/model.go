// Package model is the declaration of a model: its types, its file, its checks and presets, and
// the architecture that it stands for. Package hnfa gives the types to users, and documents them.
package model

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

// A Model declares the layers above a table, from the data upwards, and the priors of their parameters.
// Zero values mean the defaults.
type Model struct {
	Layers  []Layer
	Data    Data
	Inputs  *Inputs
	Priors  Priors
	KeepAll bool
}

// A Layer declares one hidden layer.
type Layer struct {
	Name              string
	Units             int
	Activation        Activation
	Mean, Variance    []string // nil is the next layer down, and empty is none
	NoVarianceNeurons bool
	Adjust            float64
	KeepAll           bool
	Lags              int
	Walk              bool
	Persistent        bool
	Priors            Priors
}

// Data holds the settings of the data layer, whose name is "data".
type Data struct {
	Unscaled          bool
	NoVarianceNeurons bool
	Adjust            float64
	Persistent        bool
	Priors            Priors
}

// Inputs declares what the columns that are conditioned on feed.
type Inputs struct {
	Mean, Variance []string // nil is the data, and empty is none
	Priors         Priors
}

// Priors are Neal's specifications for a model or for one layer. A zero Spec
// inherits: a layer's from the model, and the model's from the default.
type Priors struct {
	A, B            prior.Spec
	Bias            prior.Spec
	Noise           prior.Spec
	VarianceNoise   prior.Spec
	Dynamics, Drift prior.Spec
}

var defaultPriors = Priors{
	A:             prior.MustParse("0.1::0.5"),
	B:             prior.MustParse("0.1::0.5"),
	Bias:          prior.MustParse("5"),
	Noise:         prior.MustParse("0.001:0.1:1"),
	VarianceNoise: prior.MustParse("0.7::2"),
	Dynamics:      prior.MustParse("0.2:1:2:3"),
	Drift:         prior.MustParse("0.1:2:2"),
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
		{"dynamics", prior.Weights, &p.Dynamics},
		{"drift", prior.Noise, &p.Drift},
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

// What the model file calls layer 1, and the layer above the hidden ones.
const (
	DataLayer  = "data"
	InputLayer = "inputs"
)

// Stack returns every layer with its name filled in, indexed as in the engine:
// the data first, and the inputs, if there are any, last.
func (m *Model) Stack() []Layer {
	data := Layer{Name: DataLayer, NoVarianceNeurons: m.Data.NoVarianceNeurons, Adjust: m.Data.Adjust, Persistent: m.Data.Persistent, Priors: m.Data.Priors}
	layers := append([]Layer{data}, m.Layers...)
	if m.Inputs != nil {
		layers = append(layers, m.inputLayer())
	}
	for i := range layers {
		if layers[i].Name == "" {
			layers[i].Name = fmt.Sprintf("layer %d", i+1)
		}
	}
	return layers
}

// Clone returns a copy that shares no memory with m.
func (m *Model) Clone() *Model {
	c := *m
	c.Layers = slices.Clone(m.Layers)
	for i, l := range c.Layers {
		c.Layers[i].Mean, c.Layers[i].Variance = slices.Clone(l.Mean), slices.Clone(l.Variance)
	}
	if in := m.Inputs; in != nil {
		c.Inputs = &Inputs{slices.Clone(in.Mean), slices.Clone(in.Variance), in.Priors}
	}
	return &c
}

// Namesakes gives, for each layer of the stack, the layer of an earlier model that has its name, or -1.
func (m *Model) Namesakes(earlier *Model) []int {
	var origin []int
	for _, layer := range m.Stack() {
		origin = append(origin, slices.IndexFunc(earlier.Stack(), func(o Layer) bool { return o.Name == layer.Name }))
	}
	return origin
}

// DefaultNoise is the prior of the noise of a layer that has no variance neurons and declares none.
func DefaultNoise() prior.Hierarchy {
	h, _ := defaultPriors.Noise.For(prior.Noise, 0) // every model that is planned with it checks it
	return h
}
