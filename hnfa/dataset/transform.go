package dataset

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// transformInPlace applies the transforms that opts asks for, and records them by name in t.Options.
func (t *Table) transformInPlace(opts Options) error {
	for _, names := range []*[]string{&opts.Log, &opts.Log1p, &opts.Diff, &opts.LogReturn} {
		if slices.Contains(*names, All) && !slices.Contains(t.Columns, All) {
			*names = t.Columns
		}
		for _, name := range *names {
			if !slices.Contains(t.Columns, name) {
				return fmt.Errorf("there is no numeric column %q to transform; there are %s", name, someOf(t.Columns))
			}
		}
	}
	for j, name := range t.Columns {
		want, have := opts.transform(name), t.Options.transform(name)
		if want == (transform{}) || want == have {
			continue
		}
		if have != (transform{}) {
			return fmt.Errorf("column %q was transformed in another way when it was loaded; load it again from its file", name)
		}
		if err := t.transformColumn(j, want); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) transformColumn(j int, how transform) error {
	name, values := t.Columns[j], mat.Col(nil, j, t.Values)
	record := func(names *[]string) { *names = append(slices.Clip(*names), name) }
	switch how.scale {
	case Log:
		if how.diff {
			record(&t.Options.LogReturn)
		} else {
			record(&t.Options.Log)
		}
	case Log1p:
		record(&t.Options.Log1p)
	}
	if how.diff && how.scale != Log {
		record(&t.Options.Diff)
	}
	if !how.diff {
		if t.BeforeLog == nil {
			t.BeforeLog = map[string][]float64{}
		}
		t.BeforeLog[name] = values
	}
	previous := math.NaN()
	for i, v := range values {
		if how.scale == Log && v <= 0 || how.scale == Log1p && v <= -1 {
			return fmt.Errorf("row %d, column %q: %v has no logarithm; if it marks a gap, add --missing=%[3]v", i+1, name, v)
		}
		v = how.scale.FromFile(v)
		if how.diff {
			v, previous = v-previous, v
		}
		t.Values.Set(i, j, v)
	}
	return nil
}

// Unlogged returns the table with its logged columns back in the file's units.
// Cells that have not changed since loading are exactly as they came.
func (t *Table) Unlogged() *Table {
	if len(t.Options.Log)+len(t.Options.Log1p) == 0 {
		return t
	}
	u := t.WithValues(mat.DenseCopyOf(t.Values))
	u.Options, u.BeforeLog = t.Options.Unlogged(), nil
	rows, _ := t.Dims()
	for j, name := range t.Columns {
		scale := t.Options.Scale(name)
		if scale == Linear {
			continue
		}
		before := t.BeforeLog[name]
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

// Apply returns a copy of the table with the options for gaps, columns and transforms applied.
// A column that is already transformed as asked stays as it is.
func (t *Table) Apply(opts Options) (*Table, error) {
	// A sentinel is a value in the file, so among logarithms or differences it would hit real data.
	if opts.Missing = t.unheeded(opts.Missing); len(opts.Missing) > 0 && len(t.Options.Log)+len(t.Options.Diff)+len(t.Options.LogReturn) > 0 {
		return nil, fmt.Errorf("the table is transformed already, so --missing=%s comes too late; give it when loading the file", opts.Missing[0])
	}
	var columns []Column
	t.EachColumn(
		func(l Label) { columns = append(columns, Column{Name: l.Name, Text: l.Values, settled: true}) },
		func(j int) {
			columns = append(columns, Column{Name: t.Columns[j], Numbers: mat.Col(nil, j, t.Values), settled: true})
		})
	u, err := fromColumns(columns, request{Options: opts})
	if err != nil {
		return nil, err
	}
	kept := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(u.Columns, name) })
	}
	u.Options, u.BeforeLog = t.Options, maps.Clone(t.BeforeLog)
	u.Options.Log1p = kept(t.Options.Log1p)
	u.Options.Missing = slices.Concat(t.Options.Missing, opts.Missing)
	u.Options.Log, u.Options.Diff, u.Options.LogReturn = kept(t.Options.Log), kept(t.Options.Diff), kept(t.Options.LogReturn)
	if err := u.transformInPlace(opts); err != nil {
		return nil, err
	}
	return u, u.Validate()
}

// unheeded returns the spellings of a gap that the table was not loaded with.
func (t *Table) unheeded(missing []string) []string {
	return slices.DeleteFunc(slices.Clone(missing), func(s string) bool { return slices.Contains(t.Options.Missing, s) })
}

// Like returns the table with the named columns transformed as opts records for
// them, so that it can stand beside the table that was loaded with opts.
func (t *Table) Like(columns []string, opts Options) (*Table, error) {
	same := true
	for _, name := range columns {
		want, have := opts.transform(name), t.Options.transform(name)
		if want == (transform{}) && have != want {
			return nil, fmt.Errorf("column %q is transformed here, but was not in the fitted table; load it again as it is", name)
		}
		same = same && want == have
	}
	if same && len(t.unheeded(opts.Missing)) == 0 {
		return t, nil
	}
	return t.Apply(Options{Missing: opts.Missing, Log: opts.Log, Log1p: opts.Log1p, Diff: opts.Diff, LogReturn: opts.LogReturn})
}
