// Package coding is the way from a file's values to what the engine sees, and back.
//
//	x, in the file → v = ln x, ln(1 + x) or x, in a table → z, in a bin or a window, in the engine
//
// For a plain real column z = (v − centre)/scale. Any other number climbs a [Ladder], and a category is several yes/no values.
// [Schema.Match] takes the first step for whatever has not taken it, and [Schema.Encode] the second.
// Answers take both back. Differences stay differences.
package coding

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// A Schema ties a table's columns to the units of the engine's data layer. Those are the columns
// that vary, in their order, and then the further questions of categories.
type Schema struct {
	Names   []string
	Coding  []Column
	Inputs  []Input // the columns that are conditioned on, which are not among the Names
	Loading dataset.Options
}

// Learn finds the schema of a valid table, and returns a copy of the table under it.
// Columns that are not standardised keep their own scale, and so are real. If timed is set, the rows are in order of time even without dates.
func Learn(t *dataset.Table, standardise, timed bool) (Schema, View, error) {
	inputs, err := learnInputs(t, standardise, timed)
	if err != nil {
		return Schema{}, View{}, err
	}
	t = own(t)
	putInputsLast(t, inputs)
	s := learn(t, inputs, standardise, timed)
	for j, c := range s.Coding {
		if len(c.Order) > MaxLevels {
			return s, View{}, fmt.Errorf("column %q has %d levels, and a category may have %d; keep it as a label, or merge its rare levels", s.Names[j], len(c.Order), MaxLevels)
		}
		if !c.Valid() {
			return s, View{}, fmt.Errorf("column %q varies too little to compute with; rescale it", s.Names[j])
		}
	}
	if len(s.Varying()) == 0 {
		return s, View{}, errors.New("there is nothing to learn: no column has two different values")
	}
	v, err := s.Fitted(t)
	return s, v, err
}

// learn takes a table whose last columns are the inputs.
func learn(t *dataset.Table, inputs []Input, standardise, timed bool) Schema {
	var given []engine.Column
	for _, in := range inputs {
		given = append(given, in.Code(t.Column(in.Name))...)
	}
	t = withoutLast(t, len(inputs))
	rows, _ := t.Dims()
	w := newWitnesses(t, given, timed)
	buffer, choices := make([]float64, rows), make([]choice, len(t.Columns))
	for j := range t.Columns {
		choices[j] = chooseFor(w, j, buffer, standardise)
	}
	columns := settle(choices, t.Values, given)
	orderQuestions(columns, t.Values, given)
	return Schema{Names: t.Columns, Coding: columns, Inputs: inputs, Loading: t.Options}
}

// chooseFor finds the codings that a column of the witnesses' table allows. It works in a buffer as long as that.
func chooseFor(w *witnesses, j int, cells []float64, standardise bool) choice {
	t, name := w.table, w.table.Columns[j]
	count := func(but []Span) *marginal { return newMarginal(without(but, t, j, cells), t.Censored[name]) }
	m := count(nil)
	c := realColumn(m, standardise)
	if c.Levels = t.Levels[name]; c.Levels != nil && c.Varies {
		c.setCategory(m)
	}
	if !c.Varies || c.Kind == Category || !standardise || slices.Contains(t.Options.Real, name) || !c.Valid() {
		return choice{plain: c}
	}
	apart, strays := w.sift(j, m, c.Step)
	if strays != nil {
		m = count(strays)
		c = realColumn(m, standardise)
		c.Strays = strays
	}
	ownUnits := t.Options.Scale(name) == dataset.Linear && !t.Differenced(j)
	ch := m.choose(c, ownUnits)
	if shaped := ch.warped != nil || ch.plain.laddered() && ch.plain.Kind != Binary; shaped && w.clock() != nil {
		ch = ch.inTime(c, without(strays, t, j, cells), w.clock())
	}
	lonePile := slices.IndexFunc(apart, func(s Span) bool { return ch.warped != nil && s.Least == s.Most && !m.rare(s) && !w.vouch(j, s) })
	switch {
	case ch.warped == nil || apart == nil:
	case lonePile >= 0: // on a straight scale only a tail could reach it, and too seldom
		ch = choice{plain: *ch.warped}
		ch.plain.Ladder.leap(apart[lonePile].Least)
	case count(apart).choose(c, ownUnits).warped == nil: // a few far cells make no shape
		ch.warped = nil
	}
	if !ch.plain.Valid() { // its values are too near one another for a ladder
		ch.plain = c
	}
	return ch
}

// Describe says in a few words what kind each of a valid table's columns would be in a fit.
// Of a long table it reads only some rows, so that looking at one stays quick.
func Describe(t *dataset.Table) []string {
	const most = 10_000
	if rows, columns := t.Dims(); rows > most {
		t = t.Pick(engine.Spaced(rows, most), engine.Spaced(columns, columns))
	}
	words := learn(t, nil, true, false).Describe()
	for j, name := range t.Columns {
		if slices.Contains(t.Options.Inputs, name) {
			words[j] = "input"
		}
	}
	return words
}

// Describe says in a few words what kind each column is.
func (s Schema) Describe() []string {
	words := make([]string, len(s.Names))
	for j, c := range s.Coding {
		words[j] = c.describe(s.Loading.Scale(s.Names[j]).ToFile)
	}
	return words
}

// Varying lists the column of each of the data layer's units.
func (s Schema) Varying() []int {
	var first, further []int
	for j, c := range s.Coding {
		if c.Varies {
			first, further = append(first, j), append(further, slices.Repeat([]int{j}, c.Units()-1)...)
		}
	}
	return append(first, further...)
}

// NamesOf names the columns of some of the data layer's units, each once.
func (s Schema) NamesOf(units []int) (names []string) {
	columns := s.Varying()
	for _, i := range units {
		if name := s.Names[columns[i]]; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Unit gives the data layer's first unit for a column, or -1 if it does not vary.
func (s Schema) Unit(column int) int { return slices.Index(s.Varying(), column) }

// Units lists the data layer's units for each column.
func (s Schema) Units() [][]int {
	units := make([][]int, len(s.Coding))
	for i, j := range s.Varying() {
		units[j] = append(units[j], i)
	}
	return units
}

// Shown gives the data layer as users see it: every column in its place, and then the further questions of categories.
// It returns their names and columns, and the place among them of each of the engine's units.
func (s Schema) Shown() (names []string, columns, places []int) {
	names, places = slices.Clone(s.Names), s.Varying()
	for j := range names {
		columns = append(columns, j)
	}
	for j, units := range s.Units() {
		for question, i := range units {
			if c := s.Coding[j]; c.Kind == Category {
				name := s.Names[j] + ": " + c.Levels[c.Order[question]]
				if question == 0 {
					names[j] = name
					continue
				}
				names, columns, places[i] = append(names, name), append(columns, j), len(names)
			}
		}
	}
	return names, columns, places
}

// farthest is how many standard deviations from the training mean a cell may lie. Its square must stay far from overflow.
const farthest = 1e50

// Encode gives the engine's form of a view's varying columns, and then of its inputs.
func (s Schema) Encode(v View) ([]engine.Column, error) {
	data := make([]engine.Column, len(s.Varying()))
	var err error
	for j, units := range s.Units() {
		cellAt := s.cells(v, j)
		for question, i := range units {
			data[i] = engine.NewColumn(v.Rows, func(t int) engine.Cell {
				cell, _ := cellAt(t, question)
				if err == nil && !(math.Abs(cell.Value) <= farthest && finite(cell.Width)) {
					err = fmt.Errorf("row %d of column %q is %g, which is too large to compute with", t+1, s.Names[j], v.At(t, v.Places[j]))
				}
				return cell
			})
		}
	}
	inputs, inputsErr := s.encodeInputs(v)
	return append(data, inputs...), cmp.Or(err, inputsErr)
}

// cells gives the function that codes a view's column, as [Column.cell] does.
func (s Schema) cells(v View, column int) func(row, question int) (cell engine.Cell, miss float64) {
	c, place, censored := s.Coding[column], v.Places[column], v.Censored[s.Names[column]]
	return func(t, question int) (engine.Cell, float64) {
		switch x := v.At(t, place); {
		case math.IsNaN(x):
			return engine.Cell{}, 0
		case !c.Varies:
			return engine.Cell{}, math.Abs(x - c.Centre)
		case c.Kind == Category:
			return c.answer(x, question)
		case censored != nil:
			return c.cell(x, censored[t])
		default:
			return c.cell(x, 0)
		}
	}
}

// Recorder turns a row's latent values into the cells that its table would have.
func (s Schema) Recorder() predict.Recorder {
	columns, units := s.Varying(), s.Units()
	record := func(unit int, latent func(unit int) float64) (cell engine.Cell) {
		switch c, own := s.Coding[columns[unit]], units[columns[unit]]; {
		case c.Kind == Category:
			cell, _ = c.answer(c.level(func(question int) float64 { return latent(own[question]) }), slices.Index(own, unit))
		case c.laddered():
			cell, _ = c.cell(c.Decode(latent(unit)), 0)
		default:
			cell = engine.Bin(latent(unit), c.Step/c.Scale)
		}
		return cell
	}
	return predict.Recorder{Columns: columns, Cell: record}
}

// LogScales gives what turns a row's cost for the coded cells into one for the table's own,
// and the number of its cells that count. A window is a probability on either scale.
func (s Schema) LogScales(data []engine.Column, rows int) (offsets []float64, seen []int) {
	offsets, seen = make([]float64, rows), make([]int, rows)
	for j, units := range s.Units() {
		if len(units) == 0 {
			continue
		}
		c, column := s.Coding[j], data[units[0]]
		logScale := math.Log(c.Scale)
		for t := range rows {
			if !column.Seen(t) {
				continue
			}
			seen[t]++
			if !c.laddered() && !column.Windowed() {
				offsets[t] += logScale
			} else if cell := column.Cell(t); !cell.Windowed() {
				offsets[t] += math.Log(cmp.Or(c.slope(cell.Value), c.Scale))
			}
		}
	}
	return offsets, seen
}

// LogNovelties gives, for each of a view's rows, the log probability of its values that their columns have no room for:
// a level that the fit never saw, a number beyond a bound, a stray, or a constant that has moved.
func (s Schema) LogNovelties(v View) []float64 {
	sums := make([]float64, v.Rows)
	for j, c := range s.Coding {
		if math.IsNaN(c.Centre) || c.Varies && c.Kind == Real && !c.laddered() && c.Strays == nil {
			continue
		}
		cellAt := s.cells(v, j)
		for t := range sums {
			_, miss := cellAt(t, 0)
			sums[t] += c.logNovelty(miss)
		}
	}
	return sums
}
