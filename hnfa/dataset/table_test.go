package dataset

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

func TestNewRefusesWhatIsNotATable(t *testing.T) {
	for want, err := range map[string]error{
		"no values":      second(New(nil, nil)),
		"1 column names": second(New([]string{"a"}, mat.NewDense(1, 2, nil))),
		`named "a"`:      second(New([]string{"a", "a"}, mat.NewDense(1, 2, nil))),
		"infinite":       second(New(nil, mat.NewDense(1, 1, []float64{math.Inf(1)}))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a message with %q", err, want)
		}
	}
}

func second(_ *Table, err error) error { return err }

func TestBinaryIsExact(t *testing.T) {
	table := mustRead(t, "Title\n\na,n,b\n0.1,p,-0\n7,q,1e-300\n", Options{Log: []string{"a"}, Missing: []string{"9"}})
	data, err := table.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	var got Table
	if err := got.UnmarshalBinary(data); err != nil || !reflect.DeepEqual(&got, table) {
		t.Errorf("got %+v (error %v), want %+v", got, err, table)
	}
	for n := range data {
		if got.UnmarshalBinary(data[:n]) == nil {
			t.Errorf("the first %d bytes passed for a table", n)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	table, _ := Bars(2, 1)
	data, _ := table.MarshalBinary()
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		var table Table
		if table.UnmarshalBinary(data) == nil && table.WriteCSV(io.Discard) != nil {
			t.Error("decoded a table that cannot be written")
		}
	})
}

func TestTextStaysText(t *testing.T) {
	labels := []string{"=1+1", "@cmd", "-2+3", "+x", "'=a", "\t=b", `say "hi", go`, "two\nlines", " padded ", "-", "it's"}
	table := &Table{Columns: []string{"=SUM(A1)"}, Values: mat.NewDense(len(labels), 1, nil), Labels: []Label{{"n", 1, labels}}}
	var out strings.Builder
	if err := table.WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	for _, start := range []string{",=", ",@", ",+", ",-2", ",\"\t", "\n="} {
		if strings.Contains("\n"+out.String(), start) {
			t.Errorf("a cell starts as a formula, at %q in\n%s", start, &out)
		}
	}
	if got := mustRead(t, out.String(), Options{}); !reflect.DeepEqual(got.Labels, table.Labels) || got.Columns[0] != "=SUM(A1)" {
		t.Errorf("read back %q and %v", got.Columns, got.Labels)
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "t.csv.gz")
	if err := mustRead(t, clean, Options{}).Save(path); err != nil {
		t.Fatal(err)
	}
	full := errors.New("disk full")
	if err := outfile.CSV.Write(path, func(w io.Writer) error { fmt.Fprint(w, "half"); return full }); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	entries, _ := os.ReadDir(dir)
	if table, err := Load(path, Options{}); err != nil || len(entries) != 1 || table.At(2, 1) != 4 {
		t.Errorf("left %v (error %v)", entries, err)
	}
}

func TestTimes(t *testing.T) {
	for text, want := range map[string]string{
		"2024-01-31 2024-02-01": "2024-02-01", "31/01/2024 01/02/2024": "2024-02-01", "1/31/2024 1/2/2024": "2024-01-02",
		"01/02/2024 01/03/2024": "", "2024-01-31 soon": "",
	} {
		got := ""
		if times, ok := (Label{Values: strings.Fields(text)}).Times(); ok {
			got = times[1].Format("2006-01-02")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestExamples(t *testing.T) {
	want := map[string][3]int{
		"macro": {202, 9, 1}, "wine": {178, 13, 1}, "patches": {3000, 64, 3}, "bars": {1000, 36, 2},
		"photographs": {10000, 100, 3}, "penguins": {344, 5, 3}, "anes96": {944, 10, 0}, "robot-arm": {200, 8, 0}, "robot-arm-test": {1000, 8, 0},
	}
	for _, e := range Examples() {
		table, err := Example(e.Name)
		if err != nil {
			t.Fatal(err)
		}
		if rows, columns := table.Dims(); [3]int{rows, columns, len(table.Labels)} != want[e.Name] || table.Notes != nil {
			t.Errorf("%s is %d × %d with %d labels and notes %q", e.Name, rows, columns, len(table.Labels), table.Notes)
		}
	}
}

// An orientation adds a bar B·E, with B ~ Bernoulli(1/6) and E ~ Exp(1), so mean 1/6 and variance
// 2/6 − 1/36, and a variance bar of variance 2/6.
func TestBarsHaveTheRecipesMoments(t *testing.T) {
	table, truth := Bars(40_000, 1)
	mean, variance := stat.MeanVariance(table.Values.RawMatrix().Data, nil)
	if math.Abs(mean-2.0/6) > 0.01 || math.Abs(variance-(2*(4.0/6-1.0/36)+0.01)) > 0.04 {
		t.Errorf("pixels have mean %v and variance %v", mean, variance)
	}
	for i, horizontal := range truth.Horizontal {
		if !horizontal && !truth.Vertical[i] && floats.Norm(table.Values.RawRowView(i), math.Inf(1)) > 0.6 {
			t.Fatalf("image %d has no orientation on, yet is not blank", i)
		}
	}
	if truth.Bars.At(1, 6) != 1 || truth.Bars.At(7, 31) != 1 || mat.Sum(truth.Bars) != 72 || truth.VarianceBars.At(0, 11) != 1 {
		t.Error("the patterns are not horizontal bars and then vertical ones")
	}
}
