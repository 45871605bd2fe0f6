package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Apply returns the table with further options applied: a copy, unless they ask for nothing.
// A column that is already transformed as asked stays as it is.
func (t *Table) Apply(opts Options) (*Table, error) {
	if reflect.ValueOf(opts).IsZero() {
		return t, nil
	}
	if !opts.Patches.IsZero() {
		return nil, errNoPhotograph
	}
	return t.apply(request{Options: opts})
}

func (t *Table) apply(r request) (*Table, error) {
	if err := cmp.Or(r.validate(), t.Validate()); err != nil {
		return nil, err
	}
	had := t.Options
	// What the table was loaded with is not done again.
	r.Missing, r.NotMissing = without(r.Missing, had.Missing), without(r.NotMissing, had.NotMissing)
	if had.Pivot != "" || had.Transpose {
		gone := func(names []string) []string { return without(names, t.Header()) }
		r.Columns, r.Drop, r.Labels = without(r.Columns, gone(had.Columns)), without(r.Drop, gone(had.Drop)), without(r.Labels, gone(had.Labels))
	}
	if r.Transpose = r.Transpose && !had.Transpose; r.Pivot == had.Pivot {
		r.Pivot = ""
	}
	if err := t.checkNotTooLate(r.Options); err != nil {
		return nil, err
	}
	asked := r.Options
	r.done, r.Decimal, r.NotMissing = had, had.Decimal, slices.Concat(had.NotMissing, r.NotMissing)
	r.By, r.Time, r.Dates = cmp.Or(r.By, had.By), cmp.Or(r.Time, had.Time), cmp.Or(r.Dates, had.Dates)
	// What the columns are to a model holds until these options say otherwise.
	kept := func(names []string, otherwise ...[]string) []string {
		return without(t.among(names), slices.Concat(r.Drop, r.Labels, slices.Concat(otherwise...)))
	}
	r.Categorical = union(asked.Categorical, kept(had.Categorical, asked.Real, r.like))
	r.Inputs = union(asked.Inputs, kept(had.Inputs))
	if len(r.Columns) == 0 {
		r.Real = union(asked.Real, kept(had.Real, asked.Categorical))
	}
	u, err := fromColumns(t.columns(), r, nil)
	if err != nil {
		return nil, err
	}
	o := &u.Options
	o.Separator, o.Encoding, o.Header, o.Skip, o.Sheet, o.Table = had.Separator, had.Encoding, had.Header, had.Skip, had.Sheet, had.Table
	o.Patches = had.Patches
	o.Transpose, o.Pivot = had.Transpose || o.Transpose, cmp.Or(had.Pivot, o.Pivot)
	o.Missing, o.Drop, o.Labels = union(had.Missing, o.Missing), union(had.Drop, o.Drop), union(had.Labels, o.Labels)
	o.Real = union(o.Real, u.among(kept(had.Real, asked.Categorical)))
	o.GapCodes = union(had.GapCodes, o.GapCodes)
	if o.Columns == nil || had.Pivot != "" {
		o.Columns = union(had.Columns, o.Columns)
	}
	for _, name := range u.Columns {
		if before, ok := t.Untransformed[name]; ok {
			put(&u.Untransformed, name, before)
		}
	}
	u.Notes = without(u.Notes, t.Notes)
	return u, nil
}

// checkNotTooLate refuses the options that needed the file's own values.
func (t *Table) checkNotTooLate(o Options) error {
	had := t.Options
	transformed := len(had.transformed()) > 0
	var late string
	switch {
	case len(o.NotMissing) > 0 && len(had.GapCodes) > 0:
		return errors.New("the table's codes are gaps already, so --not-missing comes too late; give it when loading the file")
	case transformed && len(o.Missing) > 0: // among logarithms or differences, a code would hit real data
		late = "--missing=" + o.Missing[0]
	case o.Transpose && (transformed || had.Pivot != ""):
		late = "--transpose"
	case o.Pivot != "" && (transformed || had.Pivot != ""):
		late = "--pivot"
	case had.differences() && (o.By != "" && o.By != had.By || o.Time != "" && o.Time != had.Time):
		late = "another --by or --time"
	case had.differences() && o.Dates != "" && had.Dates != "" && o.Dates != had.Dates:
		late = "another --dates"
	default:
		return nil
	}
	return fmt.Errorf("the table is transformed already, so %s comes too late; give it when loading the file", late)
}

// columns takes the table apart.
func (t *Table) columns() []Column {
	var columns []Column
	t.EachColumn(
		func(l Label) { columns = append(columns, Column{Name: l.Name, Text: l.Values, Label: true}) },
		func(j int) {
			name := t.Columns[j]
			c := Column{Name: name, unit: t.Units[name], censored: t.Censored[name], settled: true}
			if c.Label = t.isCategorical(name); c.Label {
				c.Text = t.texts(name)
			} else {
				c.Numbers = mat.Col(nil, j, t.Values)
			}
			columns = append(columns, c)
		})
	return columns
}

func without[T comparable](list, others []T) []T {
	var kept []T
	unwanted := setOf(others)
	for _, item := range list {
		if !unwanted[item] {
			kept = append(kept, item)
		}
	}
	return kept
}

func union[T comparable](a, b []T) []T { return slices.Concat(a, without(b, a)) }

// Like returns the table with the named columns made as opts records for them,
// so that it can stand beside the table that was loaded with opts.
func (t *Table) Like(columns []string, opts Options) (*Table, error) {
	return t.like(request{Options: opts, like: columns})
}

// PartlyLike is [Table.Like] for a table that may lack some of the columns, though none of the inputs.
// It adds them, all gaps, after the others, and names them.
func (t *Table) PartlyLike(columns []string, opts Options) (_ *Table, lacking []string, err error) {
	t, err = t.like(request{Options: opts, like: columns, absent: &lacking})
	return t, lacking, err
}

func (t *Table) like(r request) (*Table, error) {
	t, err := t.whitenedAs(r.Patches)
	if err != nil {
		return nil, err
	}
	had, present := t.Options, setOf(t.Columns)
	same := len(without(r.Missing, had.Missing))+len(without(r.GapCodes, had.GapCodes)) == 0 && slices.Equal(r.Inputs, had.Inputs) &&
		(r.By == "" || r.By == had.By) && (r.Time == "" || r.Time == had.Time)
	for _, name := range slices.Concat(r.like, r.Inputs) {
		want, have := r.transform(name), had.transform(name)
		if want == (transform{}) && have != want {
			return nil, fmt.Errorf("column %q is transformed here, but was not in the fitted table; load it again as it is", name)
		}
		same = same && want == have && present[name] && t.isCategorical(name) == slices.Contains(r.Categorical, name)
	}
	if same {
		return t, nil
	}
	_, long := t.Label(r.Pivot)
	if r.Transpose = r.Transpose && len(t.among(r.like)) == 0; !long && !present[r.Pivot] {
		r.Pivot = ""
	}
	if r = r.forNewRows(); had.differences() {
		r.By, r.Time, r.Dates = had.By, had.Time, had.Dates
	}
	r.NotMissing, r.fromTable = nil, true
	return t.apply(r)
}
