package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

// PresetInfo names a ready-made model and says in a line what it is.
type PresetInfo struct {
	Name, Help string
}

// The presets, the simplest first. Each but the last is factor analysis with some additions.
var presets = []struct {
	PresetInfo
	extends string // an earlier preset whose fit is a good start for this one's
	build   func(columns int) Model
}{
	{
		PresetInfo{"fa", "factor analysis: linear Gaussian sources, and a constant noise level for each column"},
		"", factorAnalysis,
	},
	{
		PresetInfo{"ifa", "independent factor analysis: variance neurons give linear sources and the noise heavy tails"},
		"fa", func(columns int) Model { return factorAnalysis(columns).withNeurons() },
	},
	{
		PresetInfo{"hvs", "hierarchical variance sources: ifa, with a few sources that drive all the variances"},
		"fa", func(columns int) Model { return factorAnalysis(columns).withNeurons().withVolatility() },
	},
	{
		PresetInfo{"hfa", "heteroscedastic factor analysis: hvs, with noise that grows or shrinks with the sources' values"},
		"hvs", func(columns int) Model { return factorAnalysis(columns).withNeurons().withVolatility().withSwell() },
	},
	{
		PresetInfo{"hnfa", "HNFA with shortcuts: linear sources feed the data, both directly and through gauss units"},
		"fa", func(columns int) Model { return factorAnalysis(columns).withFeatures() },
	},
	{
		PresetInfo{"hnfa-hvs", "both: the gauss units of hnfa, and the variance neurons and their sources of hvs"},
		"hnfa", func(columns int) Model { return factorAnalysis(columns).withNeurons().withVolatility().withFeatures() },
	},
	{
		PresetInfo{"hnfa-vm", "Raiko's HNFA+VM: two layers of gauss units, each feeding the means and variances below it"},
		"", func(columns int) Model { return Model{Layers: []Layer{{Units: min(columns, 30)}, {Units: 5}}} },
	},
}

// factorAnalysis has as many linear sources as the columns allow, up to 64. They feed means only.
func factorAnalysis(columns int) Model {
	return Model{Data: Data{NoVarianceNeurons: true}, Layers: []Layer{{
		Name: "sources", Units: max(1, min(columns-1, 64)), Activation: Linear, NoVarianceNeurons: true,
		Variance: []string{},
	}}}
}

// withNeurons adds variance neurons. The more they vary, the harder the variational posterior is on a
// weak source; so they vary less than by default, and the sources' weights are shrunk less.
func (m Model) withNeurons() Model {
	m.Data.NoVarianceNeurons, m.Layers[0].NoVarianceNeurons = false, false
	m.Layers[0].Priors.A, m.Priors.VarianceNoise = prior.MustParse("0.5::2"), prior.MustParse("0.3::2")
	return m
}

func (m Model) withVolatility() Model {
	m.Layers = append(m.Layers, Layer{
		Name: "volatility", Units: min(m.Layers[0].Units, 4), Activation: Linear, NoVarianceNeurons: true,
		Mean: []string{}, Variance: []string{m.Layers[0].Name, DataLayer},
	})
	return m
}

// withSwell lets the sources feed the variances of the data as well as their means.
func (m Model) withSwell() Model {
	m.Layers[0].Variance = []string{DataLayer}
	return m
}

func (m Model) withFeatures() Model {
	features := Layer{Name: "features", Units: 24, NoVarianceNeurons: true, Variance: []string{}}
	m.Layers[0].Mean = []string{features.Name, DataLayer}
	m.Layers = slices.Insert(m.Layers, 0, features)
	return m
}

// Extends names the preset whose fit is a good start for that of another, or gives "".
func Extends(name string) string {
	for _, p := range presets {
		if p.Name == name {
			return p.extends
		}
	}
	return ""
}

// FixSources gives the lowest linear layer that feeds the data's means exactly so many units.
func (m *Model) FixSources(count int) error {
	plan, err := m.Architecture(0)
	if err != nil {
		return err
	}
	for _, link := range plan.Links {
		if plan.Layers[link.From].Kind == engine.Linear && link.To == engine.Data && link.Part == engine.Value {
			layer := &m.Layers[link.From-1]
			layer.Units, layer.KeepAll = count, true
			return nil
		}
	}
	return errors.New("the number of sources is that of a linear layer that feeds the data, and the model has none")
}

// Presets lists the models that [Preset] knows.
func Presets() []PresetInfo {
	infos := make([]PresetInfo, len(presets))
	for i, p := range presets {
		infos[i] = p.PresetInfo
	}
	return infos
}

// Preset returns a named model, sized for a table of so many numeric columns.
// The result is the caller's to change.
func Preset(name string, columns int) (*Model, error) {
	if columns < 1 {
		return nil, fmt.Errorf("a preset needs at least one column, not %d", columns)
	}
	var names []string
	for _, p := range presets {
		if p.Name == name {
			m := p.build(columns)
			return &m, nil
		}
		names = append(names, p.Name)
	}
	return nil, fmt.Errorf("there is no preset %q; %s", name, suggestChoice(name, names))
}
