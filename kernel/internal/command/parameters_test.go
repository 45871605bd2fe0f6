package command

import (
	"slices"
	"testing"
)

func TestParametersFillArguments(t *testing.T) {
	t.Setenv("FROM_OUTSIDE", "e")
	u := newUser(t)
	u.cell("# Parameters\nfile='my ${file}.csv'\nn=2 # a comment\nboth=${n}${FROM_OUTSIDE}\nnone=")
	got, err := u.session.parameters.arguments(`${file} --n=${n} "${both} $n" '${n}' ${none}`)
	if want := []string{"my ${file}.csv", "--n=2", "2e $n", "${n}", ""}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestParametersRefuse(t *testing.T) {
	u := newUser(t)
	u.cell("units=2")
	u.cellFails("units=3\ncolumns=(a b)", "line 2: a parameter takes one value")
	u.cellFails("%%hnfa m\nlayers: [{units: ${unit}}]", "no parameter unit; did you mean units?")
	u.cellFails("units=4\n%who", "a cell of its own")
	if got := u.session.parameters["units"]; got != "2" {
		t.Errorf("cells that failed made units %s", got)
	}
	for _, cell := range []string{"%%\nx=1", "var s = `\nx=1\n`", "%%bash\nx=1", "// x=1"} {
		if u.session.Owns(cell) {
			t.Errorf("%q is taken for parameters", cell)
		}
	}
}
