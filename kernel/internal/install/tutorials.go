package install

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteTutorials copies the notebooks into dir. One that is already there may
// hold the user's work, and is left as it is.
func WriteTutorials(dir string, notebooks fs.FS, out io.Writer) error {
	entries, err := fs.ReadDir(notebooks, ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, err := os.Lstat(path); !errors.Is(err, os.ErrNotExist) {
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "Kept %s, which was there already\n", path)
			continue
		}
		notebook, err := fs.ReadFile(notebooks, entry.Name())
		if err != nil {
			return err
		}
		if err := write(path, notebook, 0o644); err != nil {
			return err
		}
		fmt.Fprintln(out, "Wrote", path)
	}
	return nil
}
