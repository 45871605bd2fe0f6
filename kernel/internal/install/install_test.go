package install

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestTutorialsNeverOverwrite(t *testing.T) {
	dir := t.TempDir()
	if err := write(filepath.Join(dir, "a.ipynb"), []byte("the user's"), 0o644); err != nil {
		t.Fatal(err)
	}
	ours := fstest.MapFS{"a.ipynb": {Data: []byte("ours")}, "b.ipynb": {Data: []byte("ours")}}
	if err := WriteTutorials(dir, ours, io.Discard); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a.ipynb": "the user's", "b.ipynb": "ours"} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
		}
	}
}

func TestUninstallLeavesOtherKernels(t *testing.T) {
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	site, err := SiteIn("")
	if err != nil {
		t.Fatal(err)
	}
	other := filepath.Join(os.Getenv("JUPYTER_DATA_DIR"), "kernels", "python3", "kernel.json")
	for _, path := range []string{site.specFile(), other} {
		if err := write(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := site.Uninstall(io.Discard); err != nil {
		t.Fatal(err)
	}
	if exist(site.specFile()) == nil || exist(other) != nil {
		t.Errorf("ours: %v; the other: %v", exist(site.specFile()), exist(other))
	}
}
