package hnfa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// MaxSteps is the most rows ahead that a forecast looks.
const MaxSteps = 10_000

// PortfolioColumn is the name under which a forecast has its portfolio.
const PortfolioColumn = "portfolio"

// OutlookLevels are the probabilities of an [Outlook]'s quantiles.
var OutlookLevels = [...]float64{0.01, 0.05, 0.5, 0.95, 0.99}

// ForecastOptions say what to forecast. The zero value asks for every column of the next row.
type ForecastOptions struct {
	UseOptions
	Steps      int        // the number of rows ahead; 0 means 1
	Portfolio  *Portfolio // adds the column [PortfolioColumn], a weighted sum of the others in the file's units
	Cumulative bool       // each step stands for the sum of the steps up to it
}

// An Outlook is the predictive distribution of one column in one row, in the file's units, as simulated paths give it.
type Outlook struct {
	Mean, SD  float64
	Quantiles [len(OutlookLevels)]float64
}

// A Forecast is the outlook for the rows that follow a table.
type Forecast struct {
	Past       *dataset.Table // the rows that it is given, in the file's units, with the columns that are forecast
	Cumulative bool
	Series     []SeriesForecast // one, unless the table stacks several

	dates string // the name of the label that has them
}

// LabelNames names the labels of the rows that are forecast: their date and their series, where the table has these.
func (f *Forecast) LabelNames() (names []string) {
	if f.Series[0].Times != nil {
		names = append(names, f.dates)
	}
	if by := f.Past.Options.By; by != "" {
		names = append(names, by)
	}
	return names
}

// Labels gives those of one step, counted from 0. A date is written as ISO 8601 has it, with a time of day only if the steps have one.
func (f *Forecast) Labels(s SeriesForecast, step int) (texts []string) {
	if s.Times != nil {
		layout := time.DateOnly
		for _, when := range s.Times[:min(len(s.Times), 2)] {
			if hour, minute, second := when.Clock(); hour+minute+second+when.Nanosecond() > 0 {
				layout = "2006-01-02 15:04:05.999999999"
			}
		}
		texts = append(texts, s.Times[step].Format(layout))
	}
	if f.Past.Options.By != "" {
		texts = append(texts, s.Name)
	}
	return texts
}

// A SeriesForecast is the part of a [Forecast] that is about one series.
type SeriesForecast struct {
	Name     string      // empty if there is no other
	Last     int         // the row of Past that it follows, or −1 if that has only the inputs of the steps
	Times    []time.Time // of each step, or nil without dates
	Outlooks [][]Outlook // by step and column
	// Paths has joint draws, by step, column and draw. Only [Fit.Paths] gives them, and then no Outlooks.
	Paths [][][]float64
}

// Forecast predicts the rows that follow those of data or, if that is nil, the fitted ones. Rows whose dates
// follow on from the fitted ones continue their series. The fit's parameters are held.
// A fit with inputs takes those of the steps from the rows at the end of data that have nothing else.
func (f *Fit) Forecast(ctx context.Context, data mat.Matrix, opts ForecastOptions) (*Forecast, error) {
	const numbers, fewest, most = 1 << 24, 2048, 1 << 15
	paths := min(max(numbers/(max(opts.Steps, 1)*len(f.schema.Names)), fewest), most) / engine.Paths * engine.Paths
	return f.forecast(ctx, data, opts, paths, 1, func(t *targets, s *SeriesForecast, columns [][]float64) {
		s.Outlooks = append(s.Outlooks, t.outlooks(columns))
	})
}

// Paths is [Fit.Forecast] for so many joint draws of the rows, in place of their summaries.
func (f *Fit) Paths(ctx context.Context, data mat.Matrix, draws int, opts ForecastOptions) (*Forecast, error) {
	if most := dataset.MaxCells / (len(f.schema.Names) + 1) / min(max(opts.Steps, 1), MaxSteps); draws < 1 || draws > most {
		return nil, fmt.Errorf("so many steps allow from 1 to %d draws, not %d", most, draws)
	}
	const half = engine.Paths / 2 // the others mirror these, and so are no independent draws
	batches := (draws + half - 1) / half
	if f.Sampled() { // the paths of a batch share their parameters
		const enough = 64
		batches = max(batches, min(draws, enough))
	}
	return f.forecast(ctx, data, opts, batches*engine.Paths, draws, func(_ *targets, s *SeriesForecast, columns [][]float64) {
		kept := make([][]float64, len(columns))
		for j, column := range columns {
			for k := range draws {
				kept[j] = append(kept[j], column[k%batches*engine.Paths+k/batches])
			}
		}
		s.Paths = append(s.Paths, kept)
	})
}

// forecast calls keep with each step's paths, of which it will hold on to so many numbers for each column.
func (f *Fit) forecast(ctx context.Context, data mat.Matrix, opts ForecastOptions, paths, kept int, keep func(*targets, *SeriesForecast, [][]float64)) (*Forecast, error) {
	h, targets, err := f.prepareForecast(data, &opts)
	if err != nil {
		return nil, err
	}
	result, ends := &Forecast{Past: targets.table(h.View), Cumulative: opts.Cumulative, dates: h.grid.Label}, h.ends()
	numbers := float64(opts.Steps*len(targets.names)) * float64(paths*min(parallel.Threads(opts.Threads), len(ends))+max(kept, 8)*len(ends))
	if err := checkMemory(fmt.Sprintf("forecasting %d steps", opts.Steps), 8*numbers, "ask for fewer"); err != nil {
		return nil, err
	}
	var horizons []predict.Horizon
	for k, rows := range ends {
		horizon := predict.Horizon{Origin: rows[len(rows)-1], Steps: opts.Steps, Key: uint64(k)}
		if f.net.Inputs() >= 0 {
			if horizon.Origin, horizon.Inputs, err = h.plannedRows(rows, opts.Steps); err != nil {
				return nil, err
			}
		}
		horizons, result.Series = append(horizons, horizon), append(result.Series, h.seriesOf(rows[0], horizon))
	}
	p, err := f.forecaster(ctx, opts.UseOptions)
	if err != nil {
		return nil, err
	}
	return result, p.Project(opts.watch(ctx, "forecasting"), h.rows, h.data, horizons, paths, p.AffordableDraws(h.rows, h.data), func(k int, drawn [][][]float64) {
		targets.each(drawn, func(_ int, columns [][]float64) { keep(targets, &result.Series[k], columns) })
	})
}

// seriesOf names and dates the forecast of a row's series.
func (h *history) seriesOf(row int, horizon predict.Horizon) SeriesForecast {
	s := SeriesForecast{Name: h.grid.Name(row), Last: horizon.Origin}
	if s.Last >= 0 && s.Last < h.Rows {
		s.Times = h.grid.After(h.when(s.Last), horizon.Steps)
		return s
	}
	for k := 0; k < horizon.Steps && h.grid.Times != nil; k++ {
		s.Times = append(s.Times, h.when(horizon.Inputs[k]))
	}
	s.Last = -1
	return s
}

// plannedRows splits a series after its last observed cell, if it has any, and gives so many of the rows that follow.
func (h *history) plannedRows(rows []int, steps int) (origin int, planned []int, err error) {
	end := len(rows)
	for end > 0 && (rows[end-1] == dataset.NoRow || !slices.ContainsFunc(h.data, func(c engine.Column) bool { return c.Seen(rows[end-1]) })) {
		end--
	}
	if planned = rows[end:min(end+steps, len(rows))]; len(planned) < steps || slices.Contains(planned, dataset.NoRow) {
		return 0, nil, fmt.Errorf("the fit has inputs, so the table must end in a row for each step ahead (%d), with the inputs and nothing else", steps)
	}
	return h.horizonTo(planned[0], 1).Origin, planned, nil
}

func (f *Fit) prepareForecast(data mat.Matrix, opts *ForecastOptions) (*history, *targets, error) {
	if opts.Steps = cmp.Or(opts.Steps, 1); opts.Steps < 1 || opts.Steps > MaxSteps {
		return nil, nil, fmt.Errorf("a forecast looks from 1 to %d steps ahead, not %d", MaxSteps, opts.Steps)
	}
	t := &targets{names: f.Columns(), schema: f.schema, decoders: f.schema.Decoders(), cumulative: opts.Cumulative}
	if opts.Portfolio != nil {
		var err error
		if t.weights, err = opts.Portfolio.vector(t.names); err != nil {
			return nil, nil, err
		}
		for j, weight := range t.weights {
			if weight != 0 && (t.category(j) || math.IsNaN(f.schema.Coding[j].Centre)) {
				return nil, nil, fmt.Errorf("a portfolio cannot hold %q, which has no numbers; give the weights of the others", t.names[j])
			}
		}
		if slices.Contains(t.names, PortfolioColumn) {
			return nil, nil, errors.New(`the table has a column named "portfolio" already; rename it`)
		}
		t.names = append(t.names, PortfolioColumn)
	}
	h, err := f.history(data)
	return h, t, err
}
