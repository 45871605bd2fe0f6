package formats_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func TestEveryCodecAndEncoding(t *testing.T) {
	for _, codec := range []string{"none", "snappy", "gzip", "brotli", "lz4", "zstd"} {
		table := must(dataset.Load("testdata/codec-"+codec+".parquet", dataset.Options{}))
		check(t, codec, table, "a n none null", "a,n,s,ok,none,null\n1.5,7,abc,true,,\n,-1,abd,,,\n1.5,,,false,,\n")
	}
}

func TestNestedColumnsCanBePassedOver(t *testing.T) {
	const path = "testdata/nested.parquet"
	check(t, "--drop", must(dataset.Load(path, dataset.Options{Drop: []string{"tags", "point"}})), "a half", "a,half\n1.5,1\n2.5,2\n")
	check(t, "--columns", must(dataset.Load(path, dataset.Options{Columns: []string{"half"}})), "half", "half\n1\n2\n")
	check(t, "new rows", must(dataset.LoadLike(path, []string{"a", "half"}, dataset.Options{})), "a half", "a,half\n1.5,1\n2.5,2\n")
	for _, opts := range []dataset.Options{{Drop: []string{"tags"}}, {Columns: []string{"a", "point"}}} {
		if _, err := dataset.Load(path, opts); err == nil || !strings.Contains(err.Error(), `add --drop "point"`) {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}

// A onePage is a file of one column with one page, in which anything can be claimed.
type onePage struct {
	kind     format.Type
	optional bool
	codec    format.CompressionCodec
	encoding format.Encoding
	size     int32 // decompressed
	page     []byte
	v2       bool // and then the page is all levels
}

const pageRows = 2

func (p onePage) file() []byte {
	encode := func(value any) []byte { return must(thrift.Marshal(new(thrift.CompactProtocol), value)) }
	header := format.PageHeader{UncompressedPageSize: p.size, CompressedPageSize: int32(len(p.page))}
	if p.v2 {
		header.Type = format.DataPageV2
		header.DataPageHeaderV2 = thrift.New(format.DataPageHeaderV2{NumValues: pageRows, NumNulls: pageRows, DefinitionLevelsByteLength: p.size})
	} else {
		header.DataPageHeader = thrift.New(format.DataPageHeader{NumValues: pageRows, Encoding: p.encoding, DefinitionLevelEncoding: format.RLE})
	}
	column := format.SchemaElement{Name: "a", Type: thrift.New(p.kind), RepetitionType: thrift.New(format.Required)}
	if p.optional {
		column.RepetitionType.V = format.Optional
	}
	type key struct {
		Key string `thrift:"1"` // with no value
	}
	footer := encode(&struct {
		Schema    []format.SchemaElement `thrift:"2"`
		RowGroups []format.RowGroup      `thrift:"4"`
		Keys      []key                  `thrift:"5"`
	}{
		[]format.SchemaElement{{Name: "root", NumChildren: thrift.New[int32](1)}, column},
		[]format.RowGroup{{NumRows: pageRows, Columns: []format.ColumnChunk{{MetaData: format.ColumnMetaData{Codec: p.codec, DataPageOffset: 4}}}}},
		[]key{{"note"}},
	})
	return slices.Concat([]byte("PAR1"), encode(&header), p.page, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
}

func TestUnusualButValidPages(t *testing.T) {
	two := []byte{1, 0, 0, 0, 2, 0, 0, 0}
	for name, c := range map[string]struct {
		onePage
		want string
	}{
		"no bytes to decompress": {onePage{kind: format.Float, optional: true, codec: format.Snappy, size: 2, page: []byte{4, 0}, v2: true}, "a\n\"\"\nNA\n"},
		"Hadoop's LZ4":           {onePage{kind: format.Int32, codec: format.Lz4, size: 8, page: append([]byte{0, 0, 0, 8, 0, 0, 0, 9, 0x80}, two...)}, "a\n1\n2\n"},
		"a last run not filled":  {onePage{kind: format.Int32, optional: true, page: append([]byte{2, 0, 0, 0, 9, 3}, two...)}, "a\n1\n2\n"},
	} {
		check(t, name, must(dataset.Read(bytes.NewReader(c.file()), dataset.Options{})), "a", c.want)
	}
}

// megabytesToRead returns what reading a file allocates, and its error.
func megabytesToRead(data []byte) (uint64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := dataset.Read(bytes.NewReader(data), dataset.Options{})
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) >> 20, err
}

func TestAPageCannotClaimMemory(t *testing.T) {
	const many = 1 << 28
	varints := func(values ...uint64) (b []byte) {
		for _, v := range values {
			b = binary.AppendUvarint(b, v)
		}
		return b
	}
	run := slices.Concat([]byte{6, 0, 0, 0}, varints(2*many), []byte{1})
	zeros := make([]byte, 24<<20)
	var gzipped bytes.Buffer
	z := gzip.NewWriter(&gzipped)
	must(z.Write(zeros))
	must(0, z.Close())
	for name, p := range map[string]onePage{
		"its size":        {kind: format.ByteArray, codec: format.Gzip, size: many},
		"a run of levels": {kind: format.Int32, optional: true, page: run},
		"a run of truths": {kind: format.Boolean, encoding: format.RLE, page: run},
		"differences":     {kind: format.Int64, encoding: format.DeltaBinaryPacked, page: varints(128, 4, many, 0)},
		"lengths":         {kind: format.ByteArray, encoding: format.DeltaLengthByteArray, page: varints(128, 4, many, 0)},
		"suffixes":        {kind: format.ByteArray, encoding: format.DeltaByteArray, page: varints(128, 4, 1, 0, 128, 4, many, 0)},
		"prefixes":        {kind: format.ByteArray, encoding: format.DeltaByteArray, page: varints(128, 4, 1, 2*many, 128, 4, 1, 0)},
		"Snappy":          {kind: format.Int32, codec: format.Snappy, size: 8, page: varints(many)},
		"gzip":            {kind: format.Int32, codec: format.Gzip, size: 8, page: gzipped.Bytes()},
		"Zstandard":       {kind: format.Int32, codec: format.Zstd, size: 8, page: must(zstd.NewWriter(nil)).EncodeAll(zeros, nil)},
		"LZ4":             {kind: format.Int32, codec: format.Lz4Raw, size: 8, page: []byte{0xff, 0xff, 0xff}},
	} {
		if megabytes, err := megabytesToRead(p.file()); megabytes > 4 || err == nil || !strings.Contains(err.Error(), `column "a"`) {
			t.Errorf("%s took %d MB (error %v)", name, megabytes, err)
		}
	}
}

// Every place in turn gets a number of about a quarter of a billion, as Thrift writes sizes.
func TestDamagedParquetClaimsNoMemory(t *testing.T) {
	for _, path := range append(must(filepath.Glob("testdata/codec-[nsz]*")), "testdata/frame.parquet", "testdata/types.parquet") {
		data := must(os.ReadFile(path))
		for at := range data {
			damaged := bytes.Clone(data)
			copy(damaged[at:], []byte{0xfe, 0xff, 0xff, 0x7f})
			if megabytes, err := megabytesToRead(damaged); megabytes > 32 {
				t.Errorf("%s, damaged at byte %d, took %d MB (error %v)", path, at, megabytes, err)
			}
		}
	}
}

func TestAFooterNestedWithoutEndIsRefused(t *testing.T) {
	footer := bytes.Repeat([]byte{0x1c}, 1000) // field 1 is a struct, whose field 1 is a struct, ...
	file := slices.Concat([]byte("PAR1\x15"), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
	if _, err := dataset.Read(bytes.NewReader(file), dataset.Options{}); err == nil || !strings.Contains(err.Error(), "too deeply") {
		t.Errorf("got %v", err)
	}
}
