package command

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/plotting"
)

func TestOwns(t *testing.T) {
	u := newUser(t)
	for cell, want := range map[string]bool{
		"%data t a.csv": true, "// load\n  %data t a.csv\n": true, "%%hnfa m\nlayers: []": true, "%fitt f t": true,
		"%help": true, "%cd /": true, "%data t a.csv\n%%\nfmt.Println()": true,
		"": false, "%%\nfmt.Println(7 %\n  data)": false, "%reset": false, "%env A 1": false, "!ls": false, "% -flag": false,
		"%cd /\n%%\nfmt.Println()": false, "%%writefile a.txt\n%fit f t": false, "var s = `\n\t%d rows`": false,
		"fit := f()": false, "data = nil": false, "prior.Parse(s)": false, "%%\nfit f": false, "%% data": false, "% env A 1": false, "% cd /": false,
	} {
		if got := u.session.Owns(cell); got != want {
			t.Errorf("Owns(%q) = %v", cell, got)
		}
	}
}

func TestMistakesSayWhatToType(t *testing.T) {
	u := newUser(t)
	u.cell("%data t example:wine")
	for cell, want := range map[string]string{
		"%fitt f t":                       "did you mean %fit?",
		"fit f t":                         "%fit f t",
		"// first\n  who":                 "%who",
		"%who\nplot f --size 1":           "line 2: a magic is typed with % and no space: %plot f --size 1",
		"% fit f t":                       "type %fit f t",
		"% fitt f t":                      "did you mean %fit?",
		"%% hnfa m\nlayers: []":           "%%hnfa m",
		"hnfalab fit a.csv -o f.hnfa":     "type %fit NAME DATA",
		"?fit":                            "about %fit, type %help fit",
		"%fit?":                           "%help fit",
		"fit??":                           "%help fit",
		"?fmt.Println":                    "Shift-Tab",
		"%prior --between 1 2 --mass 90%": `--mass cannot be "90%": it takes a plain number, so write 0.9`,
		"%prior 1 --adjust 1,5":           "such as 0.5",
		"%fit f t --seed abc":             `--seed cannot be "abc": it takes a whole number from 0 up`,
		"%data a t --skip two":            "it takes a whole number",
		"%fit f t --quiet=please":         "it takes no value",
		`%data a t --drop 'a"b'`:          "as in CSV",
		"%%hnfa m\nlayers:\n  - units: 3\n  - units: 2\n   prune: false": "line 5:",
		"%hnfa m":                          "did you mean %%hnfa?",
		"%fit t":                           "Type: %fit NAME DATA",
		"%fit f t --sead 2":                "did you mean --seed?",
		"%fit f t --threads 0":             "from 1 to",
		"%fit f.hnfa t":                    "cannot be a name",
		"%fit f tt":                        `no table named "tt"; choose from t`,
		"%fit f macro":                     "example:macro",
		"%fit f t --model nope":            "choose from fa",
		"%fit t t":                         "would replace t",
		"%summary t":                       "t is a table, not a fit",
		"%summary f":                       "%fit NAME DATA",
		"%plot sources":                    "plot sources FIT",
		"%plot f sources":                  "comes first",
		"%data a my file.csv":              "quotes",
		"%data a 'my file.csv":             "never closed",
		"%data a t --skip 2":               "for files",
		"%data a t --missing 1,5":          "one value or two",
		"%load f a.csv":                    "%data NAME FILE",
		"%prior 1,5":                       "character 2",
		"%prior 1 --draw 5000":             "-o FILE",
		"%data a t\nx := 1":                "line 2",
		"%%hnfa m\nlayers:\n  - unit: 3":   "line 3",
		"%%hnfa m\nlayers: []\n%fit f t":   "move line 3",
		"%data a t\n%plot t --size 1x9999": "%plot (line 2)",
	} {
		u.cellFails(cell, want)
	}
	if names := u.session.workspace.Names(); !slices.Equal(names, []string{"t"}) {
		t.Errorf("the mistakes left the names %q", names)
	}
}

func TestNoFlagAnswersInGosTerms(t *testing.T) {
	for _, c := range commands(shell) {
		f, _ := c.declare(shell)
		for _, name := range f.names() {
			if _, err := c.parse(shell, []string{name + `=x"%`}); err != nil && regexp.MustCompile(`strconv|invalid syntax|parse error`).MatchString(err.Error()) {
				t.Errorf("%s %s: %v", c.name, name, err)
			}
		}
	}
}

func TestAPriorWithNoEffectIsPointedOut(t *testing.T) {
	u := newUser(t)
	const model = "layers: [{units: 2}]\npriors: {noise: 0.1:2}"
	u.write("m.yaml", model)
	u.contains(u.cell("%%hnfa m\n"+model).text(), "noise at the top has no effect", "variance_noise")
	_, _, remarks := u.tryShell("simulate m.yaml --rows 2")
	u.contains(remarks, "noise at the top has no effect")
}

func TestCellSyntax(t *testing.T) {
	u := newUser(t)
	u.write("my file.csv", "a b,c\n1,#N/A\n3,4\n")
	p := u.cell("# load\r\n%data t \"my file.csv\" \\\r\n  --drop 'a b' // why\r\n!ls\n%data v my\\ file.csv\n%forget v\n%who")
	u.contains(p.text(), "t: 2 rows × 1 column, 1 gap", "name kind size t table")
	if !slices.Equal(p.toGoNB, []string{"!ls\n"}) || len(u.session.workspace.Names()) != 1 {
		t.Errorf("GoNB was given %q, and the names are %q", p.toGoNB, u.session.workspace.Names())
	}
}

func TestCdMovesBothProcesses(t *testing.T) {
	u := newUser(t)
	if err := os.Mkdir("a b", 0o700); err != nil {
		t.Fatal(err)
	}
	p := u.cell("%cd 'a b'")
	if dir, _ := os.Getwd(); !strings.HasSuffix(dir, "/a b") || !slices.Equal(p.toGoNB, []string{`%cd "` + dir + `"`}) {
		t.Errorf("now in %s, and GoNB was given %q", dir, p.toGoNB)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	u := newUser(t)
	u.write("t.csv", "<img src=x>,b\n<script>\x1b[2J,1\n")
	p := u.cell("%data t t.csv")
	if html := p.all("text/html"); strings.Contains(html, "<img") || strings.Contains(html, "<script") || strings.Contains(p.text(), "\x1b") {
		t.Errorf("markup came through:\n%s\n%q", html, p.text())
	}
}

func TestHelpCoversEveryCommand(t *testing.T) {
	u := newUser(t)
	p := u.cell("%help")
	if theirs := u.cell("%help go").toGoNB; p.toGoNB != nil || !slices.Equal(theirs, []string{"%help"}) {
		t.Errorf("GoNB was given %q, and for go %q", p.toGoNB, theirs)
	}
	for _, kind := range plotting.Kinds() {
		for _, text := range []string{u.cell("%help plot " + kind.Name).text(), u.shell("help plot " + kind.Name)} {
			u.contains(text, "plot "+kind.Name+" FIT", kind.Help, "--output")
			for _, flag := range figureFlags {
				if strings.Contains(text, "--"+flag.name+" "+flag.placeholder) != slices.Contains(kind.Options, flag.name) {
					t.Errorf("the help of %s is wrong about --%s", kind.Name, flag.name)
				}
			}
		}
	}
	u.contains(u.cell("%help variances").text(), "%plot variances FIT")
	u.cellFails("%help varainces", "did you mean variances?")
	for _, c := range commands(notebook) {
		u.contains(p.text(), c.typed(notebook))
		u.contains(u.cell("%help "+c.name).text(), c.summary[1:])
		if _, err := parseCell(c.example, nil); err != nil {
			t.Errorf("the example of %s: %v", c.name, err)
		}
		if slices.Contains(slices.Concat(gonbAlone, gonbWithCode, gonbWholeCell), c.typed(notebook)) {
			t.Errorf("%s shadows one of GoNB's magics", c.name)
		}
	}
	for _, c := range commands(shell) {
		u.contains(u.shell(c.name+" --help"), c.typed(shell), c.summary[1:])
	}
	u.contains(u.shell("help plot"), "variances", "--rows FIRST:LAST")
	u.shellFails("", exitUsage, "fit DATA -o FILE")
	u.shellFails("fitt", exitUsage, "did you mean fit?")
	u.shellFails("fit example:wine", exitUsage, "-o FILE is missing")
}

func TestExtensionRequests(t *testing.T) {
	u := newUser(t)
	answer := func(method string, params any) (reply map[string]any) {
		request, _ := json.Marshal(params)
		result, err := u.session.Answer(t.Context(), method, request)
		if err != nil {
			t.Fatal(err)
		}
		if data, err := json.Marshal(result); err != nil || json.Unmarshal(data, &reply) != nil {
			t.Fatalf("%v is not a JSON object", result)
		}
		return reply
	}
	const line = "%prior x0.05:0.5::4 --inputs 10 --adjust 3 --size 600x400 --scale precision --title \"A prior\""
	p := u.cell("%data t example:wine\n" + line)
	reply := answer("prior", p.displays[len(p.displays)-1].Data[explorerType])
	if reply["command"] != line || !strings.HasPrefix(reply["png"].(string), "iVBOR") {
		t.Errorf("the sliders' first settings gave %q", reply["command"])
	}
	entry := answer("list", nil)["entries"].([]any)[0].(map[string]any)
	if entry["name"] != "t" || entry["kind"] != "table" || u.cell(entry["cell"].(string)).figures() != 1 {
		t.Errorf("listed %v", entry)
	}
	if _, err := u.session.Answer(t.Context(), "prior", []byte(`{"settings":{"width":-1,"for":"weights"}}`)); err == nil {
		t.Error("a negative width was drawn")
	}
	settings := map[string]any{"width": 1, "for": "weights", "looks": map[string]string{"output": "p.svg"}}
	if reply := answer("prior", map[string]any{"settings": settings}); reply["command"] != "%prior 1" {
		t.Errorf("settings that name a file gave %q", reply["command"])
	}
}

func FuzzCell(f *testing.F) {
	for _, c := range commands(notebook) {
		f.Add(c.example, 7)
	}
	f.Add("%data t \"a b\" \\\n --drop='x,y' # c\n!ls\n%plot --units 1-3 -ox.png f", 20)
	session, err := NewSession(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, cell string, cursor int) {
		if steps, err := parseCell(cell, nil); session.Owns(cell) && err == nil && len(steps) == 0 {
			t.Error("an owned cell would do nothing and say nothing")
		}
		if c, ok := session.Complete(cell, cursor); ok && (c.Start < 0 || c.Start > c.End || c.End > len(cell)) {
			t.Errorf("completion replaces bytes %d to %d of %d", c.Start, c.End, len(cell))
		}
		session.Inspect(cell, cursor)
		if words, err := splitWords(quoted(cell)); err != nil || len(words) != 1 || words[0].text != cell {
			t.Errorf("quoted, the text splits into %v (error %v)", words, err)
		}
	})
}
