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

	// The head of a table, from which its layout is found, has at least so many records, and more if they are short.
	headRecords, longHeadRecords, longHeadCells = 200, 2000, 4000
)

var errEncoding = errors.New("the text is not UTF-8; name its encoding, as in --encoding windows-1252")

// A recordReader splits text into records. It passes over blank lines.
type recordReader struct {
	csv     *csv.Reader
	line    *budget
	skipped int      // lines before csv's first
	ahead   []record // read, but not yet handed out
}

func newRecordReader(text io.Reader, separator rune, skipped int) *recordReader {
	line := &budget{in: text, exceeded: fmt.Errorf("a line, or a quote that is never closed, is longer than %d MiB", maxLine>>20)}
	r := csv.NewReader(bufio.NewReaderSize(line, 1<<16))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace, r.ReuseRecord = separator, -1, separator != '\t', true
	return &recordReader{csv: r, line: line, skipped: skipped}
}

// next returns a record that is valid until the next call, or io.EOF.
func (r *recordReader) next() (record, error) {
	if len(r.ahead) == 0 {
		return r.parse()
	}
	rec := r.ahead[0]
	r.ahead = r.ahead[1:]
	return rec, nil
}

func (r *recordReader) parse() (record, error) {
	for {
		r.line.left = maxLine
		cells, err := r.csv.Read()
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			line := parseErr.StartLine + r.skipped
			return record{line: line, end: parseErr.Line + r.skipped, err: fmt.Errorf("line %d, column %d: a quote is stray or never closed; "+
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
			last, _ := r.csv.FieldPos(len(cells) - 1)
			return record{cells: cells, line: line + r.skipped, end: last + r.skipped + strings.Count(cells[len(cells)-1], "\n")}, nil
		}
	}
}

// peek returns the next n records or as many as there are, with the error that cut them short, if any.
func (r *recordReader) peek(n int) ([]record, error) {
	for len(r.ahead) < n {
		rec, err := r.parse()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return r.ahead, err
		}
		rec.cells = slices.Clone(rec.cells)
		r.ahead = append(r.ahead, rec)
	}
	return r.ahead[:min(n, len(r.ahead))], nil
}

// head peeks at enough records to see past a long preamble.
func (r *recordReader) head() ([]record, error) {
	for n := headRecords; ; n += headRecords {
		records, err := r.peek(n)
		cells := 0
		for _, rec := range records {
			if rec.hasNumber() {
				cells += len(rec.cells)
			}
		}
		if err != nil || len(records) < n || n >= longHeadRecords || cells >= longHeadCells {
			return records, err
		}
	}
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
	lines := headRecords // past those that may be a preamble
	for line := range bytes.Lines(sample[:min(1<<16, len(sample))]) {
		if lines++; isDigit(rune(line[0])) || lines == longHeadRecords {
			break
		}
	}
	for _, separator := range []rune{'\t', ';', '|', ' ', ','} {
		records, err := newRecordReader(bytes.NewReader(sample), separator, 0).peek(lines)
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
	if slices.ContainsFunc(records, func(rec record) bool { return !rec.isComment() }) {
		records = slices.DeleteFunc(records, record.isComment)
	}
	width := commonWidth(records)
	if width < 2 || separator == ',' && oneColumnOfDecimalCommas(records) {
		return nil
	}
	// Prose above and below the rows has no say, though it splits at spaces and commas.
	isRow := func(rec record) bool { return len(rec.cells) == width && rec.hasNumber() }
	if first := slices.IndexFunc(records, isRow); first >= 0 {
		for records = records[max(0, first-1):]; !isRow(records[len(records)-1]); {
			records = records[:len(records)-1]
		}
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
	if separator == ' ' && unsplit >= exact && slices.ContainsFunc(typical(records)[0].cells, func(cell string) bool { return strings.HasSuffix(cell, ",") }) {
		return []int{0} // the spaces follow commas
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
