package command

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func TestPriorJSON(t *testing.T) {
	u := newUser(t)
	var got map[string]any
	if err := json.Unmarshal([]byte(u.shell("prior x0.05:0.5::4 --inputs 50 --json")), &got); err != nil {
		t.Fatal(err)
	}
	// For alpha 4 the width is divided by √(N·4/2).
	if width := got["scaled_width"].(float64); math.Abs(width-0.005) > 1e-16 {
		t.Errorf("scaled_width is %v", width)
	}
	for key, want := range map[string]any{
		"spec": "x0.05:0.5::4", "scaled": true, "two_point": false, "width": 0.05, "alpha_group": 0.5, "alpha_subgroup": nil, "alpha_parameter": 4.0,
	} {
		if value, ok := got[key]; !ok || value != want {
			t.Errorf("%s is %v, want %v", key, value, want)
		}
	}
}

func TestPriorDraws(t *testing.T) {
	u := newUser(t)
	const line = "prior 1:0.01:2 --draw 50 --adjust 2 --seed 3"
	draws := u.shell(line)
	if records := u.records(draws); len(records) != 51 || strings.Join(records[0], ",") != "sigma_group,sigma_subgroup,sigma_parameter,value" {
		t.Errorf("got %d records under %q", len(records), records[0])
	}
	if u.cell("%"+line).text() != draws || u.shell(line+"4") == draws {
		t.Error("the seed does not decide the draws")
	}
}

func TestPriorExplains(t *testing.T) {
	u := newUser(t)
	u.contains(u.shell("prior --between 0.1 2 --mass 0.9 -o p.svg"), "between 0.1 and 2", "5%", " 0.1 ", " 2 ")
	u.contains(u.read("p.svg"), "<svg")
	for _, cell := range []string{"%prior 0.1:2 0.1:8 --for noise", "%prior x1::1 --functions"} {
		if p := u.cell(cell); p.figures() != 1 || p.displays[len(p.displays)-1].Data[explorerType] != nil {
			t.Errorf("%s gave %d figures, or sliders", cell, p.figures())
		}
	}
	u.shellFails("prior x1 --for bias", exitFailure, "x")
	u.shellFails("prior --between 0.1", exitFailure, "two numbers")
	u.shellFails("prior 1 --draw 99999999999", exitUsage, "10000000")
}
