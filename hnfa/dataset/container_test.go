package dataset

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const twoDays = "Date,AAA\n2031-03-03,1.5\n2031-03-04,1.6\n"

// zipped returns an archive of files, each given as its name and its content.
func zipped(files ...string) string {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		w, _ := z.Create(file[0])
		fmt.Fprint(w, file[1])
	}
	_ = z.Close()
	return out.String()
}

func TestOneTableInAnArchive(t *testing.T) {
	want := describe(t, mustRead(t, twoDays, Options{}))
	for name, c := range map[string]struct{ archive, sheet, note string }{
		"alone":          {archive: zipped("prices.csv", twoDays)},
		"gzipped in it":  {archive: zipped("prices.csv.gz", compressed(twoDays))},
		"from macOS":     {archive: zipped("d/", "", "d/prices", twoDays, "__MACOSX/d/._prices", "\x00\x05", "d/.DS_Store", "\x00")},
		"beside notes":   {archive: zipped("about.txt", "1,2\n3,4\n", "prices.csv", twoDays, "terms.pdf", "%PDF"), note: `"prices.csv" was read`},
		"beside README":  {archive: zipped("README.txt", "Hello", "prices.txt", twoDays), note: `"prices.txt" was read`},
		"chosen":         {archive: zipped("a.csv", "x\n1\n", "b.csv", twoDays), sheet: "b.csv"},
		"chosen by stem": {archive: zipped("a.csv", "x\n1\n", "b.txt", twoDays), sheet: "b"},
	} {
		got := mustRead(t, c.archive, Options{Sheet: c.sheet})
		notes := strings.Join(got.Notes, " ")
		if describe(t, got) != want || got.Options.Sheet != c.sheet || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: got %s with notes %q and sheet %q", name, describe(t, got), notes, got.Options.Sheet)
		}
	}
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	for _, c := range [][2]string{
		{"<stata_dta><header><release>117</release>", "a Stata file"},
		{"\x72\x02\x01\x00\x03\x00", "pandas.read_stata"},
		{zipped("survey.dta", "<stata_dta>"), `"survey.dta": this is a Stata file`},
		{"$FL2@(#) IBM SPSS STATISTICS", "an SPSS file"},
		{"$FL3@(#) SPSS DATA FILE", "pandas.read_spss"},
		{"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "a SAS file"},
		{compressed("X\n\x00\x00\x00\x03"), "write.csv"},
		{"\xd0\xcf\x11\xe0", "old or encrypted Excel"},
		{zipped("mimetype", "", "content.xml", ""), "OpenDocument"},
		{zipped("[Content_Types].xml", "", "xl/workbook.bin", ""), "xlsb"},
		{zipped("inner.zip", zipped("a.csv", twoDays)), "inside an archive"},
		{zipped("a.csv", twoDays, "b.csv", twoDays), `holds "a.csv", "b.csv"; choose one, as in --sheet "a.csv"`},
		{zipped(), "the archive is empty"},
		{zipped("a.csv", twoDays)[:60], "cut short"},
	} {
		if _, err := Read(strings.NewReader(c[0]), Options{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want a message with %q", err, c[1])
		}
	}
}

func TestALoadIsWatchedAndStopped(t *testing.T) {
	var text strings.Builder
	for i := range 150_000 {
		fmt.Fprintf(&text, "%d.5,%d.25\n", i*7919%100_003, i*104_729%1_000_003)
	}
	for name, content := range map[string]string{"t.csv": text.String(), "t.csv.gz": compressed(text.String()), "t.zip": zipped("t.csv", text.String())} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		var seen []float64
		watch := func(read, size int64) { seen = append(seen, float64(read)/float64(size)) }
		if _, err := (Loader{watch}).Load(t.Context(), path, Options{}); err != nil || len(seen) < 10 || !slices.IsSorted(seen) || seen[len(seen)-1] != 1 {
			t.Errorf("%s: progress %.2f, error %v", name, seen, err)
		}

		ctx, interrupt := context.WithCancel(t.Context())
		seen = nil
		_, err := Loader{func(read, size int64) {
			if watch(read, size); 2*read > size {
				interrupt()
			}
		}}.Load(ctx, path, Options{})
		if interrupt(); !errors.Is(err, context.Canceled) || seen[len(seen)-1] > 0.7 {
			t.Errorf("%s: went on to %.2f, with error %v", name, seen[len(seen)-1], err)
		}
	}
}
