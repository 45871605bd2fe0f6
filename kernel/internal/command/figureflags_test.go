package command

import (
	"reflect"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/plotting"
)

func parseFigureFlag(name, text string) (plotting.Options, error) {
	var options *plotting.Options
	f, _ := command{flags: func(f *flagSet) action { options = f.figureOptions(); return nil }}.declare(shell)
	err := f.Set(name, text)
	return *options, err
}

func TestFigureFlagsReadTheirText(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       plotting.Options
	}{
		{"units", "2,5-7", plotting.Options{Units: []int{2, 5, 6, 7}}},
		{"columns", `a,"b,c"`, plotting.Options{Columns: []string{"a", "b,c"}}},
		{"rows", "3:9", plotting.Options{Rows: plotting.Span{First: 3, Last: 9}}},
		{"rows", "3-9", plotting.Options{Rows: plotting.Span{First: 3, Last: 9}}},
		{"rows", "3:", plotting.Options{Rows: plotting.Span{First: 3}}},
		{"rows", "9", plotting.Options{Rows: plotting.Span{Last: 9}}},
		{"shape", "3×4", plotting.Options{Shape: plotting.Shape{Height: 3, Width: 4}}},
		{"size", "900x700", plotting.Options{Width: 900, Height: 700}},
	} {
		if got, err := parseFigureFlag(c.name, c.text); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("--%s %s gave %+v, %v", c.name, c.text, got, err)
		}
	}
	for _, bad := range [][2]string{
		{"rows", "9:3"}, {"rows", "0:3"}, {"units", "1-9223372036854775807"}, {"units", "1,,2"}, {"units", "3-"}, {"columns", ""},
		{"size", "800"}, {"size", "99999x600"}, {"shape", "0x6"}, {"smooth", "-1"}, {"layer", "two"}, {"seed", "-1"},
		{"portfolio", "A"}, {"portfolio", "A=1,A=2"},
	} {
		if _, err := parseFigureFlag(bad[0], bad[1]); err == nil || !strings.Contains(err.Error(), "it takes") {
			t.Errorf("--%s %q: error %v", bad[0], bad[1], err)
		}
	}
}

func TestEveryOptionOfAFigureHasAFlag(t *testing.T) {
	for _, kind := range plotting.Kinds() {
		for _, name := range kind.Options {
			if f, _ := plotCommand().declare(shell); f.Lookup(name) == nil {
				t.Errorf("the %s plot takes %s, which is no flag", kind.Name, name)
			}
		}
	}
}
