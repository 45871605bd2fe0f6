package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// Forecast draws a fan chart: the last rows, and after them the median within its 90% and 98% intervals.
// It takes Series and Columns.
func Forecast(forecast *hnfa.Forecast, o Options) (*Figure, error) {
	if len(forecast.Series) == 0 || forecast.Series[0].Outlooks == nil {
		return nil, errors.New("a fan chart needs a forecast's outlooks, and this one has none")
	}
	t, outlooks := continued(forecast)
	axis, err := newRowAxis(t, Options{Series: o.Series})
	if err != nil {
		return nil, err
	}
	f := &Figure{Title: "The forecast for " + count(len(forecast.Series[0].Outlooks), "step")}
	if clear(axis.blank); forecast.Cumulative {
		f.Title += ", summed"
	}
	return f.outlooks(axis, o, "A line that opens into a fan", func(c column) []trace {
		return append(fan(outlooks, c.index), dataTrace(t, c, look{line: stroke(ink, 1), keyed: true}))
	})
}

// continued gives a table of each series' last rows and of the steps that follow, and the outlooks of those rows that have any.
// Each fan starts from the last value, or from 0 for sums.
func continued(f *hnfa.Forecast) (*dataset.Table, [][]hnfa.Outlook) {
	var (
		values   []float64
		outlooks [][]hnfa.Outlook
	)
	dates, times := f.Past.Dates()
	when, series := dataset.Label{Name: "steps ahead"}, dataset.Label{Name: cmp.Or(f.Past.Options.By, "series"), Position: 1}
	own, _ := f.Past.Label(f.Past.Options.Time)
	names, all := f.Past.Series()
	first, stride, even := 0.0, 0.0, false
	if own.Values != nil && len(all) == 1 { // numbers that order the rows go on as they have
		first, stride, even = progression(own.Values, all[0])
	}
	origin := slices.Index(all[0], f.Series[0].Last)
	add := func(s hnfa.SeriesForecast, step, row int, cells []float64, ahead []hnfa.Outlook) {
		text := strconv.Itoa(step)
		if s.Times != nil && times != nil {
			var at time.Time
			if step > 0 {
				at = s.Times[step-1]
			} else {
				at = times[row]
			}
			when.Name, text = dates.Name, strings.TrimSuffix(at.Format(time.RFC3339Nano), "T00:00:00Z")
		} else if even {
			when.Name, text = own.Name, strconv.FormatFloat(first+float64(origin+step)*stride, 'g', -1, 64)
		}
		values, outlooks = append(values, cells...), append(outlooks, ahead)
		when.Values, series.Values = append(when.Values, text), append(series.Values, s.Name)
	}
	empty := slices.Repeat([]float64{math.NaN()}, len(f.Past.Columns))
	addPast := func(s hnfa.SeriesForecast) {
		rows := all[max(slices.Index(names, s.Name), 0)]
		rows = rows[:slices.Index(rows, s.Last)+1]
		last := f.Past.Values.RawRowView(s.Last)
		if rows = rows[max(len(rows)-max(3*len(s.Outlooks), 40), 0):]; f.Cumulative {
			rows, last = nil, make([]float64, len(last))
		}
		for k := range max(len(rows)-1, 0) {
			add(s, k+1-len(rows), rows[k], f.Past.Values.RawRowView(rows[k]), nil)
		}
		known := make([]hnfa.Outlook, len(last))
		for j, x := range last {
			known[j].Quantiles = [...]float64{x, x, x, x, x}
		}
		add(s, 0, s.Last, last, known)
	}
	for _, s := range f.Series {
		if s.Last >= 0 {
			addPast(s)
		}
		for step, ahead := range s.Outlooks {
			add(s, step+1, s.Last, empty, ahead)
		}
	}
	t := &dataset.Table{Columns: f.Past.Columns, Values: mat.NewDense(len(outlooks), len(empty), values), Units: f.Past.Units}
	if t.Labels, t.Options.Time = []dataset.Label{when}, when.Name; f.Series[0].Name != "" {
		t.Labels, t.Options.By = append(t.Labels, series), series.Name
	}
	return t, outlooks
}

// between gives the median of a column's outlooks, by row, within two of their quantiles.
func between(outlooks [][]hnfa.Outlook, column, low, high int) func(row int) (float64, float64, float64) {
	return func(row int) (float64, float64, float64) {
		if outlooks[row] == nil {
			return math.NaN(), math.NaN(), math.NaN()
		}
		q := &outlooks[row][column].Quantiles
		return q[len(q)/2], q[low], q[high]
	}
}

func fan(outlooks [][]hnfa.Outlook, column int) []trace {
	return []trace{
		{"98% interval", look{fill: tint(blue, 0.18), keyed: true}, between(outlooks, column, 0, 4)},
		{"median, 90% interval", look{fill: tint(blue, 0.4), line: stroke(blue, 1), keyed: true}, between(outlooks, column, 1, 3)},
	}
}

// outlooks completes a figure with a panel for each column that is asked for, or else for the portfolio or the first few.
func (f *Figure) outlooks(axis *rowAxis, o Options, alt string, traces func(column) []trace) (*Figure, error) {
	t := axis.table
	if len(o.Columns) == 0 && slices.Contains(t.Columns, hnfa.PortfolioColumn) {
		o.Columns = []string{hnfa.PortfolioColumn}
	}
	columns, err := f.chooseColumns(t.Columns, o, inOrder(f.share(axis, o, o.stacked(4))))
	if err != nil {
		return nil, err
	}
	panels, err := f.along(axis, columnStrips(t, columns, func(c column, _ rowSeries) ([]trace, error) { return traces(c), nil }))
	if err != nil {
		return nil, err
	}
	f.gatherUnits(panels, "")
	padY(panels, 0.03)
	return f.finish(o, f.stack(panels, o), alt+" for each of "+titles(panels)+".")
}

// Backtest draws the tested rows within their forecasts. It marks the values below the 1% quantile,
// and shows that quantile of each simple rival. It takes Series and Columns.
func Backtest(b *hnfa.Backtest, o Options) (*Figure, error) {
	all := make([]int, len(b.Values.Columns))
	for j := range all {
		all[j] = j
	}
	t := b.Values.Pick(b.Rows, all)
	if _, times := t.Dates(); times == nil && t.Options.By == "" && (t.Options.Time == "" || t.Options.Time == "rows") { // keep the rows' numbers
		numbers := dataset.Label{Name: dataset.LabelNames([]dataset.Label{{Name: "row"}}, t.Columns)[0]}
		for _, row := range b.Rows {
			numbers.Values = append(numbers.Values, strconv.Itoa(row+1))
		}
		t.Labels, t.Options.Time = []dataset.Label{numbers}, numbers.Name
	}
	axis, err := newRowAxis(t, Options{Series: o.Series})
	if err != nil {
		return nil, err
	}
	f, own := &Figure{Title: fmt.Sprintf("Each row against its forecast from %s before", count(b.Steps, "step"))}, b.Forecasters[0].Outlooks
	if b.Seen > 0 {
		f.note("The fit was learnt from some of these rows too.")
	}
	return f.outlooks(axis, o, "Points within a band", func(c column) []trace {
		traces := fan(own, c.index)
		for k, rival := range b.Forecasters[1:] {
			traces = append(traces, trace{rival.Name + ", 1%", look{line: stroke(palette[(2+k)%len(palette)], 0.8), keyed: true}, func(row int) (value, low, high float64) {
				return rival.Outlooks[row][c.index].Quantiles[0], math.NaN(), math.NaN()
			}})
		}
		return append(traces, dataTrace(t, c, look{glyph: dot(ink, axis.dotRadius()), keyed: true}),
			trace{"below 1%", look{glyph: dot(orange, 2.5), keyed: true}, func(row int) (value, low, high float64) {
				if value = t.At(row, c.index); !(value < own[row][c.index].Quantiles[0]) {
					value = math.NaN()
				}
				return value, math.NaN(), math.NaN()
			}})
	})
}
