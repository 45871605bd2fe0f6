package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/mat"
)

func mustRead(t *testing.T, text string, opts Options) *Table {
	t.Helper()
	table, err := Read(strings.NewReader(text), opts)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// describe gives a table as CSV, with [brackets] round the names of labels.
func describe(t *testing.T, table *Table) string {
	t.Helper()
	marked := *table
	marked.Labels = slices.Clone(table.Labels)
	for i := range marked.Labels {
		marked.Labels[i].Name = "[" + marked.Labels[i].Name + "]"
	}
	var out strings.Builder
	if err := marked.WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func compressed(text string) string {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	fmt.Fprint(z, text)
	_ = z.Close()
	return out.String()
}

const clean = "day,a,b\n2024-01-31,1.5,-2\n2024-02-01,,1234.25\n2024-02-02,3,4\n"

func variants() map[string]string {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t", "\n", "\r\n"))
	return map[string]string{
		"clean":               clean,
		"CRLF":                replace("\n", "\r\n"),
		"CR":                  replace("\n", "\r"),
		"BOM":                 "\ufeff" + clean,
		"UTF-16":              utf16,
		"gzip":                compressed(clean),
		"no last line end":    strings.TrimSpace(clean),
		"semicolons":          replace(",", ";"),
		"bars":                replace(",", "|"),
		"decimal commas":      replace(",", ";", ".", ","),
		"tabs and commas":     replace(",", "\t", ".", ","),
		"spaces":              replace(",,", "  NA ", ",", "   "),
		"spaces and commas":   replace(",,", " NA ", ",", " ", ".", ","),
		"space after comma":   replace(",", ", "),
		"thousands":           replace("1234.25", `"1,234.25"`),
		"European thousands":  replace("1234.25", "1.234,25", ",", ";", ".", ","),
		"French thousands":    replace("1234.25", "1\u202f234,25", ",", ";", ".", ","),
		"typographic minus":   replace("-2\n", "−2\n"),
		"blank lines":         replace("\n", "\n\n  \n"),
		"trailing empties":    replace("\n", ",,\n") + ",,,,\n,,,,\n",
		"separator ends rows": "day,a,b\n" + strings.ReplaceAll(clean[8:], "\n", ",\n"),
		"left margin":         "," + strings.ReplaceAll(clean, "\n2", "\n,2"),
		"title":               "The \"best\" sales, by day\n\n" + clean,
		"padded title":        "Sales,,\n,,\n" + clean,
		"details":             "# Exported: 2020\nRows,3\n" + clean,
		"Excel's hint":        "sep=,\n" + clean,
		"group names":         "When,Values,\n" + clean,
		"code fence":          "```csv\n" + clean + "```\n",
		"totals":              clean + "Total,4.5,1236.25\n",
		"numpy":               "# " + clean,
		"NA":                  replace(",,", ",NA,"),
		"#N/A":                replace(",,", ",#N/A,"),
		"null":                replace(",,", ",null,"),
	}
}

func TestVariantsReadAsTheCleanFile(t *testing.T) {
	want := strings.Replace(clean, "day", "[day]", 1)
	for name, text := range variants() {
		t.Run(name, func(t *testing.T) {
			if got := describe(t, mustRead(t, text, Options{})); got != want {
				t.Errorf("got\n%s", got)
			}
		})
	}
}

func TestLayouts(t *testing.T) {
	years := "year,a\n" + strings.Join(strings.Fields("2000 2001 2002 2003 2004 2005 2006 2007 2008 2010"), ",0.5\n") + ",0.5\n"
	for _, c := range []struct {
		name, text, want string
		opts             Options
	}{
		{name: "no header", text: "1.5,2\n3,4\n", want: "x1,x2\n1.5,2\n3,4\n"},
		{name: "no header, labels", text: "p,1.5\nq,3\n", want: "[x1],x2\np,1.5\nq,3\n"},
		{name: "no header, first row of gaps", text: "NA,NA\n1,5\n3,4\n", want: "x1,x2\n,\n1,5\n3,4\n"},
		{name: "no header, title", text: "Trial\n7.5,2,1\n3,4,1\n", want: "x1,x2,x3\n7.5,2,1\n3,4,1\n"},
		{name: "no header, counting", text: "1,2,3\n4,5,6\n", want: "x1,x2,x3\n1,2,3\n4,5,6\n"},
		{name: "pandas index", text: ",a\n0,1.5\n1,2\n", want: "[],a\n0,1.5\n1,2\n"},
		{name: "pandas index saved twice", text: "Unnamed: 0,a\n0,1.5\n1,2\n", want: "[Unnamed: 0],a\n0,1.5\n1,2\n"},
		{name: "pandas with no names", text: ",0,1\n0,1.5,7\n1,2,3\n", want: "[],0,1\n0,1.5,7\n1,2,3\n"},
		{name: "R write.table", text: "\"a\" \"b\"\n\"1\" 1.5 NA\n\"2\" 2 3\n", want: "[],a,b\n1,1.5,\n2,2,3\n"},
		{name: "R, one column", text: "\"a\"\n\"1\" 1.5\n\"2\" 2\n", want: "[],a\n1,1.5\n2,2\n"},
		{name: "numpy", text: "# a b\n1e+00 2\n3 4\n", want: "a,b\n1,2\n3,4\n"},
		{name: "wavelengths", text: "850,852,854\n2.5,2.1,2.7\n1,2,4\n", want: "850,852,854\n2.5,2.1,2.7\n1,2,4\n"},
		{name: "years as names", text: "land,2001,2002,2003\np,2.5,2,7\nq,1,2,4\n", want: "[land],2001,2002,2003\np,2.5,2,7\nq,1,2,4\n"},
		{name: "one row", text: "a,b\n1,2\n", want: "a,b\n1,2\n"},
		{name: "one column", text: "a b\n1.5\n\n2\n\n", want: "a b\n1.5\n\"\"\n2\n"},
		{name: "one column, first row empty", text: "a\n\"\"\n2\n", want: "a\n\"\"\n2\n"},
		{name: "name on two lines", text: "\"a\nb\"\n2\n", want: "\"a\nb\"\n2\n"},
		{name: "one column of decimal commas", text: "a\n1,5\n2\n3,25\n", want: "a\n1.5\n2\n3.25\n"},
		{name: "empty row and column", text: "a,b,c\n1,,2\n,,\n3,,4\n", want: "a,b,c\n1,,2\n,,\n3,,4\n"},
		{name: "first row empty", text: "a,b\n,\n3,4\n", want: "a,b\n,\n3,4\n"},
		{name: "last row of gaps", text: "a,b\n1,2\nNA,NA\n", want: "a,b\n1,2\nNA,NA\n"},
		{name: "repeated names", text: "a,a,a.1\n1,2,4\n", want: "a,a.2,a.1\n1,2,4\n"},
		{name: "commas in labels", text: "n;a\nx, 1, y;1,5\nz, 2, w;2\n", want: "[n],a\n\"x, 1, y\",1.5\n\"z, 2, w\",2\n"},
		{name: "spaces in labels", text: "d,a\n5 Jan 2020,1.5\n6 Jan 2020,2\n", want: "[d],a\n5 Jan 2020,1.5\n6 Jan 2020,2\n"},
		{name: "Namibia", text: "land,a\nNA,1\nZA,2\n", want: "[land],a\nNA,1\nZA,2\n"},
		{name: "total among rows", text: "n,a\ntotal,1\nq,2\n", want: "[n],a\ntotal,1\nq,2\n"},
		{name: "years", text: years, want: strings.Replace(years, "year", "[year]", 1)},
		{name: "years chosen", text: years, want: years, opts: Options{Columns: []string{"year", "a"}}},
		{name: "sentinels", text: "a;b\n-200,0;1,5\nbad;-200\n2;3\n", want: "a,b\n,1.5\n,\n2,3\n", opts: Options{Missing: []string{"-200", "bad"}}},
		{name: "encoding", text: "\xb0C,b\n1,2\n", want: "°C,b\n1,2\n", opts: Options{Encoding: "windows-1252"}},
		{name: "told all", text: "x\n7:8\n1,234:2\n", want: "7,8\n1.234,2\n", opts: Options{Skip: 1, Header: "yes", Separator: ":", Decimal: ","}},
		{name: "choose", text: "n,a,b,c\np,1,2,3\nq,4,oops,inf\n", want: "[n],a\np,1\nq,4\n", opts: Options{Columns: []string{"a"}}},
		{name: "drop and label", text: "a,b,c\n01,2,3\n", want: "[a],c\n01,3\n", opts: Options{Drop: []string{"b"}, Labels: []string{"a"}}},
		{name: "differences", text: "a,b\n1,1\n3,1\n,1\n4,1\n", want: "a,b\n,\n2,0\n,0\n1,0\n", opts: Options{Diff: []string{"a"}, LogReturn: []string{"b"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(t, mustRead(t, c.text, c.opts)); got != c.want {
				t.Errorf("got\n%swant\n%s", got, c.want)
			}
		})
	}
}

func TestRefusalsNameThePlaceAndTheCause(t *testing.T) {
	long := "a,b\n" + strings.Repeat("1.5,2\n", 1000)
	for _, c := range []struct {
		text, want string
		opts       Options
	}{
		{text: "", want: "empty"},
		{text: "a,b\n", want: "no rows"},
		{text: "a,b\nx,y\n", want: "no column of numbers"},
		{text: "a,b\n1,2\noops,4\n5,6\n", want: `line 3, column "a": "oops" is not a number`},
		{text: "a,b\noops,4\n5,6\n7,8\n", want: `line 2, column "a": "oops"`},
		{text: "a\noops\n5\n7\n", want: `line 2, column "a": "oops"`},
		{text: "oops,4.5\n5,6\n7,8\n", want: `line 1, column "x1": "oops"`},
		{text: long + "1,oops\n", want: `line 1002, column "b": "oops"`},
		{text: "a,b\n1,<LOD\n2,<LOD\n3,0.5\n", want: `line 2, column "b": "<LOD"`},
		{text: "a,b\n1,5 kg\n2,7.5 kg\n", want: `line 2, column "b": "5 kg" and the cells below`},
		{text: "a;b;c\n1,5;2,5;0.5\n2,5;3,5;0.7\n", want: `column "c": "0.5" and the cells below`},
		{text: "a,b\n1,0x10\n2,3\n", want: `"0x10" is not a number`},
		{text: "a,b\n1,-Inf\n", want: `line 2, column "b": "-Inf" is infinite`},
		{text: "a,b\n1,1e999\n", want: "infinite"},
		{text: "a;b\n1,234;5\n", want: `line 2, column "a": "1,234" could have`},
		{text: "a;b\n1.234;5\n", want: "--decimal"},
		{text: "1,2,3\n4,9,1\n", want: "--header"},
		{text: long + "1\n", want: "line 1002 has 1 cells"},
		{text: long + "1,2,3\n", want: "line 1002 has 3 cells"},
		{text: "a,n\n1,p\n2,\"q\n3,r\n", want: "line 3, column 2: a quote"},
		{text: "#\n0\"0", want: "line 2, column 1: a quote"},
		{text: "\xb0C,b\n1,2\n", want: "--encoding"},
		{text: "\x00\x01\x02", want: "not text"},
		{text: "PAR1\x15", want: "dataset/formats"},
		{text: compressed(long)[:40], want: "unexpected EOF"},
		{text: compressed(strings.Repeat("1", 2*maxLine)), want: "longer than 4 MiB"},
		{text: strings.Repeat("1,", MaxColumns) + "1\n", want: "limit is 20000"},
		{text: "a,b\n1,2\n", want: `--drop "c", but there is no such column; there are "a", "b"`, opts: Options{Drop: []string{"c"}}},
		{text: "a,b\n1,2\n0,3\n", want: `row 2, column "a": 0 has no logarithm`, opts: Options{Log: []string{All}}},
		{text: "a\n1e308\n-1e308\n", want: "infinite", opts: Options{Diff: []string{All}}},
	} {
		if _, err := Read(strings.NewReader(c.text), c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want a message with %q", c.text, err, c.want)
		}
	}
}

func TestShortNumbersAreReadExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		text := strconv.FormatFloat(rng.NormFloat64()*math.Pow10(rng.IntN(18)-6), 'f', rng.IntN(17), 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, _ := parseNumber(strings.Replace(text, ".", ",", 1), ','); math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s was read as %v", text, got)
		}
	}
}

func TestLogsAreUndoneExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	values := make([]float64, 100)
	for i := range values {
		values[i] = 1e6 * rng.Float64()
	}
	table, err := FromColumns([]Column{{Name: "a", Numbers: values}}, Options{Log: []string{All}})
	if err != nil || table.Options.Scale("a") != Log || table.Differenced(0) || table.At(3, 0) != math.Log(values[3]) {
		t.Fatalf("the column was not logged (error %v)", err)
	}
	table.Values.Set(0, 0, 0)
	values[0] = 1
	if got := table.Unlogged().Column("a"); !slices.Equal(got, values) {
		t.Errorf("got %v, want %v", got, values)
	}
}

func TestNewRowsAreLoadedLikeTheOld(t *testing.T) {
	old := mustRead(t, "junk\na;b;c\n1;5;7\n", Options{Skip: 1, Separator: ";", Drop: []string{"c"}, Missing: []string{"-1"}, Log: []string{"a"}})
	const rows = "b,extra,a\n-1,007,1\n"
	path := filepath.Join(t.TempDir(), "new.csv")
	if err := os.WriteFile(path, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	fresh, err := LoadLike(path, old.Columns, old.Options)
	if err != nil {
		t.Fatal(err)
	}
	if got := describe(t, fresh); got != "b,[extra],a\n,007,0\n" {
		t.Errorf("from a file: got\n%s", got)
	}
	fresh = mustRead(t, rows, Options{})
	for range 2 { // the second time changes nothing
		if fresh, err = fresh.Like(old.Columns, old.Options); err != nil {
			t.Fatal(err)
		}
		if got := describe(t, fresh); got != "b,extra,a\n,7,0\n" {
			t.Errorf("from a table: got\n%s", got)
		}
	}
	if _, err := fresh.Like(old.Columns, Options{}); err == nil {
		t.Error("a logged column passed for a plain one")
	}
}

func TestSentinelsSpareTransformedValues(t *testing.T) {
	table := mustRead(t, "a\n5\n5\n", Options{Missing: []string{"0"}, Diff: []string{All}})
	if like, err := table.Like(table.Columns, table.Options); err != nil || like.At(1, 0) != 0 {
		t.Errorf("a difference of 0 became a gap (error %v)", err)
	}
	if _, err := table.Apply(Options{Missing: []string{"1"}}); err == nil {
		t.Error("a new sentinel was applied to differences")
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range variants() {
		f.Add(text)
	}
	addDownloads(f, func(text string) { f.Add(text) })
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Read(strings.NewReader(text), Options{})
		if err != nil {
			return
		}
		// What was read must survive being written and read again.
		var written bytes.Buffer
		if err := table.WriteCSV(&written); err != nil {
			t.Fatal(err)
		}
		if len(table.Labels) > 0 || slices.ContainsFunc(table.Columns, func(name string) bool { return kindOf(name) != word || name[0] < 'A' || name[0] > 'z' }) {
			return
		}
		again, err := Read(&written, Options{Separator: ",", Header: "yes"})
		if err != nil && bytes.IndexByte([]byte(text), 0) < 0 {
			t.Fatal(err)
		}
		if err == nil && fmt.Sprint(again.Values.RawMatrix().Data) != fmt.Sprint(table.Values.RawMatrix().Data) {
			t.Errorf("read %v, then %v", table.Values, again.Values)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	values := mat.NewDense(1_000_000, 30, nil)
	values.Apply(func(int, int, float64) float64 { return math.Round(1e6*rng.NormFloat64()) / 1e6 }, values)
	table, err := New(nil, values)
	if err != nil {
		b.Fatal(err)
	}
	path := filepath.Join(b.TempDir(), "large.csv")
	if err := table.Save(path); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Load(path, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
