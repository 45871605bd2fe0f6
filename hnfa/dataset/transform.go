package dataset

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// transformInPlace applies the transforms that opts asks for, and records them by name in t.Options.
func (t *Table) transformInPlace(opts Options) (err error) {
	for _, option := range []struct {
		flag  string
		names *[]string
	}{{"--log", &opts.Log}, {"--log1p", &opts.Log1p}, {"--diff", &opts.Diff}, {"--log-return", &opts.LogReturn}} {
		if *option.names, err = t.numericNames(*option.names, option.flag); err != nil {
			return err
		}
	}
	var series [][]int
	for j, name := range t.Columns {
		want, have := opts.transform(name), t.Options.transform(name)
		switch {
		case want == (transform{}) || want == have:
			continue
		case have != (transform{}):
			return fmt.Errorf("column %q was transformed in another way when it was loaded; load it again from its file", name)
		case want.scale == Log && slices.Contains(opts.Log1p, name):
			return fmt.Errorf("column %q cannot take both --log1p and a plain logarithm", name)
		case want.diff && t.Censored[name] != nil:
			return fmt.Errorf("column %q has censored cells, such as <0.5, which have no differences; make them gaps with --missing", name)
		case want.diff && series == nil:
			if series, err = t.seriesToDifference(); err != nil {
				return err
			}
		}
		values := mat.Col(nil, j, t.Values)
		put(&t.Untransformed, name, slices.Clone(values))
		if err := want.scale.fromFile(name, values); err != nil {
			return err
		}
		if want.diff {
			difference(values, series)
		}
		t.Values.SetCol(j, values)
		t.Options.record(name, want)
	}
	return nil
}

// seriesToDifference returns the rows of each series in order of time, and tells of what is not as the file has it.
func (t *Table) seriesToDifference() ([][]int, error) {
	line, err := t.chronology()
	if err != nil {
		return nil, fmt.Errorf("differences follow the dates, but %w (--time rows takes the rows as they stand)", err)
	}
	if slices.ContainsFunc(line.Series, func(rows []int) bool { return !slices.IsSorted(rows) }) {
		t.note("The rows are not oldest first, so differences follow column %s.", quote(line.Label))
	}
	k := slices.IndexFunc(t.Labels, func(l Label) bool { return namesTime(l.Name) })
	if k >= 0 && !line.known() && t.Options.Time == "" {
		t.note("Column %s was not understood as dates, so differences take the rows as they stand, oldest first.", quote(t.Labels[k].Name))
	}
	for j, name := range t.Columns {
		if !line.known() && t.Options.Time == "" && (namesTime(name) || partNamed(name) == yearPart) && falls(mat.Col(nil, j, t.Values)) {
			return nil, fmt.Errorf("column %s falls from row to row; if it is the time, add --time %[1]s, and if not, --time rows", quote(name))
		}
	}
	return line.Series, nil
}

func falls(values []float64) bool {
	slices.Reverse(values)
	return len(values) >= 3 && slices.IsSorted(values) && allDifferent(values)
}

// fromFile puts a column's values on the scale.
func (s Scale) fromFile(name string, values []float64) error {
	for i, v := range values {
		switch {
		case s == Log && v == 0:
			return fmt.Errorf("row %d, column %q: 0 has no logarithm; use --log1p for counts, or add --missing=0 if it marks a gap", i+1, name)
		case s == Log && v < 0, s == Log1p && v <= -1:
			return fmt.Errorf("row %d, column %q: %v has no logarithm; if it marks a gap, add --missing=%[3]v", i+1, name, v)
		}
		values[i] = s.FromFile(v)
	}
	return nil
}

// difference takes from each value the last one before it in its series.
func difference(values []float64, series [][]int) {
	for _, rows := range series {
		previous := math.NaN()
		for _, i := range rows {
			if v := values[i]; isValue(v) {
				values[i], previous = v-previous, v
			}
		}
	}
}

// record is the inverse of transform.
func (o *Options) record(name string, how transform) {
	switch {
	case how.scale == Log && how.diff:
		o.LogReturn = append(o.LogReturn, name)
		return
	case how.scale == Log:
		o.Log = append(o.Log, name)
	case how.scale == Log1p:
		o.Log1p = append(o.Log1p, name)
	}
	if how.diff {
		o.Diff = append(o.Diff, name)
	}
}

// Unlogged returns the table with its logged columns back in the file's units.
// Cells that have not changed since loading are exactly as they came.
func (t *Table) Unlogged() *Table {
	if len(t.Options.Log)+len(t.Options.Log1p) == 0 {
		return t
	}
	u := t.WithValues(mat.DenseCopyOf(t.Values))
	u.Options, u.Untransformed = t.Options.Unlogged(), maps.Clone(t.Untransformed)
	rows, _ := t.Dims()
	for j, name := range t.Columns {
		scale := t.Options.Scale(name)
		if scale == Linear {
			continue
		}
		before := t.Untransformed[name]
		delete(u.Untransformed, name)
		for i := range rows {
			if v := t.At(i, j); i < len(before) && scale.FromFile(before[i]) == v {
				u.Values.Set(i, j, before[i])
			} else {
				u.Values.Set(i, j, scale.ToFile(v))
			}
		}
	}
	return u
}
