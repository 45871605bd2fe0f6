package formats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"golang.org/x/text/encoding/charmap"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

var errShortNPY = errors.New("the npy file is cut short")

// An npyColumn is where a column's elements lie in the array's bytes.
type npyColumn struct {
	name          string
	element       element
	first, stride int
}

func decodeNPY(data []byte, _ dataset.Options, step dataset.Step) (d dataset.Decoded, _ error) {
	header, array, err := splitNPY(data)
	if err != nil {
		return d, err
	}
	columns, err := npyColumns(header)
	if err != nil {
		return d, err
	}
	rows := header.Descr.Shape[0]
	if err := checkShape(int64(rows), int64(len(columns))); err != nil {
		return d, err
	}
	for j, c := range columns {
		if max(c.first+(rows-1)*c.stride+c.element.size, rows*c.stride) > len(array) {
			return d, errShortNPY
		}
		d.Columns = append(d.Columns, c.element.column(c.name, rows, func(i int) []byte { return array[c.first+i*c.stride:][:c.element.size] }))
		if err := step(int64(j+1), int64(len(columns))); err != nil {
			return d, err
		}
	}
	return d, nil
}

func splitNPY(data []byte) (header npy.Header, array []byte, err error) {
	const version = 6 // the place of its byte
	// The library allocates the length that the header claims.
	if len(data) < 12 || data[version] > 1 && int64(binary.LittleEndian.Uint32(data[8:])) > int64(len(data)) {
		return header, nil, errShortNPY
	}
	isUTF8 := data[version] == 3 // which is all that tells it from version 2, the last that the library knows
	if isUTF8 {
		data[version] = 2
	}
	in := bytes.NewReader(data)
	r, err := npy.NewReader(in)
	if err != nil {
		return header, nil, err
	}
	if header = r.Header; !isUTF8 {
		header.Descr.Type, err = charmap.ISO8859_1.NewDecoder().String(header.Descr.Type)
	}
	return header, data[len(data)-in.Len():], err
}

// npyField matches a field of a record, such as ('price', '<f8'), at the start of the text.
var npyField = regexp.MustCompile(`^(?:\[|, )\((?:'([^']*)'|"([^"]*)"), '([^']*)'\)`)

// npyColumns lays out a vector, a matrix or a vector of records.
func npyColumns(header npy.Header) (columns []npyColumn, _ error) {
	descr := header.Descr
	refusal := fmt.Errorf("the array has type %.200s and shape %v; save a vector or a matrix of numbers, or records of numbers, text and dates", descr.Type, descr.Shape)
	if len(descr.Shape) == 1 && strings.HasPrefix(descr.Type, "[") {
		size := 0
		for rest := descr.Type; rest != "]"; {
			field := npyField.FindStringSubmatch(rest)
			if field == nil {
				return nil, refusal
			}
			e, ok := parseElement(field[3])
			if !ok {
				return nil, refusal
			}
			if e.kind != padding {
				columns = append(columns, npyColumn{name: field[1] + field[2], element: e, first: size})
			}
			rest, size = rest[len(field[0]):], size+e.size
		}
		for j := range columns {
			columns[j].stride = size
		}
		return columns, nil
	}
	e, ok := parseElement(strings.Trim(descr.Type, "'"))
	if !ok || e.kind == padding || len(descr.Shape) < 1 || len(descr.Shape) > 2 {
		return nil, refusal
	}
	rows, width := descr.Shape[0], append(descr.Shape, 1)[1]
	if err := checkShape(int64(rows), int64(width)); err != nil {
		return nil, err
	}
	for j := range width {
		c := npyColumn{"x" + strconv.Itoa(j+1), e, j * e.size, width * e.size}
		if descr.Fortran {
			c.first, c.stride = j*rows*e.size, e.size
		}
		columns = append(columns, c)
	}
	return columns, nil
}
