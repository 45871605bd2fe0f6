package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/mat"
)

// A Column is one column of a table yet to be made. It has Numbers or Text.
type Column struct {
	Name    string
	Numbers []float64 // NaN is a gap
	Text    []string  // read as the cells of a CSV file are
	Label   bool      // it is a label, whatever it looks like, unless the options ask for its numbers

	settled bool // it comes from a table, and stays what it was there
}

func (c Column) rows() int { return max(len(c.Numbers), len(c.Text)) }

// FromColumns makes a table of columns of equal length, applying opts as [Load] does.
func FromColumns(columns []Column, opts Options) (*Table, error) {
	r := request{Options: opts}
	t, err := fromColumns(columns, r)
	if err != nil {
		return nil, err
	}
	return t.finish(r)
}

// fromColumns does all but the transforms.
func fromColumns(columns []Column, r request) (*Table, error) {
	names := make([]string, len(columns))
	for j, c := range columns {
		if names[j] = c.Name; c.rows() != columns[0].rows() {
			return nil, fmt.Errorf("column %q has %d rows, and the first has %d", c.Name, c.rows(), columns[0].rows())
		}
	}
	notes := makeDistinct(names)
	roles, err := r.roles(names)
	if err != nil {
		return nil, err
	}
	cells := newCellReader(r.Options)
	builders := make([]columnBuilder, len(columns))
	for j, c := range columns {
		if c.settled && c.Text != nil && roles[j] != dropped || c.Label && (roles[j] == byContent || roles[j] == labelOrNone) {
			roles[j] = asLabel
		}
		builders[j] = columnBuilder{name: names[j], role: roles[j], chosen: roles[j] == asNumbers || c.settled, cells: cells, unit: "row"}
		if err := builders[j].addColumn(c); err != nil {
			return nil, err
		}
	}
	return assemble(builders, notes)
}

// makeDistinct renames repeated names as pandas does, and says so.
func makeDistinct(names []string) (notes []string) {
	taken, copies := setOf(names), map[string]int{}
	for j, name := range names {
		if copies[name]++; copies[name] == 1 {
			continue
		}
		for k := copies[name] - 1; taken[names[j]]; k++ {
			names[j] = name + "." + strconv.Itoa(k)
		}
		taken[names[j]] = true
		notes = append(notes, fmt.Sprintf("A further column named %s is called %s here.", quote(name), quote(names[j])))
	}
	return notes
}

// settledAfter is how many numbers make a column numeric for good, so that its text need not be kept.
const settledAfter = 200

// A columnBuilder gathers one column and decides whether it is numeric.
type columnBuilder struct {
	name   string
	role   role
	chosen bool // the options asked for its numbers
	cells  *cellReader
	unit   string // what places are counted in: "line" or "row"

	rows           int
	numbers        []float64
	text           []string // up to the last cell that is not empty
	nNumbers       int
	nWords         int
	firstWord      string
	firstWordPlace int
}

func (b *columnBuilder) errorAt(place int, format string, args ...any) error {
	return fmt.Errorf("%s %d, column %s: %s", b.unit, place, quote(b.name), fmt.Sprintf(format, args...))
}

func (b *columnBuilder) addColumn(c Column) error {
	for i, text := range c.Text {
		if err := b.add(text, i+1); err != nil {
			return err
		}
	}
	if c.Numbers == nil {
		return nil
	}
	b.rows, b.numbers = len(c.Numbers), slices.Clone(c.Numbers)
	for i, v := range c.Numbers {
		switch {
		case b.role == asLabel:
			b.text = append(b.text, numberText(v))
		case b.role == dropped || b.role == labelOrNone:
		case slices.Contains(b.cells.sentinels, v):
			b.numbers[i] = math.NaN()
		case math.IsInf(v, 0):
			return b.infinite(i+1, numberText(v))
		}
	}
	return nil
}

func (b *columnBuilder) infinite(place int, text string) error {
	return b.errorAt(place, "%s is infinite and cannot be modelled; to treat it as a gap, add --missing=%s", quote(text), text)
}

func (b *columnBuilder) add(text string, place int) error {
	b.rows++
	if b.role == dropped {
		return nil
	}
	if b.role != asNumbers && text != "" {
		if !utf8.ValidString(text) {
			return b.errorAt(place, "%v", errEncoding)
		}
		b.text = append(padded(b.text, b.rows-1), strings.Clone(unescapeFormula(text)))
	}
	if b.role == asLabel {
		return nil
	}
	text = strings.TrimSpace(text)
	v, k := b.cells.read(text)
	if n := len(b.numbers); n == cap(b.numbers) {
		b.numbers = append(make([]float64, 0, 2*n), b.numbers...) // append alone would copy a long column five times over
	}
	b.numbers = append(b.numbers, v)
	switch {
	case k == gap:
	case k == word:
		if b.nWords++; b.nWords == 1 {
			b.firstWord, b.firstWordPlace = strings.Clone(text), place
		}
		if b.role == asNumbers {
			return b.strayWord()
		}
	case b.role == labelOrNone:
		if b.nNumbers++; b.nNumbers > b.nWords+settledAfter {
			b.role, b.text, b.numbers = dropped, nil, nil
		}
	case k == ambiguous:
		return b.errorAt(place, "%s could have a decimal point or a decimal comma; add --decimal . or --decimal ,", quote(text))
	case math.IsInf(v, 0):
		return b.infinite(place, text)
	default:
		if b.nNumbers++; b.nNumbers > settledAfter && b.nWords == 0 {
			b.role, b.text = asNumbers, nil
		}
	}
	return nil
}

func padded(text []string, rows int) []string {
	return append(text, make([]string, rows-len(text))...)
}

func (b *columnBuilder) strayWord() error {
	return b.errorAt(b.firstWordPlace, "%s is not a number; correct it, or add --missing %[1]s if it marks a gap, "+
		"or --labels %s if the column holds labels", quote(b.firstWord), quote(b.name))
}

// settle decides the role of a column that the options left open.
func (b *columnBuilder) settle() error {
	if b.role != byContent && b.role != labelOrNone {
		return nil
	}
	var doubt error
	if b.nWords > 0 {
		if doubt = b.doubtLabels(); doubt == nil {
			b.role = asLabel
			return nil
		}
	}
	if b.role == labelOrNone {
		b.role = dropped
		return nil
	}
	b.role = asNumbers
	return doubt
}

// doubtLabels returns an error if a column with words in it may yet be meant as numbers.
func (b *columnBuilder) doubtLabels() error {
	if b.nNumbers >= b.nWords {
		return b.strayWord()
	}
	const enough = 1000 // cells to judge by
	numbers, words, dressed := map[string]bool{}, map[string]bool{}, 0
	unit, _ := unitOf(b.firstWord)
	seen := 0
	for i, text := range b.text {
		if text = strings.TrimSpace(text); !math.IsNaN(b.numbers[i]) {
			numbers[text] = true
		} else if !gapSpellings[text] && (seen < enough || len(words) <= b.nNumbers) {
			seen++
			words[text] = true
			if u, ok := unitOf(text); ok && u == unit {
				dressed++
			}
		}
	}
	if len(numbers) >= len(words) {
		return b.strayWord()
	}
	if 2*dressed > seen {
		return b.errorAt(b.firstWordPlace, "%s and the cells below it are not plain numbers with the file's decimal mark; "+
			"remove their units or signs, or add --labels %s", quote(b.firstWord), quote(b.name))
	}
	return nil
}

var counterNames = setOf([]string{"date", "datetime", "timestamp", "year", "quarter", "month", "week", "day", "id", "index"})

// countsRows reports whether a column is named like a date or an index and holds whole numbers that rise at every row.
func (b *columnBuilder) countsRows() bool {
	const fewest = 10 // rows, so that chance does not do it
	if b.rows < fewest || !counterNames[strings.ToLower(b.name)] {
		return false
	}
	previous := math.Inf(-1)
	for _, v := range b.numbers {
		if v != math.Trunc(v) || v <= previous {
			return false
		}
		previous = v
	}
	return true
}

// assemble makes the table of the gathered columns.
func assemble(builders []columnBuilder, notes []string) (*Table, error) {
	if len(builders) == 0 || builders[0].rows == 0 {
		return nil, errNoRows
	}
	t := &Table{Notes: notes}
	var numeric [][]float64
	for j := range builders {
		b := &builders[j]
		if err := b.settle(); err != nil {
			return nil, err
		}
		if b.role == asNumbers && !b.chosen && b.countsRows() {
			b.role, b.text = asLabel, nil
			for _, v := range b.numbers {
				b.text = append(b.text, numberText(v))
			}
			t.Notes = append(t.Notes, fmt.Sprintf("Column %s counts the rows, so it is a label; to model it, name it in --columns.", quote(b.name)))
		}
		switch b.role {
		case asNumbers:
			t.Columns, numeric = append(t.Columns, b.name), append(numeric, b.numbers)
		case asLabel:
			t.Labels = append(t.Labels, Label{Name: b.name, Position: len(t.Columns) + len(t.Labels), Values: padded(b.text, b.rows)})
		}
	}
	if len(numeric) == 0 {
		return nil, errors.New("no column of numbers is left; check --separator and --decimal, and the columns chosen")
	}
	if err := checkSize(builders[0].rows, len(t.Columns)+len(t.Labels)); err != nil {
		return nil, err
	}
	t.Values = mat.NewDense(builders[0].rows, len(numeric), nil)
	for i := range builders[0].rows {
		row := t.Values.RawRowView(i)
		for j, column := range numeric {
			row[j] = column[i]
		}
	}
	return t, nil
}

// finish applies the transforms and records the options.
func (t *Table) finish(r request) (*Table, error) {
	t.Options = r.Options
	t.Options.Log, t.Options.Log1p, t.Options.Diff, t.Options.LogReturn = nil, nil, nil, nil
	if err := t.transformInPlace(r.Options); err != nil {
		return nil, err
	}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t, nil
}
