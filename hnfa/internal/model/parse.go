package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const smallestFile = `"layers: [{units: 10}]"`

// Parse reads and validates a model file, which is YAML. An error names the line and the key.
func Parse(file []byte) (*Model, error) {
	root, err := document(file)
	if err != nil {
		return nil, err
	}
	r := newReader()
	if err := r.readModel(root); err != nil {
		return nil, err
	}
	if err := r.model.Validate(); err != nil {
		if fault, ok := errors.AsType[*placedError](err); ok {
			fault.line = cmp.Or(r.lines[fault.place], r.lines[place{layer: fault.layer}])
		}
		return nil, err
	}
	return &r.model, nil
}

// A reader fills in a model from YAML nodes. It reads scalars by their text,
// whatever type YAML would give them, since 5 and 1:2 are both specifications.
type reader struct {
	model Model
	lines map[place]int           // where each setting stands
	keys  map[*yaml.Node][]string // those that each mapping may have
}

func newReader() *reader { return &reader{lines: map[place]int{}, keys: map[*yaml.Node][]string{}} }

// Keys lists the keys that may stand below a key, or below "" at the top, by reading a file that has none there.
func Keys(parent string) []string {
	empty := &yaml.Node{Kind: yaml.MappingNode}
	root := empty
	if parent == "layers" {
		root = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{root}}
	}
	if parent != "" {
		root = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: parent}, root}}
	}
	r := newReader()
	_ = r.readModel(root) // that is no model
	return r.keys[empty]
}

// keyReaders maps the keys that a mapping may have to the readers of their values.
type keyReaders map[string]func(value *yaml.Node) error

func (r *reader) readModel(root *yaml.Node) error {
	m := &r.model
	var layers *yaml.Node // read last, because a layer's prune depends on the model's
	noList := errors.New("a model needs a list of layers, such as " + smallestFile)
	err := r.mapping(root, topLevel, keyReaders{
		"layers": func(n *yaml.Node) error {
			if layers = n; n.Kind != yaml.SequenceNode {
				return noList
			}
			return checkLayerCount(len(n.Content))
		},
		"prune":    readOff(&m.KeepAll),
		"priors":   func(n *yaml.Node) error { return r.mapping(n, topLevel, priorKeys(&m.Priors)) },
		InputLayer: r.readInputs,
		"data": func(n *yaml.Node) error {
			keys := r.unitKeys(0, &m.Data.NoVarianceNeurons, &m.Data.Adjust, &m.Data.Priors)
			keys["persistent"] = readOn(&m.Data.Persistent)
			keys["scale"] = readOff(&m.Data.Unscaled)
			return r.mapping(n, 0, keys)
		},
	})
	if err != nil {
		return err
	}
	if layers == nil {
		return place{topLevel, "layers"}.locate(root, noList)
	}
	for i, n := range layers.Content {
		l, err := r.readLayer(i+1, n)
		if err != nil {
			return err
		}
		m.Layers = append(m.Layers, l)
	}
	return nil
}

func (r *reader) readLayer(i int, node *yaml.Node) (Layer, error) {
	var l Layer
	keys := r.unitKeys(i, &l.NoVarianceNeurons, &l.Adjust, &l.Priors)
	maps.Copy(keys, keyReaders{
		"name": readScalar(func(text string) error { l.Name = text; return nil }),
		"units": readScalar(func(text string) (err error) {
			if l.Units, err = strconv.Atoi(text); err != nil {
				return fmt.Errorf("%q is not a whole number from 1 to %d", text, MaxUnits)
			}
			return nil
		}),
		"activation": readScalar(func(text string) error { return l.Activation.UnmarshalText([]byte(text)) }),
		"mean":       readTargets(&l.Mean),
		"variance":   readTargets(&l.Variance),
		"prune":      readOff(&l.KeepAll),
		"walk":       readOn(&l.Walk),
		"persistent": readOn(&l.Persistent),
		"lags": readScalar(func(text string) (err error) {
			if l.Lags, err = strconv.Atoi(text); err != nil {
				return fmt.Errorf("%q is not a whole number from 0 to %d", text, MaxLags)
			}
			return nil
		}),
	})
	r.lines[place{layer: i}] = node.Line
	if err := r.mapping(node, i, keys); err != nil {
		return l, err
	}
	if r.lines[place{i, "units"}] == 0 {
		return l, place{layer: i}.locate(node, errors.New(`units is missing; give an upper bound, such as "units: 10"`))
	}
	prune := place{i, "prune"}
	if line := r.lines[prune]; line > 0 && r.model.KeepAll && !l.KeepAll {
		return l, &placedError{prune, line, errors.New(`"prune: false" at the top keeps every unit; set it in the other layers instead`)}
	}
	return l, nil
}

// unitKeys returns the keys that the data and the hidden layers have in common.
func (r *reader) unitKeys(layer int, noVarianceNeurons *bool, adjust *float64, priors *Priors) keyReaders {
	keys := priorKeys(priors)
	keys["priors"] = func(n *yaml.Node) error { return r.mapping(n, layer, priorKeys(priors)) }
	keys["variance_neurons"] = readOff(noVarianceNeurons)
	keys["adjust"] = readScalar(func(text string) (err error) {
		if *adjust, err = strconv.ParseFloat(text, 64); err != nil || !(*adjust > 0) {
			return fmt.Errorf("%q is not a positive alpha; leave it out for no adjustments", text)
		}
		return nil
	})
	return keys
}

func priorKeys(priors *Priors) keyReaders {
	keys := keyReaders{}
	for _, f := range priors.fields() {
		keys[f.key] = readScalar(func(text string) error { return f.spec.UnmarshalText([]byte(text)) })
	}
	return keys
}

// mapping reads the settings of a layer, or of the top level, from a YAML mapping.
func (r *reader) mapping(node *yaml.Node, layer int, keys keyReaders) error {
	node = followAlias(node)
	if node.ShortTag() == "!!null" && node.Kind == yaml.ScalarNode {
		return nil // all its lines are commented out
	}
	known := slices.Sorted(maps.Keys(keys))
	r.keys[node] = known
	if node.Kind != yaml.MappingNode {
		return place{layer: layer}.locate(node, fmt.Errorf(`expected "key: value", with keys from %s`, strings.Join(known, ", ")))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key := followAlias(pair[0]).Value
		read, ok := keys[key]
		if !ok {
			return place{layer: layer}.locate(pair[0], fmt.Errorf("unknown key %.40q; %s", key, keyAdvice(key, layer, known)))
		}
		at := place{layer, key}
		if line := r.lines[at]; line > 0 {
			return at.locate(pair[0], fmt.Errorf("already given on line %d; keep one of the two", line))
		}
		r.lines[at] = pair[0].Line
		if err := read(followAlias(pair[1])); err != nil {
			return at.locate(pair[0], err)
		}
	}
	return nil
}

// keyAdvice says what to write instead of an unknown key.
func keyAdvice(key string, layer int, known []string) string {
	if before, _, found := strings.Cut(key, ":"); found && slices.Contains(known, before) {
		return "put a space after the colon"
	}
	switch {
	case layer == topLevel && priorKeys(new(Priors))[key] != nil:
		return `put it under "priors:"`
	case layer == topLevel && slices.Contains(Keys("layers"), key):
		return "it belongs to a layer, so indent it to line up with that layer's other keys"
	case key == "scale":
		return `put it directly under "data:"`
	}
	return suggestChoice(key, known)
}

// locate gives err this place and the node's line, keeping any that it already has.
func (p place) locate(node *yaml.Node, err error) error {
	fault, ok := errors.AsType[*placedError](err)
	if !ok {
		fault = &placedError{place: p, reason: err}
	}
	fault.line = cmp.Or(fault.line, node.Line)
	return fault
}

func followAlias(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// readScalar returns a reader that passes the text of a single value to set.
func readScalar(set func(text string) error) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		switch {
		case node.Kind != yaml.ScalarNode:
			return errors.New("expected one value, not a list or a mapping")
		case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
			return fmt.Errorf("YAML reads %.40q as a tag; remove it, or quote the whole value", node.Tag)
		case node.ShortTag() == "!!null":
			return errors.New("the value is missing; give one, or remove the key for the default")
		}
		return set(node.Value)
	}
}

// readOff reads a switch that is on by default into a field that says it is off.
func readOff(off *bool) func(*yaml.Node) error {
	return readScalar(func(text string) error {
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			*off = false
		case "false", "no", "off":
			*off = true
		default:
			return fmt.Errorf("write true or false, not %q", text)
		}
		return nil
	})
}

// readOn reads a switch that is off by default.
func readOn(on *bool) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		var off bool
		err := readOff(&off)(node)
		*on = !off
		return err
	}
}

// readTargets reads one layer's name or number, or a list of them.
func readTargets(targets *[]string) func(*yaml.Node) error {
	add := readScalar(func(text string) error { *targets = append(*targets, text); return nil })
	return func(node *yaml.Node) error {
		items := []*yaml.Node{node}
		if node.Kind == yaml.SequenceNode {
			items = node.Content
		}
		*targets = []string{}
		for _, item := range items {
			if add(followAlias(item)) != nil {
				return errors.New("expected layers by name or number, such as [data], or [] for none")
			}
		}
		return nil
	}
}
