package dataset

import "slices"

// All stands for every numeric column in the lists of columns to transform.
const All = "*"

// Options say how to load a table. The zero value suits most files.
// The command line's flags have the fields' names.
type Options struct {
	// How the file is written. What is left empty is found from the file.
	Separator string   `json:"separator,omitempty"` // one character, "tab" or "space"
	Decimal   string   `json:"decimal,omitempty"`   // "." or ","
	Header    string   `json:"header,omitempty"`    // "yes" or "no"
	Skip      int      `json:"skip,omitempty"`      // lines above the table
	Sheet     string   `json:"sheet,omitempty"`     // of a workbook
	Missing   []string `json:"missing,omitempty"`   // further spellings of a gap, such as -200

	// Which columns to take.
	Columns []string `json:"columns,omitempty"` // the only numeric columns to keep
	Drop    []string `json:"drop,omitempty"`    // columns to leave out
	Labels  []string `json:"labels,omitempty"`  // columns to keep as labels, even if they hold numbers

	// What to make of them. A difference leaves a gap in the first row.
	Log       []string `json:"log,omitempty"`        // ln x(t)
	Diff      []string `json:"diff,omitempty"`       // x(t) − x(t−1)
	LogReturn []string `json:"log_return,omitempty"` // ln x(t) − ln x(t−1)
}

func lists(names []string, column string) bool {
	return slices.Contains(names, column) || slices.Contains(names, All)
}

// Differenced reports whether a numeric column holds differences or log returns of the file's values.
func (t *Table) Differenced(column int) bool {
	return lists(t.Options.Diff, t.Columns[column]) || lists(t.Options.LogReturn, t.Columns[column])
}

// Logged reports whether a numeric column holds the logarithms of the file's values.
func (t *Table) Logged(column int) bool {
	return lists(t.Options.Log, t.Columns[column]) && !t.Differenced(column)
}
