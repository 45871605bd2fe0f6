package gonb

import (
	"slices"
	"testing"
)

func TestSplitResets(t *testing.T) {
	for _, c := range []struct {
		cell, rest string
		resets     []string
	}{
		{"%reset\n%%\nf()", "\n%%\nf()", []string{"%reset"}},
		{"var a int\n//gonb:%reset go.mod", "var a int\n", []string{"//gonb:%reset go.mod"}},
		{"%resets\nb := a %reset", "%resets\nb := a %reset", nil},
		{"%%writefile notes\n%reset", "%%writefile notes\n%reset", nil},
	} {
		if resets, rest := splitResets(c.cell); rest != c.rest || !slices.Equal(resets, c.resets) {
			t.Errorf("%q splits into %q and %q", c.cell, resets, rest)
		}
	}
}

func TestDefuse(t *testing.T) {
	for cell, want := range map[string]string{
		"% \n!\t\n%%":           "  \n \t\n%%",
		"% ls\n! ls":            "% ls\n! ls",
		"%%writefile a.tex\n% ": "%%writefile a.tex\n% ",
	} {
		if got := defuse(cell); got != want {
			t.Errorf("defuse(%q) = %q, want %q", cell, got, want)
		}
	}
}
