package hnfa

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/fxamacker/cbor/v2"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A saved fit is its magic, its version, a header and a table that each follow their length,
// the rows' nodes, and a SHA-256 digest of all that. docs/format.md gives the details.
const (
	fileMagic   = "HNFAFIT\n"
	fileVersion = 1
)

// A fileHeader is everything in a saved fit that does not grow with the table. Its fields and those
// of the types below it are written under their Go names, which are therefore part of the format.
type fileHeader struct {
	Model   string
	Schema  schema
	Report  report
	Network *engine.Network
	Draws   []*engine.Network
}

// Save writes the fit to a file, with its table unless it has none. A file that is there already stays whole until the new one is.
func (f *Fit) Save(path string) error {
	if err := dataset.WriteFile(path, f.write); err != nil {
		return fmt.Errorf("saving the fit: %w", err)
	}
	return nil
}

func (f *Fit) write(w io.Writer) error {
	header, err := cbor.Marshal(fileHeader{f.model.String(), f.schema, f.report, f.net, f.draws})
	if err != nil {
		return err
	}
	var table []byte
	if f.table != nil {
		if table, err = f.table.MarshalBinary(); err != nil {
			return err
		}
	}
	digest := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(w, digest), 1<<16)
	put := func(b []byte) { _, _ = out.Write(b) } // Flush reports the first error
	put(binary.LittleEndian.AppendUint32([]byte(fileMagic), fileVersion))
	for _, section := range [][]byte{header, table} {
		put(binary.LittleEndian.AppendUint64(nil, uint64(len(section))))
		put(section)
	}
	var buffer []byte
	for _, column := range f.rowState() {
		buffer = buffer[:0]
		for _, x := range column {
			buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(x))
		}
		put(buffer)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err = w.Write(digest.Sum(nil))
	return err
}
