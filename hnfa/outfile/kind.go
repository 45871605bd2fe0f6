// Package outfile writes results to files without destroying anything else.
//
// A result has a [Kind]. It goes only to a name that suits that kind, and takes the place only of a
// writable file of the same kind. The older file stays whole until the new one is.
package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A Kind is a kind of result.
type Kind struct {
	Name       string                 // with its article, for messages
	Extensions []string               // that suit it; messages suggest the first
	Strict     bool                   // no other extension does, since it chooses the format
	Text       bool                   // it can be printed, and is compressed under a name that ends in .gz
	Holds      func(path string) bool // reports whether a file that is not empty is of this kind
}

// telling are the extensions that promise a content. Any other, such as .1 or .out, is the user's own.
var telling = strings.Fields(`.csv .tsv .tab .txt .xlsx .xls .xlsm .ods .parquet .pq .feather .arrow .npy .npz .mat .h5 .hdf5 .nc
	.dta .sav .sas7bdat .rds .rdata .pkl .pickle .db .sqlite .json .jsonl .yaml .yml .toml .xml .hnfa
	.png .svg .pdf .jpg .jpeg .gif .tif .tiff .webp .eps .html .htm .md .tex .doc .docx .pptx
	.ipynb .go .mod .py .r .jl .m .sh .zip .gz .tgz .tar .bz2 .xz .zst .7z`)

// extension returns a name's extension, or for text the one before .gz.
func (k Kind) extension(path string) string {
	if k.Text && compressed(path) {
		path = path[:len(path)-len(".gz")]
	}
	return strings.ToLower(filepath.Ext(path))
}

func compressed(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

// Check returns the reason why a result of this kind may not be written to path, if there is one.
func (k Kind) Check(path string) error {
	if ext := k.extension(path); !slices.Contains(k.Extensions, ext) && (k.Strict || slices.Contains(telling, ext) || path == "-") {
		suggested := k.Extensions[0]
		if k.Strict {
			suggested = "one of " + strings.Join(k.Extensions, ", ")
		}
		return fmt.Errorf("the result is %s, so %s would be misnamed; end the name in %s", k.Name, path, suggested)
	}
	if err := writable(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !k.Holds(path) {
		return fmt.Errorf("%s would be overwritten, and is not %s; choose another file to write, or delete that one", path, k.Name)
	}
	return nil
}

// Write checks the path, and then writes to it as [Replace] does.
func (k Kind) Write(path string, content func(io.Writer) error) error {
	if err := k.Check(path); err != nil {
		return err
	}
	return Replace(File{path, content})
}

// writable heeds a file's own permissions, which renaming another over it would not.
func writable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return cannotWrite(path, err)
	case err != nil:
	case info.IsDir():
		return fmt.Errorf("%s is a directory; name a file to write", path)
	case info.Mode().Perm()&0o222 == 0, unix.Access(path, unix.W_OK) != nil:
		return fmt.Errorf("%s is read-only; choose another file to write", path)
	case !info.Mode().IsRegular():
		return nil
	}
	if unix.Access(filepath.Dir(target(path)), unix.W_OK) != nil {
		return fmt.Errorf("cannot write %s: its directory does not exist, or may not be written to", path)
	}
	return nil
}

// target returns the file that a link points to, so that the link survives.
func target(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // there is none for a new file
	return cmp.Or(resolved, path)
}

func cannotWrite(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // its path may be that of a temporary file
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
