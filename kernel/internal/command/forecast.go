package command

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/plotting"
)

// ahead holds the flags that say what to forecast, and how to draw it.
type ahead struct {
	steps      *int
	cumulative *bool
	figure     *destination
	drawing    *plotting.Options
	portfolio  *hnfa.Portfolio
}

func (f *flagSet) ahead() *ahead {
	a := &ahead{steps: f.count("steps", 1, hnfa.MaxSteps, "look `N` rows ahead")}
	f.Func("portfolio", "add the column portfolio, a weighted sum of the others: `equal|A=W,B=W`", func(text string) (err error) {
		a.portfolio, err = parsePortfolio(text)
		return err
	})
	a.cumulative = f.Bool("cumulative", false, "give sums over the steps")
	a.figure, a.drawing = f.destination("figure", "", outfile.Figure, "save the figure to `FILE`: .png, .svg or .pdf"), f.figureOptions("size")
	f.Func("show", "draw the columns `A,B`", func(text string) (err error) {
		a.drawing.Columns, err = parseNames(text)
		return err
	})
	return a
}

func (a *ahead) options(u use) hnfa.ForecastOptions {
	if !u.fit.Timed() {
		u.remark("This fit has no time, so the earlier rows do not affect what it expects. The default fit tries time on rows with dates or --time rows, and keeps it if they show a memory.")
	}
	return hnfa.ForecastOptions{UseOptions: u.options, Steps: *a.steps, Portfolio: a.portfolio, Cumulative: *a.cumulative}
}

// draw shows a figure in a notebook, and saves it if that was asked for.
func (a *ahead) draw(u use, figure func(plotting.Options) (*plotting.Figure, error)) error {
	if u.at == shell && !a.figure.given() {
		return nil
	}
	f, err := figure(*a.drawing)
	if err != nil {
		return err
	}
	return u.draw(f, a.figure)
}

// withOptionalData lets a command that applies a fit do so to the fit's own rows.
func withOptionalData(c command) command {
	c.params[len(c.params)-1].optional = true
	return c
}

func forecastCommand() command {
	return withOptionalData(useCommand(command{
		name: "forecast", summary: "predict the rows that come next, with quantiles",
		details: "It goes on from the last row of DATA or, without that, of the fitted table.",
		example: "%forecast next f --steps 8",
	}, func(f *flagSet) func(use) (*dataset.Table, error) {
		a, draws := f.ahead(), f.count("draws", 0, dataset.MaxCells, "give `M` joint paths in place of the summaries")
		return func(u use) (*dataset.Table, error) {
			if *draws > 0 {
				if a.figure.given() {
					return nil, errors.New("the figure shows quantiles, and --draws gives none; ask for one or the other")
				}
				paths, err := u.fit.Paths(u.ctx, u.data, *draws, a.options(u))
				if err != nil {
					return nil, err
				}
				return pathsTable(paths), nil
			}
			forecast, err := u.fit.Forecast(u.ctx, u.data, a.options(u))
			if err != nil {
				return nil, err
			}
			return forecastTable(forecast), a.draw(u, func(o plotting.Options) (*plotting.Figure, error) { return plotting.Forecast(forecast, o) })
		}
	}))
}

// tidy gathers a table record by record: some labels, some numbers, and more labels.
type tidy struct {
	before, after []dataset.Label
	columns       []string
	values        []float64
}

func newTidy(before, columns []string, after []dataset.Label) *tidy {
	t := &tidy{columns: columns}
	for k, name := range dataset.LabelNames(labelsNamed(before...), columns) {
		t.before = append(t.before, dataset.Label{Name: name, Position: k})
	}
	for k, name := range dataset.LabelNames(after, slices.Concat(before, columns)) {
		t.after = append(t.after, dataset.Label{Name: name, Position: len(before) + len(columns) + k})
	}
	return t
}

func labelsNamed(names ...string) (labels []dataset.Label) {
	for _, name := range names {
		labels = append(labels, dataset.Label{Name: name})
	}
	return labels
}

func (t *tidy) add(before []string, values []float64, after []string) {
	for k, text := range before {
		t.before[k].Values = append(t.before[k].Values, text)
	}
	for k, text := range after {
		t.after[k].Values = append(t.after[k].Values, text)
	}
	for _, x := range values {
		if math.IsInf(x, 0) { // a table cannot hold it
			x = math.NaN()
		}
		t.values = append(t.values, x)
	}
}

func (t *tidy) table() *dataset.Table {
	return &dataset.Table{Columns: t.columns, Values: mat.NewDense(len(t.values)/len(t.columns), len(t.columns), t.values), Labels: slices.Concat(t.before, t.after)}
}

var outlookColumns = []string{"mean", "sd", "q01", "q05", "q50", "q95", "q99"}

func numbersOf(o hnfa.Outlook) []float64 { return append([]float64{o.Mean, o.SD}, o.Quantiles[:]...) }

func forecastTable(f *hnfa.Forecast) *dataset.Table {
	t := newTidy([]string{"step", "column"}, outlookColumns, labelsNamed(f.LabelNames()...))
	for _, s := range f.Series {
		for step, outlooks := range s.Outlooks {
			for j, o := range outlooks {
				t.add([]string{strconv.Itoa(step + 1), f.Past.Columns[j]}, numbersOf(o), f.Labels(s, step))
			}
		}
	}
	return t.table()
}

func pathsTable(f *hnfa.Forecast) *dataset.Table {
	t, row := newTidy([]string{"draw", "step"}, f.Past.Columns, labelsNamed(f.LabelNames()...)), make([]float64, len(f.Past.Columns))
	for _, s := range f.Series {
		for draw := range s.Paths[0][0] {
			for step, columns := range s.Paths {
				for j := range row {
					row[j] = columns[j][draw]
				}
				t.add([]string{strconv.Itoa(draw + 1), strconv.Itoa(step + 1)}, row, f.Labels(s, step))
			}
		}
	}
	paths := t.table()
	paths.Levels = f.Past.Levels
	return paths
}

// row declares a flag that takes the number or the date of a row.
func (f *flagSet) row(name, help string) *dataset.Span {
	span := new(dataset.Span)
	f.Func(name, help, func(text string) (err error) {
		if from, _, dated := parsePeriod(text); dated {
			*span = dataset.Span{From: from}
		} else if span.First, err = parseCount(text); err != nil {
			return fmt.Errorf("%w; a date is written 2008-09-15, 2008-09, 2008Q3 or 2008-09-15T10:30", err)
		}
		span.Last = span.First
		return nil
	})
	return span
}

func backtestCommand() command {
	return useCommand(command{
		name: "backtest", summary: "forecast rows that are known, each from earlier rows alone",
		details: "A report sets the fit beside two simple forecasters. Fit it to the rows before --from, or use --refit.",
		example: "%backtest tested f macro --from 1995Q1 --refit 20",
	}, func(f *flagSet) func(use) (*dataset.Table, error) {
		from := f.row("from", "test from this `ROW` or date on")
		refit, a := f.count("refit", 0, dataset.MaxCells, "learn from the rows so far again after every `N` rows"), f.ahead()
		f.required = append(f.required, "from")
		return func(u use) (*dataset.Table, error) {
			b, err := u.fit.Backtest(u.ctx, u.data, hnfa.BacktestOptions{ForecastOptions: a.options(u), From: *from, Refit: *refit})
			if err != nil {
				return nil, err
			}
			u.aside(report.Backtest(b))
			return backtestTable(b), a.draw(u, func(o plotting.Options) (*plotting.Figure, error) { return plotting.Backtest(b, o) })
		}
	})
}

func backtestTable(b *hnfa.Backtest) *dataset.Table {
	t, labels := newTidy([]string{"row", "column"}, append([]string{"value"}, outlookColumns...), b.Values.Labels), make([]string, len(b.Values.Labels))
	for k, row := range b.Rows {
		for l, label := range b.Values.Labels {
			labels[l] = label.Values[row]
		}
		for j, o := range b.Forecasters[0].Outlooks[k] {
			t.add([]string{strconv.Itoa(row + 1), b.Values.Columns[j]}, append([]float64{b.Values.At(row, j)}, numbersOf(o)...), labels)
		}
	}
	return t.table()
}

func covarianceCommand() command {
	return withOptionalData(useCommand(command{
		name: "covariance", summary: "give the columns' covariance in a row, from the rows before it",
		details: "By default the row is the one after the last of DATA or, without that, of the fitted table.",
		example: "%covariance risk f --at 2008Q4 --correlation",
	}, func(f *flagSet) func(use) (*dataset.Table, error) {
		at, correlation := f.row("at", "the `ROW` or date"), f.Bool("correlation", false, "give the correlations")
		return func(u use) (*dataset.Table, error) {
			c, err := u.fit.Covariance(u.ctx, u.data, *at, u.options)
			if err != nil {
				return nil, err
			}
			names := u.fit.Columns()
			t := newTidy([]string{"column"}, names, nil)
			for i, name := range names {
				row := mat.Row(nil, i, c)
				for j := 0; *correlation && j < len(row); j++ {
					row[j] /= math.Sqrt(c.At(i, i) * c.At(j, j))
				}
				t.add([]string{name}, row, nil)
			}
			return t.table(), nil
		}
	}))
}
