package dataset

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	xtransform "golang.org/x/text/transform"
)

const (
	maxLine     = 4 << 20 // bytes
	sampleBytes = 1 << 20 // from which the separator is found
	headRecords = 200     // from which the header and the decimal mark are found
)

var errEncoding = errors.New("the text is not UTF-8; name its encoding, as in --encoding windows-1252")

// A record is the cells of one line, or of several if a quoted cell spans them.
type record struct {
	cells []string
	line  int
	err   error // a stray quote, which matters only inside the table
}

// A recordReader splits text into records. It passes over blank lines.
type recordReader struct {
	csv     *csv.Reader
	line    *budget
	skipped int // lines before csv's first
}

func newRecordReader(text io.Reader, separator rune, skipped int) *recordReader {
	line := &budget{in: text, exceeded: fmt.Errorf("a line, or a quote that is never closed, is longer than %d MiB", maxLine>>20)}
	r := csv.NewReader(bufio.NewReaderSize(line, 1<<16))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace, r.ReuseRecord = separator, -1, separator != '\t', true
	return &recordReader{r, line, skipped}
}

// next returns a record that is valid until the next call, or io.EOF.
func (r *recordReader) next() (record, error) {
	for {
		r.line.left = maxLine
		cells, err := r.csv.Read()
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			line := parseErr.StartLine + r.skipped
			return record{line: line, err: fmt.Errorf("line %d, column %d: a quote is stray or never closed; "+
				`put the cell in quotes, and write "" for a quote inside it`, line, len(cells)+1)}, nil
		}
		if err != nil {
			return record{}, err
		}
		line, _ := r.csv.FieldPos(0)
		if err := checkSize(1, len(cells)); err != nil {
			return record{}, fmt.Errorf("line %d: %w", line+r.skipped, err)
		}
		if len(cells) > 1 || strings.TrimSpace(cells[0]) != "" {
			return record{cells: cells, line: line + r.skipped}, nil
		}
	}
}

// head returns the first records, with the error that cut them short, if any.
func (r *recordReader) head() ([]record, error) {
	var records []record
	for len(records) < headRecords {
		rec, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return records, err
		}
		rec.cells = slices.Clone(rec.cells)
		records = append(records, rec)
	}
	return records, nil
}

// openRecords decodes the text, skips what opts say to skip and finds the separator.
func openRecords(in io.Reader, opts Options) (*recordReader, error) {
	declared := encoding.Nop
	if opts.Encoding != "" {
		var err error
		if declared, err = htmlindex.Get(opts.Encoding); err != nil {
			return nil, fmt.Errorf("--encoding %q is unknown; try windows-1252, shift_jis or utf-16le", opts.Encoding)
		}
	}
	text := bufio.NewReaderSize(&lineFeeds{in: xtransform.NewReader(in, unicode.BOMOverride(declared.NewDecoder()))}, sampleBytes)
	for skipped := 0; skipped < opts.Skip; {
		b, err := text.ReadByte()
		if err != nil {
			return nil, fmt.Errorf("--skip %d leaves nothing to read: %w", opts.Skip, err)
		}
		if b == '\n' {
			skipped++
		}
	}
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.IndexByte(sample, 0) >= 0 {
		return nil, errors.New("this is not text, xlsx, Parquet or npy; if it is UTF-16, add --encoding utf-16le")
	}
	separator, size := utf8.DecodeRuneInString(opts.Separator)
	switch {
	case opts.Separator == "":
		separator = findSeparator(sample)
	case opts.Separator == "tab" || opts.Separator == `\t`:
		separator = '\t'
	case opts.Separator == "space":
		separator = ' '
	case size < len(opts.Separator) || strings.ContainsRune("\"\r\n\x00\uFFFD", separator):
		return nil, fmt.Errorf("--separator is one character, tab or space, and not %q", opts.Separator)
	}
	return newRecordReader(text, separator, opts.Skip), nil
}

// findSeparator returns the separator under which the sample looks most like a table.
func findSeparator(sample []byte) rune {
	best, bestScore := '\t', []int{}
	for _, separator := range []rune{'\t', ';', '|', ' ', ','} {
		records, err := newRecordReader(bytes.NewReader(sample), separator, 0).head()
		score := tableScore(records, separator)
		if err != nil {
			score = []int{0} // too many columns, which is the cause to give if nothing else works
		}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore = separator, score
		}
	}
	return best
}

// tableScore counts, in order of weight, the records of the common length or one
// short of it, those of exactly that length, and the numbers. It is nil for no table at all.
func tableScore(records []record, separator rune) []int {
	width := commonWidth(records)
	if width < 2 || separator == ',' && oneColumnOfDecimalCommas(records) {
		return nil
	}
	near, exact, numbers, unsplit := 0, 0, 0, 0
	for _, rec := range records {
		if len(rec.cells) >= max(2, width-1) {
			near++
		}
		if len(rec.cells) != width {
			continue
		}
		exact++
		numbers += rec.count(number, nil)
		for _, cell := range rec.cells {
			if separator == ' ' && strings.Contains(cell, ",") && kindOf(cell) == word {
				unsplit++
			}
		}
	}
	if numbers == 0 {
		return []int{0, exact}
	}
	return []int{near, exact, numbers - unsplit}
}

// oneColumnOfDecimalCommas reports whether records split at commas are one name above numbers such as 1,5.
func oneColumnOfDecimalCommas(records []record) bool {
	return len(records[0].cells) == 1 && !slices.ContainsFunc(records[1:], func(rec record) bool {
		return kindOf(strings.Join(rec.cells, ",")) == word
	})
}

// commonWidth returns the most frequent number of cells in the later half of the records, away from any title.
func commonWidth(records []record) int {
	width, count := 0, map[int]int{}
	for _, rec := range records[len(records)/2:] {
		n := len(rec.cells)
		if count[n]++; count[n] > count[width] || count[n] == count[width] && n > width {
			width = n
		}
	}
	return width
}

// count returns how many cells are of kind k, among the marked columns or, for nil, all.
func (rec record) count(k kind, columns []bool) int {
	n := 0
	for j, cell := range rec.cells {
		if (columns == nil || j < len(columns) && columns[j]) && kindOf(strings.TrimSpace(cell)) == k {
			n++
		}
	}
	return n
}

// used returns the number of cells up to the last that is not blank.
func (rec record) used() int {
	n := len(rec.cells)
	for n > 0 && strings.TrimSpace(rec.cells[n-1]) == "" {
		n--
	}
	return n
}

// lineFeeds turns every kind of line end into a line feed.
type lineFeeds struct {
	in      io.Reader
	afterCR bool
}

func (r *lineFeeds) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if !r.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := 0
	for _, b := range p[:n] {
		secondHalf := b == '\n' && r.afterCR
		if r.afterCR = b == '\r'; r.afterCR {
			b = '\n'
		}
		if !secondHalf {
			p[kept] = b
			kept++
		}
	}
	return kept, err
}
