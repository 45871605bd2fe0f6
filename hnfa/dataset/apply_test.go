package dataset

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func fileOf(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "new.csv")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "|", "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const mixed = "who,day,pet,ok,grade,dose,x\n" +
	"a,2031-01-01,dog,TRUE,10,<0.5,1\nb,2031-01-02,None,FALSE,9.0,2,2\nc,2031-01-03,dog,None,NA,>8,4\nd,2031-01-04, cat ,TRUE,9,1,8\n" +
	"e,2031-01-05,NA,TRUE,10,1,16\nf,2031-01-06,cat,TRUE,10,1,32\n"

func TestCategoriesInputsAndBounds(t *testing.T) {
	table := mustRead(t, mixed, Options{Categorical: []string{All, "grade"}, Log: all, Real: all, Inputs: []string{"pet", "x"}})
	levels := map[string][]string{"pet": {"None", "cat", "dog"}, "ok": {"FALSE", "TRUE"}, "grade": {"9", "10"}}
	if !reflect.DeepEqual(table.Levels, levels) || !reflect.DeepEqual(table.Censored, map[string][]int8{"dose": {-1, 0, 1, 0, 0, 0}}) {
		t.Errorf("got %v and %v", table.Levels, table.Censored)
	}
	numeric := []string{"dose", "x"}
	if o := table.Options; !slices.Equal(o.Log, numeric) || !slices.Equal(o.Real, numeric) || !slices.Equal(o.Categorical, []string{"pet", "ok", "grade"}) {
		t.Errorf("got %+v", o)
	}
	if table.At(0, 0) != 2 || table.At(0, 3) != math.Log(0.5) {
		t.Errorf("got the first row %v", table.Values.RawRowView(0))
	}
	const want = "[who],[day],pet,ok,grade,dose,x | a,2031-01-01,dog,TRUE,10,<0.5,1 | b,2031-01-02,None,FALSE,9,2,2 | c,2031-01-03,dog,,,>8,4 | d,2031-01-04,cat,TRUE,9,1,8 | e,2031-01-05,,"
	if got := brief(t, table.Unlogged()); !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
	table.Values.Set(0, 0, 3)
	if table.Validate() == nil {
		t.Error("a value beyond the levels passed")
	}
	try(t, []trial{
		{name: "only categories", text: "a,b|p,x|q,y|p,x|q,x", opts: Options{Categorical: all}, want: "a,b | p,x | q,y | p,x | q,x"},
		{name: "an input of text", text: "a,b,c|p,1,2|q,3,4", opts: Options{Inputs: []string{"a", "c"}, Columns: []string{"b"}}, want: "a,b,c | p,1,2 | q,3,4"},
		{name: "an identifier that is real", text: "id,b|7,1|2,3", opts: Options{Real: []string{"id"}}, want: "id,b | 7,1 | 2,3"},
		{name: "no such input", text: "a|1", opts: Options{Inputs: []string{"b"}}, refusal: `--inputs "b", but there is no such column`},
		{name: "no such category", text: "a|1", opts: Options{Categorical: []string{"b"}}, refusal: `--categorical "b"`},
		{name: "no such real", text: "a|1", opts: Options{Real: []string{"b"}}, refusal: `--real "b"`},
		{name: "both", text: "a|1", opts: Options{Real: []string{"a"}, Categorical: []string{"a"}}, refusal: "both"},
		{name: "the logarithm of a category", text: "a,b|1,2", opts: Options{Log: []string{"a"}, Categorical: []string{"a"}}, refusal: `--log "a"`},
	})
}

// Options give the same table whether they come with the file, after it, or from a table that was loaded with them.
func TestEveryWayToApplyOptionsAgrees(t *testing.T) {
	long := trial{name: "long.csv"}.source(t)
	for _, c := range []struct {
		text string
		opts Options
	}{
		{mixed, Options{Categorical: []string{All, "grade"}, Log1p: all}},
		{mixed, Options{Inputs: []string{"pet", "x"}, Diff: []string{"x"}, Real: []string{"grade"}}},
		{long, Options{By: "ticker", LogReturn: all}},
		{long, Options{Pivot: "ticker", LogReturn: all}},
		{"d,t,open,close\n2031-01-01,A,$1,$2\n2031-01-01,B,$3,$4\n", Options{Pivot: "t", Columns: []string{"close"}}},
		{"land,year,a\np,2031,5\np,2030,1\nq,2031,9\nq,2030,7\n", Options{By: "land", Diff: all}},
		{"id,a\n7,1\n2,5\n", Options{Columns: []string{"id", "a"}}},
		{trial{name: "newest-first.csv"}.source(t), logReturns},
		{trial{name: "sentinel.csv"}.source(t), diff},
		{trial{name: "genes-in-rows.csv"}.source(t), Options{Transpose: true, Log: all}},
	} {
		want, plain := mustRead(t, c.text, c.opts), mustRead(t, c.text, Options{})
		for way, load := range map[string]func() (*Table, error){
			"Apply":       func() (*Table, error) { return plain.Apply(c.opts) },
			"Apply again": func() (*Table, error) { return want.Apply(c.opts) },
			"Like":        func() (*Table, error) { return plain.Like(want.Columns, want.Options) },
			"Like itself": func() (*Table, error) { return want.Like(want.Columns, want.Options) },
			"LoadLike":    func() (*Table, error) { return LoadLike(fileOf(t, c.text), want.Columns, want.Options) },
		} {
			got, err := load()
			if err != nil {
				t.Errorf("%s, %+v: %v", way, c.opts, err)
				continue
			}
			got.Notes = want.Notes
			if brief(t, got) != brief(t, want) || !reflect.DeepEqual(got.Units, want.Units) || !reflect.DeepEqual(got.Levels, want.Levels) ||
				!slices.Equal(got.Options.Inputs, want.Options.Inputs) || !slices.Equal(got.Options.Real, want.Options.Real) ||
				got.Options.Pivot != want.Options.Pivot || brief(t, got.Unlogged()) != brief(t, want.Unlogged()) {
				t.Errorf("%s, %+v:\ngot  %s %+v\nwant %s %+v", way, c.opts, brief(t, got), got.Options, brief(t, want), want.Options)
			}
		}
	}
}

func TestNewRows(t *testing.T) {
	for _, c := range []struct {
		name, text string
		columns    []string
		opts       Options
		want       string
	}{
		{"a code in a single row", "a,b|-999,2", []string{"a", "b"}, Options{}, "a,b | ,2"},
		{"a code found before", "a,b|-200,2", []string{"a", "b"}, Options{GapCodes: []string{"-200"}}, "a,b | ,2"},
		{"an identifier that was modelled", "patient_id,zip,b|7,01325,2", []string{"patient_id", "b"}, Options{}, "patient_id,[zip],b | 7,01325,2"},
		{"dates read as before", "d,a|02/01/2031,1|01/02/2031,4", []string{"a"}, Options{Dates: "mdy", Diff: []string{"a"}}, "[d],a | 02/01/2031,-3 | 01/02/2031,NA"},
		{"dates that show another order", "d,a|13/01/2031,1|01/02/2031,4", []string{"a"}, Options{Dates: "mdy", Diff: []string{"a"}}, "[d],a | 13/01/2031, | 01/02/2031,3"},
		{"spread already", "d,A,B|2031-01-01,1,2", []string{"A", "B"}, Options{Pivot: "t", Columns: []string{"close"}}, "[d],A,B | 2031-01-01,1,2"},
		{"one series alone", "d,a|2031-01-01,1", []string{"a"}, Options{By: "t"}, "[d],a | 2031-01-01,1"},
		{"levels of their own", "k,a|2,1|7,2", []string{"k", "a"}, Options{Categorical: []string{"k"}}, "k,a | 2,1 | 7,2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := fileOf(t, c.text)
			fromFile, err := LoadLike(path, c.columns, c.opts)
			if err != nil {
				t.Fatal(err)
			}
			plain, err := Load(path, Options{})
			if err != nil {
				t.Fatal(err)
			}
			fromTable, err := plain.Like(c.columns, c.opts)
			if err != nil {
				t.Fatal(err)
			}
			if brief(t, fromFile) != c.want || brief(t, fromTable) != c.want {
				t.Errorf("got %s and %s, want %s", brief(t, fromFile), brief(t, fromTable), c.want)
			}
		})
	}
}

func TestLackingColumnsAreGapsOnlyIfAsked(t *testing.T) {
	old := mustRead(t, "x,k,y,z\n1,p,2,3\n4,q,5,7\n", Options{Inputs: []string{"x"}, Categorical: []string{"k"}, Log: []string{"y"}})
	path, columns := fileOf(t, "z,x|1,2"), []string{"k", "y", "z"}
	plain, err := Load(path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if second(LoadLike(path, columns, old.Options)) == nil || second(plain.Like(columns, old.Options)) == nil {
		t.Error("lacking columns passed unasked")
	}
	check := func(table *Table, lacking []string, err error) {
		t.Helper()
		if err != nil || brief(t, table) != "z,x,k,y | 1,2,," || !slices.Equal(lacking, columns[:2]) || table.Options.Scale("y") != Log || table.Levels["k"] == nil {
			t.Errorf("got %+v, lacking %q (error %v)", table, lacking, err)
		}
	}
	check(Loader{}.LoadPartlyLike(t.Context(), path, columns, old.Options))
	check(plain.PartlyLike(columns, old.Options))
	if _, _, err := (Loader{}).LoadPartlyLike(t.Context(), fileOf(t, "z|1"), columns, old.Options); err == nil {
		t.Error("an input may not be lacking")
	}
}

func TestOptionsThatComeTooLate(t *testing.T) {
	table := mustRead(t, "k,d,a\np,2031-01-01,1\nq,2031-01-02,-999\np,2031-01-03,2\n", diff)
	for _, opts := range []Options{{By: "k"}, {Time: "rows"}, {Pivot: "k"}, {Transpose: true}, {NotMissing: all}} {
		if _, err := table.Apply(opts); err == nil || !strings.Contains(err.Error(), "too late") {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}

func TestScalesGoBothWays(t *testing.T) {
	for _, s := range []Scale{Linear, Log, Log1p} {
		const x, h = 2.5, 1e-6
		v := s.FromFile(x)
		if slope := (s.ToFile(v+h) - s.ToFile(v-h)) / (2 * h); math.Abs(s.ToFile(v)-x) > 1e-12 || math.Abs(math.Log(slope)-s.LogSlope(v)) > 1e-8 {
			t.Errorf("scale %d takes %v back to %v, with a slope of %v", s, x, s.ToFile(v), slope)
		}
	}
}

func addDownloads(f *testing.F, add func(text string)) {
	names, _ := filepath.Glob("testdata/*.*")
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		add(string(text))
	}
}

// Whatever is loaded can be written, dated, and matched to itself without a change.
func FuzzOptions(f *testing.F) {
	choices := []Options{
		{}, diff, {Transpose: true}, {Table: 2}, {Pivot: "ticker", Diff: all}, {By: "ticker", Diff: all}, {Time: "Date", Log1p: all},
		{Categorical: all, Real: all}, {Drop: []string{"Date"}, Diff: all}, {Header: "yes"}, {Header: "no", Missing: []string{"x"}},
	}
	addDownloads(f, func(text string) {
		for k := range choices {
			f.Add(text, uint8(k))
		}
	})
	f.Fuzz(func(t *testing.T, text string, k uint8) {
		table, err := Read(strings.NewReader(text), choices[int(k)%len(choices)])
		if err != nil {
			return
		}
		if line := table.Timeline(); line != nil {
			for _, rows := range line.Series {
				if !slices.IsSortedFunc(rows, func(a, b int) int { return line.Times[a].Compare(line.Times[b]) }) {
					t.Errorf("the series %v is not in order", rows)
				}
			}
		}
		again, err := table.Like(table.Columns, table.Options)
		if err != nil || describe(t, again) != describe(t, table) {
			t.Errorf("the table is not like itself (error %v)", err)
		}
	})
}

func TestAllTakesLevelsThatLookPartlyLikeNumbers(t *testing.T) {
	text := "x,sleep,vitamins\n" + strings.Repeat("1.5,8 hours,enriched\n2.5,6 hours,100%\n3.5,8 hours,enriched\n", 3)
	if got := mustRead(t, text, Options{Categorical: []string{All}}).Levels; len(got["sleep"]) != 2 || len(got["vitamins"]) != 2 {
		t.Errorf("the levels are %q", got)
	}
	scale := "x,answer\n" + strings.Repeat("1.5,1\n2.5,2\n3.5,refused\n", 3)
	if _, err := Read(strings.NewReader(scale), Options{Categorical: []string{All}}); err == nil || !strings.Contains(err.Error(), `--categorical "answer"`) {
		t.Errorf("a word among numbers gives the error %v", err)
	}
}
