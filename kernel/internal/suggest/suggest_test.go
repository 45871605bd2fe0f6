package suggest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var config = Config{Go: "go", Env: os.Environ(), Module: ".", Preload: "github.com/hnfalab/hnfalab/kernel/internal/preload"}

var assistant = sync.OnceValue(func() *Assistant { return Start(context.Background(), config) })

const earlier = `package main
import mx "gonum.org/v1/gonum/mat"
// A point is somewhere.
type point struct { x, y float64; *bytes.Buffer }
func (p *point) norm() float64 { return 0 }
var design = mx.NewDense(1, 1, nil)
var log = point{}
var twice = "old"
`

// ask takes ‸ for the cursor, and %% for the start of main.
func ask(code string) Question {
	before, after, _ := strings.Cut(strings.Replace(code, "%%", "func main() {", 1), "‸")
	return Question{Code: before + after, Cursor: len(before), Earlier: []string{earlier}}
}

const withFit = "%%\nfit := nb.Fit(\"f\")\n"

func TestComplete(t *testing.T) {
	// A name after - must be missing, and nothing at all is wanted of "".
	for code, want := range map[string]string{
		withFit + "fit.‸":                                           "Save Impute Cost",
		withFit + "fit.‸\nnb.Show(fit)\n}":                          "Save",
		withFit + "fit.sa‸":                                         "Save -Cost",
		withFit + "fit.Table().‸":                                   "Columns At",
		withFit + "fmt.Println(1, []any{fit.Co‸":                    "Cost Columns -Save",
		withFit + `fmt.Println("Größe 🙂 ({", fit.‸)`:                "Cost",
		withFit + "if err := fit.S‸":                                "Save",
		withFit + "if strings.Contains(fit.‸":                       "Save",
		withFit + "for _, c := range fit.‸":                         "Columns",
		withFit + "for i := fit.‸":                                  "Rows",
		withFit + "for _, c := range fit.Columns() {\nlen(c‸":       "c cap",
		withFit + "switch {\ncase fit.‸":                            "Sampled",
		withFit + "a, fit.‸":                                        "Save",
		withFit + "_ = map[int]int{fit.‸":                           "Rows",
		"%%\n_ = map[hnfa.Activation]int{hnfa.‸":                    "Gauss",
		withFit + "defer fit.‸":                                     "Save",
		withFit + "go func() { fit.‸":                               "Save",
		withFit + "a := 1 +* / 2\nfit.‸":                            "Save",
		withFit + "for a b c {\nfmt.Print(1 2)\n}\nif fit.‸":        "Save",
		withFit + "fi‸":                                             "fit filepath",
		withFit + "figure := fi‸":                                   "fit -figure",
		"%%\n{ inner := 1 }\nin‸":                                   "int -inner",
		"%%\nσ := time.Now()\nσ.Un‸":                                "Unix",
		"%%\ngröße := 1\ngrö‸":                                      "größe",
		"%%\nf := nb.Must(hnfa.Load(``))\nf.‸":                      "Save",
		"%%\nhnfa.‸":                                                "AutoFit -TestMain",
		"%%\nnb.‸":                                                  "Show -open -ExampleShow -TestNamesHoldCopies",
		"nb.Sh‸":                                                    "Show",
		"%%\nplott‸":                                                "plotting plotter",
		"%%\nran‸":                                                  "rand range",
		"%%\nrand.‸":                                                "NormFloat64",
		"%%\nrand.Text()\nrand.‸":                                   "Prime",
		"import \"crypto/rand\"\n%%\nrand.‸":                        "Prime -NormFloat64",
		"%%\nvg.In‸":                                                "Inch",
		"%%\nhttp.DefaultClient.‸":                                  "Get",
		"%%\n_ = hnfa.Options{Seed: 1, ‸":                           "Threads -Seed -len",
		"%%\n_ = []hnfa.Layer{{Un‸}}":                               "Units",
		"%%\n_ = hnfa.Options{Seed: ui‸":                            "uint64",
		"%%\n_ = point{design‸":                                     "design",
		"%%\ndesign.‸":                                              "Dims -mat",
		"%%\nmx.New‸":                                               "NewDense",
		"%%\nlog.‸":                                                 "x norm Buffer WriteString -buf -Fatal",
		"var twice = point{}\n%%\ntwice.‸":                          "norm",
		"%%\nbel‸\n}\nfunc below() {}":                              "below",
		"func f(t *dataset.‸":                                       "Table",
		"func f(err error) { err.‸":                                 "Error",
		"type T[A any] struct{ *T[A]; z A }\nvar v T[int]\n%%\nv.‸": "z",
		"%%\nnowhere.‸":                                             "",
		"%%\nx := 1.‸":                                              "",
		"%%\nx := 12‸":                                              "",
		"%%\nfmt.Print(\"fmt.P‸\")":                                 "",
		"%%\n// fmt.P‸":                                             "",
		"%%\nvar fm‸":                                               "",
	} {
		q := ask(code)
		got, start := assistant().Complete(q)
		if want == "" && got != nil || strings.ContainsAny(q.Code[start:q.Cursor], ".( ") {
			t.Errorf("%q: %q replace %q", code, got, q.Code[start:q.Cursor])
		}
		for name := range strings.FieldsSeq(want) {
			if bare, missing := strings.CutPrefix(name, "-"); slices.Contains(got, bare) == missing {
				t.Errorf("%q: want %s, got %.200s", code, name, strings.Join(got, " "))
			}
		}
	}
}

func TestExplain(t *testing.T) {
	for code, want := range map[string]string{
		"%%\nstrings.ToU‸pper(s)":              "upper case",
		"%%\nstrings.ToUpper(‸":                "func strings.ToUpper(s string) string",
		"%%\nstrings.Repeat(\"é‸é\", 2)":       "copies of the string",
		"%%\nstrings.Repeat(fmt.Sprint(), ‸":   "copies of the string",
		"%%\nstrings.Repeat(s, 2)‸":            "copies of the string",
		"%%\nslices.Max[[]int](‸":              "maximal value",
		"%%\nstri‸ngs.Repeat(s, 2)":            "Package strings",
		"%%\n_ = math.Pi‸":                     "= 3.14159",
		"%%\n_ = hnfa.Opti‸ons{}":              "\tSeed uint64",
		"%%\n_ = poi‸nt{}":                     "A point is somewhere.",
		withFit + "nb.Show(f‸it)":              "var fit *hnfa.Fit",
		withFit + "fit.Table().Values.Di‸ms()": "number of rows and columns",
	} {
		if e, _ := assistant().Explain(ask(code)); !strings.Contains(e.Text(), want) {
			t.Errorf("%q: no %q in %q", code, want, e.Text())
		}
	}
	if e, found := assistant().Explain(ask("%%\nnowhere‸")); found {
		t.Errorf("explained an unknown name as %q", e.Text())
	}
}

func TestAUsersModuleIsReadAgainAfterARefresh(t *testing.T) {
	q := ask("import \"example.org/mine/tools\"\n%%\ntools.‸")
	q.Module = t.TempDir()
	for _, name := range []string{"Hammer", "Saw"} {
		for path, text := range map[string]string{"go.mod": "module example.org/mine/tools", "tools.go": "package tools\nfunc " + name + "() {}"} {
			if err := os.WriteFile(filepath.Join(q.Module, path), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		assistant().Refresh()
		if got, _ := assistant().Complete(q); !slices.Equal(got, []string{name}) {
			t.Errorf("got %q, want %s", got, name)
		}
	}
}

func FuzzAnyCursorInAnyCode(f *testing.F) {
	for _, code := range []string{
		earlier[len("package main"):] + "func main() {\nfor i := range []point{{x: 1}} { if a := `é`; i > 0 { fmt.Println(a, design.T()) } }\n}",
		"import (\n\"fm", ")}]\x00func (",
	} {
		for cursor := 0; cursor <= len(code); cursor += 1 + len(code)/40 {
			f.Add(code, uint(cursor))
		}
	}
	f.Fuzz(func(t *testing.T, code string, cursor uint) {
		q := Question{Code: code, Cursor: int(cursor % uint(len(code)+1))}
		if _, start := assistant().Complete(q); start > q.Cursor {
			t.Errorf("the completion starts at %d, after the cursor at %d", start, q.Cursor)
		}
		assistant().Explain(q)
	})
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		Start(b.Context(), config).Complete(ask(withFit + "fit.‸"))
	}
}

func BenchmarkComplete(b *testing.B) {
	assistant().Complete(ask("‸"))
	for b.Loop() {
		assistant().Complete(ask(withFit + "if err := fit.‸"))
	}
}
