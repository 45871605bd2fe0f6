package hnfa

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/baseline"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// BacktestOptions say which rows to forecast, and how.
type BacktestOptions struct {
	ForecastOptions
	// From chooses the earliest row that is tested. All that are no earlier in time are tested too.
	From dataset.Span
	// Refit, if not 0, is the number of steps after which the fit is continued on all the rows so far.
	Refit int
}

// A Backtest sets the rows of a table against their forecasts, each made so many steps before from the rows up to then.
type Backtest struct {
	// Values has what was forecast in every row, in the file's units: with Cumulative, the sums of the steps that end there.
	Values *dataset.Table
	Steps  int
	Rows   []int // those that were tested, in the table's order
	// Forecasters are the fit, and then two simple rivals.
	Forecasters []Forecaster
	// Seen is the number of tested rows that the fit seems to have been learnt from, which flatters it. Refit avoids that.
	Seen int
}

// A Forecaster is one way to forecast, with its outlooks by tested row and column.
type Forecaster struct {
	Name     string
	Outlooks [][]Outlook
}

// A Record says how good some outlooks were.
type Record struct {
	Count    int                         // of values
	RMSE     float64                     // of the means
	Pinball  [len(OutlookLevels)]float64 // the mean loss of each quantile q: (level − [value < q])·(value − q)
	Breaches [len(OutlookLevels)]float64 // the share of the values below each quantile, or at an upper one, so that an interval holds its ends
}

// Record judges one forecaster on one column, in the rows that have a value and an outlook from every forecaster.
// A censored value counts as the nearest to each forecast that it can have been.
func (b *Backtest) Record(forecaster, column int) Record {
	var r Record
	for k, row := range b.Rows {
		truth, o := coding.Truth{Value: b.Values.At(row, column)}, b.Forecasters[forecaster].Outlooks[k][column]
		if sides := b.Values.Censored[b.Values.Columns[column]]; sides != nil {
			truth.Side = sides[row]
		}
		if math.IsNaN(truth.Value) || slices.ContainsFunc(b.Forecasters, func(f Forecaster) bool { return math.IsNaN(f.Outlooks[k][column].Mean) }) {
			continue
		}
		r.Count, r.RMSE = r.Count+1, r.RMSE+math.Pow(truth.Nearest(o.Mean)-o.Mean, 2)
		for q, level := range OutlookLevels {
			value := truth.Nearest(o.Quantiles[q])
			if value < o.Quantiles[q] || value == o.Quantiles[q] && level > 0.5 {
				r.Breaches[q], level = r.Breaches[q]+1, level-1
			}
			r.Pinball[q] += level * (value - o.Quantiles[q])
		}
	}
	n := float64(r.Count)
	r.RMSE = math.Sqrt(r.RMSE / n)
	for q := range OutlookLevels {
		r.Pinball[q], r.Breaches[q] = r.Pinball[q]/n, r.Breaches[q]/n
	}
	return r
}

// backtestPaths is the number of paths behind each outlook.
const backtestPaths = 2048

// Backtest forecasts the later rows of data, each from earlier rows alone.
func (f *Fit) Backtest(ctx context.Context, data mat.Matrix, opts BacktestOptions) (*Backtest, error) {
	if opts.Refit < 0 {
		return nil, fmt.Errorf("the number of steps between refits cannot be %d", opts.Refit)
	}
	h, targets, err := f.prepareForecast(data, &opts.ForecastOptions)
	if err != nil {
		return nil, err
	}
	turns := h.turns()
	span, err := h.Table.Rows(opts.From)
	if err != nil {
		return nil, err
	}
	first := h.Rows
	for _, row := range span {
		if turns[row] >= 0 {
			first = min(first, turns[row])
		}
	}
	b := &Backtest{Values: targets.table(h.View), Steps: opts.Steps}
	for row, turn := range turns {
		if turn >= first {
			b.Rows = append(b.Rows, row)
		}
	}
	if len(b.Rows) == 0 {
		return nil, errors.New("the row to start from has neither a date nor values")
	}
	const bytesPerOutlook = 56
	numbers := float64(len(targets.names)) * float64(3*bytesPerOutlook*len(b.Rows)+8*backtestPaths*opts.Steps*f.predictor(opts.UseOptions).Threads)
	if err := checkMemory(fmt.Sprintf("testing %d rows", len(b.Rows)), numbers, "start later, or look fewer steps ahead"); err != nil {
		return nil, err
	}
	b.Seen = f.seen(h, b.Rows)
	b.Forecasters = append([]Forecaster{{"fit", make([][]Outlook, len(b.Rows))}}, b.rivals(h, opts.Cumulative)...)

	fit, learnt, length := f, f, opts.Refit
	if length == 0 {
		length = h.Rows
	}
	ctx, end := opts.watch(ctx, "backtesting"), slices.Max(turns)+1
	length = min(length, end)
	for from := first; from < end; from += length {
		if opts.Refit > 0 && (from > first || b.Seen > 0) {
			if learnt, err = learnt.refit(ctx, h, func(row int) bool { return turns[row] >= 0 && turns[row] <= from-opts.Steps }, opts); err != nil {
				return nil, err
			}
			if fit = learnt; f.Sampled() { // a sample is tested as a sample throughout
				const enough = 150 // iterations, to predict from
				chains := f.report.Summary.Chains
				if fit, err = learnt.Sample(ctx, SampleOptions{Seed: opts.Seed, Threads: opts.Threads, Chains: chains.Chains, Iterations: min(chains.Draws, enough)}); err != nil {
					return nil, err
				}
			}
			b.Seen = 0
		}
		var horizons []predict.Horizon
		var places []int
		for k, row := range b.Rows {
			if turns[row] >= from && turns[row] < from+length {
				horizons, places = append(horizons, h.horizonTo(row, opts.Steps)), append(places, k)
			}
		}
		p, err := fit.forecaster(meter.Part(ctx, 0, 0, 1), opts.UseOptions)
		if err != nil {
			return nil, err
		}
		err = p.Project(meter.Part(ctx, from-first, min(from+length, end)-first, end-first), h.rows, h.data, horizons, backtestPaths, predict.FewestDraws, func(k int, drawn [][][]float64) {
			targets.each(drawn, func(step int, columns [][]float64) {
				if step == len(drawn)-1 {
					b.Forecasters[0].Outlooks[places[k]] = targets.outlooks(columns)
				}
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}

// turns numbers the rows by their distinct dates, or else by their places in their series. A row that is in none has −1.
func (h *history) turns() []int {
	turns := slices.Repeat([]int{-1}, h.Rows)
	var dated []int
	for _, rows := range h.grid.Series {
		for turn, row := range rows {
			if row != dataset.NoRow {
				turns[row], dated = turn, append(dated, row)
			}
		}
	}
	if h.grid.Times == nil {
		return turns
	}
	slices.SortFunc(dated, func(a, b int) int { return h.when(a).Compare(h.when(b)) })
	for k, row := range dated {
		if turns[row] = 0; k > 0 {
			turns[row] = turns[dated[k-1]] + h.when(row).Compare(h.when(dated[k-1]))
		}
	}
	return turns
}

// seen counts the listed rows that the fitted table has too, at the same date or else in the same place.
func (f *Fit) seen(h *history, rows []int) (count int) {
	fitted := f.fitted()
	if fitted == nil {
		return 0
	}
	type place struct {
		series string
		when   int64
	}
	placeOf := func(g *dataset.Grid, row int) place {
		if fitted.Times == nil || h.grid.Times == nil {
			return place{when: int64(row)}
		}
		return place{g.Name(row), g.Times[row].UnixMicro()}
	}
	own := map[place]int{}
	for row := range f.Rows() {
		own[placeOf(fitted, row)] = row
	}
	for _, row := range rows {
		twin, found := own[placeOf(h.grid, row)]
		for j, column := range h.Places {
			a, b := f.table.At(twin, j), h.At(row, column)
			found = found && (a == b || math.IsNaN(a) || math.IsNaN(b))
		}
		if found {
			count++
		}
	}
	return count
}

// refit continues the fit on some of a history's own rows.
func (f *Fit) refit(ctx context.Context, h *history, known func(row int) bool, opts BacktestOptions) (*Fit, error) {
	if h.followsOn {
		return nil, errors.New("refitting needs the earlier rows too, but this table starts where the fitted one ends; give one that has both")
	}
	var rows []int
	for row := range h.Rows {
		if known(row) {
			rows = append(rows, row)
		}
	}
	if len(rows) < 2 {
		return nil, errors.New("there are no rows to refit on before the first that is tested; start later")
	}
	var columns []int
	for _, name := range f.schema.Header() {
		columns = append(columns, slices.Index(h.Columns, name))
	}
	earlier := h.Pick(rows, columns)
	refitted, err := f.model.Fit(ctx, earlier, Options{Seed: opts.Seed, Threads: opts.Threads, From: f})
	if err != nil {
		return nil, fmt.Errorf("refitting on %d rows: %w", len(rows), err)
	}
	return refitted, nil
}

// rivals gives the simple forecasters' outlooks. If the steps are summed, it first does that to the values.
func (b *Backtest) rivals(h *history, cumulative bool) []Forecaster {
	rivals := []Forecaster{{Name: "constant"}, {Name: "adaptive"}}
	places := slices.Repeat([]int{-1}, h.Rows)
	for k, row := range b.Rows {
		places[row] = k
		for r := range rivals {
			rivals[r].Outlooks = append(rivals[r].Outlooks, make([]Outlook, len(b.Values.Columns)))
		}
	}
	for _, rows := range h.grid.Series {
		for j := range b.Values.Columns {
			x := slices.Repeat([]float64{math.NaN()}, len(rows))
			for t, row := range rows {
				if row != dataset.NoRow {
					x[t] = b.Values.At(row, j)
				}
			}
			if cumulative {
				x = baseline.Sums(x, b.Steps)
			}
			forecasts := [][]baseline.Normal{baseline.Constant(x, b.Steps), baseline.Adaptive(x, b.Steps)}
			for t, row := range rows {
				if row == dataset.NoRow {
					continue
				}
				b.Values.Values.Set(row, j, x[t])
				for r := 0; places[row] >= 0 && r < len(rivals); r++ {
					o, normal := &rivals[r].Outlooks[places[row]][j], forecasts[r][t]
					o.Mean, o.SD = normal.Mu, normal.Sigma
					for q, level := range OutlookLevels {
						o.Quantiles[q] = normal.Quantile(level)
					}
				}
			}
		}
	}
	return rivals
}
