package hnfa_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

var firstDay = time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)

// daily is a table with a row a day, which row fills in.
func daily(rows, columns int, row func(t int, cells []float64)) *dataset.Table {
	table, dates := must(dataset.New(nil, mat.NewDense(rows, columns, nil))), dataset.Label{Name: "date"}
	for t := range rows {
		row(t, table.Values.RawRowView(t))
		dates.Values = append(dates.Values, firstDay.AddDate(0, 0, t).Format(time.DateOnly))
	}
	table.Labels = []dataset.Label{dates}
	return table
}

// wandering has four columns that one source drives, which keeps the share phi of its last value.
func wandering(rows int, phi float64, seed uint64) *dataset.Table {
	rng, source := rand.New(rand.NewPCG(seed, 1)), 0.0
	return daily(rows, 4, func(_ int, cells []float64) {
		source = phi*source + rng.NormFloat64()
		for j := range cells {
			cells[j] = source*float64(j+1)/2 + rng.NormFloat64()
		}
	})
}

func counting(from, to int) (rows []int) {
	for ; from < to; from++ {
		rows = append(rows, from)
	}
	return rows
}

func rowsOf(table *dataset.Table, rows []int) *dataset.Table {
	return table.Pick(rows, counting(0, len(table.Columns)))
}

func fitInTime(t *testing.T, table *dataset.Table) *hnfa.Fit {
	t.Helper()
	model := must(hnfa.ParseModel([]byte("layers: [{units: 1, activation: linear, variance: [], lags: 1, persistent: true}]\ndata: {persistent: true}")))
	return must(model.Fit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1}))
}

func TestPlantedPersistenceIsRecovered(t *testing.T) {
	t.Parallel()
	for _, phi := range []float64{0.9, 0.98} {
		// Three standard errors of a series that is seen without noise, and twice that for one seen through its variances.
		const rows = 3000
		tolerance := 3 * math.Sqrt((1-phi*phi)/rows)
		if got := math.Exp2(-1 / fitInTime(t, wandering(rows, phi, 1)).Summary().Shares[0].HalfLife); !(math.Abs(got-phi) < tolerance) {
			t.Errorf("a source that keeps %g of its value is found to keep %.3f", phi, got)
		}

		rng, slow := rand.New(rand.NewPCG(2, 2)), 0.0
		table := daily(rows, 1, func(_ int, cells []float64) {
			slow = phi*slow + math.Sqrt(1-phi*phi)*rng.NormFloat64()
			cells[0] = math.Exp(slow/2) * rng.NormFloat64()
		})
		f := must((&hnfa.Model{Data: hnfa.Data{Persistent: true}}).Fit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1}))
		if got := math.Exp2(-1 / f.Summary().NoiseHalfLives[0]); !(math.Abs(got-phi) < 2*tolerance) {
			t.Errorf("a variance that keeps %g of its level is found to keep %.3f", phi, got)
		}
	}
}

func TestHalfLivesAreOfWhatTheRowsShow(t *testing.T) {
	t.Parallel()
	s := fitInTime(t, wandering(2000, -0.9, 1)).Summary()
	if want := -1 / math.Log2(0.9); !within(s.Shares[0].HalfLife-want, 1.5) {
		t.Errorf("a source that swings to and fro has the half-life %.1f, not %.1f", s.Shares[0].HalfLife, want)
	}
	if lives := append([]float64{s.Shares[0].VarianceHalfLife}, s.NoiseHalfLives...); slices.Max(lives) > 0 {
		t.Errorf("constant variances have the half-lives %.1f", lives)
	}
}

func TestALongSeriesIsSearchedInStretchesAndLearntWhole(t *testing.T) {
	t.Parallel()
	const rows, phi = 20_000, 0.98
	table := wandering(rows, phi, 1)
	for row := 5000; row < 5400; row++ {
		table.Values.Set(row, 0, table.At(row, 0)+float64(10*(row%3-1)))
	}
	f := fitInTime(t, table)
	got, spread := math.Exp2(-1/f.Summary().Shares[0].HalfLife), must(f.Spread(0))
	if storm := stat.Mean(spread[5000:5400], nil); !within(got-phi, 3*math.Sqrt((1-phi*phi)/rows)) || !within(storm/math.Sqrt(200.0/3+1.25)-1, 0.2) {
		t.Errorf("the source keeps %.3f of its value, and the spell has the spread %.1f", got, storm)
	}
	if next := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{From: f, MaxSweeps: 5})); next.History().Costs[0] < 0.9*f.Cost() {
		t.Errorf("a continuation goes back to a part of the rows, whose cost is %.0f of %.0f", next.History().Costs[0], f.Cost())
	}
}

func TestTheDefaultFitFindsAStepInOneVariance(t *testing.T) {
	t.Parallel()
	const rows, step, before, after = 730, 438, 0.05, 0.15
	rng := rand.New(rand.NewPCG(3, 3))
	var table *dataset.Table
	for seed := range uint64(3) { // the closing run of the sampler can put the step down to a source or to a slow part
		table = daily(rows, 3, func(t int, cells []float64) {
			source, sd := rng.NormFloat64(), before
			if t >= step {
				sd = after
			}
			cells[0], cells[1], cells[2] = source+0.5*rng.NormFloat64(), source+0.5*rng.NormFloat64(), sd*rng.NormFloat64()
		})
		spread := must(must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: seed, Threads: 1})).Spread(2))
		early, late := stat.Mean(spread[:step], nil), stat.Mean(spread[step:], nil)
		found := slices.IndexFunc(spread, func(sd float64) bool { return sd > math.Sqrt(before*after) })
		if !within(late/early/(after/before)-1, 0.2) || found < step-10 || found > step+10 {
			t.Errorf("seed %d: the sd goes from %.3f to %.3f in row %d", seed, early, late, found)
		}
	}

	shuffled := rowsOf(table, rng.Perm(rows))
	shuffled.Labels = table.Labels
	if f := must(hnfa.AutoFit(t.Context(), shuffled, hnfa.Options{Seed: 1, Threads: 1})); f.Timed() {
		t.Errorf("shuffled rows get the model %v", f.Model())
	}
}

func TestTheDefaultFitTakesTheLagsThatTheRowsCallFor(t *testing.T) {
	t.Parallel()
	for _, lag := range []int{1, 7} {
		rng, source := rand.New(rand.NewPCG(4, 4)), make([]float64, lag)
		table := daily(800, 2, func(t int, cells []float64) {
			source = append(source, 0.3*source[t+lag-1]+0.6*source[t]+rng.NormFloat64())
			for j := range cells {
				if cells[j] = source[t+lag] + 0.3*rng.NormFloat64(); rng.IntN(5) == 0 {
					cells[j] = math.NaN()
				}
			}
		})
		if got := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1})).Model().Layers[0].Lags; got != lag {
			t.Errorf("a source that remembers %d rows gets %d lags", lag, got)
		}
	}
}

func TestEveryColumnThatWandersAloneGetsASource(t *testing.T) {
	t.Parallel()
	const columns = 10
	rng, levels := newRand(1), make([]float64, columns)
	f := autoFit(t, daily(150, columns, func(_ int, cells []float64) {
		market := rng.NormFloat64()
		for j := range levels {
			levels[j] += market + rng.NormFloat64()
		}
		copy(cells, levels)
	}))
	if units(f, 2) != columns {
		t.Errorf("%d random walks get %d sources", columns, units(f, 2))
	}
}

func TestExactTotalsDoNotHideTime(t *testing.T) {
	t.Parallel()
	const parts, totals = 12, 8
	for seed := range uint64(2) {
		rng, levels := newRand(seed), make([]float64, parts)
		f := autoFit(t, daily(80, parts+totals, func(_ int, cells []float64) {
			for j := range levels {
				levels[j] += math.Round(100 * rng.NormFloat64())
			}
			copy(cells, levels)
			for k := range totals {
				cells[parts+k] = floats.Sum(levels[k : k+5])
			}
		}))
		if !f.Timed() {
			t.Errorf("table %d gets no time: %+v", seed, f.Summary().Stages)
		}
	}
}

func TestASeasonIsFoundThoughNeighboursAreUnrelated(t *testing.T) {
	t.Parallel()
	const rows, noise = 120, 0.3
	rng, season := newRand(1), []float64{1, 0, -1, 0}
	f := autoFit(t, daily(rows, 1, func(t int, cells []float64) { cells[0] = season[t%4] + noise*rng.NormFloat64() }))
	for step, outlooks := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 4})).Series[0].Outlooks {
		if want := season[(rows+step)%4]; !within(outlooks[0].Mean-want, 0.5) {
			t.Errorf("step %d is %.2f, want %g", step+1, outlooks[0].Mean, want)
		}
	}
}

func TestDifferencesAreSuggestedOnlyForASeriesThatWanders(t *testing.T) {
	t.Parallel()
	for phi, want := range map[float64]bool{-1: false, 0.9: false, 1: true, 1.01: true} {
		if said := fmt.Sprint(fitInTime(t, wandering(400, phi, 1)).Summary().Diagnosis); strings.Contains(said, "--diff") != want {
			t.Errorf("for a persistence of %g the diagnosis is %s", phi, said)
		}
	}
}

// covered is the share of the cells that lie within two spreads of what is expected of them.
func covered(f *hnfa.Fit) (share float64) {
	rows, columns := f.Table().Dims()
	for j := range columns {
		distances := must(f.Spread(j))
		floats.Scale(2, distances)
		low, high, err := f.Band(j, distances)
		for t := 0; err == nil && t < rows; t++ {
			if x := f.Table().At(t, j); low[t] <= x && x <= high[t] {
				share += 1 / float64(rows*columns)
			}
		}
	}
	return share
}

func TestBandsHoldSeriesThatDriftOrGrow(t *testing.T) {
	for name, shown := range map[string]func(float64) float64{"drift": func(x float64) float64 { return x }, "growth": func(x float64) float64 { return math.Exp(x / 30) }} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rng, levels := newRand(1), make([]float64, 4)
			f := autoFit(t, daily(150, 4, func(_ int, cells []float64) {
				for j := range levels {
					levels[j] += 0.3*float64(j) - 0.2 + 0.5*rng.NormFloat64()
					cells[j] = shown(levels[j])
				}
			}))
			s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 200, Iterations: 400}))
			if fit, sample := covered(f), covered(s); min(fit, sample) < 0.92 || max(fit, sample) > 0.995 {
				t.Errorf("the fit's bands hold %.3f of the cells, and the sample's %.3f", fit, sample)
			}
		})
	}
}

func TestTimeIsSuggestedOnlyWhereRowsRemember(t *testing.T) {
	t.Parallel()
	for phi, want := range map[float64]bool{0: false, 0.9: true} {
		f := must(must(hnfa.Preset("fa", 4)).Fit(t.Context(), wandering(200, phi, 1).Values, hnfa.Options{Seed: 1, Threads: 1}))
		if said := fmt.Sprint(f.Summary().Diagnosis); strings.Contains(said, "--time rows") != want {
			t.Errorf("for a persistence of %g the diagnosis is %s", phi, said)
		}
	}
}

func TestAFitSaysWhyItsDatesGaveNoTime(t *testing.T) {
	t.Parallel()
	table := wandering(200, 0.9, 1)
	table.Labels[0].Values[199] = ""
	f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1}))
	if said := fmt.Sprint(f.Summary().Diagnosis); f.Timed() || !strings.Contains(said, "row 200 has values, but nothing in column") {
		t.Errorf("the diagnosis is %s", said)
	}
}

func TestGapsAreFilledFromNeighboursInAnyOrderOfTheFile(t *testing.T) {
	t.Parallel()
	const rows = 300
	truth, table := wandering(rows, 0.98, 2), wandering(rows, 0.98, 2)
	for row := 20; row < rows; row += 20 {
		table.Values.SetRow(row, slices.Repeat([]float64{math.NaN()}, 4))
	}
	order := slices.DeleteFunc(rand.New(rand.NewPCG(1, 1)).Perm(rows), func(row int) bool { return row%20 == 1 })
	truth, table = rowsOf(truth, order), rowsOf(table, order)
	f, path := fitInTime(t, table), filepath.Join(t.TempDir(), "f.hnfa")
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	brief := hnfa.SampleOptions{Seed: 1, Chains: 1, Iterations: 20}
	sample := must(f.Sample(t.Context(), brief))
	if !reflect.DeepEqual(must(must(hnfa.Load(path)).Sample(t.Context(), brief)).Weights(), sample.Weights()) {
		t.Error("the fit is another after saving")
	}
	for _, fit := range []*hnfa.Fit{f, sample} {
		var misses []float64
		for _, cell := range must(fit.Impute(t.Context(), table, nil, hnfa.UseOptions{Seed: 1})).Cells {
			if cell.Column == 3 {
				misses = append(misses, (cell.Mean-truth.At(cell.Row, 3))/stat.StdDev(truth.Column("x4"), nil))
			}
		}
		if rmse := math.Sqrt(stat.MomentAbout(2, misses, 0, nil)); !(rmse < 0.4) {
			t.Errorf("empty rows are filled with an error of %.2f sd", rmse)
		}
	}
}

// Its draws differ in the level and the scale of the source.
func TestASampleFillsAWalkAsSharplyAsItsFit(t *testing.T) {
	t.Parallel()
	rng, level := newRand(0), 0.0
	table := daily(60, 3, func(row int, cells []float64) {
		level += 2 + rng.NormFloat64()
		for j := range cells {
			if cells[j] = level + 0.3*rng.NormFloat64(); row%7 == 3 {
				cells[j] = math.NaN()
			}
		}
	})
	spread := func(f *hnfa.Fit) (mean float64) {
		cells := must(f.Impute(t.Context(), table, nil, hnfa.UseOptions{Seed: 1})).Cells
		for _, c := range cells {
			mean += c.SD / float64(len(cells))
		}
		return mean
	}
	f := fitInTime(t, table)
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 100, Iterations: 300}))
	if ratio := spread(s) / spread(f); !within(ratio-1, 0.3) {
		t.Errorf("the sample's sds are %.2f times the fit's", ratio)
	}
}

func TestAForecastBeyondALimitIsNoError(t *testing.T) {
	t.Parallel()
	table := wandering(300, 0.9, 1)
	table.Censored = map[string][]int8{"x4": make([]int8, 300)}
	for row := range 300 {
		if table.At(row, 3) < 3 {
			table.Censored["x4"][row] = -1
			table.Values.Set(row, 3, 3)
		}
	}
	b := must(fitInTime(t, table).Backtest(t.Context(), table, hnfa.BacktestOptions{From: dataset.Span{First: 200}}))
	if r := b.Record(0, 3); !(r.RMSE < 2.3 && r.Breaches[3] > 0.85) { // uncensored, a step has the sd √5
		t.Errorf("the record is %+v", r)
	}
}

func TestAnIntervalHoldsItsEnds(t *testing.T) {
	t.Parallel()
	sure := hnfa.Backtest{Rows: []int{0}, Values: daily(1, 1, func(int, []float64) {}), Forecasters: []hnfa.Forecaster{{Outlooks: [][]hnfa.Outlook{{{}}}}}}
	if r := sure.Record(0, 0); r.Breaches[1] != 0 || r.Breaches[3] != 1 {
		t.Errorf("a forecast that is sure and right has the record %+v", r)
	}
}

func TestForecastsUseEarlierRowsAlone(t *testing.T) {
	t.Parallel()
	const fitted, cut, rows = 200, 230, 260
	table := wandering(rows, 0.9, 3)
	f, use := fitInTime(t, rowsOf(table, counting(0, fitted))), hnfa.UseOptions{Seed: 1}
	changed := rowsOf(table, counting(0, rows))
	for row := cut; row < rows; row++ {
		changed.Values.Set(row, 0, 50)
	}
	test := func(table *dataset.Table, refit int) *hnfa.Backtest {
		ahead := hnfa.ForecastOptions{UseOptions: use, Steps: 2, Cumulative: true, Portfolio: &hnfa.Portfolio{}}
		return must(f.Backtest(t.Context(), table, hnfa.BacktestOptions{ForecastOptions: ahead, From: dataset.Span{First: fitted + 1}, Refit: refit}))
	}
	for _, refit := range []int{0, 31} {
		a, b := test(table, refit), test(changed, refit)
		for k, own := range a.Forecasters {
			const same = cut - fitted + 2
			if theirs := b.Forecasters[k].Outlooks; !reflect.DeepEqual(own.Outlooks[:same], theirs[:same]) || reflect.DeepEqual(own.Outlooks[same], theirs[same]) {
				t.Errorf("refitting after %d: the forecasts of %s do not change just where they may", refit, own.Name)
			}
		}
		if own, constant := a.Record(0, 4), a.Record(1, 4); a.Seen > 0 || own.Count != rows-fitted || !(own.RMSE < 0.8*constant.RMSE) {
			t.Errorf("the fit has the record %+v, and a constant %+v", own, constant)
		}
	}
	whole := must(f.Score(t.Context(), table, use))
	if !slices.Equal(whole[:cut], must(f.Score(t.Context(), changed, use))[:cut]) {
		t.Error("later rows change the scores")
	}

	// Rows that follow on need not bring the fitted ones along.
	next := must(f.Score(t.Context(), rowsOf(table, counting(fitted, fitted+1)), use))[0]
	if !(math.Abs(next.LogDensity-whole[fitted].LogDensity) < 0.3) || next.PValue != whole[fitted].PValue {
		t.Errorf("the first new row scores %+v alone, and %+v after the others", next, whole[fitted])
	}
	ahead := hnfa.ForecastOptions{UseOptions: use, Steps: 3}
	after, alone := must(f.Forecast(t.Context(), table, ahead)).Series[0], must(f.Forecast(t.Context(), rowsOf(table, counting(fitted, rows)), ahead)).Series[0]
	if !after.Times[2].Equal(firstDay.AddDate(0, 0, rows+2)) || !(math.Abs(after.Outlooks[2][1].Mean-alone.Outlooks[2][1].Mean) < 1e-9) {
		t.Errorf("the forecast for %v is %+v, or %+v from the new rows alone", after.Times[2], after.Outlooks[2][1], alone.Outlooks[2][1])
	}
	covariance := must(f.Covariance(t.Context(), table, dataset.Span{}, use))
	if sd := after.Outlooks[0][3].SD; !(math.Abs(math.Sqrt(covariance.At(3, 3))/sd-1) < 0.05) {
		t.Errorf("the variance is %g, and the forecast's sd %g", covariance.At(3, 3), sd)
	}
}

func TestStackedSeriesHaveFuturesOfTheirOwn(t *testing.T) {
	t.Parallel()
	const rows = 120
	parts := []*dataset.Table{wandering(rows, 0.98, 4), wandering(rows, 0.98, 7)}
	table, sites := daily(2*rows, 4, func(t int, cells []float64) { mat.Row(cells, t/2, parts[t%2].Values) }), dataset.Label{Name: "site", Position: 1}
	for row := range 2 * rows {
		table.Labels[0].Values[row], sites.Values = parts[0].Labels[0].Values[row/2], append(sites.Values, []string{"north", "south"}[row%2])
	}
	table.Labels, table.Options.By = append(table.Labels, sites), sites.Name
	forecast := must(fitInTime(t, table).Forecast(t.Context(), nil, hnfa.ForecastOptions{}))
	for k, part := range parts {
		s, other := forecast.Series[k], parts[1-k].At(rows-1, 3)
		if o := s.Outlooks[0][3]; s.Name != sites.Values[k] || !(math.Abs(o.Mean-part.At(rows-1, 3)) < 3) || !(math.Abs(o.Mean-other) > 3) {
			t.Errorf("%s ends at %g and the other at %g, and its forecast is %+v", s.Name, part.At(rows-1, 3), other, o)
		}
	}
}

func TestAForecastTakesItsInputsFromTheLastRows(t *testing.T) {
	t.Parallel()
	const rows, planned = 240, 2
	rng, source := rand.New(rand.NewPCG(5, 5)), 0.0
	table := daily(rows+planned, 3, func(t int, cells []float64) {
		source, cells[2] = 0.9*source+0.3*rng.NormFloat64(), rng.NormFloat64()
		cells[0], cells[1] = 3*cells[2]+source+0.1*rng.NormFloat64(), source+0.1*rng.NormFloat64()
		if t >= rows {
			cells[0], cells[1], cells[2] = math.NaN(), math.NaN(), float64(2*(t-rows)-1)
		}
	})
	table.Options.Inputs = []string{"x3"}
	table = rowsOf(table, slices.Delete(counting(0, rows+planned), 100, 140))
	f := must(hnfa.AutoFit(t.Context(), rowsOf(table, counting(0, rows-40)), hnfa.Options{Seed: 1, Threads: 1}))
	for step, outlooks := range must(f.Forecast(t.Context(), table, hnfa.ForecastOptions{Steps: planned})).Series[0].Outlooks {
		if effect := outlooks[0].Mean - outlooks[1].Mean; !f.Timed() || !(math.Abs(effect-float64(6*step-3)) < 0.3) {
			t.Errorf("at step %d the input adds %g, under the model %v", step+1, effect, f.Model())
		}
	}
	whole := must(f.Forecast(t.Context(), table, hnfa.ForecastOptions{Steps: planned})).Series[0]
	alone := must(f.Forecast(t.Context(), rowsOf(table, counting(rows-40, rows-40+planned)), hnfa.ForecastOptions{Steps: planned})).Series[0]
	if !alone.Times[0].Equal(whole.Times[0]) || !within(alone.Outlooks[0][1].Mean-whole.Outlooks[0][1].Mean, 0.05) {
		t.Errorf("from the inputs alone the forecast is %+v, and after the fitted rows %+v", alone, whole)
	}
	if _, err := f.Forecast(t.Context(), table, hnfa.ForecastOptions{Steps: planned + 1}); err == nil {
		t.Error("a step without inputs is forecast")
	}
	if s := must(f.Score(t.Context(), table, hnfa.UseOptions{}))[50]; !(s.PValue > 0 && s.LogDensity > -5) {
		t.Errorf("an ordinary row scores %+v", s)
	}
	must(f.Backtest(t.Context(), table, hnfa.BacktestOptions{From: dataset.Span{First: 195}, Refit: 100}))
}

// The file is a sample of two stacked series, each of which lacks a day, and must open in every release.
func TestASavedFitWithTimeOpens(t *testing.T) {
	t.Parallel()
	f := fixture("format2-time")
	phi, next := f.Dynamics()[1], must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 2})).Series[1]
	got := fmt.Sprintf("%d %.4f %.4f %.1f %s %.2f", phi.Lag, phi.Mean.At(0, 0), phi.SD.At(0, 0), -1/math.Log2(hnfa.NoisePersistence(f, 1)), next.Times[1].Format(time.DateOnly), next.Outlooks[1][0].Mean)
	if want := "2 0.3229 0.1318 9.6 2024-01-26 -0.15"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if summary := exported(t, f)["summary.json"]; !strings.Contains(summary, `"dynamics"`) || !strings.Contains(summary, `"variance_half_life"`) {
		t.Errorf("the summary is %s", summary)
	}
}

// Two sources wander, a third column is a close function of them, and each column is out for stretches.
func TestOutagesOfACurveAreFilledFromTheCurveAndFromTime(t *testing.T) {
	t.Parallel()
	const rows, fitted, noise = 700, 600, 0.03
	rng, a, b := rand.New(rand.NewPCG(5, 5)), 0.0, 0.0
	truth := daily(rows, 4, func(_ int, cells []float64) {
		a, b = 0.95*a+0.3*rng.NormFloat64(), 0.95*b+0.3*rng.NormFloat64()
		for j, x := range []float64{a, b, math.Tanh(a) + math.Exp(-b*b), a - b} {
			cells[j] = x + noise*rng.NormFloat64()
		}
	})
	masked := rowsOf(truth, counting(0, fitted))
	for row := range fitted {
		for j := range 4 {
			if row%50 >= 30 && row%50 < 40 && row/50%4 == j || row%50 == 10 {
				masked.Values.Set(row, j, math.NaN())
			}
		}
	}
	f := must(hnfa.AutoFit(t.Context(), masked, hnfa.Options{Seed: 1, Threads: 1}))
	var squares, counts [2]float64 // in outages of one column, and of all
	covered, filled := 0.0, must(f.Impute(t.Context(), masked, nil, hnfa.UseOptions{})).Cells
	for _, cell := range filled {
		x, k := truth.At(cell.Row, cell.Column), 0
		if cell.Row%50 == 10 {
			k = 1
		}
		if squares[k], counts[k] = squares[k]+(x-cell.Mean)*(x-cell.Mean), counts[k]+1; cell.Q05 <= x && x <= cell.Q95 {
			covered += 1 / float64(len(filled))
		}
	}
	// A line misses the curve by about 0.3. Between two neighbours, a source is in doubt by 0.21.
	if one, all := math.Sqrt(squares[0]/counts[0]), math.Sqrt(squares[1]/counts[1]); !(one < 2.5*noise && all < 0.3 && covered > 0.8 && covered < 0.97) {
		t.Errorf("the errors are %.3f and %.3f, and %.2f of the 90%% intervals cover", one, all, covered)
	}
	for _, fit := range []*hnfa.Fit{f, f.WithoutData()} {
		backtest := must(fit.Backtest(t.Context(), truth, hnfa.BacktestOptions{From: dataset.Span{First: fitted + 1}}))
		if r := backtest.Record(0, 0); !(r.RMSE < 1.15*0.3) || !(r.Breaches[1]+1-r.Breaches[3] < 0.2) {
			t.Errorf("forecasts of a source with steps of 0.3 have the record %+v", r)
		}
	}
}

// The second column has twice the frequency of the first, and so is a curve of it.
// The sample's own sources are matched in level and scale, and so fit none of its draws.
func TestASampleOfADriftingCurveForecastsItsNextRow(t *testing.T) {
	t.Parallel()
	rng, a := newRand(0), -1.5
	table := daily(100, 4, func(_ int, cells []float64) {
		a += 0.03 + 0.02*rng.NormFloat64()
		for j, x := range []float64{a, a * a, math.Tanh(2 * a), math.Sin(1.5 * a)} {
			cells[j] = x + 0.02*rng.NormFloat64()
		}
	})
	model := parse(`
layers:
  - {name: features, units: 16, variance: [], variance_neurons: false}
  - {units: 2, activation: linear, mean: [features, data], variance: [], lags: 1, persistent: true, A: "0.5::2"}
data: {persistent: true}
priors: {variance_noise: "0.3::2"}`)
	s := must(must(model.Fit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1})).Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 200, Iterations: 600}))
	if units(s, 2) == 0 {
		t.Fatalf("the fit has no gauss units in time: %+v", s.Structure())
	}
	if r := must(s.Backtest(t.Context(), table, hnfa.BacktestOptions{From: dataset.Span{First: 11}})).Record(0, 0); !below(r.RMSE, 0.1) {
		t.Errorf("a column with steps of 0.03 is forecast with an error of %.3g", r.RMSE)
	}
}

func TestCyclesAreForecastFarAhead(t *testing.T) {
	t.Parallel()
	const rows, steps, noise = 240, 24, 0.2
	rng := rand.New(rand.NewPCG(6, 6))
	cycle := func(t, j int) float64 { return math.Cos(float64((j+1)*t) * math.Pi / 6) }
	table := daily(rows, 2, func(t int, cells []float64) {
		cells[0], cells[1] = cycle(t, 0)+noise*rng.NormFloat64(), cycle(t, 1)+noise*rng.NormFloat64()
	})
	f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1}))
	for step, outlooks := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series[0].Outlooks {
		for j, o := range outlooks {
			if want := cycle(rows+step, j); !(math.Abs(o.Mean-want) < 1.5*noise && o.SD > 0.75*noise && o.SD < 2*noise) {
				t.Errorf("step %d of column %d is %.2f ± %.2f, want %.2f", step+1, j, o.Mean, o.SD, want)
			}
		}
	}
}

func TestAColumnThatAlternatesIsForecast(t *testing.T) {
	t.Parallel()
	rng, x := rand.New(rand.NewPCG(7, 7)), 0.0
	table := daily(300, 3, func(_ int, cells []float64) {
		x = -0.9*x + rng.NormFloat64()
		cells[0], cells[1], cells[2] = x, rng.NormFloat64(), rng.NormFloat64()
	})
	f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1}))
	if o := must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{})).Series[0].Outlooks[0][0]; !(math.Abs(o.Mean+0.9*x) < 0.4 && o.SD < 1.3) {
		t.Errorf("after %.2f comes %.2f ± %.2f", x, o.Mean, o.SD)
	}
}

func TestForecastsFollowACorrelationThatDrifts(t *testing.T) {
	t.Parallel()
	const fitted, rows, late = 600, 900, 0.7
	rng := rand.New(rand.NewPCG(4, 4))
	table := daily(rows, 4, func(t int, cells []float64) {
		source, shared := rng.NormFloat64(), rng.NormFloat64()
		cells[0], cells[1], cells[2], cells[3] = source+0.5*rng.NormFloat64(), source+0.5*rng.NormFloat64(), shared, rng.NormFloat64()
		if t >= fitted {
			cells[3] = late*shared + math.Sqrt(1-late*late)*cells[3]
		}
	})
	f, use := fitInTime(t, rowsOf(table, counting(0, fitted))), hnfa.UseOptions{Seed: 1}
	correlation := func(at dataset.Span) float64 {
		c := must(f.Covariance(t.Context(), table, at, use))
		return c.At(2, 3) / math.Sqrt(c.At(2, 2)*c.At(3, 3))
	}
	if before, after := correlation(dataset.Span{First: fitted}), correlation(dataset.Span{}); !within(before, 0.1) || !within(after-late, 0.25) {
		t.Errorf("the correlation goes from %.2f to %.2f", before, after)
	}
	far := must(f.Paths(t.Context(), table, 2000, hnfa.ForecastOptions{UseOptions: use, Steps: 1000})).Series[0].Paths[999]
	if r := stat.Correlation(far[2], far[3], nil); !within(r, 0.15) {
		t.Errorf("far ahead the correlation is %.2f, and not the fit's", r)
	}
}

func TestAColumnThatIsSeenEveryThirdRowHasAMemory(t *testing.T) {
	t.Parallel()
	for _, phi := range []float64{0.98, 1} {
		const rows = 600
		rng, quick, slow := newRand(1), 0.0, make([]float64, rows+1)
		table := daily(rows, 3, func(t int, cells []float64) {
			quick, slow[t+1] = 0.7*quick+rng.NormFloat64(), phi*slow[t]+rng.NormFloat64()
			if cells[0], cells[1], cells[2] = quick+rng.NormFloat64(), quick+rng.NormFloat64(), slow[t+1]; t%3 < 2 {
				cells[2] = math.NaN()
			}
		})
		next := must(autoFit(t, table).Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 3})).Series[0].Outlooks[2][2]
		if want := phi * phi * phi * slow[rows]; !within(next.Mean-want, 1) || !within(next.SD/math.Sqrt(3)-1, 0.25) {
			t.Errorf("with a persistence of %g, its next cell is %.1f ± %.1f, want %.1f ± 1.7", phi, next.Mean, next.SD, want)
		}
	}
}

func TestThreeSeasonsAreEnoughThoughTheyGrow(t *testing.T) {
	t.Parallel()
	const season, noise = 12, 2.0
	for seed := range uint64(4) {
		rng, shape := newRand(seed), make([]float64, season)
		for k := range shape {
			shape[k] = 10 * rng.NormFloat64()
		}
		truth := func(t int) float64 { return 0.5*float64(t) + shape[t%season] }
		f := autoFit(t, daily(3*season, 3, func(t int, cells []float64) {
			for j := range cells {
				cells[j] = truth(t) + noise*rng.NormFloat64()
			}
		}))
		var squares, scaled float64
		for step, outlooks := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: season})).Series[0].Outlooks {
			miss := outlooks[0].Mean - truth(3*season+step)
			squares, scaled = squares+miss*miss/season, scaled+(miss*miss+noise*noise)/(outlooks[0].SD*outlooks[0].SD)/season
		}
		if repeated := math.Hypot(0.5*season, noise); math.Sqrt(squares) > repeated || scaled > 2 {
			t.Errorf("table %d is missed by %.1f, or %.1f sds; repeating its last season misses by %.1f", seed, math.Sqrt(squares), math.Sqrt(scaled), repeated)
		}
	}
}

func TestOneShortSeriesKeepsItsSeason(t *testing.T) {
	t.Parallel()
	const season, noise = 12, 6.0
	for name, truth := range map[string]func(t int) float64{
		"a wave on a trend": func(t int) float64 { return 2*float64(t) + 25*math.Sin(float64(t)*math.Pi/6) },
		"a peak":            func(t int) float64 { return 60 * float64(t%season/11) },
	} {
		for turns := 4; turns <= 8; turns++ {
			rng := newRand(uint64(turns))
			f, squares := autoFit(t, daily(turns*season, 1, func(t int, cells []float64) { cells[0] = truth(t) + noise*rng.NormFloat64() })), 0.0
			for step, outlooks := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: season})).Series[0].Outlooks {
				squares += math.Pow(outlooks[0].Mean-truth(turns*season+step), 2) / season
			}
			if math.Sqrt(squares) > 2*noise { // without the season it is 3 times the noise
				t.Errorf("%s, %d turns: the forecasts miss by %.1f", name, turns, math.Sqrt(squares))
			}
		}
	}
}

func TestATrendDoesNotHideASeasonThatAnInputHas(t *testing.T) {
	t.Parallel()
	const season, rows = 12, 72
	for seed := range uint64(3) {
		rng := newRand(seed)
		effects := normals(season, 1, rng)
		table := daily(rows, 2, func(t int, cells []float64) {
			cells[0], cells[1] = float64(t)+6*effects.At(t%season, 0)+rng.NormFloat64(), float64(t%season)
		})
		table.Options.Inputs, table.Levels = table.Columns[1:], map[string][]string{table.Columns[1]: strings.Split("abcdefghijkl", "")}
		want := 36 * stat.PopVariance(effects.RawMatrix().Data, nil) / stat.PopVariance(table.Column(table.Columns[0]), nil)
		if got := must(autoFit(t, table).Relevance())[0].Share; !(math.Abs(got/want-1) < 0.3) {
			t.Errorf("table %d: the month has the share %.3f, want %.3f", seed, got, want)
		}
	}
}

func TestATrendThatAnInputExplainsIsNotCalledAWalk(t *testing.T) {
	t.Parallel()
	table := wandering(300, 0.7, 1)
	for row := range 300 {
		table.Values.Set(row, 3, float64(row))
		table.Values.Set(row, 0, table.At(row, 0)+0.2*float64(row))
	}
	table.Options.Inputs = table.Columns[3:]
	if f := autoFit(t, table); !f.Timed() || strings.Contains(fmt.Sprint(f.Summary().Diagnosis), "no return") {
		t.Errorf("the diagnosis is %s", f.Summary().Diagnosis)
	}
}

func TestOneShortColumnIsTriedInTimeOnEverySeed(t *testing.T) {
	t.Parallel()
	rng, level := newRand(1), 0.0
	table := daily(32, 1, func(_ int, cells []float64) {
		level += 0.5 + rng.NormFloat64()
		cells[0] = level
	})
	for seed := range uint64(10) { // some would hold back no cell
		if f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: seed, Threads: 1})); !f.Timed() {
			t.Errorf("seed %d gets no time: %+v", seed, f.Summary().Stages)
		}
	}
}

func TestAnInputsCurveSurvivesTime(t *testing.T) {
	t.Parallel()
	const rows, future = 400, 40
	curve := func(x float64) float64 { return 3*math.Tanh(x) + x*x }
	for seed := range uint64(3) {
		rng := newRand(seed)
		var x, noise float64
		table := daily(rows+future, 2, func(t int, cells []float64) {
			x, noise = 0.9*x+0.5*rng.NormFloat64(), 0.8*noise+0.4*rng.NormFloat64()
			if cells[0], cells[1] = curve(x)+noise, x; t >= rows {
				cells[0], cells[1] = math.NaN(), float64(t%4)-1.5
			}
		})
		table.Options.Inputs = table.Columns[1:]
		f, squares := autoFit(t, table), 0.0
		for _, c := range must(f.Impute(t.Context(), table, nil, hnfa.UseOptions{})).Cells[future/2:] {
			squares += math.Pow(c.Mean-curve(table.At(c.Row, 1)), 2) / (future / 2)
		}
		if !f.Timed() || math.Sqrt(squares) > 0.4 {
			t.Errorf("table %d: the curve is missed by %.2f", seed, math.Sqrt(squares))
		}
	}
}

func TestAColumnThatLeadsAnotherIsFoundThoughNeitherRemembers(t *testing.T) {
	t.Parallel()
	const rows, delay = 300, 3
	rng, rain := newRand(1), make([]float64, delay)
	f := autoFit(t, daily(rows, 3, func(row int, cells []float64) {
		rain = append(rain, rng.NormFloat64())
		cells[0], cells[1], cells[2] = rain[row+delay], rain[row]+0.2*rng.NormFloat64(), rng.NormFloat64()
	}))
	for step, outlooks := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: delay})).Series[0].Outlooks {
		if o := outlooks[1]; !within(o.Mean-rain[rows+step], 0.2) || !below(o.SD, 0.3) {
			t.Errorf("step %d is %.2f ± %.2f, want %.2f ± 0.2", step+1, o.Mean, o.SD, rain[rows+step])
		}
	}
}
