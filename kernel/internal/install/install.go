package install

import (
	"bytes"
	"context"
	_ "embed" // for the tools' module
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	module  = "github.com/hnfalab/hnfalab"
	preload = module + "/kernel/internal/preload"
	needGo  = "install Go 1.26 or later (https://go.dev/dl, or `conda install -c conda-forge go-nocgo`)"
)

// The go.mod and go.sum that pin GoNB and goimports. They go by other
// names here because a directory with a go.mod cannot be embedded.
var (
	//go:embed tools.mod
	toolsMod []byte
	//go:embed tools.sum
	toolsSum []byte
)

// Files is what an installation is made from, besides the running program.
type Files struct {
	Sources   fs.FS // the module's go.mod and go.sum, and the packages that Go cells import
	Extension fs.FS // the built JupyterLab extension
}

// Install installs or updates the kernel. Jupyter learns of it last, so a
// first attempt that fails leaves no broken kernel in its list.
func (s Site) Install(ctx context.Context, files Files, progress io.Writer) error {
	if strings.ContainsRune(string(s), os.PathListSeparator) {
		return fmt.Errorf("%s cannot be put on a PATH because of its colon; choose another --prefix", s)
	}
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("there is no go on the PATH: " + needGo)
	}
	steps := []struct {
		title string
		run   func() error
	}{
		{"Building GoNB and goimports", func() error { return s.buildTools(ctx, progress) }},
		{"Compiling the packages for Go cells", func() error { return s.buildLibrary(ctx, files.Sources, progress) }},
		{"Adding the JupyterLab extension", func() error { return replaceDir(s.extensionDir(), files.Extension) }},
		{"Registering the kernel", s.register},
	}
	for i, step := range steps {
		fmt.Fprintf(progress, "[%d/%d] %s ", i+1, len(steps), step.title)
		start := time.Now()
		if err := step.run(); err != nil {
			fmt.Fprintln(progress, "failed")
			return err
		}
		fmt.Fprintf(progress, "(%.0f s)\n", time.Since(start).Seconds())
	}
	fmt.Fprintf(progress, "The kernel hnfalab is installed in %s\n", s)
	return nil
}

func (s Site) buildTools(ctx context.Context, progress io.Writer) error {
	dir := s.home("tools")
	if err := errors.Join(write(filepath.Join(dir, "go.mod"), toolsMod, 0o644), write(filepath.Join(dir, "go.sum"), toolsSum, 0o644)); err != nil {
		return err
	}
	// Asked inside the module, go names the toolchain that it would really use there.
	cmd := exec.CommandContext(ctx, "go", "list", "-f", "{{.Root}}", "runtime")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off")
	root, err := run(cmd, io.Discard)
	if err != nil {
		return fmt.Errorf("%w\nIf this Go is too old, %s", err, needGo)
	}
	if err := os.MkdirAll(s.home("bin"), 0o755); err != nil {
		return err
	}
	if err := renameio.Symlink(filepath.Join(root, "bin", "go"), s.home("bin", "go")); err != nil {
		return err
	}
	if err := s.patchGoNB(ctx, progress); err != nil {
		return err
	}
	_, err = run(s.goCommand(ctx, "tools", "build", "-v", "-buildvcs=false", "-ldflags=-s -w", "-o", ".", "tool"), progress)
	return err
}

func (s Site) buildLibrary(ctx context.Context, sources fs.FS, progress io.Writer) error {
	if err := replaceDir(s.home("src"), sources); err != nil {
		return err
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := fs.ReadFile(sources, name)
		if err != nil {
			return err
		}
		if err := write(s.home("cell", name), text, 0o644); err != nil {
			return err
		}
	}
	edit := s.goCommand(ctx, "cell", "mod", "edit", "-module=cell", "-require="+module+"@v0.0.0", "-replace="+module+"="+s.home("src"))
	if _, err := run(edit, io.Discard); err != nil {
		return err
	}
	_, err := run(s.goCommand(ctx, "cell", "build", "-v", preload), progress)
	return err
}

func (s Site) register() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	if err := write(s.home("bin", "hnfalab"), program, 0o755); err != nil {
		return err
	}
	spec, err := json.MarshalIndent(map[string]any{
		"argv":           []string{s.home("bin", "hnfalab"), "kernel", "--site", string(s), "{connection_file}"},
		"display_name":   "Go (hnfalab)",
		"language":       "go",
		"interrupt_mode": "message",
	}, "", "  ")
	if err != nil {
		return err
	}
	return write(s.specFile(), append(spec, '\n'), 0o644)
}

// goCommand runs the kernel's own go in a directory of the installation, in
// the environment of Go cells, so that they find its results in the cache.
func (s Site) goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.home("bin", "go"), args...)
	cmd.Dir, cmd.Env = s.home(dir), s.Toolchain().Env
	cmd.Env = append(cmd.Env, "GOWORK=off") // the installation may lie inside a user's workspace
	return cmd
}

// run returns what a command prints. Its messages go into the error if it
// fails, and meanwhile show as dots.
func run(cmd *exec.Cmd, progress io.Writer) (string, error) {
	messages := &dots{progress: progress}
	cmd.Stderr = messages
	out, err := cmd.Output()
	if err != nil {
		last := messages.lines[max(0, len(messages.lines)-12):]
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(bytes.Join(last, nil)))
	}
	return string(bytes.TrimSpace(out)), nil
}

// dots prints a dot for every few lines, each a package compiled or a module downloaded.
type dots struct {
	progress io.Writer
	lines    [][]byte
}

func (d *dots) Write(text []byte) (int, error) {
	for line := range bytes.Lines(bytes.Clone(text)) {
		if d.lines = append(d.lines, line); len(d.lines)%15 == 0 {
			fmt.Fprint(d.progress, ".")
		}
	}
	return len(text), nil
}

// write replaces a file in one step, which is safe even if it is a running program.
func write(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, mode)
}

// replaceDir makes dir hold exactly the given files.
func replaceDir(dir string, files fs.FS) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}
