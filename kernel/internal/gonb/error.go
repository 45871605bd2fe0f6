package gonb

import (
	"regexp"
	"strings"
)

// CellError is a cell's failure, as Jupyter reports one.
type CellError struct {
	Name      string   `json:"ename"`
	Value     string   `json:"evalue"`
	Traceback []string `json:"traceback"`
}

func (e *CellError) Error() string { return e.Value }

var (
	blankLines    = regexp.MustCompile(`\n{2,}`)
	missingModule = regexp.MustCompile(`no required module provides|missing go.sum entry`)
)

// tidied returns GoNB's report of a compiler's errors made easier to read.
func (e *CellError) tidied() *CellError {
	var parts []string
	for _, part := range e.Traceback {
		if part == "" || strings.HasPrefix(part, "# ") { // the name of the package that cells are compiled in
			continue
		}
		// The caret under an error counts a tab as one column.
		parts = append(parts, strings.ReplaceAll(blankLines.ReplaceAllString(part, "\n"), "\t", " "))
	}
	if missingModule.MatchString(e.Value) {
		parts = append(parts, "Begin the cell with %autoget to let Go download the modules that it imports.")
	}
	if strings.Contains(e.Value, "expected declaration") {
		parts = append(parts, "Statements go below a line that holds just %%.")
	}
	return &CellError{e.Name, e.Value, []string{strings.Join(parts, "\n\n")}}
}
