package dataset

import (
	"fmt"
	"slices"
	"strings"
)

// A role is what becomes of a column.
type role int

const (
	byContent   role = iota // numeric or a label, as its cells say
	labelOrNone             // not chosen: kept only if it is plainly a label
	asNumbers
	asLabel // or a category, which is gathered as one
	dropped
)

// A request is the options of one load, and what it builds on.
type request struct {
	Options
	like      []string  // the columns of the table that the new rows must match, if there is one
	absent    *[]string // if not nil, those may be lacking, and are listed here
	done      Options   // what was done to the columns in the table that they come from
	fromTable bool      // the new rows are a table already, whose other columns stay as they are
}

// forNewRows forgets the choice of columns, since like makes it, unless it also chose what to reshape.
func (r request) forNewRows() request {
	if r.Pivot == "" && !r.Transpose {
		r.Columns, r.Drop, r.Labels = nil, nil, nil
	}
	return r
}

// lacking returns the columns of like that are not among these, and lists them in absent.
func (r request) lacking(columns []string) []string {
	if r.absent == nil {
		return nil
	}
	*r.absent = without(r.like, columns)
	return *r.absent
}

// roles settles what the options ask of each named column.
func (r request) roles(names []string) ([]role, error) {
	if err := r.checkNames(names); err != nil {
		return nil, err
	}
	drop, labels, inputs := setOf(r.Drop), setOf(r.Labels), setOf(r.Inputs)
	categorical, chosen := setOf(r.Categorical), setOf(slices.Concat(r.Columns, r.like, r.Real))
	roles := make([]role, len(names))
	for j, name := range names {
		switch {
		case drop[name]:
			roles[j] = dropped
		case labels[name], categorical[name], r.asksFor(name) && !slices.Contains(r.like, name):
			roles[j] = asLabel
		case chosen[name], inputs[name] && r.like != nil:
			roles[j] = asNumbers
		case inputs[name]:
		case r.like != nil && !r.fromTable, j == 0 && name == "Unnamed: 0", strings.HasPrefix(name, "__index_level_"):
			roles[j] = asLabel // the last two are pandas' index
		case len(r.Columns) > 0:
			roles[j] = labelOrNone
		}
	}
	return roles, nil
}

// checkNames fails if an option names a column that is not there, or that another option rules out.
func (r request) checkNames(names []string) error {
	one := func(name string, words ...string) []string { return without([]string{name}, append(words, "")) }
	needed, categorical, reals := r.like, without(r.Categorical, []string{All}), without(r.Real, []string{All})
	if r.absent != nil {
		needed = nil
	}
	if r.like != nil {
		categorical, reals = nil, nil // they are among the columns that the fit needs
	}
	present, drop := setOf(names), setOf(r.Drop)
	for _, option := range []struct {
		flag  string
		names []string
		used  bool // so that it cannot be dropped
	}{
		{"--columns", r.Columns, false}, {"--drop", r.Drop, false}, {"--labels", r.Labels, false}, {"the fit needs", needed, false},
		{"--pivot", one(r.Pivot), true}, {"--by", one(r.By), true}, {"--time", one(r.Time, timeRows, timeNone), true},
		{"--categorical", categorical, true}, {"--real", reals, true}, {"--inputs", r.Inputs, true},
	} {
		for _, name := range option.names {
			if !present[name] {
				return fmt.Errorf("%s %q, but there is no such column; there are %s", option.flag, name, someOf(names))
			}
			if option.used && drop[name] {
				return fmt.Errorf("%s %q, but --drop leaves it out", option.flag, name)
			}
		}
	}
	for _, name := range reals {
		if slices.Contains(categorical, name) {
			return fmt.Errorf("column %q cannot be both --real and --categorical", name)
		}
	}
	return nil
}
