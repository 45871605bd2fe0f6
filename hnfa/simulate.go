package hnfa

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Simulate draws one set of parameters from the model's prior, with every declared unit, and then a table from those.
func (m *Model) Simulate(rows, columns int, seed uint64) (*dataset.Table, error) {
	if columns < 1 || columns > maxColumns {
		return nil, fmt.Errorf("a table has from 1 to %d columns, not %d", maxColumns, columns)
	}
	plan, err := m.architecture(columns)
	if err != nil {
		return nil, err
	}
	if m.Inputs != nil {
		return nil, errors.New("a model with inputs says nothing of their values; fit it to a table, and simulate from the fit")
	}
	if err := checkSimulation(plan, rows, columns); err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(seed, 3))
	drawn, _ := engine.FromPrior(plan, rng).Simulate(rows, rng)
	values := mat.NewDense(rows, columns, nil)
	for j, column := range drawn {
		if slices.ContainsFunc(column, func(x float64) bool { return !finite(x) }) {
			return nil, errors.New("this draw from the prior has values beyond 1e308, as very small alphas allow; try another seed, or larger alphas")
		}
		values.SetCol(j, column)
	}
	return dataset.New(nil, values)
}

// Simulate draws new rows that are like the table's, in the file's units. It is [Fit.Replicate], except that the variances vary
// as those of the fitted rows did, and not log-normally, which gives the columns the table's spread. A fit without data can only replicate.
func (f *Fit) Simulate(rows int, seed uint64) (*dataset.Table, error) {
	if precedent := f.precedent(); precedent != nil {
		return f.simulate(rows, seed, precedent.Simulate)
	}
	return f.Replicate(rows, seed)
}

// Replicate draws new rows from the posterior predictive distribution, in the file's units, which is what a check of the model needs. Inputs are
// those of the fitted rows: in order, as long as all get the same number of turns, and then of rows picked at random. Under time they
// keep to their order, and the rows are one new series or, if the table stacks several, new ones of those lengths, which a label numbers.
func (f *Fit) Replicate(rows int, seed uint64) (*dataset.Table, error) {
	simulate := (*engine.Parameters).Simulate
	if f.stacked() {
		simulate = (*engine.Parameters).SimulateAnother
	}
	return f.simulate(rows, seed, func(rows int, rng *rand.Rand, inputs ...engine.Column) [][]float64 {
		drawn, _ := simulate(f.posterior().Draw(rng), rows, rng, inputs...)
		return drawn
	})
}

// simulate decodes runs of latent rows, by unit and row, into a table.
func (f *Fit) simulate(rows int, seed uint64, draw func(rows int, rng *rand.Rand, inputs ...engine.Column) [][]float64) (*dataset.Table, error) {
	if err := checkSimulation(f.net.Architecture(), rows, len(f.schema.Header())); err != nil {
		return nil, err
	}
	rng, decoders := rand.New(rand.NewPCG(seed, 4)), f.schema.Decoders()
	values := mat.NewDense(rows, len(f.schema.Header()), nil)
	inputs, err := f.copyInputs(values, rng)
	if err != nil {
		return nil, err
	}
	runs, stacked := f.runs(rows)
	for _, run := range runs {
		first, count := run[0], len(run)
		drawn := draw(count, rng, inputs(first, count)...)
		for j, d := range decoders {
			for t := range count {
				x := d.Draw(func(unit int) float64 { return drawn[unit][t] })
				if values.Set(first+t, j, x); !finite(x) && len(d.Units) > 0 {
					return nil, fmt.Errorf("the fit's tails are so heavy that a draw of %q went beyond 1e308; try another seed", f.schema.Names[j])
				}
			}
		}
	}
	table, err := f.schema.Table(values)
	if by := f.schema.Loading.By; err == nil && stacked && !slices.Contains(table.Columns, by) {
		table.Labels = []dataset.Label{numbering(by, runs)}
	}
	return table, err
}

// runs cuts simulated rows into those that share one draw of the parameters, and reports whether those are stacked series.
func (f *Fit) runs(rows int) (runs [][]int, stacked bool) {
	const usual = 64
	switch {
	case f.stacked():
		return f.net.Clock().Imitate(rows), true
	case f.Timed():
		return [][]int{engine.Spaced(rows, rows)}, false
	}
	return slices.Collect(slices.Chunk(engine.Spaced(rows, rows), usual)), false
}

// numbering gives a label that numbers some runs of rows, from 1.
func numbering(name string, runs [][]int) dataset.Label {
	label := dataset.Label{Name: name}
	for k, run := range runs {
		label.Values = append(label.Values, slices.Repeat([]string{strconv.Itoa(k + 1)}, len(run))...)
	}
	return label
}

// copyInputs fills the last columns of a simulated table, and returns what gives the coded inputs of some of its rows.
func (f *Fit) copyInputs(values *mat.Dense, rng *rand.Rand) (func(first, count int) []engine.Column, error) {
	if len(f.schema.Inputs) == 0 {
		return func(int, int) []engine.Column { return nil }, nil
	}
	if f.table == nil {
		return nil, errors.New("this fit was saved without its data, so it has no inputs to simulate for; predict gives the distribution for yours")
	}
	rows, _ := values.Dims()
	order, rest := engine.Spaced(f.Rows(), f.Rows()), rng.Perm(f.Rows())
	if f.Timed() {
		order = slices.Concat(f.net.Clock().Members()...)
		rest = order
	}
	origins := append(slices.Repeat(order, rows/f.Rows()), rest[:rows%f.Rows()]...)
	given, first := f.table.Unlogged(), len(f.schema.Names)
	for t, origin := range origins {
		copy(values.RawRowView(t)[first:], given.Values.RawRowView(origin)[first:])
	}
	return func(first, count int) []engine.Column { return engine.PickRows(f.net.Given(), origins[first:][:count]) }, nil
}

func checkSimulation(plan engine.Architecture, rows, columns int) error {
	if most := dataset.MaxCells / columns; rows < 1 || rows > most {
		return fmt.Errorf("a table of %d columns has from 1 to %d rows, not %d", columns, most, rows)
	}
	state, _ := engine.Footprint(plan, rows, 1)
	return checkMemory(fmt.Sprintf("simulating %d rows", rows), state+16*float64(rows)*float64(columns), "ask for fewer")
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
