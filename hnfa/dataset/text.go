package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

var errNoRows = errors.New("the table has no rows of values")

// A textTable gathers the rows of delimited text.
type textTable struct {
	columns []columnBuilder
	unnamed []bool // and so far empty
	needed  int    // cells that every row must have
	notes   []string

	noHeaderFound bool

	// What may be the end of the table is held back until a row follows it.
	emptyRows int
	summary   *record
	lastLine  int
}

func readText(in io.Reader, r request) (*Table, error) {
	records, err := openRecords(in, r.Options)
	if err != nil {
		return nil, err
	}
	head, err := records.head()
	if err != nil {
		return nil, err
	}
	// Padding below a short table must not pass for its body.
	body := head
	for len(body) > 0 && body[len(body)-1].used() == 0 && body[len(body)-1].err == nil {
		body = body[:len(body)-1]
	}
	if len(body) == 0 {
		return nil, errors.New("the file is empty")
	}
	t, first, err := startTable(body, records.csv.Comma, r)
	if err != nil {
		return nil, err
	}
	for head = head[first:]; ; {
		var rec record
		if len(head) > 0 {
			rec, head = head[0], head[1:]
		} else if rec, err = records.next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("after line %d: %w", t.lastLine, err)
		}
		if err := t.take(rec); err != nil {
			return nil, t.advise(err)
		}
	}
	table, err := t.end()
	if err != nil {
		return nil, t.advise(err)
	}
	return table.finish(r)
}

// advise adds to an error the doubt that may lie behind it.
func (t *textTable) advise(err error) error {
	if t.noHeaderFound {
		return fmt.Errorf("%w (no line of names was found; if the first line is one, add --header yes)", err)
	}
	return err
}

// startTable finds the names and the conventions, and returns the index in head of the first row.
func startTable(head []record, separator rune, r request) (*textTable, int, error) {
	header, first, err := findHeader(head, r.Header)
	if err != nil {
		return nil, 0, err
	}
	if first == len(head) {
		return nil, 0, errNoRows
	}
	rows := head[first:]
	t := &textTable{needed: commonWidth(rows), lastLine: rows[0].line - 1}
	names, top := make([]string, max(1, t.needed)), first
	if header >= 0 {
		if names, err = headerNames(head[header], rows); err != nil {
			return nil, 0, err
		}
		top, t.needed = header, record{cells: names}.used()
		t.lastLine = head[header].line + strings.Count(strings.Join(head[header].cells, ""), "\n")
		if numeric, n := numericColumns(rows); n > 1 && rows[0].count(word, numeric) > 0 && rows[0].count(number, nil) == 0 {
			return nil, 0, fmt.Errorf("line %d, below the names, has words and no numbers; if it gives units, remove it, "+
				"and if it holds the names, add --skip %d", rows[0].line, rows[0].line-1)
		}
	}
	for _, rec := range head[:top] {
		if rec.err != nil && header < 0 {
			return nil, 0, rec.err
		}
	}
	if top > 0 {
		t.notes = append(t.notes, fmt.Sprintf("The table starts at line %d; what stands above it was skipped.", head[top].line))
	}
	if t.noHeaderFound = header < 0 && r.Header == ""; t.noHeaderFound {
		t.notes = append(t.notes, "No line of names was found, so the columns are numbered; if the first line names them, add --header yes.")
	}
	return t, first, t.makeColumns(names, header >= 0, rows, separator, r)
}

// headerNames returns a name, perhaps empty, for every column of the rows.
func headerNames(header record, rows []record) ([]string, error) {
	var names []string
	for j, cell := range header.cells {
		if !utf8.ValidString(cell) {
			return nil, fmt.Errorf("line %d, column %d: %w", header.line, j+1, errEncoding)
		}
		names = append(names, unescapeFormula(strings.TrimSpace(cell)))
	}
	width := commonWidth(rows)
	filled := func(rec record) bool { return rec.used() == width }
	if names[0] == "#" && len(names) > max(1, width) { // numpy.savetxt comments its header out
		names = names[1:]
	}
	names[0] = strings.TrimPrefix(names[0], "# ")
	if len(names) == width-1 && slices.ContainsFunc(rows, filled) && distinctFirstCells(rows) {
		names = slices.Insert(names, 0, "") // R writes no name above its row names
	}
	if len(names) < width && !slices.ContainsFunc(rows, filled) {
		names = padded(names, width)
	}
	return names, nil
}

// distinctFirstCells reports whether the first column can be row names: all different, and none a fraction.
func distinctFirstCells(rows []record) bool {
	seen := map[string]bool{}
	for _, rec := range rows {
		if len(rec.cells) == 0 || seen[rec.cells[0]] || kindOf(rec.cells[0]) == number && strings.ContainsAny(rec.cells[0], ".,") {
			return false
		}
		seen[rec.cells[0]] = true
	}
	return true
}

func (t *textTable) makeColumns(names []string, hasHeader bool, rows []record, separator rune, r request) error {
	// Columns left of a sheet's table are empty. The first with values and no name is an index.
	margin := len(names)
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
	}
	t.notes = append(t.notes, makeDistinct(names)...)
	roles, err := r.roles(names)
	if err != nil {
		return err
	}
	if index && roles[margin] != dropped {
		roles[margin] = asLabel
	}
	cells := newCellReader(r.Options)
	if cells.decimal == 0 {
		cells.decimal = findDecimal(rows, separator)
	}
	for j, name := range names {
		t.columns = append(t.columns, columnBuilder{name: name, role: roles[j], chosen: roles[j] == asNumbers, cells: cells, unit: "line"})
		t.unnamed[j] = t.unnamed[j] && (j < margin || j >= t.needed || !hasHeader)
	}
	return nil
}

// findDecimal returns the decimal mark that most cells show, or 0 if the rows leave it open.
func findDecimal(rows []record, separator rune) byte {
	votes, unclearComma := map[byte]int{}, false
	for _, rec := range rows {
		for _, cell := range rec.cells {
			mark, unclear := decimalShown(strings.TrimSpace(cell))
			votes[mark]++
			unclearComma = unclearComma || unclear && strings.Contains(cell, ",")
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

var summaryWords = setOf([]string{"total", "totals", "grand total", "sum", "mean", "average"})

// take handles one record below the header.
func (t *textTable) take(rec record) error {
	if rec.err != nil {
		return rec.err
	}
	if blank := rec.line - t.lastLine - 1; blank > 0 && len(t.columns) == 1 {
		const note = "In a single column, a blank line is a gap."
		if t.emptyRows += blank; !slices.Contains(t.notes, note) {
			t.notes = append(t.notes, note)
		}
	}
	t.lastLine = rec.line
	switch used := rec.used(); {
	case used == 0:
		t.emptyRows++
		return nil
	case len(rec.cells) < t.needed && rec.isComment(), used == 1 && rec.cells[0] == "```":
		return nil
	case len(rec.cells) < t.needed, used > len(t.columns):
		return fmt.Errorf("line %d has %d cells, but the table has %d columns; is the line cut short, a footnote, "+
			"or is there a separator inside a cell?", rec.line, len(rec.cells), t.needed)
	}
	if t.summary != nil {
		if err := t.addRow(*t.summary); err != nil {
			return err
		}
		t.summary = nil
	}
	for ; t.emptyRows > 0; t.emptyRows-- {
		if err := t.addRow(record{line: rec.line}); err != nil {
			return err
		}
	}
	if first := rec.cells[0]; first != "" && first[0] >= 'A' && summaryWords[strings.ToLower(strings.TrimRight(first, ": "))] &&
		!slices.Contains(t.columns[0].text, first) {
		t.summary = &record{cells: slices.Clone(rec.cells), line: rec.line}
		return nil
	}
	return t.addRow(rec)
}

func (t *textTable) addRow(rec record) error {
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

// end drops the margins, which are the outer columns with neither name nor value, and makes the table.
func (t *textTable) end() (*Table, error) {
	if t.summary != nil {
		t.notes = append(t.notes, fmt.Sprintf("Line %d, %s, sums up the rows and was left out.", t.summary.line, quote(t.summary.cells[0])))
	}
	from, to := 0, len(t.columns)
	for to > from && t.unnamed[to-1] {
		to--
	}
	for from < to && t.unnamed[from] {
		from++
	}
	return assemble(t.columns[from:to], t.notes)
}
