package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
)

// A Step is told that so much of a total is done. It returns an error if the work is to stop.
type Step func(done, total int64) error

// A Decoder reads the whole of a binary file, and takes a step now and then.
type Decoder func(data []byte, opts Options, step Step) (Decoded, error)

// Decoded is what a binary file holds: Columns, or else CSV.
type Decoded struct {
	Columns []Column
	Unread  []UnreadColumn

	// CSV is for a format whose tables, like those in text, lie wherever people put them.
	// Its numbers have the decimal mark of the options, by default a point.
	CSV []byte
}

// An UnreadColumn is one that the table can be loaded without, if the options pass over it.
type UnreadColumn struct {
	Name  string
	Cause error
}

var decoders = map[string]Decoder{}

// Register installs the decoder for "xlsx", "Parquet" or "npy". Package formats calls it when imported.
func Register(format string, d Decoder) { decoders[format] = d }

func decode(format string, data []byte, step Step, r request) (*Table, error) {
	decoder, ok := decoders[format]
	if !ok {
		return nil, fmt.Errorf(`to read %s, import _ "github.com/hnfalab/hnfalab/hnfa/dataset/formats"`, format)
	}
	d, err := decoder(data, r.Options, step)
	if err != nil {
		return nil, err
	}
	if d.CSV == nil {
		return d.table(r)
	}
	asText := r
	asText.Separator, asText.Decimal, asText.Encoding = ",", cmp.Or(r.Decimal, "."), ""
	t, err := readText(&stream{in: bytes.NewReader(d.CSV), step: step}, asText)
	if err != nil {
		return nil, err
	}
	t.Options.Separator, t.Options.Decimal = r.Separator, r.Decimal
	return t, nil
}

func (d Decoded) table(r request) (*Table, error) {
	if r.Table > 1 {
		return nil, fmt.Errorf("--table %d, but the file has only one", r.Table)
	}
	readable := r
	for _, c := range d.Unread {
		chosen := slices.Concat(r.Columns, r.like)
		wanted := len(chosen) == 0 || slices.Contains(chosen, c.Name) || slices.Contains(r.Labels, c.Name)
		if wanted && !slices.Contains(r.Drop, c.Name) {
			return nil, fmt.Errorf("column %s: %w; to pass over it, add --drop %[1]s", quote(c.Name), c.Cause)
		}
		readable.Drop = slices.DeleteFunc(slices.Clone(readable.Drop), func(name string) bool { return name == c.Name })
	}
	t, err := fromColumns(d.Columns, readable, nil)
	if err != nil {
		return nil, err
	}
	t.Options.Drop = r.Drop
	return t, nil
}
