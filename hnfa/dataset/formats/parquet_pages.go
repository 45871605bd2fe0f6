package formats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// The library's decoders allocate whatever a page claims, and its reader gives no chance to look first.
// So pages are taken apart here, and each part is checked, in parquet_sizes.go, before a decoder sees it.

var errShortPage = errors.New("a page holds less than it claims")

// A chunkReader reads the pages of one column in one row group.
type chunkReader struct {
	field      parquetField
	codec      format.CompressionCodec
	rest       []byte // the file, from the next page on
	left       int    // rows
	dictionary parquet.Dictionary
	visit      func(parquet.Value) error
}

// eachValue visits a field's value in each row. A gap is the null value.
func (f *parquetFile) eachValue(field parquetField, visit func(parquet.Value) error) error {
	var done int64
	for _, group := range f.RowGroups {
		chunk := group.Columns[field.leaf].Chunk
		start := chunk.Data
		if chunk.Dictionary > 0 {
			start = min(start, chunk.Dictionary)
		}
		if start < 0 || start > int64(len(f.data)) {
			return errors.New("the Parquet file is damaged: the column lies outside it")
		}
		done += group.Rows
		for r := (chunkReader{field: field, codec: chunk.Codec, rest: f.data[start:], left: int(group.Rows), visit: visit}); r.left > 0; {
			if err := r.readPage(); err != nil {
				return fmt.Errorf("its Parquet data cannot be read: %w", err)
			}
			if err := f.advance(done - int64(r.left)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *chunkReader) readPage() error {
	var header format.PageHeader
	n, err := decodeThrift(r.rest, &header)
	if err != nil {
		return err
	}
	stored, rest, err := split(r.rest[n:], int(header.CompressedPageSize))
	if err != nil {
		return err
	}
	if r.rest = rest; header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return errors.New("a page does not match its checksum")
	}
	switch size := int(header.UncompressedPageSize); header.Type {
	case format.DictionaryPage:
		return r.readDictionary(&header.DictionaryPageHeader.V, stored, size)
	case format.DataPage:
		return r.readV1(&header.DataPageHeader.V, stored, size)
	case format.DataPageV2:
		return r.readV2(&header.DataPageHeaderV2.V, stored, size)
	}
	return fmt.Errorf("a page is of the unknown type %d", header.Type)
}

func split(data []byte, n int) (head, rest []byte, err error) {
	if n < 0 || n > len(data) {
		return nil, nil, errShortPage
	}
	return data[:n:n], data[n:], nil
}

// splitCounted splits off bytes that follow their number.
func splitCounted(data []byte) (head, rest []byte, err error) {
	if len(data) < 4 {
		return nil, nil, errShortPage
	}
	return split(data[4:], int(binary.LittleEndian.Uint32(data)))
}

func (r *chunkReader) readDictionary(header *format.DictionaryPageHeader, stored []byte, size int) error {
	data, err := decompress(r.codec, stored, size, r.room())
	n := int(header.NumValues)
	if err != nil {
		return err
	}
	if n < 0 || n > 8*len(data) {
		return errShortPage
	}
	values, err := r.decode(data, n, format.Plain)
	if err == nil {
		r.dictionary = r.field.typ.NewDictionary(0, n, values)
	}
	return err
}

// readV1 reads a page whose levels, which tell the gaps, are compressed with its values.
func (r *chunkReader) readV1(header *format.DataPageHeader, stored []byte, size int) error {
	data, err := decompress(r.codec, stored, size, r.room())
	if err != nil {
		return err
	}
	var levels []byte
	if r.field.RepetitionType.V == format.Optional {
		if header.DefinitionLevelEncoding != format.RLE {
			return fmt.Errorf("gaps are marked in the obsolete encoding %v", header.DefinitionLevelEncoding)
		}
		if levels, data, err = splitCounted(data); err != nil {
			return err
		}
	}
	return r.readRows(int(header.NumValues), levels, data, header.Encoding)
}

// readV2 reads a page whose levels stand before its compressed values.
func (r *chunkReader) readV2(header *format.DataPageHeaderV2, stored []byte, size int) error {
	_, data, errRepetitions := split(stored, int(header.RepetitionLevelsByteLength))
	levels, data, err := split(data, int(header.DefinitionLevelsByteLength))
	if err != nil || errRepetitions != nil {
		return errShortPage
	}
	if !header.IsCompressed.Valid || header.IsCompressed.V {
		if data, err = decompress(r.codec, data, size-(len(stored)-len(data)), r.room()); err != nil {
			return err
		}
	}
	return r.readRows(int(header.NumValues), levels, data, header.Encoding)
}

func (r *chunkReader) readRows(rows int, levels, data []byte, how format.Encoding) (err error) {
	if rows < 0 || rows > r.left {
		return errors.New("a page has more values than the file has rows")
	}
	defer func() { r.left -= rows }()
	n, present := rows, []byte(nil)
	if r.field.RepetitionType.V == format.Optional {
		if levels, err = firstRuns(levels, 1, rows); err != nil {
			return err
		}
		if present, err = (&rle.Encoding{BitWidth: 1}).DecodeLevels(nil, levels); err != nil || len(present) < rows {
			return errShortPage
		}
		n -= bytes.Count(present[:rows], []byte{0})
	}
	next, err := r.values(data, n, how)
	for i := 0; i < rows && err == nil; i++ {
		var v parquet.Value
		if present == nil || present[i] != 0 {
			if v, err = next(); err != nil {
				return err
			}
		}
		err = r.visit(v)
	}
	return err
}

// values returns what gives a page's n values in turn.
func (r *chunkReader) values(data []byte, n int, how format.Encoding) (func() (parquet.Value, error), error) {
	switch {
	case n == 0:
		return nil, nil
	case how == format.PlainDictionary, how == format.RLEDictionary: //nolint:staticcheck // the first is deprecated, and many files have it
		return r.lookUp(data, n)
	}
	decoded, err := r.decode(data, n, how)
	if err != nil {
		return nil, err
	}
	reader, buffer := r.field.typ.NewPage(0, n, decoded).Values(), make([]parquet.Value, min(n, 1024))
	var batch []parquet.Value
	return func() (parquet.Value, error) {
		if len(batch) == 0 {
			read, err := reader.ReadValues(buffer)
			if batch = buffer[:read]; read == 0 {
				return parquet.Value{}, errors.Join(errShortPage, err)
			}
		}
		v := batch[0]
		batch = batch[1:]
		return v, nil
	}, nil
}

func (r *chunkReader) lookUp(data []byte, n int) (func() (parquet.Value, error), error) {
	if r.dictionary == nil || len(data) == 0 {
		return nil, errShortPage
	}
	bits := int(data[0])
	runs, err := firstRuns(data[1:], bits, n)
	if err != nil {
		return nil, err
	}
	indexes, err := (&rle.Encoding{BitWidth: bits}).DecodeInt32(nil, runs)
	if err != nil || len(indexes) < n {
		return nil, errShortPage
	}
	return func() (parquet.Value, error) {
		i := indexes[0]
		if indexes = indexes[1:]; i < 0 || int(i) >= r.dictionary.Len() {
			return parquet.Value{}, errors.New("a value is not in its dictionary")
		}
		return r.dictionary.Index(i), nil
	}, nil
}

func (r *chunkReader) decode(data []byte, n int, how format.Encoding) (encoding.Values, error) {
	typ := r.field.typ
	data, err := bounded(data, n, how, r.room())
	if err != nil {
		return encoding.Values{}, err
	}
	values, err := typ.Decode(typ.NewValues(nil, nil), data, parquet.LookupEncoding(how))
	if err != nil {
		return values, err
	}
	switch decoded, offsets := values.Data(); {
	case typ.Kind() == parquet.ByteArray && len(offsets) > n: // padding decodes as further, empty strings
		return encoding.ByteArrayValues(decoded, offsets[:n+1]), nil
	case n > 0 && (typ.Kind() == parquet.ByteArray || len(decoded) < typ.EstimateSize(n)):
		return values, errShortPage
	}
	return values, nil
}
