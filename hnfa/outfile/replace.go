package outfile

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A File is a path, and what writes its content. A name that ends in .gz is compressed.
type File struct {
	Path    string
	Content func(io.Writer) error
}

func (f File) writeTo(w io.Writer) error {
	if !compressed(f.Path) {
		return f.Content(w)
	}
	z := gzip.NewWriter(w)
	return errors.Join(f.Content(z), z.Close())
}

// Unchanged reports whether the file holds its content already.
func (f File) Unchanged() bool {
	digest := sha256.New()
	old, err := Digest(f.Path)
	return err == nil && f.writeTo(digest) == nil && bytes.Equal(digest.Sum(nil), old)
}

// Digest returns the SHA-256 of a file.
func Digest(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return digest.Sum(nil), errors.Join(err, file.Close())
}

// Replace writes files in turn, and puts them in place only when all are whole and on the disk.
// It leaves it to the caller to know what they replace. A device or a pipe is simply written to.
func Replace(files ...File) error {
	for _, f := range files {
		if err := writable(f.Path); err != nil {
			return err
		}
	}
	pending := make([]*renameio.PendingFile, len(files))
	defer func() {
		for _, p := range pending {
			if p != nil {
				_ = p.Cleanup() // of a file that was not put in place, after an error that says more
			}
		}
	}()
	for i, f := range files {
		var err error
		if pending[i], err = f.prepare(); err != nil {
			return cannotWrite(f.Path, err)
		}
	}
	for i, p := range pending {
		if p == nil {
			continue
		}
		if err := p.CloseAtomicallyReplace(); err != nil {
			return cannotWrite(files[i].Path, err)
		}
	}
	return nil
}

// prepare writes the content beside its place. It returns no file for a device or a pipe.
func (f File) prepare() (*renameio.PendingFile, error) {
	if info, err := os.Stat(f.Path); err == nil && !info.Mode().IsRegular() {
		device, err := os.OpenFile(f.Path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		return nil, errors.Join(f.writeTo(device), device.Close())
	}
	path := target(f.Path)
	p, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return nil, err
	}
	if err := f.writeTo(p); err != nil {
		return p, err
	}
	return p, p.Sync()
}
