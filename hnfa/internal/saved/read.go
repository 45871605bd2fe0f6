package saved

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
)

// HeadSize is how many of a file's first bytes tell whether it is a saved fit.
const HeadSize = zipHeaderSize + len(manifestName)

// zipHeaderSize is the length of what precedes a member's name.
const zipHeaderSize = 30

// Starts reports whether a file that begins with head is in this format, or a later one.
func Starts(head []byte) bool {
	return len(head) >= HeadSize && bytes.HasPrefix(head, []byte("PK\x03\x04")) && string(head[zipHeaderSize:HeadSize]) == manifestName
}

// Damaged is the error of a file that is not as it was written.
func Damaged(cause error) error {
	return fmt.Errorf("the saved fit is truncated or has been altered: %w", cause)
}

// newer is the error of a file that holds something that this release does not know.
func newer(what string) error {
	return fmt.Errorf("the fit was saved by a newer hnfalab, with %s; upgrade to open it", what)
}

// Read reads a fit. The file must stay open until its [Series] have been read.
// What it allocates is in proportion to the size of the file, whatever the file claims.
func Read(file io.ReaderAt, size int64) (*Fit, error) {
	archive, err := openArchive(file, size)
	if err != nil {
		return nil, Damaged(err)
	}
	manifest, err := archive.readAll(manifestName)
	if err != nil {
		return nil, Damaged(err)
	}
	f, err := parseManifest(manifest)
	if err != nil {
		return nil, err
	}
	err = walk(reflect.ValueOf(f), nil, func(_ []string, a array) error {
		if *a.reference() == "" {
			return nil
		}
		member, err := archive.take(string(*a.reference()) + ".npy")
		if err != nil {
			return err
		}
		return a.load(&npyFile{member, archive.buffer})
	})
	if err != nil {
		return nil, Damaged(err)
	}
	return f, nil
}

// parseManifest refuses a field that it does not know, since to ignore one could give wrong answers.
func parseManifest(manifest []byte) (*Fit, error) {
	var version struct {
		Format int `json:"format"`
	}
	switch err := json.Unmarshal(manifest, &version); {
	case err != nil:
		return nil, Damaged(err)
	case version.Format > Format:
		return nil, newer(fmt.Sprintf("format %d", version.Format))
	case version.Format < Format:
		return nil, Damaged(errors.New("its manifest does not give its format"))
	}
	var f Fit
	decoder := json.NewDecoder(bytes.NewReader(manifest))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&f); err != nil {
		if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
			return nil, newer(fmt.Sprintf("the field %.80s", field))
		}
		return nil, Damaged(err)
	}
	return &f, nil
}

// An archive is a zip whose members are not compressed, and together are no larger than it.
type archive struct {
	members map[string]*zip.File
	buffer  *bufio.Reader
}

func openArchive(file io.ReaderAt, size int64) (*archive, error) {
	listing, err := zip.NewReader(file, size)
	if err != nil {
		return nil, err
	}
	a, left := &archive{map[string]*zip.File{}, bufio.NewReaderSize(nil, 1<<16)}, uint64(size)
	for _, member := range listing.File {
		switch {
		case member.Method != zip.Store:
			return nil, fmt.Errorf("%.80q is compressed", member.Name)
		case member.UncompressedSize64 > left:
			return nil, errors.New("its parts are longer than itself")
		}
		a.members[member.Name], left = member, left-member.UncompressedSize64
	}
	return a, nil
}

// take gives out each member once, so that no manifest can multiply one.
func (a *archive) take(name string) (*zip.File, error) {
	member := a.members[name]
	if member == nil {
		return nil, fmt.Errorf("%.80q is missing", name)
	}
	delete(a.members, name)
	return member, nil
}

func (a *archive) readAll(name string) ([]byte, error) {
	member, err := a.take(name)
	if err != nil {
		return nil, err
	}
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(r)
	return content, errors.Join(err, r.Close())
}
