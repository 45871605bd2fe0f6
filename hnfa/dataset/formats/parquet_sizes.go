package formats

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// What a page may unpack to: a base, and so much for each row that it could hold.
const (
	pageBase      = 16 << 20
	pagePerNumber = 32
	pagePerText   = 4 << 10
	pageMost      = 1 << 30
)

var errLongPage = errors.New("a page claims more than its rows could need")

// room returns the number of bytes that the next page may unpack to.
func (r *chunkReader) room() int {
	perRow := pagePerNumber
	if kind := r.field.typ.Kind(); kind == parquet.ByteArray || kind == parquet.FixedLenByteArray {
		perRow = pagePerText
	}
	return min(pageBase+perRow*r.left, pageMost)
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
})

// decompress never writes past the size that the page's header gives, whatever the compressed bytes say.
func decompress(codec format.CompressionCodec, stored []byte, size, room int) ([]byte, error) {
	switch {
	case codec == format.Uncompressed:
		return stored, nil
	case size < 0 || size > room:
		return nil, errLongPage
	case size == 0:
		return nil, nil
	}
	data := make([]byte, size)
	n, err := decompressInto(data, codec, stored)
	if err == nil && n != size {
		err = errShortPage
	}
	return data, err
}

func decompressInto(data []byte, codec format.CompressionCodec, stored []byte) (int, error) {
	switch codec {
	case format.Snappy:
		if n, err := snappy.DecodedLen(stored); err != nil || n != len(data) {
			return 0, err
		}
		out, err := snappy.Decode(data, stored)
		return len(out), err
	case format.Zstd:
		z, err := zstdDecoder()
		if err != nil {
			return 0, err
		}
		out, err := z.DecodeAll(stored, data[:0])
		return copy(data, out), err
	case format.Gzip:
		z, err := gzip.NewReader(bytes.NewReader(stored))
		if err != nil {
			return 0, err
		}
		return readToEnd(z, data)
	case format.Brotli:
		return readToEnd(brotli.NewReader(bytes.NewReader(stored)), data)
	case format.Lz4, format.Lz4Raw:
		if codec == format.Lz4 && hadoopLZ4(data, stored) {
			return len(data), nil
		}
		return lz4.UncompressBlock(stored, data)
	}
	return 0, fmt.Errorf("the compression %v is not supported", codec)
}

// readToEnd fills data, and reads on to the end of the stream, where its checksum is.
func readToEnd(r io.Reader, data []byte) (int, error) {
	n, err := io.ReadFull(r, data)
	if err != nil {
		return n, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	return n + int(more), err
}

// hadoopLZ4 reports whether it could fill data from blocks that each follow their two sizes. Other writers give one bare block.
func hadoopLZ4(data, stored []byte) bool {
	for len(stored) >= 8 {
		block, rest, err := split(stored[8:], int(binary.BigEndian.Uint32(stored[4:])))
		if err != nil {
			return false
		}
		n, err := lz4.UncompressBlock(block, data)
		if err != nil || n != int(binary.BigEndian.Uint32(stored)) {
			return false
		}
		data, stored = data[n:], rest
	}
	return len(data) == 0
}

// bounded returns encoded values in which no count is far past their number n.
func bounded(data []byte, n int, how format.Encoding, room int) ([]byte, error) {
	if how != format.RLE {
		return data, checkDeltas(data, n, how, room)
	}
	runs, _, err := splitCounted(data)
	if err == nil {
		runs, err = firstRuns(runs, 1, n)
	}
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(runs))), runs...), err
}

func checkDeltas(data []byte, n int, how format.Encoding, room int) error {
	switch how {
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		_, err := skipDeltas(data, n)
		return err
	case format.DeltaByteArray: // each value repeats so much of the last, and then has a suffix
		suffixes, err := skipDeltas(data, n)
		if err != nil {
			return err
		}
		if _, err := skipDeltas(suffixes, n); err != nil {
			return err
		}
		prefixes, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, data)
		for _, length := range prefixes {
			if room -= int(length); length < 0 || room < 0 {
				return errLongPage
			}
		}
		return err
	}
	return nil // the other encodings give no more bytes than they take
}

// firstRuns returns as much of a mixture of repeated values and groups of eight packed ones, of so many bits, as gives n values.
func firstRuns(data []byte, bits, n int) ([]byte, error) {
	const padding = 1 << 12 // writers fill up their last run
	end := 0
	for n > 0 {
		header, size := binary.Uvarint(data[min(end, len(data)):])
		count, length := int(min(header>>1, 1<<31)), (bits+7)/8
		needed := length
		if packed := header&1 == 1; packed || count == 0 {
			count, length, needed = 8*count, count*bits, (min(8*count, n)*bits+7)/8
		}
		if size <= 0 || end+size+needed > len(data) {
			return nil, errShortPage
		}
		if count > n+padding {
			return nil, errLongPage
		}
		end, n = end+size+length, n-count
	}
	return extended(slices.Clip(data), end)[:end], nil // some writers leave the filling out
}

// skipDeltas returns what follows at most n packed differences.
func skipDeltas(data []byte, n int) (rest []byte, err error) {
	next := func() int {
		x, size := binary.Uvarint(data)
		if size <= 0 {
			err = errShortPage
		}
		data = data[max(size, 0):]
		return int(min(x, 1<<31))
	}
	block, miniBlocks, count := next(), next(), next()
	if next(); err != nil || count > n || miniBlocks == 0 || block < miniBlocks {
		return nil, cmp.Or(err, errLongPage)
	}
	for count--; count > 0 && err == nil; { // the first value stood in the header
		next() // the least difference
		var widths []byte
		widths, data, err = split(data, miniBlocks)
		for i := 0; i < len(widths) && count > 0; i++ {
			data, count = data[min(len(data), block/miniBlocks*int(widths[i])/8):], count-block/miniBlocks
		}
	}
	return data, err
}
