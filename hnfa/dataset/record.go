package dataset

import (
	"slices"
	"strings"
)

// A record is the cells of one line, or of several if a quoted cell spans them.
type record struct {
	cells     []string
	line, end int
	err       error // a stray quote, which matters only inside the table
}

// cell returns a cell without the space around it, or nothing past the record's end.
func (rec record) cell(j int) string {
	if j >= len(rec.cells) {
		return ""
	}
	return strings.TrimSpace(rec.cells[j])
}

// count returns how many cells are of kind k, among the marked columns or, for nil, all.
func (rec record) count(k kind, columns []bool) int {
	n := 0
	for j := range rec.cells {
		if (columns == nil || j < len(columns) && columns[j]) && kindOf(rec.cell(j)) == k {
			n++
		}
	}
	return n
}

func (rec record) hasNumber() bool {
	return slices.ContainsFunc(rec.cells, func(cell string) bool { return isNumber(strings.TrimSpace(cell)) })
}

// used returns the number of cells up to the last that is not blank.
func (rec record) used() int {
	n := len(rec.cells)
	for n > 0 && rec.cell(n-1) == "" {
		n--
	}
	return n
}

// filled returns the number of cells that are not blank.
func (rec record) filled() int {
	n := 0
	for j := range rec.cells {
		if rec.cell(j) != "" {
			n++
		}
	}
	return n
}

// distinct returns the number of different cells that are not blank.
func (rec record) distinct() int {
	names := setOf(rec.cells)
	delete(names, "")
	return len(names)
}

func (rec record) isComment() bool {
	first := rec.cell(0)
	return first != "" && (strings.ContainsRune("#!%", rune(first[0])) || strings.HasPrefix(first, "```")) && !gapSpellings[first]
}

// excerpt sets the start of a record into a message.
func (rec record) excerpt() string {
	return quote(strings.TrimSpace(strings.Join(rec.cells[:min(3, rec.used())], " ")))
}
