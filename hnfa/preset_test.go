package hnfa

import (
	"fmt"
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
			if err := m.fittable(); err != nil {
				t.Errorf("%s for %d columns: %v", p.Name, columns, err)
			}
			checkModelRoundTrip(t, m)
		}
	}
}

func TestPresetWiring(t *testing.T) {
	for name, want := range map[string]string{
		"fa":      "{[{1 data gauss 0 0 false} {2 sources linear 11 11 false}] [{A 2 1}]}",
		"ifa":     "{[{1 data gauss 0 0 true} {2 sources linear 11 11 true}] [{A 2 1}]}",
		"hvs":     "{[{1 data gauss 0 0 true} {2 sources linear 11 11 true} {3 volatility linear 4 4 false}] [{A 2 1} {B 3 1} {B 3 2}]}",
		"hnfa":    "{[{1 data gauss 0 0 false} {2 features gauss 24 24 false} {3 sources linear 11 11 false}] [{A 2 1} {A 3 1} {A 3 2}]}",
		"hnfa-vm": "{[{1 data gauss 0 0 true} {2 layer 2 gauss 12 12 true} {3 layer 3 gauss 5 5 true}] [{A 2 1} {B 2 1} {A 3 2} {B 3 2}]}",
	} {
		m, err := Preset(name, 12)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := m.Outline(); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v", name, got, err)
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
