package formats

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The library allocates what a file's headers claim before it reads what they
// describe, so a damaged number would cost gigabytes. These checks come first.

// checkFooter walks the footer and keeps nothing, which fails if a list in it is shorter than it claims.
func checkFooter(data []byte) error {
	const trailer = 8 // the footer's length, and "PAR1"
	end := len(data) - trailer
	if end < 0 || string(data[end+4:]) != "PAR1" {
		return errors.New("it is cut short, or encrypted")
	}
	length := int64(binary.LittleEndian.Uint32(data[end:]))
	if length > int64(end) {
		return fmt.Errorf("its footer claims %d bytes", length)
	}
	_, err := decodeThrift(data[end-int(length):end], new(struct{}))
	return err
}

// checkPages holds each page's header against the file and its footer.
func checkPages(data []byte, footer *format.FileMetaData) error {
	for _, group := range footer.RowGroups {
		for _, column := range group.Columns {
			chunk := &column.MetaData
			start, length := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize
			if start < 0 || length < 0 || length > int64(len(data))-start {
				return errors.New("a column lies outside the file")
			}
			for rest := data[start : start+length]; len(rest) > 0; {
				var page format.PageHeader
				n, err := decodeThrift(rest, &page)
				if err != nil {
					return err
				}
				if rest = rest[n:]; !plausible(&page, rest, chunk, footer.NumRows) {
					return fmt.Errorf("a page of column %q claims more than the file holds", strings.Join(chunk.PathInSchema, "."))
				}
				rest = rest[page.CompressedPageSize:]
			}
		}
	}
	return nil
}

// plausible reports whether a page's sizes fit its column, of which rest is what follows the header.
func plausible(page *format.PageHeader, rest []byte, chunk *format.ColumnMetaData, rows int64) bool {
	const slack = 16 << 20 // for writers that understate a column's size
	stored, size := int64(page.CompressedPageSize), int64(page.UncompressedPageSize)
	values := max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues)
	if stored < 0 || stored > int64(len(rest)) || size-slack > chunk.TotalUncompressedSize ||
		int64(values) > max(rows, chunk.NumValues) || int64(page.DictionaryPageHeader.V.NumValues) > 8*size {
		return false
	}
	if chunk.Codec == format.Snappy && page.Type != format.DataPageV2 { // a Snappy block starts with a claim of its own
		claim, _ := binary.Uvarint(rest[:stored])
		return claim == uint64(size)
	}
	return true
}

func decodeThrift(data []byte, value any) (length int, err error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err = thrift.NewDecoder(r).Decode(value)
	return r.BytesRead(), err
}
