package dataset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Load reads the table at a path, or the bundled table example:NAME.
func Load(source string, opts Options) (*Table, error) { return load(source, request{Options: opts}) }

// Read reads a table from r. Its format is found from its content.
func Read(r io.Reader, opts Options) (*Table, error) { return read(r, request{Options: opts}) }

// LoadLike loads new rows for a table whose numeric columns are named and which was loaded with opts.
// Those columns get the same gaps and transforms, and all others are kept as labels.
// The new file may be written as the old one was, or in any way that [Load] reads unaided.
func LoadLike(source string, columns []string, opts Options) (*Table, error) {
	opts.Columns, opts.Drop, opts.Labels = nil, nil, nil
	t, err := load(source, request{opts, columns})
	if err == nil || opts.Separator+opts.Decimal+opts.Encoding+opts.Header+opts.Sheet == "" && opts.Skip == 0 {
		return t, err
	}
	unaided := Options{Missing: opts.Missing, Log: opts.Log, Diff: opts.Diff, LogReturn: opts.LogReturn}
	if t, unaidedErr := load(source, request{unaided, columns}); unaidedErr == nil {
		return t, nil
	}
	return nil, err
}

func load(source string, r request) (t *Table, err error) {
	if name, ok := strings.CutPrefix(source, ExamplePrefix); ok {
		t, err = loadExample(name, r)
	} else {
		t, err = loadFile(source, r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, withoutPath(err))
	}
	return t, nil
}

var errTooLarge = fmt.Errorf("the file exceeds the limit of %d GiB", MaxBytes>>30)

func loadFile(path string, r request) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // nothing was written
	if info, err := f.Stat(); err == nil && info.Size() > MaxBytes {
		return nil, errTooLarge
	}
	return read(f, r)
}

// A Decoder turns the whole of a binary file into columns, or into CSV text for
// a format whose tables, like those in text, lie wherever people put them.
type Decoder func(data []byte, opts Options) (columns []Column, csv []byte, err error)

// signatures are the first bytes of the binary formats.
var signatures = map[string]string{"xlsx": "PK\x03\x04", "parquet": "PAR1\x15", "npy": "\x93NUMPY"}

var decoders = map[string]Decoder{}

// Register installs the decoder for "xlsx", "parquet" or "npy". Package formats calls it when imported.
func Register(format string, d Decoder) { decoders[format] = d }

func read(source io.Reader, r request) (*Table, error) {
	if err := r.validate(); err != nil {
		return nil, err
	}
	in := bufio.NewReader(source)
	if startsWith(in, "\x1f\x8b") {
		z, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		in = bufio.NewReader(&budget{z, MaxBytes, errTooLarge})
	}
	for format, signature := range signatures {
		if startsWith(in, signature) {
			return decode(format, in, r)
		}
	}
	if startsWith(in, "\xd0\xcf\x11\xe0") {
		return nil, errors.New("this is an old or encrypted Excel file; save it as xlsx or CSV, with no password")
	}
	if r.Sheet != "" {
		return nil, errors.New("--sheet is for workbooks, and this is text")
	}
	return readText(in, r)
}

func startsWith(in *bufio.Reader, signature string) bool {
	start, _ := in.Peek(len(signature)) // the error recurs on reading
	return string(start) == signature
}

func decode(format string, in io.Reader, r request) (*Table, error) {
	decoder, ok := decoders[format]
	if !ok {
		return nil, fmt.Errorf(`to read %s, import _ "github.com/hnfalab/hnfalab/hnfa/dataset/formats"`, format)
	}
	data, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	columns, text, err := decoder(data, r.Options)
	if err != nil {
		return nil, err
	}
	if columns != nil {
		t, err := fromColumns(columns, r)
		if err != nil {
			return nil, err
		}
		return t.finish(r)
	}
	asText := r
	asText.Separator, asText.Decimal, asText.Encoding = ",", ".", ""
	t, err := readText(bytes.NewReader(text), asText)
	if err != nil {
		return nil, err
	}
	t.Options.Separator, t.Options.Decimal = r.Separator, r.Decimal
	return t, nil
}

// A budget is a reader that fails, rather than ends, when it has given so many bytes.
type budget struct {
	in       io.Reader
	left     int64
	exceeded error
}

func (b *budget) Read(p []byte) (int, error) {
	if b.left < 0 {
		return 0, b.exceeded
	}
	n, err := b.in.Read(p)
	b.left -= int64(n)
	return n, err
}
