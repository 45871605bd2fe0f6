package hnfa

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Load reads a fit that [Fit.Save] wrote, in this or any earlier release.
// It refuses a file that is truncated, altered or from a later release.
func Load(path string) (*Fit, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	f, err := readFit(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func readFit(file io.ReaderAt, size int64) (*Fit, error) {
	body, err := verified(file, size)
	if err != nil {
		return nil, err
	}
	f, err := decodeFit(body)
	if err != nil {
		return nil, fmt.Errorf("the saved fit is malformed: %w", err)
	}
	return f, nil
}

// verified checks a file's magic, version and checksum, and returns what lies between the last two.
func verified(file io.ReaderAt, size int64) (*io.LimitedReader, error) {
	const start = int64(len(fileMagic) + 4)
	var head [start]byte
	n, err := file.ReadAt(head[:], 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case n == 0 || !bytes.HasPrefix([]byte(fileMagic), head[:min(n, len(fileMagic))]):
		return nil, errors.New("this is not a saved hnfalab fit")
	case size < start+sha256.Size:
		return nil, errors.New("the saved fit is truncated")
	}
	if version := binary.LittleEndian.Uint32(head[len(fileMagic):]); version > fileVersion {
		return nil, fmt.Errorf("the fit was saved in format %d by a newer hnfalab, and this one reads up to format %d; upgrade to open it", version, fileVersion)
	}
	end, digest := size-sha256.Size, sha256.New()
	var stored [sha256.Size]byte
	if _, err := io.Copy(digest, io.NewSectionReader(file, 0, end)); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(io.NewSectionReader(file, end, sha256.Size), stored[:]); err != nil {
		return nil, err
	}
	if !bytes.Equal(digest.Sum(nil), stored[:]) {
		return nil, errors.New("the saved fit is truncated or has been altered: its checksum does not match")
	}
	return &io.LimitedReader{R: io.NewSectionReader(file, start, end-start), N: end - start}, nil
}

var errLength = errors.New("its parts do not add up to its length")

func readSection(body *io.LimitedReader) ([]byte, error) {
	var length uint64
	if binary.Read(body, binary.LittleEndian, &length) != nil || length > uint64(body.N) {
		return nil, errLength
	}
	section := make([]byte, length)
	_, err := io.ReadFull(body, section)
	return section, err
}

func decodeFit(body *io.LimitedReader) (*Fit, error) {
	section, err := readSection(body)
	if err != nil {
		return nil, err
	}
	f, err := decodeHeader(section)
	if err != nil {
		return nil, err
	}
	if section, err = readSection(body); err != nil {
		return nil, err
	}
	if len(section) > 0 {
		f.table = new(dataset.Table)
		if err := f.table.UnmarshalBinary(section); err != nil {
			return nil, err
		}
		if err := f.decodeRows(body); err != nil {
			return nil, err
		}
	} else {
		f.net = f.net.Parameters()
	}
	if body.N != 0 {
		return nil, errLength
	}
	return f.ready(), nil
}

func decodeHeader(section []byte) (Fit, error) {
	decoder, err := cbor.DecOptions{MaxArrayElements: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err != nil {
		return Fit{}, err
	}
	var h fileHeader
	if err := decoder.Unmarshal(section, &h); err != nil {
		return Fit{}, err
	}
	f := Fit{schema: h.Schema, report: h.Report, net: h.Network, draws: h.Draws}
	if f.model, err = ParseModel([]byte(h.Model)); err != nil {
		return f, err
	}
	plan, err := f.model.architecture(len(f.schema.varying()))
	if err != nil {
		return f, err
	}
	if err := engine.Validate(plan, append([]*engine.Network{f.net}, f.draws...)); err != nil {
		return f, err
	}
	if !f.consistent() {
		return f, errors.New("its description does not match its posterior")
	}
	for k, draw := range f.draws {
		f.draws[k] = draw.Parameters()
	}
	return f, nil
}

// consistent reports whether everything that indexes into a fit stays within it.
func (f *Fit) consistent() bool {
	s, h, columns, layers := f.report.Summary, f.report.History, len(f.schema.Names), f.net.Sizes()
	ok := columns <= MaxColumns && len(f.schema.Coding) == columns && len(s.Explained) == columns && s.Rows > 0 &&
		len(s.Diagnosis) > 0 && len(h.Sweeps) == len(h.Costs) && len(s.Shares) == sum(layers[1:]) && (s.Chains != nil) == f.Sampled()
	for _, c := range f.schema.Coding {
		ok = ok && c.Scale > 0 && allFinite([]float64{c.Scale, c.Step}) && !math.IsInf(c.Centre, 0) && (!c.Varies || c.Step/c.Scale > 1e-150 && !math.IsNaN(c.Centre))
	}
	for _, share := range s.Shares {
		ok = ok && share.Layer > 1 && share.Layer <= len(layers) && share.Unit >= 0 && share.Unit < layers[share.Layer-1]
	}
	for _, e := range h.Events {
		ok = ok && e.Layer >= 1 && e.Layer <= len(layers)
	}
	if c := s.Chains; c != nil {
		ok = ok && c.Chains > 0 && len(f.draws)%c.Chains == 0 && len(c.Traces) > 0
		for _, t := range c.Traces {
			ok = ok && len(t.Draws) == c.Chains && !slices.ContainsFunc(t.Draws, func(d []float64) bool { return len(d) != c.Draws })
		}
	}
	return ok
}

// decodeRows attaches the network to the table, and reads the rows' nodes.
func (f *Fit) decodeRows(body *io.LimitedReader) error {
	v, coded, err := f.read(f.table)
	if err != nil {
		return err
	}
	if v.rows != f.Rows() || !slices.Equal(v.Columns, f.schema.Names) || f.net.Summarised != f.Sampled() {
		return errors.New("its table does not match its posterior")
	}
	if int64(v.rows)*int64(sum(f.net.Sizes()[1:])) > body.N {
		return errLength
	}
	f.net.Reset(v.rows, coded)
	buffer := make([]byte, 8*v.rows)
	f.rowCosts = make([]float64, v.rows)
	for _, column := range f.rowState() {
		if _, err := io.ReadFull(body, buffer); err != nil {
			return errLength
		}
		for t := range column {
			column[t] = math.Float64frombits(binary.LittleEndian.Uint64(buffer[8*t:]))
		}
	}
	return nil
}
