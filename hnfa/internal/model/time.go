package model

import (
	"cmp"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

// Limits on a layer with lags, whose work grows with the square of its window: its units in the present row and each lag.
const (
	MaxLags   = 24
	maxWindow = 256
)

// opening is the prior of the spread of a source in the first rows of a series, in units of its later steps.
var opening = prior.MustParse("2::2")

// walkPriors are the defaults of a layer that walks. A drift can be many steps' sds.
var walkPriors = Priors{Bias: prior.MustParse("0.5:1")}

// Timed reports whether the model has any row depend on earlier ones.
func (m *Model) Timed() bool {
	return slices.ContainsFunc(m.Stack(), func(l Layer) bool { return l.Lags > 0 || l.Persistent })
}

// planTime adds to the plan of layer i what it says of time.
func planTime(plan *engine.LayerPlan, i int, l Layer, priors Priors) error {
	switch lags := (place{i, "lags"}); {
	case l.Lags < 0 || l.Lags > MaxLags:
		return lags.errorf("a layer has from 0 to %d lags, not %d", MaxLags, l.Lags)
	case l.Lags > 0 && l.Activation != Linear:
		return lags.errorf(`only a linear layer can have lags; add "activation: linear", or give them to a linear layer that feeds this one`)
	case l.Lags > 0 && l.Units*(l.Lags+1) > maxWindow:
		return lags.errorf("units × (lags + 1) is %d, and the limit is %d; use fewer of either", l.Units*(l.Lags+1), maxWindow)
	case l.Walk && l.Lags == 0:
		return place{i, "walk"}.errorf(`only a layer with lags can walk; add "lags: 1", or remove it`)
	case l.Persistent && l.NoVarianceNeurons:
		return place{i, "persistent"}.errorf("it is variance neurons that persist, and the layer has none; turn them on, or remove it")
	}
	var dynamicsErr, openingErr, driftErr error
	if plan.Lags, plan.Walk, plan.Persistent = l.Lags, l.Walk, l.Persistent; l.Lags > 0 {
		plan.Dynamics, dynamicsErr = priors.Dynamics.For(prior.Weights, l.Units*l.Lags)
		plan.Opening, openingErr = opening.For(prior.Noise, 0)
	}
	if l.Persistent {
		plan.Drift, driftErr = priors.Drift.For(prior.Noise, 0)
	}
	return cmp.Or(dynamicsErr, openingErr, driftErr)
}

// A Course is what the sources of a model in time do.
type Course int

// The courses.
const (
	Straight Course = iota // they return to a level
	Curved                 // and also feed gauss units, as in the preset hnfa
	Walking                // they need not return
	Apart                  // and as many again can hold the level of each of several series
)

const mostSources, window = 32, 64 // which bound the work of a row

// MostLags is how many [InTime] allows the sources of so many columns.
func MostLags(columns int) int { return min(max(window/min(columns, mostSources)-1, 2), MaxLags) }

// InTime is hierarchical variance sources whose variances persist. If values persist too, its sources have lags, and may be
// as many as the columns: what one column remembers of its own past looks like noise within a row. The lags too are an upper bound.
func InTime(columns int, lasting bool, course Course) *Model {
	sources := Layer{
		Name: "sources", Units: max(1, min(columns-1, 64)), Activation: Linear, Variance: []string{}, Persistent: true,
		Priors: Priors{A: prior.MustParse("0.5::2")},
	}
	if lasting {
		sources.Units = min(columns, mostSources)
		sources.Lags, sources.Walk = MostLags(columns), course == Walking || course == Apart
	}
	if course == Apart { // weights are for a step, and those of a level are all but nothing
		sources.Units, sources.Priors.A = 2*sources.Units, prior.MustParse("0.01::0.2")
	}
	volatility := Layer{
		Name: "volatility", Units: min(sources.Units, 4), Activation: Linear, NoVarianceNeurons: true, Lags: 1,
		Mean: []string{}, Variance: []string{sources.Name, DataLayer},
	}
	m := Model{Layers: []Layer{sources, volatility}, Data: Data{Persistent: true}, Priors: Priors{VarianceNoise: prior.MustParse("0.3::2")}}
	if course == Curved {
		m = m.withFeatures()
	}
	return &m
}
