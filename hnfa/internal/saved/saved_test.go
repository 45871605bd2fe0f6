package saved

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func readBytes(t *testing.T, file []byte) *Fit {
	t.Helper()
	f, err := Read(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func again(t *testing.T, f *Fit) *Fit {
	t.Helper()
	var file bytes.Buffer
	if err := f.Write(&file); err != nil {
		t.Fatal(err)
	}
	return readBytes(t, file.Bytes())
}

// fullTable is the table in testdata/table.hnfa, with the options that there were when that was saved.
func fullTable() *dataset.Table {
	one := func(s string) []string { return []string{s} }
	return &dataset.Table{
		Columns: []string{"dose", "colour"},
		Values:  mat.NewDense(3, 3, []float64{0, 1, 9, -1.2, 0, 9, 2, 1, 9}).Slice(0, 3, 0, 2).(*mat.Dense),
		Labels: []dataset.Label{
			{Name: "who", Position: 0, Values: []string{"Åsa", "", "\xff\x00\n"}},
			{Name: "blank", Position: 3, Values: []string{"", "", ""}},
		},
		Options: dataset.Options{
			Separator: ";", Decimal: ",", Encoding: "latin1", Header: "yes", Skip: 1, Sheet: "s", Table: 2, Dates: "dmy",
			Transpose: true, Pivot: "p", By: "b", Time: "rows", Missing: one("-9"), NotMissing: one("99"),
			Columns: one("c"), Drop: one("d"), Labels: one("l"), Categorical: one("colour"), Real: one("r"), Inputs: one("i"),
			Log: one("dose"), Log1p: one("n"), Diff: one("x"), LogReturn: one("y"),
		},
		Notes:         one("a <note>"),
		Units:         map[string]string{"dose": "µg", "who": "name"},
		Levels:        map[string][]string{"colour": {"blue", "red"}},
		Censored:      map[string][]int8{"dose": {0, -1, 1}},
		Untransformed: map[string][]float64{"dose": {1, 0.3, 7.4}},
	}
}

func TestEveryFieldOfATableIsSaved(t *testing.T) {
	want := fullTable()
	for field, value := range reflect.ValueOf(*want).Fields() {
		if value.IsZero() {
			t.Errorf("a table has the new field %s; save it, and test that", field.Name)
		}
	}
	fixture, err := os.ReadFile("testdata/table.hnfa")
	if err != nil {
		t.Fatal(err)
	}
	fits := []*Fit{again(t, &Fit{Table: TableOf(want)}), readBytes(t, fixture)}
	want.Values = mat.DenseCopyOf(want.Values)
	for _, f := range fits {
		if got, err := f.Table.Restore(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
}

func TestEveryFieldHasAJSONName(t *testing.T) {
	var check func(reflect.Type)
	check = func(of reflect.Type) {
		switch kind := of.Kind(); {
		case reflect.PointerTo(of).Implements(reflect.TypeFor[array]()):
		case of == reflect.TypeFor[dataset.Patches](): // loading refuses any of its numbers that is not finite
		case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
			check(of.Elem())
		case kind == reflect.Float64 && of != reflect.TypeFor[Number]():
			t.Errorf("a %v cannot hold NaN in JSON; use a Number or a Vector", of)
		case kind == reflect.Struct:
			for field := range of.Fields() {
				key, option, _ := strings.Cut(field.Tag.Get("json"), ",")
				isArray := reflect.PointerTo(field.Type).Implements(reflect.TypeFor[array]())
				if key == "" || key == "-" || isArray && option != "omitzero" {
					t.Errorf("%v.%s needs a JSON name, and an array omitzero", of, field.Name)
				}
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[Fit]())
}

func TestNumbersSurviveExactly(t *testing.T) {
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 5e-324, math.MaxFloat64, 0.1 + 1e-17, 1.0 / 3} {
		r := again(t, &Fit{Report: Report{Cost: Number(x), Explained: VectorOf([]float64{x})}}).Report
		if want := math.Float64bits(x); math.Float64bits(float64(r.Cost)) != want || math.Float64bits(r.Explained.Values[0]) != want {
			t.Errorf("%g became %g and %g", x, r.Cost, r.Explained.Values)
		}
	}
	if json.Unmarshal([]byte(`"nought"`), new(Number)) == nil {
		t.Error("a word was read as a number")
	}
}

func TestTextThatJSONWouldChangeIsRefused(t *testing.T) {
	if err := (&Fit{Columns: []Column{{Name: "a\xff"}}}).Write(new(bytes.Buffer)); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("got %v", err)
	}
}
