package command

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Each table goes through a default fit and all that is asked of one, or is refused in words.
// Row 1 has a gap in c1, which the other columns predict if the fit is sound.
func TestAwkwardTables(t *testing.T) {
	column := func(j int, cell func(v float64) float64) func([][]string) {
		return func(rows [][]string) {
			for _, row := range rows {
				v, _ := strconv.ParseFloat(row[j], 64)
				row[j] = strings.TrimSuffix(strconv.FormatFloat(cell(v), 'f', -1, 64), "NaN")
			}
		}
	}
	for _, c := range []struct {
		name          string
		rows, columns int
		edit          func(rows [][]string)
		options       string
		tolerance     float64 // of the filled gap
		refusal       string
	}{
		{"constant column", 80, 5, column(1, func(float64) float64 { return 7 }), "", 0.4, ""},
		{"empty column", 80, 5, column(1, func(float64) float64 { return math.NaN() }), "", 0.4, ""},
		{"duplicated column", 80, 5, func(rows [][]string) {
			for _, row := range rows {
				row[2] = row[1]
			}
		}, "", 0.4, ""},
		{"empty row", 80, 4, func(rows [][]string) { clear(rows[40]) }, "", 0.4, ""},
		{"identical rows", 30, 3, func(rows [][]string) {
			for _, row := range rows {
				copy(row, rows[0])
			}
		}, "", 0, "no column has two different values"},
		{"a column seen twice", 3, 3, nil, "", 5, ""},
		{"one column", 50, 1, nil, "", 3, ""},
		{"more columns than rows", 12, 40, nil, "", 0.4, ""},
		{"more units than columns", 80, 3, nil, "--model many.yaml", 0.5, ""},
		{"infinity", 20, 3, func(rows [][]string) { rows[3][1] = "inf" }, "", 0, `line 5, column "c2"`},
		{"scales of 1e-12 and 1e12", 80, 3, func(rows [][]string) {
			column(1, func(v float64) float64 { return v * 1e-12 })(rows)
			column(2, func(v float64) float64 { return v * 1e12 })(rows)
		}, "", 0.4, ""},
		{"near 1e9", 80, 3, func(rows [][]string) {
			column(1, func(v float64) float64 { return v + 1e9 })(rows)
			column(2, func(v float64) float64 { return v + 1e9 })(rows)
		}, "", 0.4, ""},
		{"50-sigma outlier", 80, 4, func(rows [][]string) { rows[9][1] = "60" }, "", 0.4, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			data := planted(c.rows, c.columns)
			if c.edit != nil {
				c.edit(data[1:])
			}
			truth := u.number(data[1][0])
			data[1][0] = "NA"
			u.writeRecords("data.csv", data)
			u.write("many.yaml", "layers: [{units: 12, activation: linear}]")
			if c.refusal != "" {
				u.shellFails("fit data.csv -o f.hnfa", exitFailure, c.refusal)
				return
			}
			u.shell("fit data.csv -o f.hnfa " + c.options)
			filled := u.records(u.shell("impute f.hnfa data.csv"))
			if len(filled) != len(data) || !slices.Equal(filled[0], data[0]) {
				t.Fatalf("got %d rows under %q", len(filled)-1, filled[0])
			}
			if got := u.number(filled[1][0]); math.Abs(got-truth) > c.tolerance {
				t.Errorf("the gap was filled with %v, and the truth is %v", got, truth)
			}
			for i, row := range data[2:] {
				for j, cell := range row {
					if cell != "" && u.number(cell) != u.number(filled[i+2][j]) {
						t.Fatalf("row %d, column %d was %s and is %s", i+2, j+1, cell, filled[i+2][j])
					}
				}
			}
			for _, row := range u.records(u.shell("score f.hnfa data.csv"))[1:] {
				u.number(row[1])
			}
			for _, line := range []string{
				"denoise f.hnfa data.csv", "simulate f.hnfa", "summary f.hnfa", "export f.hnfa out", "plot f.hnfa -o a.svg", "plot variances f.hnfa -o a.svg",
			} {
				if out := u.shell(line); strings.Contains(out, "NaN") {
					t.Errorf("%s printed NaN:\n%s", line, out)
				}
			}
		})
	}
}
