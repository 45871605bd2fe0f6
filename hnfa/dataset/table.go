// Package dataset reads and writes tables: numeric columns with gaps, and the
// date or text columns that label their rows.
//
// [Load] takes delimited text as people and spreadsheets save it. It reads a
// file one way or refuses it with the line, the column and the cause; where a
// file could be read two ways, [Options] says which is meant.
// Importing package formats, below this one, adds xlsx, Parquet and npy.
package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// Limits on what is loaded.
const (
	MaxBytes   = 8 << 30     // of a file, after decompression
	MaxColumns = 20_000      // numeric and label columns together
	MaxCells   = 200_000_000 // rows × columns
)

// A Table is a matrix with one observation a row and named columns.
// It implements [mat.Matrix].
type Table struct {
	Columns []string   // names of the numeric columns
	Values  *mat.Dense // rows × numeric columns; NaN is a gap, and no cell is infinite
	Labels  []Label    // date and text columns, in order of Position
	Options Options    // how the table was loaded
	Notes   []string   // what the reader decided for itself, such as lines that it skipped

	// The maps below go by a column's name, and leave out the columns that they say nothing of.

	// Units are those of the file's values, such as "m/s" or "%", before any transform.
	Units map[string]string
	// Levels are the texts of a categorical column, sorted, and as numbers if they are codes.
	// Such a column stands in Columns, and its Values are indices into its levels.
	Levels map[string][]string
	// Censored has, one a row, −1 for a cell written <v, +1 for >v and 0 for any other. Values holds v.
	Censored map[string][]int8
	// Untransformed holds the logged and differenced columns as they came, by name: exp(log(x)) is not always x, and steps know no level.
	Untransformed map[string][]float64
}

// New returns a table that shares values. Nil columns are named x1, x2, ...
func New(columns []string, values *mat.Dense) (*Table, error) {
	if columns == nil && values != nil {
		_, n := values.Dims()
		columns = make([]string, n)
		for j := range columns {
			columns[j] = defaultName(j)
		}
	}
	t := &Table{Columns: columns, Values: values}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t, nil
}

func defaultName(column int) string { return "x" + strconv.Itoa(column+1) }

// Validate reports whether the table's fields agree with each other.
func (t *Table) Validate() error {
	if t == nil || t.Values == nil || t.Values.IsEmpty() {
		return errors.New("the table has no values")
	}
	rows, columns := t.Dims()
	if len(t.Columns) != columns {
		return fmt.Errorf("the table has %d columns but %d column names", columns, len(t.Columns))
	}
	if err := checkSize(rows, columns+len(t.Labels)); err != nil {
		return err
	}
	seen := make(map[string]bool, columns)
	for _, name := range t.Columns {
		if seen[name] {
			return fmt.Errorf("two columns are named %q", name)
		}
		seen[name] = true
	}
	previous := -1
	for _, l := range t.Labels {
		if len(l.Values) != rows {
			return fmt.Errorf("label column %q has %d rows, and the table %d", l.Name, len(l.Values), rows)
		}
		if l.Position <= previous || l.Position >= columns+len(t.Labels) {
			return fmt.Errorf("label column %q has position %d; positions must increase and lie within the table", l.Name, l.Position)
		}
		previous = l.Position
	}
	for i := range rows {
		for j, v := range t.Values.RawRowView(i) {
			if math.IsInf(v, 0) {
				return fmt.Errorf("row %d, column %q is infinite; write a gap as NaN", i+1, t.Columns[j])
			}
		}
	}
	return t.validateCells()
}

func checkSize(rows, columns int) error {
	if columns > MaxColumns {
		return fmt.Errorf("the table has %d columns; the limit is %d", columns, MaxColumns)
	}
	if columns > 0 && rows > MaxCells/columns {
		return fmt.Errorf("%d rows of %d columns exceed the limit of %d cells", rows, columns, MaxCells)
	}
	return nil
}

// Dims returns the numbers of rows and of numeric columns.
func (t *Table) Dims() (rows, columns int) { return t.Values.Dims() }

// At returns the value in row i of numeric column j, or NaN for a gap.
func (t *Table) At(i, j int) float64 { return t.Values.At(i, j) }

// T returns the transpose of the values.
func (t *Table) T() mat.Matrix { return t.Values.T() }

// WithValues returns a table of v, which has t's shape, under t's names, labels and options.
func (t *Table) WithValues(v *mat.Dense) *Table {
	u := *t
	u.Values = v
	return &u
}

// Column returns a copy of the named numeric column, or nil if there is none.
func (t *Table) Column(name string) []float64 {
	j := slices.Index(t.Columns, name)
	if j < 0 {
		return nil
	}
	return mat.Col(nil, j, t.Values)
}

// Label returns the named label column.
func (t *Table) Label(name string) (Label, bool) {
	i := slices.IndexFunc(t.Labels, func(l Label) bool { return l.Name == name })
	if i < 0 {
		return Label{}, false
	}
	return t.Labels[i], true
}

// Gaps returns the number of gaps in each numeric column.
func (t *Table) Gaps() []int {
	rows, columns := t.Dims()
	gaps := make([]int, columns)
	for i := range rows {
		for j, v := range t.Values.RawRowView(i) {
			if math.IsNaN(v) {
				gaps[j]++
			}
		}
	}
	return gaps
}
