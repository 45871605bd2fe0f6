package saved

import (
	"archive/zip"
	"bufio"
	"encoding/json"
	"io"
	"reflect"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// manifestName is the first member of the zip, by which a saved fit is known.
const manifestName = "hnfalab.json"

// bufferSize suits npyio, which reads and writes a number at a time.
const bufferSize = 1 << 16

// Write streams the fit to w. The same fit gives the same bytes.
func (f *Fit) Write(w io.Writer) error {
	f.Format = Format
	var arrays []array
	err := walk(reflect.ValueOf(f), nil, func(path []string, a array) error {
		if !a.IsZero() {
			*a.reference(), arrays = name(strings.Join(path, "/")), append(arrays, a)
		}
		return nil
	})
	if err != nil {
		return err
	}
	archive, buffer := zip.NewWriter(w), bufio.NewWriterSize(nil, bufferSize)
	add := func(name string, write func() error) error {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return err
		}
		buffer.Reset(member)
		if err := write(); err != nil {
			return err
		}
		return buffer.Flush()
	}
	manifest := json.NewEncoder(buffer)
	manifest.SetIndent("", " ")
	if err := add(manifestName, func() error { return manifest.Encode(f) }); err != nil {
		return err
	}
	for _, a := range arrays {
		if err := add(string(*a.reference())+".npy", func() error { return npy.Write(buffer, a.content()) }); err != nil {
			return err
		}
	}
	return archive.Close()
}
