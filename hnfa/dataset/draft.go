package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// A draft is a table whose cells are being gathered.
type draft struct {
	request
	columns []columnBuilder
	notes   []string
}

func (d *draft) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

func (t *Table) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
}

// FromColumns makes a table of columns of equal length, applying opts as [Load] does.
func FromColumns(columns []Column, opts Options) (*Table, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	return fromColumns(columns, request{Options: opts}, nil)
}

func fromColumns(columns []Column, r request, notes []string) (*Table, error) {
	names := make([]string, len(columns))
	for j, c := range columns {
		if names[j] = c.Name; c.rows() != columns[0].rows() {
			return nil, fmt.Errorf("column %q has %d rows, and the first has %d", c.Name, c.rows(), columns[0].rows())
		}
	}
	d, err := newDraft(names, r, newCellReader(r.Options), "row")
	if err != nil {
		return nil, err
	}
	d.notes = slices.Concat(notes, d.notes)
	for j, c := range columns {
		if err := d.columns[j].addColumn(c); err != nil {
			return nil, err
		}
	}
	return d.table()
}

func newDraft(names []string, r request, cells *cellReader, place string) (*draft, error) {
	d := &draft{request: r, notes: makeDistinct(names)}
	for _, name := range []*string{&d.By, &d.Time} {
		if r.like != nil && !r.differences() && !r.Transpose && r.asksFor(*name) && !slices.Contains(names, *name) {
			*name = "" // new rows can do without
		}
	}
	asked := d.beforeReshaping(names)
	roles, err := asked.roles(names)
	if err != nil {
		return nil, err
	}
	chosen := setOf(slices.Concat(asked.Inputs, asked.Log, asked.Log1p, asked.Diff, asked.LogReturn, asked.done.Columns, asked.done.transformed()))
	for j, name := range names {
		b := columnBuilder{name: name, role: roles[j], chosen: roles[j] == asNumbers || chosen[name], cells: cells, place: place}
		b.code.keepText = !b.chosen && mayBeCode(name)
		if b.role == dropped && asked.differences() {
			b.role, b.hidden, b.chosen = labelOrNone, true, false
		}
		d.columns = append(d.columns, b)
	}
	return d, nil
}

// makeDistinct renames repeated names as pandas does, and says so.
func makeDistinct(names []string) (notes []string) {
	taken, copies := setOf(names), map[string]int{}
	var renamed []string
	for j, name := range names {
		if copies[name]++; copies[name] == 1 {
			continue
		}
		for k := copies[name] - 1; taken[names[j]]; k++ {
			names[j] = name + "." + strconv.Itoa(k)
		}
		taken[names[j]], renamed = true, append(renamed, names[j])
	}
	if renamed == nil {
		return nil
	}
	return []string{fmt.Sprintf("Columns whose names were taken are called %s here.", someOf(renamed))}
}

// table makes the table of the gathered columns.
func (d *draft) table() (*Table, error) {
	if len(d.columns) == 0 || d.columns[0].rows == 0 {
		return nil, errNoRows
	}
	if d.Transpose {
		return d.transpose()
	}
	if err := d.settle(); err != nil {
		return nil, err
	}
	if d.Pivot != "" {
		return d.pivot()
	}
	d.findGapCodes()
	t, err := d.assemble()
	if err != nil {
		return nil, err
	}
	if err := t.finish(d.request); err != nil {
		return nil, err
	}
	for _, b := range d.columns {
		if b.hidden {
			t.dropLabel(b.name)
		}
	}
	return t, t.Validate()
}

// settle leaves every column numeric, a label or dropped.
func (d *draft) settle() error {
	for j := range d.columns {
		b := &d.columns[j]
		if b.role == byContent && b.nWords > b.nNumbers+b.worn.doubtful && d.takenByAll(b) {
			b.role = asLabel
		}
		if err := b.settleWords(); err != nil {
			return err
		}
	}
	d.findIdentifiers()
	for j := range d.columns {
		b := &d.columns[j]
		switch b.role {
		case labelOrNone:
			b.role = dropped
		case byContent, asNumbers:
			b.role, b.text = asNumbers, nil
			if err := b.checkDress(); err != nil {
				return err
			}
		}
	}
	d.notes = append(d.notes, dressNotes(d.columns)...)
	return nil
}

// assemble puts the settled columns together, untransformed.
func (d *draft) assemble() (*Table, error) {
	t := &Table{Options: d.Options, Notes: d.notes}
	rows := d.columns[0].rows
	var numeric [][]float64
	for j := range d.columns {
		b := &d.columns[j]
		switch {
		case b.role == asLabel && d.isCategory(b):
			levels, indices := b.levels()
			put(&t.Levels, b.name, levels)
			t.Columns, numeric = append(t.Columns, b.name), append(numeric, indices)
		case b.role == asLabel:
			t.Labels = append(t.Labels, Label{Name: b.name, Position: len(t.Columns) + len(t.Labels), Values: b.texts()})
		case b.role == asNumbers:
			t.Columns, numeric = append(t.Columns, b.name), append(numeric, b.numbers)
			if unit := cmp.Or(b.worn.unit, b.unit); unit != "" {
				put(&t.Units, b.name, unit)
			}
			if b.worn.censored != nil {
				put(&t.Censored, b.name, padded(b.worn.censored, rows))
			}
		}
	}
	for _, name := range d.lacking(t.Columns) {
		if t.Columns, numeric = append(t.Columns, name), append(numeric, gaps(rows)); slices.Contains(d.Categorical, name) {
			put(&t.Levels, name, []string{})
		}
	}
	if len(numeric) == 0 {
		return nil, errors.New("no column of numbers is left; check --separator and --decimal, and the columns chosen")
	}
	if err := checkSize(rows, len(t.Columns)+len(t.Labels)); err != nil {
		return nil, err
	}
	t.Values = mat.NewDense(rows, len(numeric), nil)
	for i := range rows {
		row := t.Values.RawRowView(i)
		for j, column := range numeric {
			row[j] = column[i]
		}
	}
	return t, nil
}

func put[T any](m *map[string]T, name string, value T) {
	if *m == nil {
		*m = map[string]T{}
	}
	(*m)[name] = value
}

// finish checks the options against the columns, applies the transforms, and records it all by name.
func (t *Table) finish(r request) error {
	o := &t.Options
	o.Categorical = slices.DeleteFunc(slices.Clone(t.Columns), func(name string) bool { return !t.isCategorical(name) })
	o.Categorical = append([]string(nil), o.Categorical...)
	var err error
	if o.Real, err = t.numericNames(o.Real, "--real"); err != nil {
		return err
	}
	t.settleDates()
	if asked := r.Dates; asked != "" && asked != o.Dates && r.like == nil && asked != r.done.Dates {
		return fmt.Errorf("--dates %s does not fit the dates in the table, which can only be %s", asked, o.Dates)
	}
	if line, err := t.chronology(); err == nil {
		t.noteRedated(line)
	} else if o.Time != "" && r.like == nil {
		return fmt.Errorf("--time: %w", err)
	}
	o.Log, o.Log1p, o.Diff, o.LogReturn = t.among(r.done.Log), t.among(r.done.Log1p), t.among(r.done.Diff), t.among(r.done.LogReturn)
	return t.transformInPlace(r.Options)
}

// among returns those of the names that are in Columns.
func (t *Table) among(names []string) []string {
	var kept []string
	columns := setOf(t.Columns)
	for _, name := range names {
		if columns[name] {
			kept = append(kept, name)
		}
	}
	return kept
}

// numericNames checks an option's list of numeric columns, and spells out All.
func (t *Table) numericNames(names []string, flag string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	numeric := slices.DeleteFunc(slices.Clone(t.Columns), t.isCategorical)
	present := setOf(numeric)
	if slices.Contains(names, All) && !present[All] {
		return numeric, nil
	}
	for _, name := range names {
		if !present[name] {
			return nil, fmt.Errorf("%s %q, but there is no such numeric column; there are %s", flag, name, someOf(numeric))
		}
	}
	return names, nil
}

func (t *Table) dropLabel(name string) {
	if k := slices.IndexFunc(t.Labels, func(l Label) bool { return l.Name == name }); k >= 0 {
		for t.Labels = slices.Delete(t.Labels, k, k+1); k < len(t.Labels); k++ {
			t.Labels[k].Position--
		}
	}
}
