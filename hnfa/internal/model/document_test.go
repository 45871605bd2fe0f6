package model

import (
	"fmt"
	"strings"
	"testing"
)

func TestASyntaxErrorNamesItsOwnLine(t *testing.T) {
	const above = "layers:\n  - units: 30\n    mean: [\n      data]\n  - units: 5\n"
	for _, faulty := range []string{
		"   activation: linear", "      activation: linear", "  activation: linear", " activation: linear", "activation: linear",
		"\tactivation: linear", " - units: 2", "- units: 2", "    A: 1:2:", "    name: 'open", "    mean: [data",
	} {
		for _, blank := range []int{0, 1, 40} {
			for _, ending := range []string{"\n", "\r\n"} {
				file := strings.Repeat("\n", blank) + above + faulty + "\n    prune: false\npriors:\n  A: 1\n"
				if faulty == "activation: linear" || faulty == "- units: 2" {
					file = strings.Replace(file, "    prune: false\n", "", 1)
				}
				_, err := Parse([]byte(strings.ReplaceAll(file, "\n", ending)))
				if want := fmt.Sprintf("model, line %d:", blank+6); err == nil || !strings.HasPrefix(err.Error(), want) {
					t.Errorf("%q: got %v, want %s", faulty, err, want)
				}
			}
		}
	}
}
