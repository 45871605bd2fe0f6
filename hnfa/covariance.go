package hnfa

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// Covariance gives the covariance of the fit's columns in a row of data, given the earlier rows, in the file's units.
// The row is the first in the span or, for the zero span, the one after the last. Data may be nil, as for [Fit.Forecast].
// A category has NaN. Under gauss units, but without time or inputs, it is that of the rows of [Fit.Simulate].
func (f *Fit) Covariance(ctx context.Context, data mat.Matrix, at dataset.Span, opts UseOptions) (*mat.SymDense, error) {
	h, targets, err := f.prepareForecast(data, &ForecastOptions{})
	if err != nil {
		return nil, err
	}
	var horizon predict.Horizon
	switch ends := h.ends(); {
	case at != dataset.Span{}:
		rows, err := h.Table.Rows(at)
		if err != nil {
			return nil, err
		}
		horizon = h.horizonTo(slices.MinFunc(rows, func(a, b int) int { return h.when(a).Compare(h.when(b)) }), 1)
	case len(ends) > 1:
		return nil, fmt.Errorf("the table has %d series, each with a covariance of its own; give the number of a row", len(ends))
	case f.net.Inputs() >= 0:
		if horizon.Origin, horizon.Inputs, err = h.plannedRows(ends[0], 1); err != nil {
			return nil, err
		}
	default:
		horizon.Origin = ends[0][len(ends[0])-1]
	}
	horizon.Steps = 1
	const numbers, fewest, most = 1 << 24, 1 << 13, 1 << 17
	var covariance mat.SymDense
	paths := min(max(numbers/len(targets.names), fewest), most) / engine.Paths * engine.Paths
	measure := func(_ int, drawn [][][]float64) {
		targets.each(drawn, func(_ int, columns [][]float64) { targets.covariance(&covariance, columns) })
	}
	if f.net.Curved() && !f.Timed() && f.net.Inputs() < 0 && f.table != nil {
		measure(0, [][][]float64{f.likeFitted(paths, opts.Seed)})
		return &covariance, nil
	}
	p, err := f.forecaster(ctx, opts)
	if err != nil {
		return nil, err
	}
	return &covariance, p.Project(opts.watch(ctx, "forecasting"), h.rows, h.data, []predict.Horizon{horizon}, paths, p.AffordableDraws(h.rows, h.data), measure)
}

// likeFitted simulates latent rows from the fitted ones' precedent, by unit and row.
func (f *Fit) likeFitted(rows int, seed uint64) [][]float64 {
	rng, units := rand.New(rand.NewPCG(seed, 4)), make([][]float64, len(f.net.Modelled()))
	runs, _ := f.runs(rows)
	for _, run := range runs {
		for i, values := range f.precedent().Simulate(len(run), rng) {
			units[i] = append(units[i], values...)
		}
	}
	return units
}

// covariance sets dst to that of the targets' paths.
func (t *targets) covariance(dst *mat.SymDense, columns [][]float64) {
	tamed := mat.NewDense(len(columns), len(columns[0]), nil)
	for j, column := range columns {
		t.tame(tamed.RawRowView(j), j, column)
	}
	stat.CovarianceMatrix(dst, tamed.T(), nil)
	for i := range columns {
		for j := 0; t.category(i) && j < len(columns); j++ {
			dst.SetSym(i, j, math.NaN())
		}
	}
}
