package dataset

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

// A Writer gathers text and numbers into the records of a [csv.Writer].
// It keeps the first error, which [Writer.Flush] returns.
type Writer struct {
	buffer *bufio.Writer // which csv shares
	csv    *csv.Writer
	record []string
}

// NewWriter returns a Writer that has written the header.
func NewWriter(w io.Writer, header ...string) *Writer {
	buffer := bufio.NewWriterSize(w, 1<<16)
	out := &Writer{buffer: buffer, csv: csv.NewWriter(buffer)}
	for _, name := range header {
		out.Text(name)
	}
	out.End()
	return out
}

// Text adds a cell of text. Text that a spreadsheet would run as a formula gets
// a leading apostrophe, which [Load] takes off again.
func (w *Writer) Text(s string) *Writer {
	w.record = append(w.record, escapeFormula(s))
	return w
}

// Int adds cells of whole numbers.
func (w *Writer) Int(values ...int) *Writer {
	for _, v := range values {
		w.record = append(w.record, strconv.Itoa(v))
	}
	return w
}

// Float adds cells in the shortest form that reads back exactly.
// NaN leaves its cell empty, and infinities are written inf and -inf.
func (w *Writer) Float(values ...float64) *Writer {
	for _, v := range values {
		w.record = append(w.record, numberText(v))
	}
	return w
}

// End finishes the record.
func (w *Writer) End() {
	if len(w.record) == 1 && w.record[0] == "" {
		fmt.Fprint(w.buffer, `""`) // csv would write a blank line, which readers skip
	}
	_ = w.csv.Write(w.record) // Flush reports it
	w.record = w.record[:0]
}

// Flush writes out the finished records and returns the first error met.
func (w *Writer) Flush() error { return w.buffer.Flush() }

// isFormula reports whether s, behind any apostrophes, starts as a formula does and is more than a number or a dash.
func isFormula(s string) bool {
	s = strings.TrimLeft(s, "'")
	if len(s) < 2 || !strings.ContainsRune("=+-@\t\r", rune(s[0])) {
		return false
	}
	return strings.Trim(s[1:], "0123456789.,") != "" && !isPlainNumber(s) || s[0] != '-' && s[0] != '+'
}

func escapeFormula(s string) string {
	if isFormula(s) {
		return "'" + s
	}
	return s
}

func unescapeFormula(s string) string {
	if strings.HasPrefix(s, "'") && isFormula(s) {
		return s[1:]
	}
	return s
}

func numberText(v float64) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return ""
	case math.IsInf(v, 1):
		return "inf"
	case math.IsInf(v, -1):
		return "-inf"
	case size >= 1e-4 && size < 1e16:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// Header returns the names of all the columns, with the labels in their places.
func (t *Table) Header() []string {
	var names []string
	t.EachColumn(func(l Label) { names = append(names, l.Name) }, func(j int) { names = append(names, t.Columns[j]) })
	return names
}

// EachColumn visits the label and numeric columns in the order in which they came.
func (t *Table) EachColumn(label func(Label), numeric func(column int)) {
	k := 0
	for position := range len(t.Columns) + len(t.Labels) {
		if k < len(t.Labels) && t.Labels[k].Position == position {
			label(t.Labels[k])
			k++
		} else {
			numeric(position - k)
		}
	}
}

// WriteCSV writes the table with a header, its labels in their places and its gaps empty.
func (t *Table) WriteCSV(w io.Writer) error {
	if err := t.Validate(); err != nil {
		return err
	}
	out := NewWriter(w, t.Header()...)
	rows, columns := t.Dims()
	worded := make([]bool, columns)
	for j, name := range t.Columns {
		worded[j] = t.isCategorical(name) || t.Censored[name] != nil
	}
	for i := range rows {
		row := t.Values.RawRowView(i)
		// An empty last row would be read as padding below the table.
		spell := i == rows-1 && !slices.ContainsFunc(row, isValue)
		t.EachColumn(func(l Label) { out.Text(l.Values[i]) }, func(j int) {
			switch {
			case spell:
				out.Text("NA")
			case worded[j]:
				out.Text(t.Text(i, j))
			default:
				out.Float(row[j])
			}
		})
		out.End()
	}
	return out.Flush()
}

// Save writes the table to a CSV file, which is compressed if its name ends in .gz. It replaces only another table.
func (t *Table) Save(path string) error { return outfile.CSV.Write(path, t.WriteCSV) }
