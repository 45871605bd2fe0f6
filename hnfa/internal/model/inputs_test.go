package model

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

func TestInputsAreTheLastLayer(t *testing.T) {
	type link struct {
		to   int
		part engine.Part
	}
	for file, want := range map[string][]link{
		"layers: [{units: 3}]\ninputs:":                                            {{0, engine.Value}, {0, engine.Variance}},
		"layers: [{units: 3}]\ninputs: {}\ndata: {variance_neurons: false}":        {{0, engine.Value}},
		"layers: [{units: 3}]\ninputs: {mean: [2, data], variance: [], A: 0.2::1}": {{0, engine.Value}, {1, engine.Value}},
	} {
		m, err := Parse([]byte(file))
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Parse([]byte(m.Clone().String())); err != nil || !reflect.DeepEqual(again, m) {
			t.Errorf("%q does not read back from %q: %v", file, m, err)
		}
		plan, _ := m.Architecture(4, 1, 3)
		if in := plan.Layers[2]; in.Kind != engine.Input || in.Units != 4 || !slices.Equal(in.Tied, []bool{false, false, true, true}) {
			t.Errorf("%q: the inputs are %+v", file, in)
		}
		var got []link
		for _, l := range plan.Links {
			if l.From == 2 {
				got = append(got, link{l.To, l.Part})
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: the inputs feed %v, want %v", file, got, want)
		}
	}
}

func TestFaultsInInputsNameTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"inputs: [age, sex]":               "name the columns with --inputs",
		"inputs: {mean: [dat]}":            `line 2, inputs, mean: there is no layer "dat"; did you mean "data"?`,
		"inputs: {mean: [], variance: []}": "line 2, inputs, mean: the layer feeds nothing",
		"inputs: {variance: [], B: 1}":     "line 2, inputs, B: this has no effect",
		"inputs: {bias: 1}":                `line 2, inputs: unknown key "bias"`,
	} {
		if _, err := Parse([]byte("layers: []\n" + text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
