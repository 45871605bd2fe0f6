package hnfa_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// walks has columns whose steps have an sd of 1, correlate by a half, and average the drifts.
func walks(rows int, seed uint64, drifts ...float64) *dataset.Table {
	rng, levels := newRand(seed), make([]float64, len(drifts))
	return daily(rows, len(drifts), func(_ int, cells []float64) {
		market := rng.NormFloat64()
		for j, drift := range drifts {
			levels[j] += drift + (market+rng.NormFloat64())/math.Sqrt2
		}
		copy(cells, levels)
	})
}

const walking = "layers: [{units: 3, activation: linear, variance: [], lags: 1, walk: true, persistent: true}]"

func walksInFit(f *hnfa.Fit) bool {
	return slices.ContainsFunc(f.Model().Layers, func(l hnfa.Layer) bool { return l.Walk })
}

func TestTheLevelsOfManyWalksAreForecastAsWellAsTheirStepsAllow(t *testing.T) {
	const rows, fitted, steps = 500, 200, 8
	for seed, drifts := range [][]float64{make([]float64, 10), {0.5, -0.5, 0, 1, 0.2, 0.3, -0.1, 0}} {
		t.Run(fmt.Sprint(drifts), func(t *testing.T) {
			t.Parallel()
			table := walks(rows, uint64(seed), drifts...)
			f := autoFit(t, rowsOf(table, counting(0, fitted)))
			backtest := must(f.Backtest(t.Context(), table, hnfa.BacktestOptions{From: dataset.Span{First: fitted + 1}, ForecastOptions: hnfa.ForecastOptions{Steps: steps}}))
			var squares, least, covered float64
			for j, drift := range drifts {
				r := backtest.Record(0, j)
				squares, covered = squares+r.RMSE*r.RMSE, covered+(r.Breaches[3]-r.Breaches[1])/float64(len(drifts))
				for row := fitted; row < rows; row++ {
					least += math.Pow(table.At(row, j)-table.At(row-steps, j)-steps*drift, 2) / (rows - fitted)
				}
			}
			if ratio := math.Sqrt(squares / least); !walksInFit(f) || !(ratio < 1.1 && covered > 0.8) {
				t.Errorf("the errors are %.2f times those of the truth, %.2f of the 90%% intervals cover, and the model is\n%v", ratio, covered, f.Model())
			}
		})
	}
}

func TestSourcesThatReturnToALevelDoNotWalk(t *testing.T) {
	t.Parallel()
	// The first column is a clock, which wanders if anything does.
	rng, source := newRand(1), 0.0
	f := autoFit(t, daily(200, 5, func(row int, cells []float64) {
		source = -0.7*source + rng.NormFloat64()
		for j := range cells {
			cells[j] = source + 0.3*rng.NormFloat64()
		}
		cells[0] += float64(row) / 5
	}))
	if next := must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 50})).Series[0].Outlooks[49][1]; !(next.SD < 2) {
		t.Errorf("a column whose sd is 1.4 has one of %.1f, 50 steps ahead", next.SD)
	}
}

// One column is a meter and one follows it at a distance. The others share a source that returns to its level.
func TestColumnsThatReturnAreForecastSoBesideAWalk(t *testing.T) {
	t.Parallel()
	const rows, steps, memory, rate = 250, 40, 0.6, 2
	for seed := range uint64(3) {
		rng, meter, source := newRand(seed), 0.0, 0.0
		f := autoFit(t, daily(rows, 5, func(_ int, cells []float64) {
			meter, source = meter+rate+rng.NormFloat64(), memory*source+rng.NormFloat64()
			for j, x := range []float64{meter, meter + source, source, -source, source} {
				cells[j] = x + 0.2*rng.NormFloat64()
			}
		}))
		far := must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series[0].Outlooks[steps-1]
		for j, want := range map[int][2]float64{0: {meter + rate*steps, math.Sqrt(steps + steps*steps/float64(rows))}, 2: {0, math.Sqrt(1/(1-memory*memory) + 0.04)}} {
			if !within(far[j].Mean-want[0], want[1]) || !within(far[j].SD/want[1]-1, 0.25) {
				t.Errorf("seed %d: column %d is forecast as %.1f ± %.1f, want %.1f ± %.1f", seed, j+1, far[j].Mean, far[j].SD, want[0], want[1])
			}
		}
	}
}

// So smooth a table lies near a curve, which gauss units fit well and which the later rows leave.
func TestRatesOfGrowthThatPersistAreForecast(t *testing.T) {
	t.Parallel()
	const rows, fitted, columns, memory, shock, own = 300, 120, 6, 0.9, 0.5, 0.3
	for seed := range uint64(3) {
		rng, levels, growth := newRand(seed), make([]float64, columns), 0.0
		table := daily(rows, columns, func(_ int, cells []float64) {
			growth = memory*growth + shock*rng.NormFloat64()
			for j := range levels {
				levels[j] += float64(j)/2 + growth + own*rng.NormFloat64()
			}
			copy(cells, levels)
		})
		f := autoFit(t, rowsOf(table, counting(0, fitted)))
		r := must(f.Backtest(t.Context(), table, hnfa.BacktestOptions{From: dataset.Span{First: fitted + 1}})).Record(0, 1)
		if least := math.Hypot(shock, own); !(r.RMSE < 1.25*least) || !(r.Breaches[3]-r.Breaches[1] > 0.8) { // a plain walk's error is twice the least
			t.Errorf("seed %d: the least error is %.2f, and the record %+v under\n%v", seed, least, r, f.Model())
		}
	}
}

// No other column tells this one's source from its noise. The errors in its weights on the walks add to its sd; as a walk it would have one of 5 to 10.
func TestALoneColumnThatReturnsDoesSoAmongWalks(t *testing.T) {
	t.Parallel()
	const rows, steps, memory = 300, 100, 0.7
	for seed := range uint64(3) {
		table, rng, x := walks(rows, seed, 5, 0, 0, 0), newRand(seed+10), 0.0
		for row := range rows {
			x = memory*x + rng.NormFloat64()
			table.Values.Set(row, 3, x)
		}
		far := must(autoFit(t, table).Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series[0].Outlooks[steps-1][3]
		if want := 1 / math.Sqrt(1-memory*memory); !(far.SD > 0.8*want && far.SD < 2*want) {
			t.Errorf("seed %d: the sd far ahead is %.1f, want %.1f", seed, far.SD, want)
		}
	}
}

func TestAWalkIsFoundThroughNoise(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		table, rng := walks(300, seed, 0, 0), newRand(seed+10)
		table.Values.Apply(func(_, _ int, x float64) float64 { return x + 3*rng.NormFloat64() }, table.Values)
		if f := autoFit(t, table); !walksInFit(f) {
			t.Errorf("seed %d: the model is\n%v", seed, f.Model())
		}
	}
}

// A column's own steps have a variance of 2/3, given those of two others.
func TestDoubtGrowsBackToTheStartOfAWalkThatWasNotSeen(t *testing.T) {
	t.Parallel()
	const gap = 100
	table := walks(300, 1, 0, 0, 0)
	for row := range gap {
		table.Values.Set(row, 2, math.NaN())
	}
	cells := must(reopen(t, autoFit(t, table)).Impute(t.Context(), table, nil, hnfa.UseOptions{Seed: 1})).Cells
	for _, row := range []int{0, gap / 2} {
		if want := math.Sqrt(float64(gap-row) * 2 / 3); !within(cells[row].SD/want-1.1, 0.3) {
			t.Errorf("row %d has an sd of %.1f, want a little over %.1f", row+1, cells[row].SD, want)
		}
	}
}

func TestAReplicateOfAWalkStartsWhereTheTableDid(t *testing.T) {
	t.Parallel()
	table := walks(200, 1, 5, -2, 0)
	f := autoFit(t, table)
	for seed := range uint64(3) {
		if got, want := must(f.Replicate(10, seed)).Values.RawRowView(0), table.Values.RawRowView(0); !(floats.Distance(got, want, math.Inf(1)) < 3) {
			t.Errorf("it starts at %.1f, and the table at %.1f", got, want)
		}
	}
}

func TestGrowthGoesOnInAForecastButNotForEver(t *testing.T) {
	t.Parallel()
	const rows, rate, steps = 100, 1.03, 20
	rng, level := newRand(1), 50.0
	table := daily(rows, 4, func(_ int, cells []float64) {
		level = rate*level + rng.NormFloat64()
		for j := range cells {
			cells[j] = level + rng.NormFloat64() - 100 // too low for logarithms
		}
	})
	outlooks := must(autoFit(t, table).Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 2000})).Series[0].Outlooks
	if got, want := outlooks[steps-1][0].Mean+100, level*math.Pow(rate, steps); !within(got/want-1, 0.05) {
		t.Errorf("the forecast is %.0f, want %.0f", got, want)
	}
	if got, most := outlooks[1999][0].Mean, 2*level*math.Pow(rate, rows); !(got < most) {
		t.Errorf("the forecast far ahead is %g, want less than %g", got, most)
	}
}

func TestARisingColumnIsNotHeldWithinWhereItHasBeen(t *testing.T) {
	t.Parallel()
	const rows, steps = 180, 50
	rng, index, total, meter := newRand(1), 52.0, 0.0, 0.0
	table := daily(rows+steps, 3, func(_ int, cells []float64) {
		index, total, meter = index+0.25+0.1*rng.NormFloat64(), total+math.Floor(0.3+rng.Float64()), meter+10+rng.NormFloat64()
		copy(cells, []float64{index, total, meter})
	})
	f := autoFit(t, rowsOf(table, counting(0, rows)))
	for j, far := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series[0].Outlooks[steps-1] {
		truth := table.At(rows+steps-1, j)
		if rise := truth - table.At(rows-1, j); !within(far.Mean-truth, 3*far.SD) || !(far.SD < rise/2) {
			t.Errorf("column %d rises by %.1f to %.1f, and is forecast as %.1f ± %.1f", j+1, rise, truth, far.Mean, far.SD)
		}
	}
}

func TestASmoothSeriesIsSimulatedAsSmooth(t *testing.T) {
	t.Parallel()
	rng, level, speed := newRand(1), 0.0, 0.0
	table := daily(200, 2, func(_ int, cells []float64) {
		speed = 0.98*speed + rng.NormFloat64()
		level += speed
		cells[0], cells[1] = level+0.1*rng.NormFloat64(), level+0.1*rng.NormFloat64()
	})
	f := must(parse("layers: [{units: 1, activation: linear, variance: [], lags: 2}]").Fit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1}))
	for seed := range uint64(5) {
		if got, want := roughness(must(f.Simulate(200, seed))), roughness(table); !(got < 3*want) {
			t.Errorf("simulated steps have a size of %.1f, and the table's %.1f", got, want)
		}
	}
}

// roughness is the root mean square of the steps of a table's first column.
func roughness(table *dataset.Table) float64 {
	x := mat.Col(nil, 0, table)
	return floats.Distance(x[1:], x[:len(x)-1], 2) / math.Sqrt(float64(len(x)-1))
}

func TestAnInputsShareAndResponseAreOfAllThatAWalkDid(t *testing.T) {
	t.Parallel()
	const rows, effect = 300, 3
	table, rng := walks(rows, 1, 0.3, 0, 0), newRand(2)
	for row := range rows {
		x := rng.NormFloat64()
		table.Values.Set(row, 0, table.At(row, 0)+effect*x)
		table.Values.Set(row, 2, x)
	}
	table.Options.Inputs = table.Columns[2:]
	f := autoFit(t, table)
	if got, want := must(f.Relevance())[0].Share, effect*effect/stat.Variance(mat.Col(nil, 0, table), nil); !within(got/want-1, 0.25) {
		t.Errorf("the share is %.3f, want %.3f", got, want)
	}
	r, held := must(f.Response("x3", "x1", 1)), 0.0
	for k, x := range r.RowX {
		if point, _ := slices.BinarySearch(r.X, x); r.Q05[point] <= r.RowY[k] && r.RowY[k] <= r.Q95[point] {
			held += 1.0 / rows
		}
	}
	level, slope := stat.LinearRegression(r.X, r.Mean, nil, false)
	if !within(held-0.9, 0.03) || !within(slope-effect, 0.2) || !within(level-stat.Mean(mat.Col(nil, 0, table), nil), 1) {
		t.Errorf("the response is %.1f + %.2f·x, and its band holds %.2f of the rows", level, slope, held)
	}
}

func TestPValuesOfAWalkAreUniform(t *testing.T) {
	t.Parallel()
	table := walks(300, 1, 2, -1, 0)
	f := must(parse(walking).Fit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1}))
	for name, fit := range map[string]*hnfa.Fit{"with data": f, "without": f.WithoutData()} {
		var pValues []float64
		for _, score := range must(fit.Score(t.Context(), table, hnfa.UseOptions{})) {
			pValues = append(pValues, score.PValue)
		}
		if mean, sd := stat.MeanStdDev(pValues, nil); !within(mean-0.5, 0.05) || !within(sd-1/math.Sqrt(12), 0.03) {
			t.Errorf("%s, the p-values have the mean %.2f and the sd %.2f", name, mean, sd)
		}
	}
}

// The steps of a walk are independent, so the posterior of its drift is that of their mean. As many
// steps ahead as there have been, the doubt about it doubles the variance. A sample's forecast takes only four draws of it.
func TestAForecastOfAWalkDoubtsItsDrift(t *testing.T) {
	t.Parallel()
	const rows, steps = 100, 100
	table := walks(rows, 2, 1, 0.5, 0)
	model := parse("layers: [{units: 3, prune: false, activation: linear, variance_neurons: false, lags: 1, walk: true, bias: 5}]\ndata: {variance_neurons: false}")
	f := must(model.Fit(t.Context(), table, hnfa.Options{Seed: 1, Threads: 1}))
	s := must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Warmup: 200, Iterations: 400}))
	for fit, tolerance := range map[*hnfa.Fit]float64{f: 0.15, reopen(t, s): 0.8} {
		for j, far := range must(fit.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series[0].Outlooks[steps-1] {
			levels := mat.Col(nil, j, table)
			mean, sd := stat.MeanStdDev(floats.SubTo(make([]float64, rows-1), levels[1:], levels[:rows-1]), nil)
			if mean, sd = levels[rows-1]+steps*mean, sd*math.Sqrt(2*steps); !within(far.Mean-mean, tolerance*sd) || !within(far.SD/sd-1, tolerance) {
				t.Errorf("column %d is forecast as %.1f ± %.1f, want %.1f ± %.1f", j+1, far.Mean, far.SD, mean, sd)
			}
		}
	}
}

func TestOnlyALayerWithLagsWalks(t *testing.T) {
	t.Parallel()
	if again := parse(parse(walking).String()); !again.Layers[0].Walk {
		t.Errorf("the model is printed as\n%v", again)
	}
	if _, err := hnfa.ParseModel([]byte("layers: [{units: 3, activation: linear, walk: true}]")); err == nil || !strings.Contains(err.Error(), "lags: 1") {
		t.Errorf("the error is %v", err)
	}
}

// The file is a fit of three prices whose growth persists and whose gaps return to a level, and must open in every release.
func TestASavedWalkOpens(t *testing.T) {
	t.Parallel()
	f := fixture("format2-walk")
	far := must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 30})).Series[0].Outlooks[29][0]
	if !walksInFit(f) || !within(far.Mean-68.29, 0.01) || !within(far.SD-4.2, 0.1) {
		t.Errorf("the forecast is %.2f ± %.2f", far.Mean, far.SD)
	}
}

func TestLogarithmsAreSuggestedOnlyWhereTheyWereNotTaken(t *testing.T) {
	t.Parallel()
	table := walks(200, 1, 0.5, 0.5, 0.5)
	table.Values.Apply(func(_, _ int, x float64) float64 { return 100 + x }, table.Values)
	f := must(parse(walking).Fit(t.Context(), must(table.Apply(dataset.Options{Log: []string{"x1", "x3"}})), hnfa.Options{Seed: 1}))
	if !says(f, "If the steps of x2 grow") {
		t.Error(f.Summary().Diagnosis)
	}
}

func TestNoWalkIsReportedWhereEverySourceReturns(t *testing.T) {
	t.Parallel()
	rng, source := newRand(1), 0.0
	table := daily(300, 4, func(row int, cells []float64) {
		source = 0.5*source + rng.NormFloat64()
		for j := range cells {
			cells[j] = source + rng.NormFloat64()
		}
		cells[3] = float64(row)/50 + rng.NormFloat64()/4
	})
	f := must(parse(walking).Fit(t.Context(), table, hnfa.Options{Seed: 1, Sources: 1}))
	if !says(f, "no return to a level in x4") || says(f, "sources that walk") || f.Summary().Shares[0].HalfLife > 5 {
		t.Error(f.Summary().Diagnosis, f.Summary().Shares)
	}
}

func TestAColumnThatReturnsDoesSoBesideATrend(t *testing.T) {
	t.Parallel()
	const tables, steps, phi = 8, 60, 0.5
	walking := 0
	for seed := range uint64(tables) {
		rng, values := newRand(seed), make([]float64, 4)
		f := autoFit(t, daily(120, 4, func(t int, cells []float64) {
			for j, keeps := range []float64{phi, 0, 0.8, 0} {
				values[j] = keeps*values[j] + rng.NormFloat64()
			}
			copy(cells, values)
			cells[1] += 0.1 * float64(t)
		}))
		if far := must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series[0].Outlooks[steps-1][0]; far.SD > 2/math.Sqrt(1-phi*phi) {
			walking++
		}
	}
	if walking > tables/4 {
		t.Errorf("far ahead, its sd is over twice its own in %d of %d tables", walking, tables)
	}
}
