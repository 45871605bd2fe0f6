// Package install puts the kernel, its tools and its extension where Jupyter
// finds them, checks them, and takes them away again.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hnfalab/hnfalab/kernel/internal/gonb"
)

// Site is the absolute path of a Jupyter data directory. An installation is
// three directories in it, and touches nothing else:
//
//	kernels/hnfalab/        the kernel's specification
//	labextensions/hnfalab/  the JupyterLab extension
//	hnfalab/bin/            hnfalab and a link to go
//	hnfalab/tools/          GoNB, its patched source, goimports, and the module that pins them
//	hnfalab/src/            the packages that Go cells import
//	hnfalab/cell/           the module that Go cells start from
type Site string

// SiteIn returns the site of an environment such as conda's or, if prefix is empty, the user's own.
func SiteIn(prefix string) (Site, error) {
	dir := os.Getenv("JUPYTER_DATA_DIR")
	if prefix != "" {
		dir = filepath.Join(prefix, "share", "jupyter")
	}
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; name a directory with --prefix", err)
		}
		dir = filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter")
		if runtime.GOOS == "darwin" {
			dir = filepath.Join(home, "Library", "Jupyter")
		}
	}
	dir, err := filepath.Abs(dir)
	return Site(dir), err
}

func (s Site) kernelDir() string    { return filepath.Join(string(s), "kernels", "hnfalab") }
func (s Site) specFile() string     { return filepath.Join(s.kernelDir(), "kernel.json") }
func (s Site) extensionDir() string { return filepath.Join(string(s), "labextensions", "hnfalab") }
func (s Site) home(path ...string) string {
	return filepath.Join(string(s), "hnfalab", filepath.Join(path...))
}

// Toolchain returns the installed tools, which do not depend on the PATH that Jupyter was started with.
func (s Site) Toolchain() gonb.Toolchain {
	path := strings.Join([]string{s.home("bin"), s.home("tools"), os.Getenv("PATH")}, string(os.PathListSeparator))
	return gonb.Toolchain{
		Program: s.home("tools", "gonb"),
		Go:      s.home("bin", "go"),
		Env:     append(os.Environ(), "PATH="+path, "GOROOT=", "GOWORK="),
		Module:  s.home("cell"),
		Preload: preload,
	}
}

// Uninstall removes what Install made.
func (s Site) Uninstall(out io.Writer) error {
	found := false
	for _, dir := range []string{s.kernelDir(), s.extensionDir(), s.home()} {
		if _, err := os.Lstat(dir); errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		found = true
		fmt.Fprintln(out, "Removed", dir)
	}
	if !found {
		fmt.Fprintf(out, "Nothing is installed in %s. If you installed with --prefix, give it here too.\n", s)
	}
	return nil
}
