package dataset

import "gonum.org/v1/gonum/mat"

// Pick returns a table of the listed rows and numeric columns, counted from 0, with all the labels. Neither list may be empty.
func (t *Table) Pick(rows, columns []int) *Table {
	p := t.WithValues(mat.NewDense(len(rows), len(columns), nil))
	p.Columns, p.Labels = picked(t.Columns, columns), nil
	p.Units, p.Levels, p.Censored, p.Untransformed = map[string]string{}, map[string][]string{}, map[string][]int8{}, map[string][]float64{}
	for k, row := range rows {
		p.Values.SetRow(k, picked(t.Values.RawRowView(row), columns))
	}
	for position, label := range t.Labels {
		if len(columns) < len(t.Columns) {
			label.Position = position
		}
		label.Values = picked(label.Values, rows)
		p.Labels = append(p.Labels, label)
	}
	for _, name := range p.Columns {
		if unit, ok := t.Units[name]; ok {
			p.Units[name] = unit
		}
		if levels, ok := t.Levels[name]; ok {
			p.Levels[name] = levels
		}
		if marks, ok := t.Censored[name]; ok {
			p.Censored[name] = picked(marks, rows)
		}
		if values, ok := t.Untransformed[name]; ok {
			p.Untransformed[name] = picked(values, rows)
		}
	}
	return p
}

func picked[T any](all []T, places []int) []T {
	some := make([]T, len(places))
	for k, place := range places {
		some[k] = all[place]
	}
	return some
}
