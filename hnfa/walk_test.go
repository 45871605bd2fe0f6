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
	model := parse("layers: [{units: 3, prune: false, activation: linear, variance_neurons: false, lags: 1, walk: true, dynamics: 0.00001, bias: 5}]\ndata: {variance_neurons: false}")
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

// The file is a fit of two prices, and must open in every release.
func TestASavedWalkOpens(t *testing.T) {
	t.Parallel()
	f := fixture("format2-walk")
	far := must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 30})).Series[0].Outlooks[29][0]
	if !walksInFit(f) || !within(far.Mean-88.34, 0.01) || !within(far.SD-2.65, 0.1) {
		t.Errorf("the forecast is %.2f ± %.2f", far.Mean, far.SD)
	}
}
