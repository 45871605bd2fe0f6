package outfile_test

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

func file(path, text string, failure error) outfile.File {
	return outfile.File{Path: path, Content: func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	}}
}

func TestAllFilesAreReplacedOrNone(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := outfile.Replace(file("a", "old", nil), file("b.gz", "old", nil)); err != nil {
		t.Fatal(err)
	}
	full := errors.New("disk full")
	if err := outfile.Replace(file("a", "new", nil), file("c", "new", nil), file("b.gz", "ne", full)); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	left, _ := os.ReadDir(".")
	if len(left) != 2 || !file("a", "old", nil).Unchanged() || !file("b.gz", "old", nil).Unchanged() || file("a", "new", nil).Unchanged() {
		t.Errorf("the files changed: there are %v", left)
	}
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("a", nil, 0o600), os.Symlink("a", "link"), outfile.Replace(file("link", "new", nil))); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat("a"); err != nil || info.Mode() != 0o600 || !file("a", "new", nil).Unchanged() {
		t.Errorf("got %v (error %v)", info, err)
	}
}
