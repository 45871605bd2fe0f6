package hnfa_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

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
	wrong := rowsOf(table, counting(fitted-1, rows))
	wrong.Values.Set(0, 0, 10*wrong.At(0, 0))
	if first := must(f.Score(t.Context(), wrong, hnfa.UseOptions{}))[0]; first.Observed != len(table.Columns)-1 {
		t.Errorf("another level got the fitted difference: %+v", first)
	}
	if late := must(f.Score(t.Context(), rowsOf(table, counting(fitted+1, rows)), hnfa.UseOptions{})); late[0].Observed != 0 {
		t.Errorf("two steps passed for one: %+v", late[0])
	}
}

func TestRowsThatNumbersOrderContinueTheFittedSeries(t *testing.T) {
	t.Parallel()
	const rows, fitted = 203, 200
	table := wandering(rows, 0.95, 1)
	table.Labels[0].Name = "seconds"
	for row := range rows {
		table.Labels[0].Values[row] = fmt.Sprint(float64(row) / 4)
	}
	f := fitInTime(t, rowsOf(table, counting(0, fitted)))
	whole := must(f.Score(t.Context(), table, hnfa.UseOptions{}))[fitted]
	if alone := must(f.Score(t.Context(), rowsOf(table, counting(fitted, rows)), hnfa.UseOptions{}))[0]; !within(alone.LogDensity-whole.LogDensity, 0.05) {
		t.Errorf("the next row has the score %+v, and after the fitted rows %+v", alone, whole)
	}
}

// Each series walks at a level of its own, far from the others.
func TestTheFirstRowsOfASeriesAreTiedToOneAnother(t *testing.T) {
	t.Parallel()
	const series, length = 30, 15
	rng, level, names := newRand(1), 0.0, dataset.Label{Name: "site", Position: 1}
	table := daily(series*length, 1, func(row int, cells []float64) {
		if row%length == 0 {
			level = 100 * rng.NormFloat64()
		}
		level += rng.NormFloat64()
		cells[0], names.Values = level, append(names.Values, fmt.Sprint("s", row/length))
	})
	table.Labels, table.Options.By = append(table.Labels, names), names.Name
	f := must(must(hnfa.ParseModel([]byte("layers: [{units: 1, activation: linear, variance: [], lags: 4, walk: true}]"))).Fit(t.Context(), table, hnfa.Options{Seed: 1}))
	gappy := table.WithValues(mat.DenseCopyOf(table.Values))
	for k := range series {
		gappy.Values.Set(k*length+k%3, 0, math.NaN())
	}
	for _, c := range must(f.Impute(t.Context(), gappy, table, hnfa.UseOptions{})).Cells {
		if !within(c.Mean-c.Truth, 4) || !below(c.SD, 2) {
			t.Errorf("row %d of its series is %.1f, and is filled with %.1f ± %.1f", c.Row%length+1, c.Truth, c.Mean, c.SD)
		}
	}
}

func TestAnAnswerThatNeverChangesWithinASeriesIsForecastToStay(t *testing.T) {
	t.Parallel()
	const series, length = 80, 3
	rng, names := newRand(1), dataset.Label{Name: "person", Position: 1}
	table := daily(series*length, 2, func(row int, cells []float64) {
		cells[0], cells[1], names.Values = float64(row/length%2), rng.NormFloat64(), append(names.Values, fmt.Sprint("p", row/length))
	})
	table.Labels, table.Options.By = append(table.Labels, names), names.Name
	f, brier := must(must(hnfa.ParseModel([]byte(walking))).Fit(t.Context(), table, hnfa.Options{Seed: 1})), 0.0
	for k, s := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{})).Series {
		brier += math.Pow(s.Outlooks[0][0].Mean-float64(k%2), 2) / series
	}
	if !below(brier, 0.01) {
		t.Errorf("the Brier score is %.3f", brier)
	}
}

func TestRowsWithinTheFittedSeriesStandAmongItsRows(t *testing.T) {
	t.Parallel()
	const rows = 210
	table, opts := walks(rows, 1, 0, 0, 0), hnfa.UseOptions{}
	var kept, held []int
	for row := range rows {
		if row%6 == 0 {
			held = append(held, row)
		} else {
			kept = append(kept, row)
		}
	}
	f := must(must(hnfa.ParseModel([]byte(walking))).Fit(t.Context(), rowsOf(table, kept), hnfa.Options{Seed: 1}))
	for _, a := range must(f.Predict(t.Context(), rowsOf(table, held), table.Columns, opts)).Accuracy {
		if !below(a.Fit.RMSE, 1) { // between two known steps it is √½, and before the first 1
			t.Errorf("rows that were held out are predicted with %+v", a)
		}
	}
	own, other := rowsOf(table, kept[100:105]), rowsOf(walks(rows, 2, 1, 1, 1), kept[100:105])
	whole := must(f.Score(t.Context(), f.Table(), opts))[100]
	if first := must(f.Score(t.Context(), own, opts))[0]; !within(first.LogDensity-whole.LogDensity, 0.2) {
		t.Errorf("a fitted row has the score %+v, and after the earlier ones %+v", first, whole)
	}
	thinned := rowsOf(table, slices.Concat(kept[:100], kept[104:105]))
	if last := must(f.Score(t.Context(), thinned, opts))[100]; within(last.LogDensity-must(f.Score(t.Context(), f.Table(), opts))[104].LogDensity, 0.1) {
		t.Errorf("rows that were deleted came back: the next has the score %+v", last)
	}
	if first := must(f.Score(t.Context(), other, opts))[0]; !(first.PValue > 1e-4) {
		t.Errorf("the first row of another series at the same dates has the score %+v", first)
	}
}

func TestSeriesThatAllStartAlikeKeepTheirStart(t *testing.T) {
	t.Parallel()
	const series, length = 30, 10
	rng, names, size := newRand(1), dataset.Label{Name: "plot", Position: 1}, 0.0
	table := daily(series*length, 1, func(row int, cells []float64) {
		if size = 1.5*size + 1 + 0.3*rng.NormFloat64(); row%length == 0 {
			size = 0.1 * rng.NormFloat64()
		}
		cells[0], names.Values = size, append(names.Values, fmt.Sprint("p", row/length))
	})
	table.Labels, table.Options.By = append(table.Labels, names), names.Name
	f := must(must(hnfa.ParseModel([]byte("layers: [{units: 1, activation: linear, variance: [], lags: 3, walk: true}]"))).Fit(t.Context(), table, hnfa.Options{Seed: 1}))
	if first := must(f.Score(t.Context(), table, hnfa.UseOptions{}))[0]; !(first.LogDensity > -6) {
		t.Errorf("a first row, which is always near 0, has the score %+v", first)
	}
}

func TestAFitWhoseSourcesHaveAllDiedGoesOn(t *testing.T) {
	t.Parallel()
	model := must(hnfa.ParseModel([]byte("layers: [{units: 2, activation: linear, variance: [], lags: 1, persistent: true}]\ndata: {persistent: true}")))
	z := normals(12, 4, newRand(1))
	empty := must(model.Fit(t.Context(), daily(12, 4, func(row int, cells []float64) { copy(cells, z.RawRowView(row)) }), hnfa.Options{Seed: 1}))
	if f := must(model.Fit(t.Context(), wandering(200, 0.9, 1), hnfa.Options{Seed: 1, From: empty})); units(empty, 2) != 0 || units(f, 2) == 0 {
		t.Errorf("a fit of noise has %d sources, and goes on to find %d", units(empty, 2), units(f, 2))
	}
}

func TestAnHourThatDatesNewRowsStillServesAFitThatModelsIt(t *testing.T) {
	t.Parallel()
	lines, rng := []string{"date,hour,x"}, newRand(1)
	for row := range 96 {
		lines = append(lines, fmt.Sprintf("2024-01-%d,%d,%.2f", 13+row/24, row%24, float64(row%24)+rng.NormFloat64()))
	}
	plain := must(dataset.Read(strings.NewReader(strings.Join(lines, "\n")), dataset.Options{}))
	for _, opts := range []dataset.Options{{Columns: []string{"hour", "x"}}, {Inputs: []string{"hour"}}} {
		f := autoFit(t, must(plain.Apply(opts)))
		if a := must(f.Predict(t.Context(), plain, []string{"x"}, hnfa.UseOptions{})).Accuracy[0]; !below(a.Fit.RMSE, a.Baseline.RMSE/3) {
			t.Errorf("under %+v the hour predicts with %+v", opts, a)
		}
	}
}
