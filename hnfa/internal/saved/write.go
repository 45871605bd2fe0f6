package saved

import (
	"archive/zip"
	"encoding/json"
	"io"
	"reflect"
	"strings"
)

// manifestName is the first member of the zip, by which a saved fit is known.
const manifestName = "hnfalab.json"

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
	archive := zip.NewWriter(w)
	add := func(name string, write func(io.Writer) error) error {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return err
		}
		return write(member)
	}
	if err := add(manifestName, f.writeManifest); err != nil {
		return err
	}
	for _, a := range arrays {
		if err := add(string(*a.reference())+".npy", a.write); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (f *Fit) writeManifest(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(f)
}
