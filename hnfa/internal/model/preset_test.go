package model

import (
	"strings"
	"testing"
)

func TestPresetsAreFittableAtAnyWidth(t *testing.T) {
	for _, p := range Presets() {
		for _, columns := range []int{1, 2, 12, 5000} {
			m, err := Preset(p.Name, columns)
			if err != nil {
				t.Fatal(err)
			}
			if err := m.Fittable(); err != nil {
				t.Errorf("%s for %d columns: %v", p.Name, columns, err)
			}
			if _, err := m.Architecture(columns); err != nil {
				t.Errorf("%s on %d columns: %v", p.Name, columns, err)
			}
			checkModelRoundTrip(t, m)
		}
	}
}

func TestPresetRefusals(t *testing.T) {
	if _, err := Preset("hnfa+vm", 3); err == nil || !strings.Contains(err.Error(), `did you mean "hnfa-vm"?`) {
		t.Errorf("got %v", err)
	}
	if _, err := Preset("fa", 0); err == nil {
		t.Error("a preset for no columns was made")
	}
}
