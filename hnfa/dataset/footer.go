package dataset

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A heldLine is a line that is a row only if rows follow it, or a run of empty rows.
type heldLine struct {
	record
	empty  int  // the length of the run
	parted bool // a blank line stands above it
}

// longestFooter bounds the lines that are held.
const longestFooter = 10_000

// readRows reads to the end of the table, and reports whether another follows.
func (t *textTable) readRows(records *recordReader) (more bool, err error) {
	for {
		rec, err := records.next()
		if errors.Is(err, io.EOF) {
			return false, t.endTable()
		}
		if err != nil {
			return false, fmt.Errorf("after line %d: %w", t.lastLine, err)
		}
		blank := rec.line - t.lastLine - 1
		if t.lastLine = rec.end; blank > 0 && len(t.columns) == 1 {
			t.holdEmpty(blank)
		}
		parted := blank > t.spacing || len(t.held) > 0 && t.held[len(t.held)-1].empty > 0
		switch used := rec.used(); {
		case used == 0 && rec.err == nil:
			t.holdEmpty(1)
		case len(rec.cells) < t.needed && rec.isComment(), used == 1 && rec.cells[0] == "```":
		case t.isRow(rec, parted), len(t.held) > longestFooter:
			if err := t.release(len(t.held)); err != nil {
				return false, err
			}
			if err := t.addRow(rec); err != nil {
				return false, err
			}
		case t.repeatsHeader(rec) && !parted && len(t.held) == 0:
			if note := "The line of names recurs among the rows, and was skipped there."; !slices.Contains(t.notes, note) {
				t.notes = append(t.notes, note)
			}
		default:
			rec.cells = slices.Clone(rec.cells)
			if more, err := t.opensAnother(rec, parted, records); more || err != nil {
				records.ahead = slices.Insert(records.ahead, 0, rec)
				return more, errors.Join(err, t.endTable())
			}
			t.held = append(t.held, heldLine{record: rec, parted: parted})
		}
	}
}

func (t *textTable) holdEmpty(rows int) {
	if n := len(t.held); n > 0 && t.held[n-1].empty > 0 {
		t.held[n-1].empty += rows
	} else {
		t.held = append(t.held, heldLine{empty: rows})
	}
}

// release adds the first held lines as rows, and forgets the rest.
func (t *textTable) release(n int) error {
	for _, line := range t.held[:n] {
		for range max(1, line.empty) {
			if err := t.addRow(line.record); err != nil {
				return err
			}
		}
		if note := "In a single column, a blank line is a gap."; line.empty > 0 && len(t.columns) == 1 && !slices.Contains(t.notes, note) {
			t.notes = append(t.notes, note)
		}
	}
	t.held = t.held[:0]
	return nil
}

func (t *textTable) repeatsHeader(rec record) bool {
	return t.header != nil && slices.Equal(rec.cells, t.header)
}

// isRow reports whether a record is a row of the table, wherever it stands.
func (t *textTable) isRow(rec record, parted bool) bool {
	if !t.fits(rec) || t.repeatsHeader(rec) && (parted || !rec.hasNumber()) {
		return false
	}
	if first := rec.cell(max(0, t.key)); first != "" && !isDigit(rune(first[0])) && first[0] != '-' {
		if t.sumsUp(rec) || t.isUndated(rec) || (t.key >= 0 || parted) && rec.isNote() {
			return false
		}
	}
	if parted && t.key >= 0 && !t.isDated(rec) && kindOf(rec.cell(t.key)) == word {
		return false
	}
	for j, numeric := range t.numeric {
		if numeric && isNumber(rec.cell(j)) {
			return true
		}
	}
	return t.nNumeric == 0 && rec.filled() > 1 || t.isDated(rec)
}

var summaryWords = setOf([]string{"total", "totals", "grand total", "sum", "mean", "average"})

func (t *textTable) sumsUp(rec record) bool {
	first := rec.cell(0)
	return len(first) <= len("Grand total: ") && summaryWords[strings.ToLower(strings.TrimRight(first, ": "))] && !slices.Contains(t.columns[0].text, first)
}

var noteStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^((data )?sources?|notes?|footnotes?|quelle) ?:|^(copyright |©|\(c\) |\*+ ?\pL|# )`)
})

// isNote reports whether a record starts as a footnote does.
func (rec record) isNote() bool {
	first := rec.cell(0)
	return strings.ContainsAny(first, ":*© ") && noteStart().MatchString(first)
}

// opensAnother reports whether a record that is no row holds the names of a further table.
func (t *textTable) opensAnother(rec record, parted bool, records *recordReader) (bool, error) {
	titled := slices.ContainsFunc(t.held, t.isFooter)
	if t.columns[0].rows == 0 || !parted && !titled && t.fits(rec) {
		return false, nil
	}
	below, err := records.peek(lookAhead)
	if len(below) == 0 || err != nil {
		return false, err
	}
	if !parted && !titled && t.fits(below[0]) && len(below[0].cells) != len(rec.cells) {
		return false, nil // a remark among the rows
	}
	return t.repeatsHeader(rec) || opensTable(append([]record{rec}, below...)), nil
}

// isFooter reports whether a line with no row below it is no row either. One that may be a row cut short is not a footer.
func (t *textTable) isFooter(line heldLine) bool {
	first := line.cell(max(0, t.key))
	switch {
	case line.empty > 0:
		return false
	case line.err != nil:
		return line.parted && line.end == line.line
	case t.sumsUp(line.record), t.isUndated(line.record), line.isNote():
		return true
	case !slices.ContainsFunc(line.cells, func(cell string) bool { return kindOf(cell) == word && strings.ContainsFunc(cell, unicode.IsLetter) }),
		len(first) > len("2006") && isDate(first):
		return false
	case !t.fits(line.record):
		return line.count(number, t.numeric) == 0 || line.parted
	}
	words := len(strings.Fields(first))
	sentence := words >= 8 || words >= 4 && strings.HasSuffix(first, ".")
	if len(t.columns) == 1 {
		return line.parted || sentence
	}
	if line.filled() == 1 && first != "" { // which could be a labelled row of gaps
		return line.parted || t.key >= 0 || t.width > 0 && t.numeric[0] || sentence && !t.labelsAreLong()
	}
	return line.parted && (t.key >= 0 || line.count(word, t.numeric) > 0) || t.key >= 0 && first == ""
}

func (t *textTable) labelsAreLong() bool {
	return slices.ContainsFunc(t.columns[0].text, func(text string) bool { return strings.Count(text, " ") >= 3 })
}

// endTable adds the held lines that are rows, and tells of the others.
func (t *textTable) endTable() error {
	end := slices.IndexFunc(t.held, t.isFooter)
	if end < 0 {
		end = len(t.held)
	}
	var footer []record
	for _, line := range t.held[end:] {
		if line.err != nil && line.end != line.line {
			return line.err // an open quote may have swallowed rows
		}
		if line.empty == 0 {
			footer = append(footer, line.record)
		}
	}
	if footer != nil {
		t.note("Below the rows, what is on %s (%s) was left out.", lineNumbers(footer), footer[0].excerpt())
	}
	for end > 0 && t.held[end-1].empty > 0 {
		end--
	}
	return t.release(end)
}
