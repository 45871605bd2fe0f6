package model

import (
	"fmt"
	"reflect"

	"github.com/hnfalab/hnfalab/prior"
)

// whereUsed says where each prior applies.
var whereUsed = map[string]string{
	"A":              "layers that feed means",
	"B":              "layers that feed variance neurons",
	"bias":           "the data, gauss layers and walks",
	"noise":          `the data and gauss layers with "variance_neurons: false"`,
	"variance_noise": "layers with variance neurons",
	"dynamics":       "layers with lags",
	"drift":          "persistent layers",
}

// Unused describes the priors at the top of a valid model that could be anything else without changing it.
func (m *Model) Unused() (sentences []string) {
	plan, err := m.Architecture(0)
	if err != nil {
		return nil
	}
	for i, f := range m.Priors.fields() {
		if !f.given() {
			continue
		}
		other := *m
		*other.Priors.fields()[i].spec = prior.MustParse("1")
		if other.Priors == m.Priors {
			*other.Priors.fields()[i].spec = prior.MustParse("2")
		}
		if otherPlan, err := other.Architecture(0); err == nil && reflect.DeepEqual(plan, otherPlan) {
			advice := ""
			if f.key == "noise" {
				advice = " The noise of variance neurons is variance_noise."
			}
			sentences = append(sentences, fmt.Sprintf(
				"The prior %s at the top has no effect: it is for %s that do not give their own, and this model has none.%s", f.key, whereUsed[f.key], advice))
		}
	}
	return sentences
}
