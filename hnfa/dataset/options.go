package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// All stands for every numeric column in the lists of columns to transform.
const All = "all"

// Options say how to load a table. The zero value suits most files.
// Messages name an option as the command line does: --log-return is LogReturn.
type Options struct {
	// How the file is written. What is left empty is found from the file.
	Separator string `json:"separator,omitempty"` // one character, "tab" or "space"
	Decimal   string `json:"decimal,omitempty"`   // "." or ","
	Encoding  string `json:"encoding,omitempty"`  // of text with no byte-order mark; UTF-8 by default
	Header    string `json:"header,omitempty"`    // "yes" or "no": whether the first line holds names
	Skip      int    `json:"skip,omitempty"`      // lines above the table
	Sheet     string `json:"sheet,omitempty"`     // of a workbook
	Table     int    `json:"table,omitempty"`     // among several in one text or sheet, from 1
	Dates     string `json:"dates,omitempty"`     // "dmy", "mdy" or "ymd": how to read 01/02/03

	// How photographs become a table.
	Patches Patches `json:"patches,omitzero"`

	// How its cells are laid out.
	Transpose bool   `json:"transpose,omitempty"` // the file's rows are the columns
	Pivot     string `json:"pivot,omitempty"`     // a column of a long table, each of whose values becomes a column
	By        string `json:"by,omitempty"`        // a column that tells stacked series apart
	Time      string `json:"time,omitempty"`      // what orders the rows: a column, "rows" or "none"; by default, dates that do not repeat

	Missing    []string `json:"missing,omitempty"`     // further spellings of a gap, such as -200
	NotMissing []string `json:"not_missing,omitempty"` // numbers that are values though they look like codes for a gap, or All
	// GapCodes are the codes that the reader found for itself. In further rows they are gaps wherever they stand apart.
	GapCodes []string `json:"gap_codes,omitempty"`

	// Which columns to take. They stay in the file's order.
	Columns []string `json:"columns,omitempty"` // the only numeric columns to keep
	Drop    []string `json:"drop,omitempty"`    // columns to leave out
	Labels  []string `json:"labels,omitempty"`  // columns to keep as labels, even if they hold numbers

	// What they are to a model.
	Categorical []string `json:"categorical,omitempty"` // categories; All is every label with few levels
	Real        []string `json:"real,omitempty"`        // plain real numbers, whatever they look like
	Inputs      []string `json:"inputs,omitempty"`      // conditioned on, and not modelled

	// What to make of them. A difference is from the last value before it in time, so the first is a gap.
	Log       []string `json:"log,omitempty"`        // ln x(t)
	Log1p     []string `json:"log1p,omitempty"`      // ln(1 + x(t))
	Diff      []string `json:"diff,omitempty"`       // x(t) − x(t−1)
	LogReturn []string `json:"log_return,omitempty"` // ln x(t) − ln x(t−1)
}

// Differenced reports whether a numeric column holds differences or log returns of the file's values.
func (t *Table) Differenced(column int) bool { return t.Options.transform(t.Columns[column]).diff }

func (o Options) validate() error {
	switch {
	case !slices.Contains([]string{"", ".", ","}, o.Decimal):
		return fmt.Errorf("--decimal is . or , and not %q", o.Decimal)
	case !slices.Contains([]string{"", "yes", "no"}, o.Header):
		return fmt.Errorf("--header is yes or no, and not %q", o.Header)
	case o.Skip < 0:
		return fmt.Errorf("--skip counts lines, and cannot be %d", o.Skip)
	case o.Table < 0:
		return fmt.Errorf("--table counts from 1, and cannot be %d", o.Table)
	case o.Dates != "" && !slices.Contains(dateOrders, o.Dates):
		return fmt.Errorf("--dates is dmy, mdy or ymd, and not %q", o.Dates)
	case o.Pivot != "" && (o.Pivot == o.By || o.Pivot == o.Time):
		return fmt.Errorf("--pivot does away with column %q, so --by and --time cannot use it", o.Pivot)
	}
	return o.Patches.validate()
}

func (o Options) differences() bool { return len(o.Diff)+len(o.LogReturn) > 0 }

func (o Options) transformed() []string { return slices.Concat(o.Log, o.Log1p, o.Diff, o.LogReturn) }

func setOf[T comparable](names []T) map[T]bool {
	set := make(map[T]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// someOf lists the first names, for a message.
func someOf(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, quote(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}

// quote sets a user's text into a message.
func quote(s string) string {
	const longest = 60
	if runes := []rune(s); len(runes) > longest {
		s = string(runes[:longest]) + "…"
	}
	return strconv.Quote(s)
}
