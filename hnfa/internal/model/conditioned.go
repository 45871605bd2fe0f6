package model

import (
	"slices"

	"github.com/hnfalab/hnfalab/prior"
)

// Conditioned returns a preset with inputs, which feed the data's means and variance neurons and its sources' variance neurons.
// If curves is set they also reach the means through a gauss layer of that name, and if spreads is, the data's variance neurons through another.
// Unless swayed is 0, the sources of that layer have variance neurons, which are reached in the same ways.
func (m *Model) Conditioned(curves, spreads bool, swayed int) *Model {
	// The sigma of an input that does nothing can fall to a quarter of this width, and the heavy tail lets any other be what it needs.
	sparse := prior.MustParse("0.02::0.5")
	c := m.Clone()
	c.Inputs = &Inputs{Mean: []string{DataLayer}, Variance: []string{DataLayer}, Priors: Priors{A: sparse, B: sparse}}
	if c.Data.NoVarianceNeurons {
		c.Data.NoVarianceNeurons, c.Data.Priors.Noise = false, prior.Spec{}
		if len(c.Layers) > 0 && c.Layers[0].Variance == nil {
			c.Layers[0].Variance = []string{}
		}
	}
	spread := []string{DataLayer}
	if swayed > 0 {
		c.Layers[swayed-1].NoVarianceNeurons, spread = false, append(spread, c.Layers[swayed-1].Name)
	}
	for _, l := range c.Layers {
		if l.Activation == Linear && !l.NoVarianceNeurons {
			c.Inputs.Variance = append(c.Inputs.Variance, l.Name)
		}
	}
	// The gauss units have been chosen by then, and share one sigma.
	const units = 96
	even := prior.MustParse("0.1:0.5")
	for _, l := range []Layer{
		{Name: "curves", Units: units, NoVarianceNeurons: true, Mean: []string{DataLayer}, Variance: []string{}, Priors: Priors{A: even}},
		{Name: "spreads", Units: units, NoVarianceNeurons: true, Mean: []string{}, Variance: spread, Priors: Priors{B: even}},
	} {
		if feedsMeans := slices.Contains(l.Mean, DataLayer); feedsMeans && curves || !feedsMeans && spreads {
			c.Layers, c.Inputs.Mean = append(c.Layers, l), append(c.Inputs.Mean, l.Name)
		}
	}
	return c
}
