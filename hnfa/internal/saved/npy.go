package saved

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"codeberg.org/sbinet/npyio/npy"
)

// writeNPY writes an array that is not empty, of one or two dimensions. npyio can too, but it inspects every
// element of a slice by reflection first, which would be nearly all the time of a save.
func writeNPY[T element](w io.Writer, values []T, shape ...int) error {
	dimensions := fmt.Sprintf("%d,", shape[0])
	if len(shape) == 2 {
		dimensions += fmt.Sprintf(" %d", shape[1])
	}
	// With the ten bytes before it, the header fills 128: numpy aligns the numbers to 64.
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '<%s', 'fortran_order': False, 'shape': (%s), }", typeCode[T](), dimensions))
	buffer := slices.Concat(npy.Magic[:], []byte{1, 0, byte(len(header)), 0}, []byte(header))
	for chunk := range slices.Chunk(values, 1<<15) {
		var err error
		if buffer, err = binary.Append(buffer, binary.LittleEndian, chunk); err != nil {
			return err
		}
		if _, err := w.Write(buffer); err != nil {
			return err
		}
		buffer = buffer[:0]
	}
	return nil
}

// typeCode is numpy's name for T: the first letter of Go's, and its size in bytes.
func typeCode[T element]() string {
	of := reflect.TypeFor[T]()
	return fmt.Sprintf("%.1s%d", of.Name(), of.Size())
}

// An npyFile is an array in the archive.
type npyFile struct {
	*zip.File
	buffer *bufio.Reader // shared by all; npyio reads a number at a time
}

// npyHeader matches the start of the arrays that are written. npyio trusts a header: it allocates what
// that claims, and panics at some. So it is shown only those that match, and that fit their file.
var npyHeader = regexp.MustCompile(`^\{'descr': '[<|]([fiu]\d)', 'fortran_order': False, 'shape': \(([1-9]\d{0,9}),(?: ([1-9]\d{0,7}))?\), \} *\n$`)

// shapeOf checks that an array has elements of type T in so many dimensions, and is as long as they need.
func shapeOf[T element](f *npyFile, dimensions int) ([]int, error) {
	header, start, err := f.header()
	if err != nil {
		return nil, fmt.Errorf("%.80q: %w", f.Name, err)
	}
	var zero T
	size := binary.Size(zero)
	match := npyHeader.FindStringSubmatch(header)
	if match == nil || match[1] != typeCode[T]() || (match[3] != "") != (dimensions == 2) {
		return nil, fmt.Errorf("%.80q is not an array of %T in %d dimensions", f.Name, zero, dimensions)
	}
	shape, length := make([]int, dimensions), uint64(size)
	for k := range shape {
		shape[k], _ = strconv.Atoi(match[2+k]) // the pattern has checked it
		length *= uint64(shape[k])
	}
	if start+length != f.UncompressedSize64 {
		return nil, fmt.Errorf("%.80q is not as long as its shape", f.Name)
	}
	return shape, nil
}

// header returns the text that describes an array, and where its numbers start.
func (f *npyFile) header() (text string, start uint64, err error) {
	const longest = 256
	r, err := f.Open()
	if err != nil {
		return "", 0, err
	}
	head, err := io.ReadAll(io.LimitReader(r, longest))
	if err := errors.Join(err, r.Close()); err != nil {
		return "", 0, err
	}
	// After the magic come two bytes of version, and the header's length in two bytes or, in version 2, four.
	const version, length = len(npy.Magic), len(npy.Magic) + 2
	var from, count uint64
	switch {
	case len(head) < length+4:
	case head[version] == 1:
		from, count = uint64(length+2), uint64(binary.LittleEndian.Uint16(head[length:]))
	case head[version] == 2:
		from, count = uint64(length+4), uint64(binary.LittleEndian.Uint32(head[length:]))
	}
	if from == 0 || from+count > uint64(len(head)) {
		return "", 0, npy.ErrInvalidNumPyFormat
	}
	return string(head[from : from+count]), from + count, nil
}

// read fills the slice that dst points to, whose length is that of the array.
func (f *npyFile) read(dst any) error {
	r, err := f.Open()
	if err != nil {
		return err
	}
	f.buffer.Reset(r)
	if err = npy.Read(f.buffer, dst); err == nil {
		_, err = io.Copy(io.Discard, f.buffer) // the checksum is checked at the end
	}
	if err := errors.Join(err, r.Close()); err != nil {
		return fmt.Errorf("%.80q: %w", f.Name, err)
	}
	return nil
}
