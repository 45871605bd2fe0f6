package model

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// String returns the model file, with only what differs from the zero value.
// For a valid model, [Parse] reads it back exactly.
func (m *Model) String() string {
	layers := &yaml.Node{Kind: yaml.SequenceNode}
	for _, l := range m.Layers {
		layers.Content = append(layers.Content, l.settings().node())
	}
	var data, top settings
	data.off("scale", m.Data.Unscaled)
	data.on("persistent", m.Data.Persistent)
	data.units(m.Data.NoVarianceNeurons, m.Data.Adjust, m.Data.Priors)
	top.add("layers", layers)
	top.section(DataLayer, data)
	if m.Inputs != nil {
		top.add(InputLayer, m.Inputs.settings().node())
	}
	top.priors(m.Priors)
	top.off("prune", m.KeepAll)

	var file strings.Builder
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	if err := encoder.Encode(top.node()); err != nil {
		return fmt.Sprintf("# this model cannot be written: %v\n", err)
	}
	return file.String()
}

func (l Layer) settings() settings {
	var s settings
	if l.Name != "" {
		s.add("name", layerName(l.Name))
	}
	s.add("units", plain(l.Units))
	if l.Activation != Gauss {
		s.add("activation", plain(l.Activation))
	}
	s.targets("mean", l.Mean)
	s.targets("variance", l.Variance)
	if l.Lags != 0 {
		s.add("lags", plain(l.Lags))
	}
	s.on("walk", l.Walk)
	s.on("persistent", l.Persistent)
	s.off("prune", l.KeepAll)
	s.units(l.NoVarianceNeurons, l.Adjust, l.Priors)
	return s
}

// settings are the keys and values of a YAML mapping, in turn.
type settings []*yaml.Node

func (s settings) node() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Content: s} }

func (s *settings) add(key string, value *yaml.Node) { *s = append(*s, plain(key), value) }

func (s *settings) section(key string, body settings) {
	if len(body) > 0 {
		s.add(key, body.node())
	}
}

func (s *settings) off(key string, off bool) {
	if off {
		s.add(key, plain(false))
	}
}

func (s *settings) on(key string, on bool) {
	if on {
		s.add(key, plain(true))
	}
}

// units adds what the data and the hidden layers have in common.
func (s *settings) units(noVarianceNeurons bool, adjust float64, priors Priors) {
	s.off("variance_neurons", noVarianceNeurons)
	if adjust != 0 {
		s.add("adjust", plain(adjust))
	}
	s.priors(priors)
}

// priors quotes every specification, since a YAML 1.1 reader takes 1:2 for 62.
func (s *settings) priors(p Priors) {
	var given settings
	for _, f := range p.fields() {
		if f.given() {
			given.add(f.key, quoted(f.spec.String()))
		}
	}
	s.section("priors", given)
}

func (s *settings) targets(key string, names []string) {
	if names == nil {
		return
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, name := range names {
		list.Content = append(list.Content, layerName(name))
	}
	s.add(key, list)
}

func plain(value any) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)} }

func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
}

var oneWord = regexp.MustCompile(`^\w[\w-]*$`)

// layerName quotes a layer's name or number unless it is one word.
func layerName(name string) *yaml.Node {
	if oneWord.MatchString(name) && !strings.EqualFold(name, "null") {
		return plain(name)
	}
	return quoted(name)
}
