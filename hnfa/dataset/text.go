package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

var errNoRows = errors.New("the table has no rows of values")

// A textTable gathers the rows of one table in delimited text.
type textTable struct {
	*draft
	shape
	header  []string // the cells of its line of names
	unnamed []bool   // and so far empty
	needed  int      // cells that every row must have

	noHeaderFound bool

	held     []heldLine // what may be the end of the table waits until a row follows it
	lastLine int
}

func readText(in io.Reader, r request) (*Table, error) {
	records, err := openRecords(in, r.Options)
	if err != nil {
		return nil, err
	}
	for n := 1; ; n++ {
		asked := r
		if n < r.Table {
			asked = request{Options: Options{Header: r.Header, Missing: r.Missing}}
		}
		t, err := startTable(records, asked)
		if err != nil {
			return nil, err
		}
		for j := 0; j < len(t.columns) && n < r.Table; j++ {
			t.columns[j].role = dropped
		}
		more, err := t.readRows(records)
		switch {
		case err != nil:
			return nil, t.advise(err)
		case n < r.Table && !more:
			return nil, fmt.Errorf("--table %d, but the file ends with table %d", r.Table, n)
		case n < r.Table:
			continue
		}
		follows := ""
		if more {
			follows = fmt.Sprintf("table follows at line %d; --table %d reads that one", records.ahead[0].line, n+1)
			t.note("Another %s.", follows)
		}
		t.dropMargins()
		table, err := t.table()
		if err != nil && more {
			err = fmt.Errorf("%w (another %s)", err, follows)
		}
		return table, t.advise(err)
	}
}

// advise adds to an error the doubt that may lie behind it.
func (t *textTable) advise(err error) error {
	if err != nil && t.noHeaderFound {
		return fmt.Errorf("%w (no line of names was found; if the first line is one, add --header yes)", err)
	}
	return err
}

// startTable finds the names and the conventions of the next table, and passes on to its first row.
func startTable(records *recordReader, r request) (*textTable, error) {
	head, err := records.head()
	if err != nil {
		return nil, err
	}
	// Padding below a short table must not pass for its body.
	for len(head) > 0 && head[len(head)-1].used() == 0 && head[len(head)-1].err == nil {
		head = head[:len(head)-1]
	}
	if len(head) == 0 {
		return nil, errors.New("the file is empty")
	}
	from, to := firstTable(head)
	if r.Header != "" && from > 0 { // the user has said where the table starts
		from, to = 0, len(head)
	}
	plain := withGapsBlank(head[from:to], r.Missing)
	t := &textTable{shape: shapeOf(plain)}
	header, first, err := findHeader(plain, t.shape, r.Header)
	if err != nil {
		return nil, err
	}
	var h heading
	top := first
	if header >= 0 {
		h, first = newHeading(plain, header, t.shape, !r.Transpose)
		h.main, top = head[from+header], header
	}
	rows := head[from+first : to]
	if len(rows) == 0 {
		return nil, errNoRows
	}
	t.needed, t.lastLine = commonWidth(rows), rows[0].line-1
	var units, notes []string
	names := make([]string, max(1, t.needed))
	if header >= 0 {
		if names, units, notes, err = h.read(rows); err != nil {
			return nil, err
		}
		t.header, t.needed, t.lastLine = h.main.cells, record{cells: names}.used(), plain[first-1].end
		top -= len(slices.DeleteFunc(h.naming(), func(rec record) bool { return rec.line >= h.main.line }))
	}
	for _, rec := range head[:from+top] {
		if rec.err != nil && header < 0 {
			return nil, rec.err
		}
	}
	if from+top > 0 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("The table starts at line %d; what stands above it was skipped.", plain[top].line))
	}
	if t.noHeaderFound = header < 0 && r.Header == ""; t.noHeaderFound {
		notes = append(notes, "No line of names was found, so the columns are numbered; if the first line names them, add --header yes.")
	}
	if err := t.makeColumns(names, units, rows, records.csv.Comma, r); err != nil {
		return nil, err
	}
	t.notes, records.ahead = append(notes, t.notes...), records.ahead[from+first:]
	return t, nil
}

// withGapsBlank returns the records without the words that the user says are gaps.
func withGapsBlank(records []record, missing []string) []record {
	words := setOf(slices.DeleteFunc(slices.Clone(missing), func(text string) bool { return kindOf(text) != word }))
	records = slices.Clone(records)
	for i := 0; i < len(records) && len(words) > 0; i++ {
		records[i].cells = slices.Clone(records[i].cells)
		for j := range records[i].cells {
			if words[records[i].cell(j)] {
				records[i].cells[j] = "NA"
			}
		}
	}
	return records
}

func (t *textTable) makeColumns(names, units []string, rows []record, separator rune, r request) (err error) {
	// Columns left of a sheet's table are empty. The first with values and no name is an index.
	hasHeader, margin := t.header != nil, len(names)
	for _, rec := range append(slices.Clip(rows), record{cells: names}) {
		if j := slices.IndexFunc(rec.cells, func(cell string) bool { return cell != "" }); j >= 0 {
			margin = min(margin, j)
		}
	}
	if !hasHeader {
		margin = 0
	}
	index := hasHeader && margin < len(names) && names[margin] == ""
	t.unnamed = make([]bool, len(names))
	for j := range names {
		if t.unnamed[j] = names[j] == ""; t.unnamed[j] && (!index || j != margin) {
			names[j] = defaultName(j)
		}
		t.unnamed[j] = t.unnamed[j] && (j < margin || j >= t.needed || !hasHeader)
	}
	cells := newCellReader(r.Options)
	if cells.decimal == 0 {
		cells.decimal = findDecimal(rows, separator)
	}
	if t.draft, err = newDraft(names, r, cells, "line"); err != nil {
		return err
	}
	for j, b := range t.columns {
		t.unnamed[j] = t.unnamed[j] && !b.chosen && !r.asksFor(b.name) && !slices.Contains(r.Categorical, b.name)
	}
	if index && t.columns[margin].role != dropped {
		t.columns[margin].role = asLabel
	}
	for j := range min(len(units), len(names)) {
		t.columns[j].unit = units[j]
	}
	return nil
}

// findDecimal returns the decimal mark that most cells show, or 0 if the rows leave it open.
func findDecimal(rows []record, separator rune) byte {
	votes, unclearComma := map[byte]int{}, false
	for _, rec := range rows {
		for j := range rec.cells {
			d, dressed := undress(rec.cell(j))
			if !dressed {
				d = dress{digits: rec.cell(j)}
			}
			mark, unclear := d.shown()
			votes[mark]++
			unclearComma = unclearComma || unclear && strings.Contains(d.digits, ",")
		}
	}
	switch {
	case votes[','] > votes['.']:
		return ','
	case votes['.'] > 0, separator != ';' && !unclearComma:
		return '.'
	}
	return 0
}

// fits reports whether a record has as many cells as a row.
func (t *textTable) fits(rec record) bool {
	return rec.err == nil && len(rec.cells) >= t.needed && (len(rec.cells) <= len(t.columns) || rec.used() <= len(t.columns))
}

func (t *textTable) addRow(rec record) error {
	if rec.err != nil {
		return rec.err
	}
	if rec.cells != nil && !t.fits(rec) {
		return fmt.Errorf("line %d has %d cells, but the table has %d columns; is the line cut short, a footnote, "+
			"or is there a separator inside a cell?", rec.line, len(rec.cells), t.needed)
	}
	if err := checkSize(t.columns[0].rows+1, len(t.columns)); err != nil {
		return err
	}
	for j := range t.columns {
		cell := ""
		if j < len(rec.cells) {
			cell = rec.cells[j]
		}
		if cell != "" {
			t.unnamed[j] = false
		}
		if err := t.columns[j].add(cell, rec.line); err != nil {
			return err
		}
	}
	return nil
}

// dropMargins drops the outer columns that have neither name nor value.
func (t *textTable) dropMargins() {
	from, to := 0, len(t.columns)
	for to > from && t.unnamed[to-1] {
		to--
	}
	for from < to && t.unnamed[from] {
		from++
	}
	t.columns = t.columns[from:to]
}
