// Package format1 converts a fit that was saved in the first format into today's.
//
// The file, in which numbers are little-endian, is
//
//	8 bytes         "HNFAFIT\n"
//	4               the version, 1
//	8, and so many  the header, in CBOR
//	8, and so many  the table, of length 0 without data
//	8 × rows, each  the arrays of [network.rowKeys] and then the rows' costs, unless there is no data
//	32              SHA-256 of all the above
//
// The table is a byte 1, its head in CBOR, its values row by row, and each logged column as it came.
package format1

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/hnfalab/hnfalab/hnfa/internal/saved"
)

const magic = "HNFAFIT\n"

// Starts reports whether a file that begins with head is in this format.
func Starts(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

var errLength = errors.New("its parts do not add up to its length")

// Read is like [saved.Read].
func Read(file io.ReaderAt, size int64) (*saved.Fit, error) {
	f, err := read(file, size)
	if err != nil {
		return nil, saved.Damaged(err)
	}
	return f, nil
}

func read(file io.ReaderAt, size int64) (*saved.Fit, error) {
	body, err := verified(file, size)
	if err != nil {
		return nil, err
	}
	decoder, err := cbor.DecOptions{MaxArrayElements: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err != nil {
		return nil, err
	}
	section, err := body.section()
	if err != nil {
		return nil, err
	}
	var h header
	if err := decoder.Unmarshal(section, &h); err != nil {
		return nil, err
	}
	f, err := h.convert()
	if err != nil {
		return nil, err
	}
	if section, err = body.section(); err != nil {
		return nil, err
	}
	if len(section) > 0 {
		if f.Table, err = readTable(decoder, section); err != nil {
			return nil, err
		}
		// A fit that was continued on a plain matrix took it to be transformed already, and did not say so in its table.
		o := &f.Table.Loading
		o.Log, o.Diff, o.LogReturn = f.Loading.Log, f.Loading.Diff, f.Loading.LogReturn
		if err := body.rows(f, h.Network.rowKeys()); err != nil {
			return nil, err
		}
	}
	if body.at != body.end {
		return nil, errLength
	}
	return f, nil
}

// A body is the part of a file that is still to be read.
type body struct {
	file    io.ReaderAt
	at, end int64
}

// verified checks a file's checksum, and returns what lies between its version and that.
func verified(file io.ReaderAt, size int64) (*body, error) {
	b := &body{file, int64(len(magic) + 4), size - sha256.Size}
	if b.end < b.at {
		return nil, errLength
	}
	digest, stored := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.Copy(digest, io.NewSectionReader(file, 0, b.end)); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(io.NewSectionReader(file, b.end, sha256.Size), stored); err != nil {
		return nil, err
	}
	if !bytes.Equal(digest.Sum(nil), stored) {
		return nil, errors.New("its checksum does not match")
	}
	return b, nil
}

// next sets so many bytes aside.
func (b *body) next(length uint64) (io.Reader, error) {
	if length > uint64(b.end-b.at) {
		return nil, errLength
	}
	b.at += int64(length)
	return io.NewSectionReader(b.file, b.at-int64(length), int64(length)), nil
}

func (b *body) section() ([]byte, error) {
	r, err := b.next(8)
	if err != nil {
		return nil, err
	}
	var length uint64
	if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	if r, err = b.next(length); err != nil {
		return nil, err
	}
	section := make([]byte, length)
	_, err = io.ReadFull(r, section)
	return section, err
}

// rows finds the arrays that follow the table.
func (b *body) rows(f *saved.Fit, keys []string) error {
	rows := len(f.Table.Values.Values) / f.Table.Values.Columns
	f.Rows = map[string]*saved.Series{}
	for _, key := range keys {
		r, err := b.next(8 * uint64(rows))
		if err != nil {
			return err
		}
		f.Rows[key] = saved.Unread(rows, func(dst []float64) error { return binary.Read(r, binary.LittleEndian, dst) })
	}
	r, err := b.next(8 * uint64(rows))
	if err != nil {
		return err
	}
	f.RowCosts.Values = make([]float64, rows)
	return binary.Read(r, binary.LittleEndian, f.RowCosts.Values)
}

func readTable(decoder cbor.DecMode, section []byte) (*saved.Table, error) {
	var head tableHead
	numbers, err := decoder.UnmarshalFirst(section[1:], &head)
	if err != nil {
		return nil, err
	}
	rows, columns := head.Rows, len(head.Columns)
	if rows < 1 || rows > len(numbers) || columns < 1 || len(numbers) != 8*rows*(columns+len(head.Logged)) {
		return nil, errLength
	}
	values := make([]float64, len(numbers)/8)
	if _, err := binary.Decode(numbers, binary.LittleEndian, values); err != nil {
		return nil, err
	}
	t := &saved.Table{Values: saved.Matrix{Columns: columns, Values: values[:rows*columns]}, Loading: head.Options.convert(), Notes: head.Notes}
	t.Columns = saved.Each(head.Columns, func(name string) saved.TableColumn { return saved.TableColumn{Name: name} })
	for k, name := range head.Logged {
		j := slices.Index(head.Columns, name)
		if j < 0 { // the column was dropped after it had been logged
			continue
		}
		t.Columns[j].Untransformed = saved.VectorOf(values[rows*(columns+k):][:rows])
	}
	for _, label := range head.Labels {
		t.Labels = append(t.Labels, saved.LabelOf(label.Name, label.Position+1, label.Values))
	}
	return t, nil
}

// rowKeys names the arrays in their order in the file: by layer and unit, those that the unit has.
func (n *network) rowKeys() []string {
	var keys []string
	for l, layer := range n.Layers {
		var arrays []string
		add := func(has bool, names ...string) {
			if has {
				arrays = append(arrays, names...)
			}
		}
		const omitted = 1e8 // an alpha beyond this
		add(l > 0, "value_mean", "value_variance")
		add(layer.Plan.VarianceNeurons, "neuron_mean", "neuron_variance")
		add(n.joint(l), "site")
		add(layer.Noise.Prior.Parameter <= omitted, "tail")
		add(n.Summarised && l > 0 && !layer.Plan.Linear, "output_mean", "output_variance")
		for j := range layer.Noise.Sub {
			for _, array := range arrays {
				keys = append(keys, saved.RowKey(l+1, j+1, array))
			}
		}
	}
	return keys
}

// joint reports whether a linear layer feeds the variance neurons of a layer, and not its means.
func (n *network) joint(to int) bool {
	feeds := func(from, part int) bool {
		return slices.ContainsFunc(n.Links, func(k link) bool { return k.From == from && k.To == to && k.Part == part })
	}
	for from, layer := range n.Layers {
		if layer.Plan.Linear && feeds(from, toVariances) && !feeds(from, toMeans) {
			return true
		}
	}
	return false
}
