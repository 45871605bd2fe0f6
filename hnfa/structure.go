package hnfa

import (
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A Structure is the shape of a network, as declared or as learnt.
type Structure struct {
	Layers []LayerInfo // the data first
	// Inputs is the layer above those, whose Units count the inputs, or nil if there is none.
	Inputs *LayerInfo
	Links  []Link
}

// LayerInfo describes one layer of a [Structure].
type LayerInfo struct {
	Number     int // from 1, the data
	Name       string
	Activation Activation // of no meaning for the data, which feed nothing
	// Units is how many the layer has, and Declared how many it may have. For the
	// data, both are the number of columns: 0 until the model is fitted.
	Units, Declared int
	VarianceNeurons bool
}

// A Link is a matrix of weights from one layer to a lower one.
type Link struct {
	Matrix   Matrix
	From, To int // layer numbers
}

// Matrix says which nodes the weights of a [Link] lead to.
type Matrix string

// The two kinds of weights.
const (
	A Matrix = "A" // to means
	B Matrix = "B" // to variance neurons
)

// Outline returns the structure that the model declares, or the error of [Model.Validate].
func (m *Model) Outline() (Structure, error) {
	plan, err := m.architecture(0)
	if err != nil {
		return Structure{}, err
	}
	s := Structure{Inputs: m.inputsInfo(0)}
	for i, l := range m.stack() {
		s.Layers = append(s.Layers, LayerInfo{
			Number: i + 1, Name: l.Name, Activation: l.Activation,
			Units: l.Units, Declared: l.Units, VarianceNeurons: !l.NoVarianceNeurons,
		})
	}
	for _, link := range plan.Links {
		s.Links = append(s.Links, linkOf(link))
	}
	return s, nil
}

// linkOf gives an engine's link its public name and layer numbers.
func linkOf(plan engine.LinkPlan) Link {
	link := Link{Matrix: A, From: plan.From + 1, To: plan.To + 1}
	if plan.Part == engine.Variance {
		link.Matrix = B
	}
	return link
}
