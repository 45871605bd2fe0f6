package formats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// plainNumbers matches the element types that are read. Arrays of objects are pickles, and are never opened.
var plainNumbers = regexp.MustCompile(`^'?[<>|=]?(?:[iu]([1248])|f([48]))'?$`)

func decodeNPY(data []byte, _ dataset.Options, _ dataset.Step) (dataset.Decoded, error) {
	// The library allocates what the header claims, so claims are checked against the file first.
	cutShort := errors.New("the npy file is cut short")
	if len(data) < 12 || data[6] > 1 && int64(binary.LittleEndian.Uint32(data[8:])) > int64(len(data)) {
		return dataset.Decoded{}, cutShort
	}
	in := bytes.NewReader(data)
	r, err := npy.NewReader(in)
	if err != nil {
		return dataset.Decoded{}, err
	}
	descr := r.Header.Descr
	element := plainNumbers.FindStringSubmatch(descr.Type)
	if element == nil || len(descr.Shape) < 1 || len(descr.Shape) > 2 {
		return dataset.Decoded{}, fmt.Errorf("the array has type %s and shape %v; save a vector or a matrix of floats or integers", descr.Type, descr.Shape)
	}
	rows, width := descr.Shape[0], 1
	if len(descr.Shape) == 2 {
		width = descr.Shape[1]
	}
	if err := checkShape(int64(rows), int64(width)); err != nil {
		return dataset.Decoded{}, err
	}
	if in.Len() < rows*width*int((element[1] + element[2])[0]-'0') {
		return dataset.Decoded{}, cutShort
	}
	var array npy.Array
	if err := r.Read(&array); err != nil {
		return dataset.Decoded{}, err
	}
	values := reflect.ValueOf(array.Data())
	rowStride, columnStride := width, 1
	if descr.Fortran {
		rowStride, columnStride = 1, rows
	}
	columns := make([]dataset.Column, width)
	for j := range columns {
		columns[j] = dataset.Column{Name: "x" + strconv.Itoa(j+1), Numbers: make([]float64, rows)}
		for i := range rows {
			switch v := values.Index(i*rowStride + j*columnStride); {
			case v.CanInt():
				columns[j].Numbers[i] = float64(v.Int())
			case v.CanUint():
				columns[j].Numbers[i] = float64(v.Uint())
			default:
				columns[j].Numbers[i] = v.Float()
			}
		}
	}
	return dataset.Decoded{Columns: columns}, nil
}
