package install

import (
	"context"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Find is like SiteIn, but with no prefix it first looks for the kernel around
// this program and in the active conda environment.
func Find(prefix string) (Site, error) {
	if prefix != "" {
		return SiteIn(prefix)
	}
	var likely []Site
	if self, err := os.Executable(); err == nil {
		likely = append(likely, Site(filepath.Join(self, "../../..")), Site(filepath.Join(self, "../../share/jupyter")))
	}
	if site, err := SiteIn(os.Getenv("CONDA_PREFIX")); err == nil {
		likely = append(likely, site)
	}
	for _, site := range likely {
		if _, err := os.Stat(site.specFile()); err == nil {
			return site, nil
		}
	}
	return SiteIn("")
}

// Doctor checks each part of an installation, and fails if one is missing.
func (s Site) Doctor(ctx context.Context, out io.Writer) error {
	checks := []struct {
		name  string
		check func() (string, error)
	}{
		{"kernel", func() (string, error) { return s.kernelDir(), exist(s.specFile(), s.home("bin", "hnfalab")) }},
		{"extension", func() (string, error) {
			return s.extensionDir(), exist(filepath.Join(s.extensionDir(), "package.json"))
		}},
		{"Go", func() (string, error) { return s.checkGo(ctx) }},
		{"GoNB", func() (string, error) { return s.checkTool("gonb") }},
		{"goimports", func() (string, error) { return s.checkTool("goimports") }},
		{"Go cells", func() (string, error) { return "the packages compile", s.checkLibrary(ctx) }},
	}
	var missing []string
	for _, c := range checks {
		verdict := "ok"
		detail, err := c.check()
		if err != nil {
			verdict, detail, missing = "MISSING", err.Error(), append(missing, c.name)
		}
		fmt.Fprintf(out, "%-8s %-10s %s\n", verdict, c.name, detail)
	}
	// Only a note: some editors start kernels with no jupyter command.
	if err := s.checkJupyter(ctx); err != nil {
		fmt.Fprintf(out, "%-8s %-10s %v\n", "note", "Jupyter", err)
	} else {
		fmt.Fprintf(out, "%-8s %-10s lists this kernel\n", "ok", "Jupyter")
	}
	if len(missing) > 0 {
		return fmt.Errorf("missing: %s. Run `hnfalab install`, with --prefix if the kernel belongs in an environment", strings.Join(missing, ", "))
	}
	return nil
}

func exist(paths ...string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("there is no %s", path)
		}
	}
	return nil
}

func (s Site) checkGo(ctx context.Context) (string, error) {
	if err := exist(s.home("bin", "go")); err != nil {
		if _, lookErr := exec.LookPath("go"); lookErr != nil {
			return "", errors.New("none on the PATH either: " + needGo)
		}
		return "", err
	}
	return run(s.goCommand(ctx, "bin", "env", "GOVERSION"), io.Discard)
}

// checkTool reads a tool's version from its build record, since GoNB misreports its own.
func (s Site) checkTool(name string) (string, error) {
	if err := exist(s.home("tools", name)); err != nil {
		return "", err
	}
	info, err := buildinfo.ReadFile(s.home("tools", name))
	if err != nil {
		return "", err
	}
	return info.Main.Version, nil
}

func (s Site) checkLibrary(ctx context.Context) error {
	if err := exist(s.home("src", "go.mod"), s.home("cell", "go.mod"), s.home("bin", "go")); err != nil {
		return err
	}
	_, err := run(s.goCommand(ctx, "cell", "build", preload), io.Discard)
	return err
}

func (s Site) checkJupyter(ctx context.Context) error {
	listing, err := run(exec.CommandContext(ctx, "jupyter", "kernelspec", "list", "--json"), io.Discard)
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("there is no jupyter on the PATH: activate its environment, or install JupyterLab 4")
	} else if err != nil {
		return err
	}
	var listed struct {
		Kernelspecs map[string]struct {
			Dir string `json:"resource_dir"`
		}
	}
	if err := json.Unmarshal([]byte(listing), &listed); err != nil {
		return err
	}
	ours, _ := os.Stat(s.kernelDir())
	theirs, _ := os.Stat(listed.Kernelspecs["hnfalab"].Dir)
	if !os.SameFile(ours, theirs) {
		return fmt.Errorf("the jupyter on the PATH does not list this kernel; it will with JUPYTER_PATH=%s", s)
	}
	return nil
}
