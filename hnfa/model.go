package hnfa

import (
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
)

// MaxLayers is the most hidden layers in a model, which is 8.
const MaxLayers = model.MaxLayers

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
	// Inputs says what the table's inputs feed. If it is nil, they feed the data directly.
	Inputs *Inputs
	// Priors hold wherever they apply and a layer does not override them.
	Priors Priors
	// KeepAll stops a fit from removing units, in every layer.
	KeepAll bool
}

// A Layer declares one hidden layer. Its fields are
//
//	Name              string      optional; an unnamed layer is "layer 2", and so on
//	Units             int         an upper bound, up to 256: a fit removes what the data don't support
//	Activation        Activation  Gauss or Linear
//	Mean              []string    the lower layers whose means it feeds
//	Variance          []string    the lower layers whose variance neurons it feeds
//	NoVarianceNeurons bool        each unit's noise level is the same in every row
//	Adjust            float64     the alpha of Neal's adjustments; zero for none
//	KeepAll           bool        a fit removes none of its units
//	Lags              int         in a linear layer, the number of its own earlier rows on which its means regress
//	Walk              bool        with lags, it is their steps that regress on the past, so that sources need not return to a level
//	Persistent        bool        each variance neuron also has a slow part of its own
//	Priors            Priors      those that differ from the model's
//
// Mean and Variance list layers by name or by number. An empty list means none. Nil means the
// next layer down, and for Variance only if that has variance neurons. An adjustment multiplies
// the sigmas of the weights and the bias of one unit's mean.
type Layer = model.Layer

// Data holds the settings of the data layer, whose name is "data". Its fields are
//
//	Unscaled          bool     the priors apply to the columns as they are, not standardised
//	NoVarianceNeurons bool     as in a Layer
//	Adjust            float64  as in a Layer
//	Persistent        bool     as in a Layer
//	Priors            Priors   as in a Layer
type Data = model.Data

// Inputs declares what the columns that are conditioned on feed; [dataset.Options] says which those are. Its fields are
//
//	Mean     []string  the layers whose means they feed; nil is the data
//	Variance []string  the layers whose variance neurons they feed; nil is the data, if those have any
//	Priors   Priors    A and B, in which a sub-group is the weights out of one input
type Inputs = model.Inputs

// Priors are Neal's specifications for a model or for one layer. A zero Spec inherits: a layer's
// from the model, and the model's from the default. Its fields, with their defaults, are
//
//	A             prior.Spec  0.1::0.5     the weights out of a layer, to means
//	B             prior.Spec  0.1::0.5     the weights out of a layer, to variance neurons
//	Bias          prior.Spec  5            a layer's own biases
//	Noise         prior.Spec  0.001:0.1:1  the noise of a layer without variance neurons
//	VarianceNoise prior.Spec  0.7::2       the noise of a layer's variance neurons
//	Dynamics      prior.Spec  0.2:1:2:3    the weights of a layer with lags on its own past
//	Drift         prior.Spec  0.1:2:2      the steps of the slow parts of a persistent layer
//
// In a layer that walks, the default of Bias is 0.5:1.
type Priors = model.Priors

// An Activation is the function of its value s that a unit passes down. As text it is "gauss" or "linear".
type Activation = model.Activation

// The activations.
const (
	Gauss  Activation = model.Gauss  // exp(−s²)
	Linear Activation = model.Linear // s
)

// ParseModel reads and validates a model file, which is YAML:
//
//	layers:
//	  - units: 30
//	  - units: 5
//	priors:
//	  A: x0.5::0.5
//
// An error names the line and the key. Unknown keys are errors.
func ParseModel(file []byte) (*Model, error) {
	m, err := model.Parse(file)
	return (*Model)(m), err
}

// ModelKeys lists, for an editor, the keys that a model file may have below a key, or below "" at the top.
func ModelKeys(parent string) []string { return model.Keys(parent) }

// PresetInfo describes a ready-made model. Its fields are
//
//	Name string  what Preset takes
//	Help string  what it is, in a line
type PresetInfo = model.PresetInfo

// Presets lists the models that [Preset] knows.
func Presets() []PresetInfo { return model.Presets() }

// Preset returns a named model, sized for a table of so many numeric columns.
// The result is the caller's to change.
func Preset(name string, columns int) (*Model, error) {
	m, err := model.Preset(name, columns)
	return (*Model)(m), err
}

// String returns the model file, with only what differs from the zero value.
// For a valid model, [ParseModel] reads it back exactly.
func (m *Model) String() string { return m.declared().String() }

// Validate reports the first fault of a model, with its place and a remedy. A
// setting that would have no effect on the layer that it is given for is a fault.
func (m *Model) Validate() error { return m.declared().Validate() }

// Unused says, in a sentence each, which of a valid model's own Priors hold for no layer.
// That is no fault, so that several models can share a set of priors.
func (m *Model) Unused() []string { return m.declared().Unused() }

// declared is the same model as package model knows it. The two structs have the same fields.
func (m *Model) declared() *model.Model { return (*model.Model)(m) }

func (m *Model) clone() *Model   { return (*Model)(m.declared().Clone()) }
func (m *Model) stack() []Layer  { return m.declared().Stack()[:1+len(m.Layers)] }
func (m *Model) fittable() error { return m.declared().Fittable() }
func (m *Model) scaled() bool    { return !m.Data.Unscaled }

func (m *Model) architecture(columns int, spans ...int) (engine.Architecture, error) {
	return m.declared().Architecture(columns, spans...)
}
