package formats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

const parquetMagic = "PAR1"

// A footer is the part of a file's metadata that is used. The library's own type refuses
// valid files over parts that are not, such as a key with no value.
type footer struct {
	Schema    []format.SchemaElement `thrift:"2"`
	RowGroups []rowGroup             `thrift:"4"`
	Metadata  []struct {
		Key   string `thrift:"1"`
		Value string `thrift:"2"`
	} `thrift:"5"`
	Encryption thrift.Null[struct{}] `thrift:"8"`
}

type rowGroup struct {
	Columns []struct {
		Chunk chunk `thrift:"3"`
	} `thrift:"1"`
	Rows int64 `thrift:"3"`
}

// A chunk is where the pages of one column of a row group are.
type chunk struct {
	Codec      format.CompressionCodec `thrift:"4"`
	Data       int64                   `thrift:"9"`
	Dictionary int64                   `thrift:"11"`
}

// A parquetField is a column at the top of the schema.
type parquetField struct {
	format.SchemaElement
	nested bool
	leaf   int // its place in each row group
	typ    parquet.Type
}

// A parquetFile is a file that is being read.
type parquetFile struct {
	footer
	data      []byte
	fields    []parquetField
	rows      int64
	textBytes int64
	advance   func(rows int64) error // is told how much of a column has been read
}

func openParquet(data []byte) (*parquetFile, error) {
	end := len(data) - 4 - len(parquetMagic)
	if end < 0 || !bytes.HasSuffix(data, []byte(parquetMagic)) {
		return nil, errors.New("it is cut short")
	}
	length := int64(binary.LittleEndian.Uint32(data[end:]))
	if length > int64(end) {
		return nil, fmt.Errorf("its footer claims %d bytes", length)
	}
	f := &parquetFile{data: data}
	if _, err := decodeThrift(data[end-int(length):end], &f.footer); err != nil {
		return nil, fmt.Errorf("its footer is damaged: %w", err)
	}
	if f.Encryption.Valid {
		return nil, errors.New("it is encrypted")
	}
	leaves := f.findFields()
	for _, group := range f.RowGroups {
		if group.Rows < 0 || len(group.Columns) != leaves {
			return nil, errors.New("its footer is damaged: a row group does not fit the schema")
		}
		f.rows += min(group.Rows, dataset.MaxCells+1) // so that the sum cannot overflow
	}
	return f, nil
}

// findFields walks the schema, which is a tree in prefix order, and returns the number of its leaves.
func (f *parquetFile) findFields() (leaves int) {
	descendants := 0 // of the present field, still to come
	for _, element := range f.Schema[min(1, len(f.Schema)):] {
		children := max(0, int(element.NumChildren.V))
		if descendants == 0 {
			nested := children > 0 || !element.Type.Valid || element.RepetitionType.V == format.Repeated
			f.fields = append(f.fields, parquetField{SchemaElement: element, nested: nested, leaf: leaves})
		} else {
			descendants--
		}
		if descendants += children; children == 0 && element.Type.Valid {
			leaves++
		}
	}
	return leaves
}

func (f *parquetFile) metadata(key string) string {
	for _, entry := range f.Metadata {
		if entry.Key == key {
			return entry.Value
		}
	}
	return ""
}

// typeOf has the library interpret an element of the schema, which it does only on opening a file.
func typeOf(element format.SchemaElement) (parquet.Type, error) {
	if t := element.Type.V; t < format.Boolean || t > format.FixedLenByteArray {
		return nil, fmt.Errorf("it has the unknown Parquet type %d", t)
	}
	root := format.SchemaElement{Name: "root", NumChildren: thrift.Null[int32]{V: 1, Valid: true}}
	text, err := thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{Version: 1, Schema: []format.SchemaElement{root, element}})
	if err != nil {
		return nil, err
	}
	data := slices.Concat([]byte(parquetMagic), text, binary.LittleEndian.AppendUint32(nil, uint32(len(text))), []byte(parquetMagic))
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return file.Root().Columns()[0].Type(), nil
}

// decodeThrift first walks the data and keeps nothing. The library would allocate
// a list before finding it shorter than it claims, and follow nesting until the stack ran out.
func decodeThrift(data []byte, value any) (length int, err error) {
	const deepest = 32
	protocol := new(thrift.CompactProtocol)
	if err := walkThrift(protocol.NewReaderFromBytes(data), thrift.STRUCT, deepest); err != nil {
		return 0, err
	}
	r := protocol.NewReaderFromBytes(data)
	err = thrift.NewDecoder(r).Decode(value)
	return r.BytesRead(), err
}

func walkThrift(r thrift.Reader, t thrift.Type, depth int) (err error) {
	if depth == 0 {
		return errors.New("it is nested too deeply")
	}
	switch t {
	case thrift.STRUCT:
		for err == nil {
			var field thrift.Field
			if field, err = r.ReadField(); err != nil || field.Type == thrift.STOP {
				break
			}
			if field.Type != thrift.TRUE && field.Type != thrift.FALSE {
				err = walkThrift(r, field.Type, depth-1)
			}
		}
	case thrift.LIST:
		var list thrift.List
		for list, err = r.ReadList(); err == nil && list.Size > 0; list.Size-- {
			err = walkThrift(r, list.Type, depth-1)
		}
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	default:
		err = fmt.Errorf("it holds the unknown type %d", t)
	}
	return err
}
