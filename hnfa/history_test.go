package hnfa_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// The first column has drifted far by itself, and only the fitted rows say where to.
func TestRowsThatFollowOnContinueTheFittedSeries(t *testing.T) {
	t.Parallel()
	const rows, fitted = 210, 200
	table, opts := walks(rows, 1, 0.5, 0, 0), hnfa.UseOptions{}
	f := must(must(hnfa.ParseModel([]byte(walking))).Fit(t.Context(), rowsOf(table, counting(0, fitted)), hnfa.Options{Seed: 1}))
	for row := fitted; row < rows; row++ {
		table.Values.Set(row, 0, math.NaN())
	}
	name := table.Columns[0]
	for job, answer := range map[string]func(*dataset.Table) []float64{
		"impute":    func(d *dataset.Table) []float64 { return must(f.Impute(t.Context(), d, nil, opts)).Table.Column(name) },
		"denoise":   func(d *dataset.Table) []float64 { return must(f.Denoise(t.Context(), d, opts)).Column(name) },
		"transform": func(d *dataset.Table) []float64 { return must(f.Transform(t.Context(), d, opts)).Column("source_2_1") },
		"draws":     func(d *dataset.Table) []float64 { return must(f.ImputeDraws(t.Context(), d, 1, opts)).Column(name) },
	} {
		whole, alone := answer(table)[fitted:], answer(rowsOf(table, counting(fitted, rows)))
		if apart := floats.Distance(whole, alone, math.Inf(1)) / floats.Norm(whole, math.Inf(1)); !below(apart, 0.1) {
			t.Errorf("%s gives %.1f after the fitted rows, and %.1f without them", job, whole, alone)
		}
	}
	first := must(f.Predict(t.Context(), rowsOf(table, counting(fitted, rows)), nil, opts)).Cells[0]
	if last := table.At(fitted-1, 0); !within(first.Mean-last, 3) || !below(first.SD, 1.5) {
		t.Errorf("the row after %.1f is predicted as %.1f ± %.1f", last, first.Mean, first.SD)
	}
}

func TestDifferencesGoOnFromTheLastFittedRow(t *testing.T) {
	t.Parallel()
	const rows, fitted = 153, 150
	table := wandering(rows, 0.9, 1)
	for j := range table.Columns {
		table.Values.SetCol(j, floats.CumSum(make([]float64, rows), table.Column(table.Columns[j])))
	}
	f := fitInTime(t, must(rowsOf(table, counting(0, fitted)).Apply(dataset.Options{Diff: []string{dataset.All}})))
	whole := must(f.Score(t.Context(), table, hnfa.UseOptions{}))
	for _, from := range []int{fitted - 1, fitted} {
		for k, s := range must(f.Score(t.Context(), rowsOf(table, counting(from, rows)), hnfa.UseOptions{})) {
			if s.Observed != len(table.Columns) || !within(s.LogDensity-whole[from+k].LogDensity, 0.1) {
				t.Errorf("from row %d, row %d has the score %+v, and after the fitted rows %+v", from+1, k+1, s, whole[from+k])
			}
		}
	}
	if late := must(f.Score(t.Context(), rowsOf(table, counting(fitted+1, rows)), hnfa.UseOptions{})); late[0].Observed != 0 {
		t.Errorf("two steps passed for one: %+v", late[0])
	}
}
