package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// nameJoint stands between the parts of a name that comes from several cells.
const nameJoint = "_"

// beforeReshaping returns what is asked of the file's own columns, which have these names.
// A list of columns may name those as well as the columns that --pivot and --transpose make.
func (r request) beforeReshaping(names []string) request {
	present := setOf(names)
	here := func(list []string) []string {
		return slices.DeleteFunc(slices.Clone(list), func(name string) bool { return !present[name] })
	}
	switch {
	case r.Transpose:
		return request{Options: Options{Drop: here(r.Drop), Labels: names}}
	case r.Pivot != "":
		return request{Options: Options{Pivot: r.Pivot, By: r.By, Time: r.Time, Columns: here(r.Columns), Drop: here(r.Drop), Labels: here(r.Labels)}}
	}
	return r
}

// reshaped makes the table of the columns that came of the draft's own.
func (d *draft) reshaped(columns []Column, r request) (*Table, error) {
	used := map[string]bool{}
	for _, b := range d.columns {
		used[b.name] = true
	}
	for _, list := range []*[]string{&r.Columns, &r.Drop, &r.Labels} {
		*list = slices.DeleteFunc(slices.Clone(*list), func(name string) bool { return used[name] })
	}
	if r.like != nil && r.Pivot == "" {
		r.Columns, r.Drop, r.Labels = nil, nil, nil
	}
	t, err := fromColumns(columns, r, d.notes)
	if err != nil {
		return nil, err
	}
	o := &t.Options
	o.Transpose, o.Pivot, o.Decimal, o.Columns, o.Drop, o.Labels = d.Transpose, d.Pivot, d.Decimal, d.Columns, d.Drop, d.Labels
	return t, nil
}

// transpose makes a column of each row. They are named from a column of text, and the old names label the new rows.
func (d *draft) transpose() (*Table, error) {
	rows := d.columns[0].rows
	if rows >= MaxColumns {
		return nil, fmt.Errorf("--transpose would make %d columns; the limit is %d", rows+1, MaxColumns)
	}
	var values, texts []Label
	for j := range d.columns {
		b := &d.columns[j]
		if b.role == dropped {
			continue
		}
		l := Label{Name: b.name, Values: b.texts()}
		if j == 0 && (b.name == "" || mayBeCode(b.name)) || slices.Contains(d.Labels, b.name) ||
			most(l.sample(), func(text string) bool { return kindOf(text) == word }) && !most(l.Values, isNumberOrBlank) {
			texts = append(texts, l)
		} else {
			values = append(values, l)
		}
	}
	columns := make([]Column, 1+rows)
	columns[0].Label = true
	for _, l := range values {
		columns[0].Text = append(columns[0].Text, l.Name)
		for i, text := range l.Values {
			columns[1+i].Text = append(columns[1+i].Text, text)
		}
	}
	names := make([]string, rows)
	if len(texts) > 0 {
		k := max(0, slices.IndexFunc(texts, func(l Label) bool { return len(setOf(l.Values)) == rows }))
		names, columns[0].Name = texts[k].Values, texts[k].Name
		if texts = slices.Delete(texts, k, k+1); len(texts) > 0 {
			d.note("Column %s names the new columns; the text in %s was left out.", quote(columns[0].Name), someOf(labelNames(texts)))
		}
	}
	// The corner names the old rows, as "gene" does, unless it names the header, as "Date" does.
	if corner := columns[0].Name; !namesTime(corner) && partNamed(corner) != yearPart && !d.asksFor(corner) {
		columns[0].Name = ""
	}
	for i, name := range names {
		columns[1+i].Name = cmp.Or(strings.TrimSpace(name), defaultName(i))
	}
	r := d.request
	if r.Transpose = false; d.columns[0].cells.decimal != 0 {
		r.Decimal = string(d.columns[0].cells.decimal)
	}
	return d.reshaped(columns, r)
}

func isNumberOrBlank(text string) bool { return kindOf(strings.TrimSpace(text)) != word }

// asksFor reports whether the options give a column a part to play.
func (o Options) asksFor(name string) bool {
	return name != "" && (name == o.Pivot || name == o.By || name == o.Time && name != timeRows && name != timeNone)
}

func labelNames(labels []Label) []string {
	names := make([]string, len(labels))
	for k, l := range labels {
		names[k] = l.Name
	}
	return names
}

// pivot spreads a long table: each numeric column becomes one for each value of the pivot.
func (d *draft) pivot() (*Table, error) {
	var labels []Label
	var numeric []*columnBuilder
	var pivot Label
	leading := 0 // labels to the left of the numbers
	for j := range d.columns {
		switch b := &d.columns[j]; {
		case b.name == d.Pivot:
			pivot = Label{Name: b.name, Values: b.texts()}
		case b.role == asLabel:
			if labels = append(labels, Label{Name: b.name, Values: b.texts()}); numeric == nil {
				leading++
			}
		case b.role == asNumbers:
			numeric = append(numeric, b)
		}
	}
	if numeric == nil {
		return nil, errors.New("--pivot finds no column of numbers to spread")
	}
	columnOf, nColumns := group(make([]int, len(pivot.Values)), pivot.Values)
	rowOf, nRows, err := d.pivotRows(labels, leading, pivot, columnOf)
	if err != nil {
		return nil, err
	}
	if err := checkSize(nRows, nColumns*len(numeric)+len(labels)); err != nil {
		return nil, fmt.Errorf("--pivot %s: %w", quote(d.Pivot), err)
	}
	var columns []Column
	var left []string
	for _, l := range labels {
		if _, n := group(rowOf, l.Values); n > nRows {
			left = append(left, l.Name)
			continue
		}
		c := Column{Name: l.Name, Text: make([]string, nRows), Label: true}
		for i, row := range rowOf {
			c.Text[row] = l.Values[i]
		}
		columns = append(columns, c)
	}
	if left != nil {
		d.note("The labels %s differ within a row of the spread table, and were left out.", someOf(left))
	}
	r := d.request
	r.Pivot = ""
	for _, b := range numeric {
		spread, err := b.spread(pivot, rowOf, nRows, columnOf, len(numeric) > 1)
		if err != nil {
			return nil, err
		}
		columns = append(columns, spread...)
		for _, list := range []*[]string{&r.Log, &r.Log1p, &r.Diff, &r.LogReturn, &r.Real, &r.Inputs} {
			if k := slices.Index(*list, b.name); k >= 0 {
				*list = slices.Delete(slices.Clone(*list), k, k+1)
				for _, c := range spread {
					*list = append(*list, c.Name)
				}
			}
		}
	}
	return d.reshaped(columns, r)
}

// pivotRows gives each row of a long table its row in the wide one. Rows go together if they agree in their dates and in
// the leading labels, and in further labels as far as that is needed. A label that follows from the pivot, or never repeats, has no say.
func (d *draft) pivotRows(labels []Label, leading int, pivot Label, columnOf []int) (rowOf []int, nRows int, err error) {
	rows, nColumns := len(columnOf), slices.Max(columnOf)+1
	var dating []string
	if k := slices.IndexFunc(labels, Label.looksDated); k >= 0 {
		dating = labelNames(append(finer(labels[k], labels), labels[k]))
	}
	var keys, further []Label
	for k, l := range labels {
		_, withPivot := group(columnOf, l.Values)
		switch {
		case slices.Contains(dating, l.Name) || d.asksFor(l.Name):
			keys = append(keys, l)
		case nColumns > 1 && (withPivot == nColumns || len(setOf(l.Values)) == rows):
		case k < leading:
			keys = append(keys, l)
		default:
			further = append(further, l)
		}
	}
	rowOf, nRows = make([]int, rows), 1
	for _, l := range keys {
		rowOf, nRows = group(rowOf, l.Values)
	}
	for {
		cellOf, nCells := group(rowOf, pivot.Values)
		if nCells == rows {
			return rowOf, nRows, nil
		}
		if len(further) == 0 {
			second := 0
			for cellOf[second] == second {
				second++
			}
			return nil, 0, fmt.Errorf("--pivot: rows %d and %d both have %s in column %s, and no label tells them apart; "+
				"remove one, or name in --labels the column that does", cellOf[second]+1, second+1, quote(pivot.Values[second]), quote(pivot.Name))
		}
		rowOf, nRows = group(rowOf, further[0].Values)
		further = further[1:]
	}
}

// spread returns the columns that one numeric column of a long table becomes.
func (b *columnBuilder) spread(pivot Label, rowOf []int, nRows int, columnOf []int, prefixed bool) ([]Column, error) {
	var columns []Column
	for i, v := range b.numbers {
		if columnOf[i] == len(columns) {
			columns = append(columns, Column{Name: strings.TrimSpace(pivot.Values[i]), Numbers: gaps(nRows), unit: cmp.Or(b.worn.unit, b.unit), settled: b.settled, spread: true})
		}
		c := &columns[columnOf[i]]
		if c.Name == "" && isValue(v) {
			return nil, fmt.Errorf("--pivot: row %d has a value, but nothing in column %s", i+1, quote(pivot.Name))
		}
		if c.Numbers[rowOf[i]] = v; i < len(b.worn.censored) && b.worn.censored[i] != 0 {
			c.censored = padded(c.censored, nRows)
			c.censored[rowOf[i]] = b.worn.censored[i]
		}
	}
	columns = slices.DeleteFunc(columns, func(c Column) bool { return c.Name == "" })
	for k := 0; prefixed && k < len(columns); k++ {
		columns[k].Name = b.name + nameJoint + columns[k].Name
	}
	return columns, nil
}
