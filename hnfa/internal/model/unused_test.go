package model

import (
	"slices"
	"strings"
	"testing"
)

func TestUnusedPriorsAreNamed(t *testing.T) {
	const all = "\npriors: {A: 1, B: 2, bias: 1, noise: 1:2, variance_noise: 1}"
	for file, want := range map[string]string{
		"layers: [{units: 3}]":       "",
		"layers: [{units: 3}]" + all: "noise",
		"layers: []" + all:           "A B noise",
		"layers: [{units: 3, A: 5}]\ndata: {variance_neurons: false}" + all:                              "A B",
		"layers: [{units: 3, activation: linear, variance_neurons: false}]" + all:                        "noise",
		"layers: [{units: 3, variance_neurons: false}]\ndata: {variance_neurons: false, noise: 1}" + all: "B variance_noise",
	} {
		m, err := Parse([]byte(file))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, sentence := range m.Unused() {
			got = append(got, strings.Fields(sentence)[2])
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: %q are unused, want %q", file, got, want)
		}
	}
}
