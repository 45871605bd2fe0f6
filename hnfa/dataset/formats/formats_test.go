package formats_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	_ "github.com/hnfalab/hnfalab/hnfa/dataset/formats"
)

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
	} {
		table, err := dataset.Load("testdata/"+c.file, c.opts)
		if err != nil {
			t.Error(err)
			continue
		}
		var got strings.Builder
		if err := table.WriteCSV(&got); err != nil || got.String() != c.want || strings.Join(table.Columns, " ") != c.numeric {
			t.Errorf("%s gave numeric columns %q and\n%s(error %v), want\n%s", c.file, table.Columns, &got, err, c.want)
		}
	}
}

func TestArraysOfMoreDimensionsAreRefused(t *testing.T) {
	if _, err := dataset.Load("testdata/cube.npy", dataset.Options{}); err == nil || !strings.Contains(err.Error(), "shape [2 2 2]") {
		t.Errorf("got %v", err)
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
	for _, file := range []string{"frame.parquet", "frame.xlsx", "float.npy"} {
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

// Every place in turn gets a number of about a quarter of a billion, as Thrift writes sizes.
func TestDamagedParquetClaimsNoMemory(t *testing.T) {
	allocated := func() uint64 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.TotalAlloc
	}
	for _, file := range []string{"frame.parquet", "types.parquet"} {
		data, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		for at := range data {
			damaged, before := bytes.Clone(data), allocated()
			copy(damaged[at:], []byte{0xfe, 0xff, 0xff, 0x7f})
			_, err := dataset.Read(bytes.NewReader(damaged), dataset.Options{})
			if megabytes := (allocated() - before) >> 20; megabytes > 32 {
				t.Errorf("%s, damaged at byte %d, took %d MB (error %v)", file, at, megabytes, err)
			}
		}
	}
}

func FuzzFormats(f *testing.F) {
	for _, file := range []string{"frame.parquet", "types.parquet", "frame.xlsx", "float.npy", "fortran.npy"} {
		data, err := os.ReadFile("testdata/" + file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if table, err := dataset.Read(bytes.NewReader(data), dataset.Options{}); err == nil && table.Validate() != nil {
			t.Errorf("read an invalid table: %v", table.Validate())
		}
	})
}
