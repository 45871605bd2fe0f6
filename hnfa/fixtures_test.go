package hnfa_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// These files in testdata must open in every release. Each is paired with the files that the first
// release's export made of it. Those of format 2 are those of format 1, saved again.
//
// The first two are of richModel. The others have labels, a constant column, a pile of zeros and a
// logged column: a fit of logged.csv with gauss units and Student-t noise, its sample, a default fit without data,
// and a linear fit (hvs) with its sample.
var fixtures = map[string]string{
	"format1-fit":                  "format1-fit",
	"format1-sample":               "format1-sample",
	"format1-logged-fit":           "logged-fit",
	"format1-logged-sample":        "logged-sample",
	"format1-logged-bare":          "logged-bare",
	"format1-logged-linear-fit":    "logged-linear-fit",
	"format1-logged-linear-sample": "logged-linear-sample",
	"format2-logged-fit":           "logged-fit",
	"format2-logged-sample":        "logged-sample",
	"format2-logged-bare":          "logged-bare",
}

const rounding = 1e-9 // the last digits depend on the processor

func fixture(name string) *hnfa.Fit { return must(hnfa.Load("testdata/" + name + ".hnfa")) }

func TestFixturesExportAsTheyDid(t *testing.T) {
	t.Parallel()
	for name, record := range fixtures {
		f := fixture(name)
		checkRecord(t, name, exported(t, f), record, func(string) float64 { return rounding })
		if len(f.History().Costs) == 0 || (f.Table() == nil) != strings.HasSuffix(name, "bare") {
			t.Errorf("%s lost its history or its table", name)
		}
	}
	for _, name := range []string{"format1-fit", "format1-sample"} {
		f := fixture(name)
		if f.Table().Labels[0].Values[1] != "south" {
			t.Errorf("%s lost its labels", name)
		}
		checkSound(t, f, f.Table().Values)
	}
}

// The records hold what the first release's shell commands wrote for logged.csv, with their default seed.
// Linear fits give the same to rounding. Under gauss units rows start in more places than they did then.
func TestFixturesPredictAsTheyDid(t *testing.T) {
	t.Parallel()
	table := func(name string) *dataset.Table {
		return must(dataset.Load("testdata/"+name, dataset.Options{}))
	}
	gappy, truth, opts := table("logged.csv"), table("logged-truth.csv"), hnfa.UseOptions{Seed: 1}
	text := func(table *dataset.Table) string {
		var csv strings.Builder
		if err := table.WriteCSV(&csv); err != nil {
			t.Fatal(err)
		}
		return csv.String()
	}
	for name, record := range fixtures {
		if !strings.Contains(name, "logged") {
			continue
		}
		f := fixture(name)
		if name == "format1-logged-linear-fit" { // with so few rows at hand, it would sample its parameters
			f = f.WithoutData()
		}
		filled := must(f.Impute(t.Context(), gappy, truth, opts))
		cells, scores := bytes.NewBufferString("row,column,mean,sd,q05,q95,log_density\n"), bytes.NewBufferString("row,log_density,observed\n")
		runs := [][]hnfa.Cell{filled.Cells}
		for len(runs) < 4 && !strings.Contains(name, "linear") { // a rare branch makes the tails of one run noisy
			runs = append(runs, must(f.Impute(t.Context(), gappy, truth, hnfa.UseOptions{Seed: uint64(len(runs) + 1)})).Cells)
		}
		for k, cell := range filled.Cells {
			m := make([]float64, 5)
			for _, run := range runs {
				c := run[k]
				floats.AddScaled(m, 1/float64(len(runs)), []float64{c.Mean, c.SD, c.Q05, c.Q95, c.LogDensity})
			}
			fmt.Fprintf(cells, "%d,%s,%v,%v,%v,%v,%v\n", cell.Row+1, gappy.Columns[cell.Column], m[0], m[1], m[2], m[3], m[4])
		}
		for row, s := range must(f.Score(t.Context(), gappy, opts)) {
			fmt.Fprintf(scores, "%d,%v,%d\n", row+1, s.LogDensity, s.Observed)
		}
		checkRecord(t, name, map[string]string{
			"impute.csv": text(filled.Table), "cells.csv": cells.String(), "score.csv": scores.String(), "simulate.csv": text(must(f.Replicate(6, 1))),
			"denoise.csv": text(must(f.Denoise(t.Context(), gappy, opts))), "transform.csv": text(must(f.Transform(t.Context(), gappy, opts))),
		}, record+"-predictions", func(file string) float64 {
			switch {
			case file == "simulate.csv", strings.Contains(name, "linear"):
				return rounding
			case file == "transform.csv" && f.Sampled():
				return 0.4 // the error of 120 correlated draws of a source whose sd is 1
			case file == "impute.csv", file == "cells.csv":
				return 0.15 // the same with the linear sources integrated out
			}
			return 0.01 // of sweeps that start elsewhere
		})
	}
}

func TestFixturesKeepTheirTables(t *testing.T) {
	t.Parallel()
	want := string(must(os.ReadFile("testdata/logged.csv")))
	for _, name := range []string{"format1-logged-fit", "format2-logged-sample"} {
		var got strings.Builder
		if err := fixture(name).Table().Unlogged().WriteCSV(&got); err != nil {
			t.Fatal(err)
		}
		if fault := lacks(columnsOf(got.String()), columnsOf(want), 0); fault != "" {
			t.Errorf("%s%s", name, fault)
		}
	}
}

// checkRecord compares files with a record of them. They may have gained columns and keys since.
func checkRecord(t *testing.T, name string, got map[string]string, record string, tolerance func(file string) float64) {
	t.Helper()
	var want map[string]string
	if err := json.Unmarshal(must(os.ReadFile("testdata/"+record+".json")), &want); err != nil || len(want) == 0 {
		t.Fatal(record, err)
	}
	for file, text := range want {
		decode := func(text string) (value any) {
			switch {
			case strings.HasSuffix(file, ".csv"):
				return columnsOf(text)
			case strings.HasSuffix(file, ".json") && json.Unmarshal([]byte(text), &value) == nil:
				return value
			}
			return text
		}
		if fault := lacks(decode(got[file]), decode(text), tolerance(file)); fault != "" {
			t.Errorf("%s, %s%s", name, file, fault)
		}
	}
}

// columnsOf reads CSV into the form that JSON takes.
func columnsOf(text string) map[string]any {
	records, columns := must(csv.NewReader(strings.NewReader(text)).ReadAll()), map[string]any{}
	for j, name := range slices.Concat(records[:min(1, len(records))]...) {
		cells := []any{}
		for _, record := range records[1:] {
			if x, err := strconv.ParseFloat(record[j], 64); err == nil && !math.IsNaN(x) {
				cells = append(cells, x)
			} else {
				cells = append(cells, record[j])
			}
		}
		columns[name] = cells
	}
	return columns
}

// lacks says where got first fails to hold what want does, or nothing.
func lacks(got, want any, tolerance float64) string {
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for key := range want {
			if fault := lacks(got[key], want[key], tolerance); fault != "" {
				return ", " + key + fault
			}
		}
		return ""
	case []any:
		got, _ := got.([]any)
		if len(got) != len(want) {
			return fmt.Sprintf(": %d values, not %d", len(got), len(want))
		}
		for k := range want {
			if fault := lacks(got[k], want[k], tolerance); fault != "" {
				return fmt.Sprintf(", %d%s", k, fault)
			}
		}
		return ""
	case float64:
		if got, ok := got.(float64); ok && math.Abs(got-want) <= tolerance*(1+min(math.Abs(got), math.Abs(want))) {
			return ""
		}
	}
	if got == want {
		return ""
	}
	return fmt.Sprintf(": %v, not %v", got, want)
}
