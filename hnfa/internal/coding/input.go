package coding

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// An Input is how a column that is conditioned on is coded. A number is one unit, (x − Centre)/Scale. A category has an
// indicator for each level that occurs, or just one if two do. Gaps, if there were any, have an indicator too, and
// count as the average in the other units. Every indicator is measured from its mean.
type Input struct {
	Name          string
	Centre, Scale float64   // Scale is 0 for a number that did not vary, whose unit is always 0
	Levels        []string  // of a category
	Shares        []float64 // of each level, among the cells that are not gaps
	Gaps          float64   // their share of the rows, with the strays
	Strays        []Span    // the numbers that are taken for mistakes, and so for gaps
}

func newInput(w *witnesses, column int, standardise bool) Input {
	t, name := w.table, w.table.Columns[column]
	cells := t.Column(name)
	in, rows := Input{Name: name, Levels: t.Levels[name]}, len(cells)
	if in.Levels == nil && standardise && !slices.Contains(t.Options.Real, name) {
		m := newMarginal(slices.Clone(cells), t.Censored[name])
		if c := realColumn(m, true); c.Varies && c.Valid() {
			_, in.Strays = w.sift(column, m, c.Step)
		}
	}
	cells = slices.DeleteFunc(cells, in.lacks)
	in.Gaps = float64(rows-len(cells)) / float64(rows)
	switch {
	case len(cells) == 0:
		in.Levels = nil
	case in.Levels != nil:
		in.Shares = make([]float64, len(in.Levels))
		for _, level := range cells {
			in.Shares[int(level)] += 1 / float64(len(cells))
		}
	case floats.Min(cells) == floats.Max(cells):
		in.Centre = cells[0]
	case standardise:
		m := newMarginal(cells, nil)
		in.Centre, in.Scale = m.mean, m.sd
	default:
		in.Scale = 1
	}
	return in
}

// Valid reports whether the arithmetic can work with the coding.
func (in Input) Valid() bool {
	improper := func(share float64) bool { return !(share >= 0 && share < 2) }
	return finite(in.Centre) && finite(in.Scale) && in.Scale >= 0 && !improper(in.Gaps) &&
		len(in.Shares) == len(in.Levels) && !slices.ContainsFunc(in.Shares, improper)
}

// lacks reports whether a cell is a gap or a stray.
func (in Input) lacks(x float64) bool { return math.IsNaN(x) || within(in.Strays, x) }

// Varies reports whether the input had two different values.
func (in Input) Varies() bool { return in.Scale > 0 || len(in.occurring()) > 1 }

func (in Input) occurring() (levels []int) {
	for level, share := range in.Shares {
		if share > 0 {
			levels = append(levels, level)
		}
	}
	return levels
}

// An inputUnit is one of the engine's, as a function of a number or of the index of a level.
type inputUnit struct {
	name string
	code func(x float64) float64
}

func (in Input) units() (units []inputUnit) {
	add := func(name string, code func(x float64) float64) {
		units = append(units, inputUnit{name, func(x float64) float64 {
			if in.lacks(x) || !in.Varies() {
				return 0
			}
			return code(x)
		}})
	}
	levels := in.occurring()
	if len(levels) == 2 {
		levels = levels[1:]
	}
	for _, level := range levels {
		add(in.Name+": "+in.Levels[level], func(x float64) float64 { return indicator(int(x) == level) - in.Shares[level] })
	}
	if len(levels) == 0 {
		add(in.Name, func(x float64) float64 { return (x/2 - in.Centre/2) / in.Scale * 2 })
	}
	if in.Gaps > 0 {
		units = append(units, inputUnit{in.Name + ": gap", func(x float64) float64 { return indicator(in.lacks(x)) - in.Gaps }})
	}
	return units
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Code gives the engine's columns for numbers, or for indices of the input's own levels.
func (in Input) Code(values []float64) (columns []engine.Column) {
	for _, unit := range in.units() {
		columns = append(columns, engine.NewInput(len(values), func(t int) float64 { return unit.code(values[t]) }))
	}
	return columns
}

// read gives the input's values in a table, with a category's as indices of its own levels. It refuses what the fit knows nothing of.
func (in Input) read(table *dataset.Table) ([]float64, error) {
	values, theirs := table.Column(in.Name), table.Levels[in.Name]
	if values == nil {
		return nil, fmt.Errorf("the fit has an input %q, but this table has no such column", in.Name)
	}
	for t, x := range values {
		switch {
		case math.IsNaN(x) && in.Gaps == 0 && in.Varies():
			return nil, fmt.Errorf("row %d has no value for the input %q, which had no gaps in the fitted table; "+
				"fill it in, or fit with that column modelled and not among --inputs", t+1, in.Name)
		case in.lacks(x):
		case in.Levels == nil && in.Scale > 0 && !(math.Abs(x/2-in.Centre/2) <= farthest*in.Scale):
			return nil, fmt.Errorf("row %d of the input %q is %g, which is too large to compute with", t+1, in.Name, x)
		case in.Levels == nil:
		case !(x >= 0 && x < float64(len(theirs))):
			return nil, fmt.Errorf("row %d of the input %q is %g, but that is a category with %d levels, counted from 0", t+1, in.Name, x, len(in.Levels))
		default:
			level := slices.Index(in.Levels, theirs[int(x)])
			if values[t] = float64(level); level < 0 || in.Shares[level] == 0 {
				return nil, fmt.Errorf("row %d has the level %.60q of the input %q, which the fitted table did not have; "+
					"give it a level that it had, or fit again with rows of this one", t+1, theirs[int(x)], in.Name)
			}
		}
	}
	return values, nil
}

// Header lists the modelled columns and then the inputs, as a fitted table has them.
func (s Schema) Header() []string {
	names := slices.Clone(s.Names)
	for _, in := range s.Inputs {
		names = append(names, in.Name)
	}
	return names
}

// Spans gives the number of units of each input.
func (s Schema) Spans() (spans []int) {
	for _, in := range s.Inputs {
		spans = append(spans, len(in.units()))
	}
	return spans
}

// InputUnits names all those units.
func (s Schema) InputUnits() (names []string) {
	for _, in := range s.Inputs {
		for _, unit := range in.units() {
			names = append(names, unit.name)
		}
	}
	return names
}

// maxInputUnits is the most units that the inputs may have together.
const maxInputUnits = 256

// learnInputs finds the coding of a table's inputs.
func learnInputs(t *dataset.Table, standardise, timed bool) (inputs []Input, err error) {
	for _, name := range t.Options.Inputs {
		if !slices.Contains(t.Columns, name) {
			return nil, fmt.Errorf("there is no column %q to take as an input", name)
		}
	}
	units, widest, most, w := 0, "", 0, newWitnesses(t, nil, timed)
	for j, name := range t.Columns {
		if !slices.Contains(t.Options.Inputs, name) {
			continue
		}
		in := newInput(w, j, standardise)
		if !in.Valid() {
			return nil, fmt.Errorf("the input %q is too large to compute with; rescale it", name)
		}
		span := len(in.units())
		if inputs, units = append(inputs, in), units+span; span > most {
			widest, most = name, span
		}
	}
	switch {
	case len(inputs) == len(t.Columns):
		return nil, fmt.Errorf("all %d columns are inputs, which leaves none to model", len(inputs))
	case units > maxInputUnits:
		return nil, fmt.Errorf("the inputs come to %d numbers and levels, of which %q has %d, and the limit is %d; take fewer, or merge rare levels", units, widest, most, maxInputUnits)
	}
	return inputs, nil
}

// putInputsLast reorders the columns of a table that is the caller's own.
func putInputsLast(t *dataset.Table, inputs []Input) {
	rows, columns := t.Dims()
	buffer := make([]float64, rows)
	for _, in := range inputs {
		from := slices.Index(t.Columns, in.Name)
		if from < 0 {
			continue
		}
		mat.Col(buffer, from, t.Values)
		for row := range rows {
			cells := t.Values.RawRowView(row)
			copy(cells[from:], cells[from+1:])
		}
		t.Values.SetCol(columns-1, buffer)
		t.Columns = append(slices.Delete(t.Columns, from, from+1), in.Name)
	}
}

// withoutLast views a table without so many of its columns.
func withoutLast(t *dataset.Table, count int) *dataset.Table {
	rows, columns := t.Dims()
	view := t.WithValues(t.Values.Slice(0, rows, 0, columns-count).(*mat.Dense))
	view.Columns = slices.Clip(t.Columns[:columns-count])
	return view
}

// encodeInputs gives the engine's form of a view's inputs.
func (s Schema) encodeInputs(v View) (columns []engine.Column, err error) {
	for _, in := range s.Inputs {
		values, err := in.read(v.Table)
		if err != nil {
			return nil, err
		}
		columns = append(columns, in.Code(values)...)
	}
	return columns, nil
}

// inputLevels gives a table that was made from a plain matrix the levels of the inputs that are categories.
func (s Schema) inputLevels(t *dataset.Table) {
	for _, in := range s.Inputs {
		if in.Levels == nil {
			continue
		}
		if t.Levels == nil {
			t.Levels = map[string][]string{}
		}
		t.Levels[in.Name] = slices.Clone(in.Levels)
	}
}
