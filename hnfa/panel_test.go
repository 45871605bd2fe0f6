package hnfa_test

import (
	"fmt"
	"math"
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

// panel stacks daily series of one length, which row fills in.
func panel(series, length, columns int, row func(k, t int, cells []float64)) *dataset.Table {
	table, names := daily(series*length, columns, func(t int, cells []float64) { row(t/length, t%length, cells) }), dataset.Label{Name: "shop", Position: 1}
	for t := range series * length {
		names.Values = append(names.Values, fmt.Sprint("shop ", t/length))
		table.Labels[0].Values[t] = firstDay.AddDate(0, 0, t%length).Format(time.DateOnly)
	}
	table.Labels, table.Options.By = append(table.Labels, names), names.Name
	return table
}

// shops has two columns about levels of their own in each series, and one source of variance 1 that both have. The noise has the sd 0.5.
func shops(series, length int, seed uint64) (table *dataset.Table, levels [][2]float64) {
	const phi = 0.5
	rng, source := newRand(seed), 0.0
	return panel(series, length, 2, func(k, t int, cells []float64) {
		if source = phi*source + math.Sqrt(1-phi*phi)*rng.NormFloat64(); t == 0 {
			source, levels = rng.NormFloat64(), append(levels, [2]float64{5 * rng.NormFloat64(), 5 * rng.NormFloat64()})
		}
		for j := range cells {
			cells[j] = levels[k][j] + source + 0.5*rng.NormFloat64()
		}
	}), levels
}

func TestEachSeriesReturnsToALevelOfItsOwn(t *testing.T) {
	t.Parallel()
	const series, length, steps = 25, 30, 20
	table, levels := shops(series, length, 1)
	f := autoFit(t, table)
	// The mean of a series knows its level to within this, and far ahead nothing else is known.
	doubt := math.Sqrt((3 + 0.25) / length)
	var misses, sds []float64
	for k, s := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series {
		for j, o := range s.Outlooks[steps-1] {
			misses, sds = append(misses, o.Mean-levels[k][j]), append(sds, o.SD)
		}
	}
	// So few rows cannot rule out that the levels drift a little, which may widen the forecasts.
	if miss, width := floats.Norm(misses, 2)/math.Sqrt(2*series), stat.Mean(sds, nil)/math.Sqrt(1.25+doubt*doubt); !(miss < 1.4*doubt && width > 0.9 && width < 1.3) {
		t.Errorf("far ahead the levels are missed by %.2f, and the sd is %.2f times the truth's", miss, width)
	}
	if said := fmt.Sprint(f.Summary().Diagnosis); !strings.Contains(said, "Each shop has a level of its own") || strings.Contains(said, "no return") {
		t.Errorf("the diagnosis is %s", said)
	}
	for name, draw := range map[string]func(int, uint64) (*dataset.Table, error){"simulated": f.Simulate, "replicated": f.Replicate} {
		drawn := must(draw(8*series*length, 1))
		var means, spreads []float64
		for cells := range slices.Chunk(mat.Col(nil, 0, drawn.Values), length) {
			means, spreads = append(means, stat.Mean(cells, nil)), append(spreads, stat.StdDev(cells, nil))
		}
		between, inside := stat.StdDev(means, nil)/stat.StdDev(mat.Col(nil, 0, table.Values), nil), stat.Mean(spreads, nil)
		if label, _ := drawn.Label("shop"); !within(between-1, 0.25) || !within(inside/math.Sqrt(1.25)-1, 0.15) || len(slices.Compact(label.Values)) != 8*series {
			t.Errorf("%s series lie %.2f times as far apart as the table's, and have the sd %.2f", name, between, inside)
		}
	}
}

func TestScoresOfShortSeriesThatGrowAreCalibrated(t *testing.T) {
	t.Parallel()
	const series, length, spoilt = 80, 8, 4
	people := func(seed uint64) *dataset.Table {
		rng := newRand(seed)
		var start, slope float64
		return panel(series, length, 3, func(_, t int, cells []float64) {
			if t == 0 {
				start, slope = 5*rng.NormFloat64(), 1+rng.NormFloat64()
			}
			for j := range cells {
				cells[j] = start + slope*float64(t) + rng.NormFloat64()
			}
		})
	}
	for seed := range uint64(2) {
		fresh := people(seed + 10)
		fresh.Values.Set(spoilt, 0, fresh.At(spoilt, 0)+10)
		var ps []float64
		for _, s := range must(autoFit(t, people(seed)).Score(t.Context(), fresh, hnfa.UseOptions{})) {
			ps = append(ps, s.PValue)
		}
		if mean := stat.Mean(ps, nil); !within(mean-0.5, 0.07) || ps[spoilt] > 0.001 {
			t.Errorf("table %d: the p-values average %.2f, and a cell that is 10 sds out has %.2g", seed, mean, ps[spoilt])
		}
	}
}

func TestRatingsStayRatingsWherePeopleDiffer(t *testing.T) {
	t.Parallel()
	rng, leaning := newRand(1), 0.0
	f := autoFit(t, panel(40, 8, 2, func(_, t int, cells []float64) {
		if t == 0 {
			leaning = rng.NormFloat64()
		}
		for j := range cells {
			cells[j] = min(max(math.Round(3+leaning+0.6*rng.NormFloat64()), 1), 5)
		}
	}))
	for _, s := range must(f.Paths(t.Context(), nil, 20, hnfa.ForecastOptions{})).Series {
		if i := slices.IndexFunc(s.Paths[0][0], func(x float64) bool { return x < 1 || x > 5 || x != math.Round(x) }); i >= 0 {
			t.Fatalf("%s is forecast to say %g", s.Name, s.Paths[0][0][i])
		}
	}
}

func TestLevelsFarApartAreNotMadeToWalk(t *testing.T) {
	t.Parallel()
	const series, length, steps, phi = 10, 40, 20, 0.7
	for seed := range uint64(3) {
		rng := newRand(seed)
		var levels, sources [2]float64
		f := autoFit(t, panel(series, length, 2, func(_, t int, cells []float64) {
			for j := range cells {
				if sources[j] = phi*sources[j] + math.Sqrt(1-phi*phi)*rng.NormFloat64(); t == 0 {
					levels[j] = 10 * rng.NormFloat64()
				}
				cells[j] = levels[j] + sources[j]
			}
		}))
		// The truth has an sd of 1.07, and a walk with these steps one of 3.5.
		if far := must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series[0].Outlooks[steps-1]; !(far[0].SD+far[1].SD < 2*1.5) {
			t.Errorf("table %d: far ahead the sds are %.2f and %.2f", seed, far[0].SD, far[1].SD)
		}
	}
}

func TestSeriesThatMoveInStepCountAsOne(t *testing.T) {
	t.Parallel()
	const series, steps = 30, 14
	week := []float64{-3, -3, -1.5, 0, 1.5, 6, 0}
	for _, length := range []int{10, 11, 28} {
		rng, levels := newRand(uint64(length)), make([][2]float64, series)
		f := autoFit(t, panel(series, length, 2, func(k, t int, cells []float64) {
			for j := range cells {
				if t == 0 {
					levels[k][j] = 10 * rng.NormFloat64()
				}
				cells[j] = levels[k][j] + week[t%7] + rng.NormFloat64()
			}
		}))
		var squares, scaled float64
		for k, s := range must(f.Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: steps})).Series {
			for step, outlooks := range s.Outlooks {
				miss := outlooks[0].Mean - levels[k][0] - week[(length+step)%7]
				squares, scaled = squares+miss*miss/(series*steps), scaled+(miss*miss+1)/(outlooks[0].SD*outlooks[0].SD)/(series*steps)
			}
		}
		if weeks := length / 7; scaled > 2 || weeks > 2 && squares > 1 {
			t.Errorf("after %d days the forecasts miss by %.1f, or %.1f sds", length, math.Sqrt(squares), math.Sqrt(scaled))
		}
	}
}
