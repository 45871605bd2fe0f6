package model

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/prior"
)

func TestParse(t *testing.T) {
	five := Priors{Bias: prior.MustParse("5")}
	for file, want := range map[string]*Model{
		everySetting:                              everySettingBuilt(),
		"layers: []":                              {},
		"\ufeff---\r\nlayers: []\r\npriors:\r\n":  {},
		"layers: [&a {units: 3}, *a]\nprune: no":  {Layers: []Layer{{Units: 3}, {Units: 3}}, KeepAll: true},
		"layers: []\npriors: {bias: 5}":           {Priors: five},
		`{"layers": [], "priors": {"bias": "5"}}`: {Priors: five},
		"layers: []\npriors: {noise: 1:2}":        {Priors: Priors{Noise: prior.MustParse("1:2")}},
		"layers: [{units: 1, name: 'null'}]":      {Layers: []Layer{{Units: 1, Name: "null"}}},
		`layers: [{units: 1, name: 'ä "\ ]'}]`:    {Layers: []Layer{{Units: 1, Name: `ä "\ ]`}}},
	} {
		got, err := Parse([]byte(file))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngot %+v, %v", file, got, err)
			continue
		}
		checkModelRoundTrip(t, got)
	}
}

func checkModelRoundTrip(t *testing.T, m *Model) {
	t.Helper()
	if again, err := Parse([]byte(m.String())); err != nil || !reflect.DeepEqual(again, m) {
		t.Errorf("%v\nreads back as\n%v\n%v", m, again, err)
	}
}

// oneLayerWith is a model file whose only layer has the given lines, from line 3 on.
func oneLayerWith(lines ...string) string {
	return "layers:\n  - units: 3\n    " + strings.Join(lines, "\n    ")
}

var refusedModels = []struct{ file, place, advice string }{
	{"# nothing", "", "the file is empty"},
	{"layers: []\n---\nlayers: []", "", "line 2 starts a second"},
	{oneLayerWith("A: 1:"), ", line 3", `quote a prior that ends in ":"`},
	{"- units: 3", ", line 1", "with keys from data, inputs, layers, priors, prune"},
	{"prune: false", ", line 1, layers", "needs a list of layers"},
	{"layers:\n  units: 3", ", line 1, layers", "needs a list of layers"},
	{"layers: [" + strings.Repeat("{units: 1},", 9) + "]", ", line 1, layers", "limit of 8"},
	{"layers: [30, 5]", ", line 1, layer 2", `expected "key: value"`},
	{"layers: &a [*a]", ", line 1, layer 2", `expected "key: value"`},
	{"layers: [{units:30}]", ", line 1, layer 2", "a space after the colon"},
	{"layers:\n  - name: a", ", line 2, layer 2", "units is missing"},
	{"layers:\n  - unit: 3", ", line 2, layer 2", `did you mean "units"?`},
	{"layers: []\nbias: 1", ", line 2", `under "priors:"`},
	{"layers: []\npriors:\n  a: 1", ", line 3", `did you mean "A"?`},
	{"layers: []\ndata:\n  units: 1", ", line 3, data", "choose from A, B, adjust"},
	{oneLayerWith("scale: false"), ", line 3, layer 2", `under "data:"`},
	{oneLayerWith("units: 4"), ", line 3, layer 2, units", "already given on line 2"},
	{oneLayerWith("A: 1", "priors: {A: 2}"), ", line 4, layer 2, A", "already given on line 3"},

	{"layers: [{units: 0}]", ", line 1, layer 2, units", "from 1 to 256"},
	{"layers: [{units: 257}]", ", line 1, layer 2, units", "from 1 to 256"},
	{"layers: [{units: 2.5}]", ", line 1, layer 2, units", "whole number"},
	{oneLayerWith("activation: tanh"), ", line 3, layer 2, activation", "gauss or linear"},
	{oneLayerWith("prune: 0"), ", line 3, layer 2, prune", "true or false"},
	{oneLayerWith("adjust: 0"), ", line 3, layer 2, adjust", "positive"},
	{oneLayerWith("adjust: inf"), ", line 3, layer 2, adjust", "leave it out"},
	{oneLayerWith("A: 1,5"), ", line 3, layer 2, A", `"1,5"`},
	{oneLayerWith("A:"), ", line 3, layer 2, A", "missing"},
	{oneLayerWith("A: [1]"), ", line 3, layer 2, A", "one value"},
	{oneLayerWith("A: !x 1"), ", line 3, layer 2, A", "as a tag"},
	{oneLayerWith("name: data"), ", line 3, layer 2, name", "already the name of layer 1"},
	{oneLayerWith("name: 7"), ", line 3, layer 2, name", "number"},
	{oneLayerWith(`name: "a\nb"`), ", line 3, layer 2, name", "one line"},
	{oneLayerWith("name: " + strings.Repeat("a", 65)), ", line 3, layer 2, name", "at most 64"},

	{oneLayerWith("mean:"), ", line 3, layer 2, mean", "[] for none"},
	{oneLayerWith("mean: [date]"), ", line 3, layer 2, mean", `did you mean "data"?`},
	{oneLayerWith("mean: [0]"), ", line 3, layer 2, mean", `no layer "0"`},
	{oneLayerWith("mean: [2]"), ", line 3, layer 2, mean", "not below"},
	{oneLayerWith("mean: [data, 1]"), ", line 3, layer 2, mean", "twice"},
	{oneLayerWith("variance: data") + "\ndata: {variance_neurons: false}", ", line 3, layer 2, variance", "no variance neurons"},
	{oneLayerWith("mean: []") + "\ndata: {variance_neurons: false}", ", line 3, layer 2, mean", "feeds nothing"},

	{oneLayerWith("mean: []", "A: 1"), ", line 4, layer 2, A", "feeds no means"},
	{oneLayerWith("variance: []", "B: 1"), ", line 4, layer 2, B", "feeds no variance"},
	{"layers: []\ndata: {A: 1}", ", line 2, data, A", "the layer that feeds them"},
	{oneLayerWith("noise: 1"), ", line 3, layer 2, noise", "variance_noise"},
	{oneLayerWith("activation: linear", "bias: 1"), ", line 4, layer 2, bias", "no biases"},
	{oneLayerWith("activation: linear", "adjust: 1"), ", line 4, layer 2, adjust", "no layer feeds"},
	{oneLayerWith("activation: linear", "variance_neurons: false", "noise: 1"), ", line 5, layer 2, noise", "fixed at 1"},
	{oneLayerWith("variance_neurons: false", "variance_noise: 1"), ", line 4, layer 2, variance_noise", "no variance neurons"},
	{oneLayerWith("prune: true") + "\nprune: false", ", line 3, layer 2, prune", "keeps every unit"},
	{oneLayerWith("bias: x1"), ", line 3, layer 2, bias", `remove the "x"`},
	{oneLayerWith("bias: 1:2:3:4"), ", line 3, layer 2, bias", "at most two alphas"},
	{"layers: []\npriors:\n  noise: 1!", ", line 3, noise", `remove the "!"`},
}

func TestParseNamesThePlaceAndTheRemedy(t *testing.T) {
	for _, c := range refusedModels {
		_, err := Parse([]byte(c.file))
		if err == nil || !strings.HasPrefix(err.Error(), "model"+c.place+": ") || !strings.Contains(err.Error(), c.advice) {
			t.Errorf("%s\ngot %v\nwant %q and %q", c.file, err, c.place, c.advice)
		}
	}
	_, err := Parse([]byte(oneLayerWith("A: 1abc")))
	if _, ok := errors.AsType[*prior.SyntaxError](err); !ok {
		t.Errorf("%v does not wrap the prior's error", err)
	}
	if _, err := Parse([]byte("layers: []" + strings.Repeat("\n", maxFile))); err == nil {
		t.Error("a file over the limit was read")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everySetting))
	f.Add([]byte(`layers: [&a {units: 3}, *a, {units: 1, name: "é\\", mean: ["layer 2"]}]`))
	for _, c := range refusedModels {
		f.Add([]byte(c.file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, err := Parse(file); err == nil {
			checkModelRoundTrip(t, m)
		}
	})
}
