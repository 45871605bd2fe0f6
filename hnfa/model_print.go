package hnfa

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// String returns the model file, with only what differs from the zero value.
// For a valid model, [ParseModel] reads it back exactly.
func (m *Model) String() string {
	lines := []string{"layers:"}
	if len(m.Layers) == 0 {
		lines[0] += " []"
	}
	for _, l := range m.Layers {
		lines = append(lines, "  - "+strings.Join(l.fileLines(), "\n    "))
	}
	data := offLine("scale", m.Data.Unscaled)
	data = append(data, unitLines(m.Data.NoVarianceNeurons, m.Data.Adjust, m.Data.Priors)...)
	lines = append(lines, sectionLines(dataLayerName, data)...)
	lines = append(lines, m.Priors.fileLines()...)
	lines = append(lines, offLine("prune", m.KeepAll)...)
	return strings.Join(lines, "\n") + "\n"
}

func (l Layer) fileLines() []string {
	var lines []string
	if l.Name != "" {
		lines = append(lines, "name: "+quoteName(l.Name))
	}
	lines = append(lines, fmt.Sprintf("units: %d", l.Units))
	if l.Activation != Gauss {
		lines = append(lines, "activation: "+l.Activation.String())
	}
	lines = append(lines, targetLine("mean", l.Mean)...)
	lines = append(lines, targetLine("variance", l.Variance)...)
	lines = append(lines, offLine("prune", l.KeepAll)...)
	return append(lines, unitLines(l.NoVarianceNeurons, l.Adjust, l.Priors)...)
}

// unitLines writes the settings that the data and the hidden layers have in common.
func unitLines(noVarianceNeurons bool, adjust float64, priors Priors) []string {
	lines := offLine("variance_neurons", noVarianceNeurons)
	if adjust != 0 {
		lines = append(lines, fmt.Sprintf("adjust: %v", adjust))
	}
	return append(lines, priors.fileLines()...)
}

// fileLines quotes every specification, since a YAML 1.1 reader takes 1:2 for 62.
func (p Priors) fileLines() []string {
	var lines []string
	for _, f := range p.fields() {
		if f.given() {
			lines = append(lines, fmt.Sprintf("%s: %q", f.key, *f.spec))
		}
	}
	return sectionLines("priors", lines)
}

func sectionLines(key string, body []string) []string {
	if len(body) == 0 {
		return nil
	}
	lines := []string{key + ":"}
	for _, line := range body {
		lines = append(lines, "  "+line)
	}
	return lines
}

func offLine(key string, off bool) []string {
	if !off {
		return nil
	}
	return []string{key + ": false"}
}

func targetLine(key string, targets []string) []string {
	if targets == nil {
		return nil
	}
	quoted := make([]string, len(targets))
	for i, target := range targets {
		quoted[i] = quoteName(target)
	}
	return []string{key + ": [" + strings.Join(quoted, ", ") + "]"}
}

var plainName = regexp.MustCompile(`^\w[\w-]*$`)

// quoteName writes a layer's name or number as a YAML scalar. A valid name is
// printable, and for such text Go's quoting is also YAML's.
func quoteName(name string) string {
	if plainName.MatchString(name) && !strings.EqualFold(name, "null") {
		return name
	}
	return strconv.Quote(name)
}
