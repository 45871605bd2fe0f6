package formats_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	_ "github.com/hnfalab/hnfalab/hnfa/dataset/formats"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// check compares a table's numeric columns, and its whole as CSV.
func check(t *testing.T, name string, table *dataset.Table, numeric, want string) {
	t.Helper()
	var got strings.Builder
	if err := table.WriteCSV(&got); err != nil || got.String() != want || strings.Join(table.Columns, " ") != numeric {
		t.Errorf("%s gave numeric columns %q and\n%s(error %v), want %s and\n%s", name, table.Columns, &got, err, numeric, want)
	}
}

func TestFilesWrittenByPython(t *testing.T) {
	const frame = "day,a,name,b\n2024-01-31,1.23456789012,'=x,4\n2024-02-01,,\"b, c\",-5\n2024-02-02,,,6\n"
	sentinel := dataset.Options{Missing: []string{"-200"}}
	for _, c := range []struct {
		file          string
		opts          dataset.Options
		numeric, want string
	}{
		{"frame.parquet", sentinel, "a b", frame},
		{"frame.xlsx", sentinel, "a b", strings.Replace(frame, "'=x", "", 1)}, // a formula that was never evaluated
		{"types.parquet", dataset.Options{}, "price count small",
			"date,price,count,small,flag,__index_level_0__\n1969-12-31,-1.25,4000000000,0.5,true,7\n2024-02-29,19.99,1,-2,false,3\n"},
		{"report.xlsx", dataset.Options{}, "share amount", "share,amount\n0.12345,1234.5678\n0.5,2\n"},
		{"float.npy", dataset.Options{}, "x1 x2 x3", "x1,x2,x3\n1,,3\n4,5,-6\n"},
		{"fortran.npy", dataset.Options{Drop: []string{"x1"}}, "x2 x3", "x2,x3\n2,3\n5,-6\n"},
		{"half.npy", dataset.Options{}, "x1 x2", "x1,x2\n0.5,\n-2,65504\n"},
		{"version3.npy", dataset.Options{}, "x1 x2 x3", "x1,x2,x3\n1,2,3\n4,5,250\n"},
		{"records.npy", dataset.Options{}, "é", "日,zip,é,account,ok\n2024-01-31,01325,0.5,1152921504606846977,true\n,東,-1,2,false\n"},
		{"arrays.npz", dataset.Options{Sheet: "y"}, "x1", "x1\n0.5\n1.5\n"},
		{"index.parquet", dataset.Options{}, "a", "day,station,zip,account,autumn,a\n" +
			"2024-01-31,7,01325,1152921504606846977,2024-10-27 03:00:00+03:00,1.5\n2024-02-01,3,20500,1152921504606846978,2024-10-27 03:00:00+02:00,2.5\n"},
		{"range.parquet", dataset.Options{}, "a", "when,a\n1990,1.5\n1995,2.5\n"},
		{"arrow.parquet", dataset.Options{}, "a", "day,a\n2024-01-31,1.5\n2024-02-01,2.5\n"},
		{"periods.parquet", dataset.Options{}, "a", "Y,Q,Q-MAR,M,W,W-WED,B,D,h,a\n" +
			"1969,1969Q4,1970Q3,1969-11,1969-11-03,1969-10-30,1969-11-04,1969-11-04,1969-11-04 10:00:00,1.5\n" +
			"2024,2024Q1,2024Q4,2024-02,2024-02-26,2024-02-29,2024-02-29,2024-02-29,2024-02-29 10:00:00,2.5\n"},
	} {
		table, err := dataset.Load("testdata/"+c.file, c.opts)
		if err != nil {
			t.Error(err)
			continue
		}
		check(t, c.file, table, c.numeric, c.want)
	}
}

func TestArraysThatAreNotOneTableAreRefused(t *testing.T) {
	for file, want := range map[string]string{"cube.npy": "shape [2 2 2]", "objects.npy": "type '|O'", "arrays.npz": `holds "X", "y"; choose one, as in --sheet "X"`} {
		if _, err := dataset.Load("testdata/"+file, dataset.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestDecodingIsWatchedAndStopped(t *testing.T) {
	for _, file := range []string{"index.parquet", "frame.xlsx", "float.npy"} {
		var seen []float64
		watch := func(read, size int64) { seen = append(seen, float64(read)/float64(size)) }
		must(dataset.Loader{Observer: watch}.Load(t.Context(), "testdata/"+file, dataset.Options{}))
		if seen[len(seen)-1] != 1 {
			t.Errorf("%s: progress %.2f", file, seen)
		}
		ctx, interrupt := context.WithCancel(t.Context())
		steps := 0
		_, err := dataset.Loader{Observer: func(int64, int64) { steps++; interrupt() }}.Load(ctx, "testdata/"+file, dataset.Options{})
		if !errors.Is(err, context.Canceled) || steps != 1 || len(seen) < 3 {
			t.Errorf("%s: took %d of %d steps, with error %v", file, steps, len(seen), err)
		}
	}
}

func TestTwoSheetsOfNumbersNeedAChoice(t *testing.T) {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "two.xlsx")
	_, err := book.NewSheet("Second")
	if err := errors.Join(err, book.SetCellValue("Sheet1", "A1", 1), book.SetCellValue("Second", "A1", 2), book.SaveAs(path)); err != nil {
		t.Fatal(err)
	}
	if _, err := dataset.Load(path, dataset.Options{}); err == nil || !strings.Contains(err.Error(), "--sheet") {
		t.Errorf("got %v", err)
	}
	if table, err := dataset.Load(path, dataset.Options{Sheet: "Second"}); err != nil || table.At(0, 0) != 2 {
		t.Errorf("got %v (error %v)", table, err)
	}
}

func TestTruncatedFilesAreRefused(t *testing.T) {
	for _, file := range []string{"frame.parquet", "frame.xlsx", "float.npy", "records.npy"} {
		data, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		for n := 8; n < len(data); n += 7 {
			if _, err := dataset.Read(bytes.NewReader(data[:n]), dataset.Options{}); err == nil {
				t.Fatalf("the first %d bytes of %s were read as a table", n, file)
			}
		}
	}
}

func fuzzRead(t *testing.T, data []byte) {
	if table, err := dataset.Read(bytes.NewReader(data), dataset.Options{}); err == nil && table.Validate() != nil {
		t.Errorf("read an invalid table: %v", table.Validate())
	}
}

func FuzzFormats(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/*.*")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Fuzz(fuzzRead)
}

// FuzzSheet changes the XML inside a workbook, which changes to the archive's bytes seldom reach.
func FuzzSheet(f *testing.F) {
	const part = "xl/worksheets/sheet1.xml"
	data := must(os.ReadFile("testdata/frame.xlsx"))
	book := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	f.Add(bytes.Replace(must(fs.ReadFile(book, part)), []byte("</sheetData>"), []byte(`</sheetData><mergeCell ref="C3:D4"/>`), 1))
	f.Fuzz(func(t *testing.T, sheet []byte) {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		for _, file := range book.File {
			if file.Name != part {
				must(0, archive.Copy(file))
			}
		}
		must(must(archive.CreateHeader(&zip.FileHeader{Name: part})).Write(sheet))
		must(0, archive.Close())
		fuzzRead(t, out.Bytes())
	})
}
