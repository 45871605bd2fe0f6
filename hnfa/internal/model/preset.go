package model

import "fmt"

// PresetInfo names a ready-made model and says in a line what it is.
type PresetInfo struct {
	Name, Help string
}

var presets = []struct {
	PresetInfo
	build func(columns int) Model
}{
	{
		PresetInfo{"fa", "factor analysis: linear Gaussian sources, and a constant noise level for each column"},
		func(columns int) Model {
			sources := presetSources(columns)
			sources.NoVarianceNeurons = true
			return Model{Layers: []Layer{sources}, Data: Data{NoVarianceNeurons: true}}
		},
	},
	{
		PresetInfo{"ifa", "independent factor analysis: variance neurons give linear sources and the noise heavy tails"},
		func(columns int) Model { return Model{Layers: []Layer{presetSources(columns)}} },
	},
	{
		PresetInfo{"hvs", "hierarchical variance sources: ifa, with a few sources that drive all the variances"},
		func(columns int) Model {
			sources := presetSources(columns)
			return Model{Layers: []Layer{sources, {
				Name: "volatility", Units: min(sources.Units, 4), Activation: Linear, NoVarianceNeurons: true,
				Mean: []string{}, Variance: []string{sources.Name, DataLayer},
			}}}
		},
	},
	{
		PresetInfo{"hnfa", "HNFA with shortcuts: linear sources feed the data, both directly and through gauss units"},
		func(columns int) Model {
			features := Layer{Name: "features", Units: 24, NoVarianceNeurons: true}
			sources := presetSources(columns)
			sources.NoVarianceNeurons = true
			sources.Mean = []string{features.Name, DataLayer}
			return Model{Layers: []Layer{features, sources}, Data: Data{NoVarianceNeurons: true}}
		},
	},
	{
		PresetInfo{"hnfa-vm", "Raiko's HNFA+VM: two layers of gauss units, each feeding the means and variances below it"},
		func(columns int) Model { return Model{Layers: []Layer{{Units: min(columns, 30)}, {Units: 5}}} },
	},
}

// presetSources is a layer of as many linear sources as the columns allow, up to
// 64. They feed means only: variances have sources of their own, or none.
func presetSources(columns int) Layer {
	return Layer{Name: "sources", Units: max(1, min(columns-1, 64)), Activation: Linear, Variance: []string{}}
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
