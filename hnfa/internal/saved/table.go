package saved

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// TableOf returns the saved form of a valid table, whose numbers it may share.
func TableOf(t *dataset.Table) *Table {
	values := t.Values.RawMatrix()
	if values.Stride != values.Cols {
		values = mat.DenseCopyOf(t.Values).RawMatrix()
	}
	s := &Table{Values: Matrix{Columns: values.Cols, Values: values.Data[:values.Rows*values.Cols]}, Loading: t.Options, Notes: t.Notes}
	for _, name := range t.Columns {
		s.Columns = append(s.Columns, TableColumn{
			Name: name, Unit: t.Units[name], Levels: t.Levels[name],
			Censored: VectorOf(t.Censored[name]), Untransformed: VectorOf(t.Untransformed[name]),
		})
	}
	for _, label := range t.Labels {
		l := LabelOf(label.Name, label.Position+1, label.Values)
		l.Unit = t.Units[label.Name]
		s.Labels = append(s.Labels, l)
	}
	return s
}

// LabelOf returns the saved form of a column of text.
func LabelOf(name string, position int, values []string) Label {
	var text []byte
	ends := make([]int64, len(values))
	for t, value := range values {
		text = append(text, value...)
		ends[t] = int64(len(text))
	}
	return Label{Name: name, Position: position, Text: VectorOf(text), Ends: VectorOf(ends)}
}

// Restore returns the table, which is valid.
func (s *Table) Restore() (*dataset.Table, error) {
	if s.Values.IsZero() {
		return nil, Damaged(errors.New("its table has no values"))
	}
	t := &dataset.Table{Values: s.Values.dense(), Options: s.Loading, Notes: s.Notes}
	for _, c := range s.Columns {
		t.Columns = append(t.Columns, c.Name)
		put(&t.Units, c.Name, c.Unit, c.Unit != "")
		put(&t.Levels, c.Name, c.Levels, c.Levels != nil)
		put(&t.Censored, c.Name, c.Censored.Values, !c.Censored.IsZero())
		put(&t.Untransformed, c.Name, c.Untransformed.Values, !c.Untransformed.IsZero())
	}
	for _, l := range s.Labels {
		text, start, values := string(l.Text.Values), int64(0), make([]string, len(l.Ends.Values))
		for row, end := range l.Ends.Values {
			if end < start || end > int64(len(text)) {
				return nil, Damaged(errors.New("a label lies outside its text"))
			}
			values[row], start = text[start:end], end
		}
		t.Labels = append(t.Labels, dataset.Label{Name: l.Name, Position: l.Position - 1, Values: values})
		put(&t.Units, l.Name, l.Unit, l.Unit != "")
	}
	if err := t.Validate(); err != nil {
		return nil, Damaged(err)
	}
	return t, nil
}

// put sets a value that was given, in a map that stays nil while it has none.
func put[V any](m *map[string]V, name string, value V, given bool) {
	if !given {
		return
	}
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[name] = value
}
