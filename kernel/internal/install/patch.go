package install

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

const gonbModule = "github.com/janpfeifer/gonb"

// patches mend the faults of GoNB that nothing outside its process can. Each begins by saying what it is for.
//
//go:embed patches/*.patch
var patches embed.FS

// patchGoNB makes the tools' module build GoNB from a patched copy.
func (s Site) patchGoNB(ctx context.Context, progress io.Writer) error {
	original, err := run(s.goCommand(ctx, "tools", "list", "-f", "{{.Module.Dir}}", gonbModule), progress)
	if err != nil {
		return err
	}
	if err := writePatched(s.home("tools", "patched"), os.DirFS(original)); err != nil {
		return err
	}
	_, err = run(s.goCommand(ctx, "tools", "mod", "edit", "-replace="+gonbModule+"=./patched"), io.Discard)
	return err
}

// writePatched makes dir hold GoNB's source, patched.
func writePatched(dir string, original fs.FS) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	err := fs.WalkDir(original, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "docs" { // 64 MB of pictures
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(original, path)
		if err != nil {
			return err
		}
		return write(filepath.Join(dir, path), content, 0o644)
	})
	if err != nil {
		return err
	}
	names, _ := fs.Glob(patches, "patches/*") // the pattern is valid
	for _, name := range names {
		patch, _ := patches.ReadFile(name) // it was just listed
		if err := apply(dir, patch); err != nil {
			return fmt.Errorf("applying %s to GoNB: %w", name, err)
		}
	}
	return nil
}

func apply(dir string, patch []byte) error {
	changes, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil {
		return err
	}
	for _, change := range changes {
		path := filepath.Join(dir, change.NewName)
		before, err := os.ReadFile(path)
		if err != nil && (!change.IsNew || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
		var after bytes.Buffer
		if err := gitdiff.Apply(&after, bytes.NewReader(before), change); err != nil {
			return fmt.Errorf("%s: %w", change.NewName, err)
		}
		if err := write(path, after.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}
