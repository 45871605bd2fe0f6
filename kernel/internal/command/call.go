package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
	"github.com/hnfalab/hnfalab/plotting"
)

// A call is one run of a command.
type call struct {
	ctx            context.Context
	at             place
	commands       []command // all that the place has
	args           []string  // without the name of the result
	stdout, stderr io.Writer

	// In a notebook only.
	name      string // of the result
	body      string // of a cell magic
	cell      magic.Output
	workspace *workspace.Workspace
	gonb      magic.GoNB
	replace   func(magic.Display) // the live display, whose place the next document takes

	files []string // read or to be written, which no further output may replace
}

// show gives the user a result.
func (c *call) show(d *report.Document) {
	switch {
	case c.at == shell:
		fmt.Fprintln(c.stdout, d.Text())
	case c.replace != nil:
		c.replace(d.Display())
		c.replace = nil
	default:
		c.cell.Show(d.Display())
	}
}

// remark tells the user something beside the result.
func (c *call) remark(format string, args ...any) {
	d := new(report.Document).Say(format, args...)
	if c.at == shell {
		fmt.Fprintln(c.stderr, d.Text())
	} else {
		c.show(d)
	}
}

// draw saves a figure if there is a path, and shows it if there is a notebook.
func (c *call) draw(figure *plotting.Figure, path string) error {
	if path != "" {
		if err := figure.Save(path); err != nil {
			return err
		}
	}
	if c.at == shell {
		return nil
	}
	display, err := report.Figure(figure)
	if err == nil {
		c.cell.Show(display)
	}
	return err
}

// keep gives the result its name in a notebook.
func (c *call) keep(value any) error {
	if c.at == shell {
		return nil
	}
	err := c.workspace.Put(c.name, value)
	if errors.Is(err, workspace.ErrNotShared) {
		fmt.Fprintf(c.stderr, "Magics can use %s, but Go cells cannot: %v\n", c.name, err)
		return nil
	}
	return err
}

// checkOutputs refuses, before any work is done, files that could not be written
// or that the command also reads or writes. Call it once the inputs are read.
func (c *call) checkOutputs(paths ...string) error {
	for _, path := range paths {
		if path == "" || path == "-" {
			continue
		}
		if slices.ContainsFunc(c.files, func(other string) bool { return sameFile(path, other) }) {
			return fmt.Errorf("%s would be overwritten, and this command also uses it; choose another file to write", path)
		}
		c.files = append(c.files, path)
		info, err := os.Stat(path)
		switch {
		case err == nil && info.IsDir():
			return fmt.Errorf("%s is a directory; name a file to write", path)
		case err == nil && !info.Mode().IsRegular():
		case unix.Access(filepath.Dir(path), unix.W_OK) != nil:
			return fmt.Errorf("cannot write %s: its directory does not exist, or may not be written to", path)
		}
	}
	return nil
}

// sameFile sees through links, and also compares files that do not exist yet.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil && errB != nil {
		return filepath.Base(a) == filepath.Base(b) && (a == filepath.Dir(a) || sameFile(filepath.Dir(a), filepath.Dir(b)))
	}
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// write sends a file's content to path, or to standard output for "" and "-".
func (c *call) write(path string, content func(io.Writer) error) error {
	if path == "" || path == "-" {
		return content(c.stdout)
	}
	return dataset.WriteFile(path, content)
}

const previewRows = 5

// deliver hands over a table that the command made: under its name in a notebook, and as CSV in a shell.
func (c *call) deliver(t *dataset.Table, path string) error {
	if err := c.keep(t); err != nil {
		return err
	}
	if c.at == notebook {
		c.show(report.Table(c.name, t, previewRows))
	}
	if c.at == notebook && path == "" {
		return nil
	}
	return c.write(path, t.WriteCSV)
}

func (f *flagSet) tableOutput() *string {
	if f.at == shell {
		return f.output("write the CSV to `FILE`, not to standard output")
	}
	return f.output("also write the table to `FILE`, as CSV")
}

// checkCSV is checkOutputs for files that will hold CSV.
func (c *call) checkCSV(paths ...string) error {
	for _, path := range paths {
		if ext := extension(path); ext == ".xlsx" || ext == ".parquet" || ext == ".npy" {
			return fmt.Errorf("tables are written as CSV, so %s would be misnamed; end it in .csv or .csv.gz", path)
		}
	}
	return c.checkOutputs(paths...)
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
