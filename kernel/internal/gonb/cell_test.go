package gonb

import (
	"slices"
	"strings"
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

func TestGoCode(t *testing.T) {
	for cell, want := range map[string]string{
		"var a int\n%% --flag\né‸x":   "var a int\nfunc main() {\né‸x\n}",
		"!ls \\\n-l\n//gonb:%main\n‸": "\n\nfunc main() {\n‸\n}",
		"package main\nvar‸":          "\nvar‸\n",
		"!ls \\\n-l‸":                 "",
		"%%‸":                         "",
		"%%writefile a.txt\nfmt.‸":    "",
	} {
		before, after, _ := strings.Cut(cell, "‸")
		got := ""
		if code, cursor, ok := goCode(before+after, len(before)); ok {
			got = code[:cursor] + "‸" + code[cursor:]
		}
		if got != want {
			t.Errorf("%q becomes %q, want %q", cell, got, want)
		}
	}
}
