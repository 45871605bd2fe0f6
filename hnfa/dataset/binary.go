package dataset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/fxamacker/cbor/v2"
	"gonum.org/v1/gonum/mat"
)

const binaryVersion = 1

// binaryHead describes the numbers that follow it.
type binaryHead struct {
	Rows    int           `cbor:"rows"`
	Columns []string      `cbor:"columns"`
	Labels  []binaryLabel `cbor:"labels"`
	Options Options       `cbor:"options"`
	Notes   []string      `cbor:"notes"`
	Logged  []string      `cbor:"logged"`

	Units    map[string]string   `cbor:"units,omitempty"`
	Levels   map[string][]string `cbor:"levels,omitempty"`
	Censored map[string][]int8   `cbor:"censored,omitempty"`
}

type binaryLabel struct {
	Name     string   `cbor:"name"`
	Position int      `cbor:"position"`
	Values   []string `cbor:"values"`
}

// MarshalBinary encodes the table exactly: a version byte, a CBOR map of the
// names, labels and options, and then little-endian float64s, first the values
// row by row and then each transformed column as it came.
func (t *Table) MarshalBinary() ([]byte, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	rows, columns := t.Dims()
	head := binaryHead{Rows: rows, Columns: t.Columns, Options: t.Options, Notes: t.Notes, Units: t.Units, Levels: t.Levels, Censored: t.Censored}
	for _, l := range t.Labels {
		head.Labels = append(head.Labels, binaryLabel(l))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Untransformed)) {
		if len(t.Untransformed[name]) == rows {
			head.Logged = append(head.Logged, name)
		}
	}
	encoded, err := cbor.Marshal(head)
	if err != nil {
		return nil, err
	}
	data := make([]byte, 0, 1+len(encoded)+8*rows*(columns+len(head.Logged)))
	data = append(append(data, binaryVersion), encoded...)
	for i := range rows {
		data = appendFloats(data, t.Values.RawRowView(i))
	}
	for _, name := range head.Logged {
		data = appendFloats(data, t.Untransformed[name])
	}
	return data, nil
}

func appendFloats(data []byte, values []float64) []byte {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
	}
	return data
}

// UnmarshalBinary decodes what [Table.MarshalBinary] wrote. On an error it leaves t as it was.
func (t *Table) UnmarshalBinary(data []byte) error {
	if len(data) == 0 || data[0] != binaryVersion {
		return errors.New("the table is damaged, or was saved by a newer release")
	}
	mode, err := cbor.DecOptions{MaxArrayElements: MaxCells, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err != nil {
		return err
	}
	var head binaryHead
	if data, err = mode.UnmarshalFirst(data[1:], &head); err != nil {
		return fmt.Errorf("the table is damaged: %w", err)
	}
	rows, columns := head.Rows, len(head.Columns)
	if rows < 1 || rows > MaxCells || columns < 1 || len(data) != 8*rows*(columns+len(head.Logged)) {
		return errors.New("the table is damaged: its size and its shape disagree")
	}
	values := make([]float64, len(data)/8)
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
	}
	u := Table{Columns: head.Columns, Values: mat.NewDense(rows, columns, values[:rows*columns]), Options: head.Options, Notes: head.Notes}
	u.Units, u.Levels, u.Censored = head.Units, head.Levels, head.Censored
	for _, l := range head.Labels {
		u.Labels = append(u.Labels, Label(l))
	}
	if head.Logged != nil {
		u.Untransformed = map[string][]float64{}
	}
	for k, name := range head.Logged {
		u.Untransformed[name] = values[rows*(columns+k):][:rows]
	}
	if err := u.Validate(); err != nil {
		return fmt.Errorf("the table is damaged: %w", err)
	}
	*t = u
	return nil
}
