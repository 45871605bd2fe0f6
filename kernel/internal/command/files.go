package command

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

// No command writes over a file that anything in use came from. A command gets that by declaring its
// outputs with [flagSet.destination], which are claimed before it runs, and by taking its inputs
// through the methods in inputs.go, which note them. Package outfile sees to the kinds of files.

// A destination is where one result goes: to each of the paths. It is the value of a flag that may be repeated.
type destination struct {
	kind  func() outfile.Kind // asked once the flags are parsed
	paths []string
}

func to(kind outfile.Kind, paths ...string) *destination {
	return &destination{func() outfile.Kind { return kind }, paths}
}

func (d *destination) given() bool    { return len(d.paths) > 0 }
func (d *destination) printed() bool  { return slices.ContainsFunc(d.paths, d.isStdout) }
func (d *destination) String() string { return strings.Join(d.paths, " and ") }
func (d *destination) Type() string   { return "string" }

func (d *destination) Set(path string) error {
	if path != "" && !slices.Contains(d.paths, path) {
		d.paths = append(d.paths, path)
	}
	return nil
}

func (d *destination) isStdout(path string) bool {
	return d.kind().Text && (path == "-" || path == "/dev/stdout")
}

// files returns the paths that are not standard output.
func (d *destination) files() []string { return slices.DeleteFunc(slices.Clone(d.paths), d.isStdout) }

// destination declares a flag that names a file to write.
func (f *flagSet) destination(name, short string, kind outfile.Kind, help string) *destination {
	d := to(kind)
	f.operands[name], f.destinations = aPath, append(f.destinations, d)
	f.VarP(d, name, short, help)
	return d
}

func (f *flagSet) output(kind outfile.Kind, help string) *destination {
	return f.destination("output", "o", kind, help)
}

// A usage is the files of one call.
type usage struct {
	line    string      // the command and its arguments, without the flags
	inputs  []string    // read by the call itself
	origins []string    // those, and the ones that its named inputs came from
	outputs []string    // claimed
	fits    []*hnfa.Fit // in use
}

// A ledger is what a notebook remembers of files.
type ledger struct {
	origins map[string][]string // of each name
	results map[string]result   // by path
}

// A result is a file as a command left it.
type result struct {
	line string
	info os.FileInfo
}

func newLedger() *ledger { return &ledger{map[string][]string{}, map[string]result{}} }

// reads notes an input, and refuses one that the call would write.
func (c *call) reads(path string) error {
	c.used.inputs, c.used.origins = append(c.used.inputs, path), append(c.used.origins, absolute(path))
	if i := slices.IndexFunc(c.used.outputs, sameFileAs(path)); i >= 0 {
		return alsoUsed(c.used.outputs[i])
	}
	return nil
}

func alsoUsed(path string) error {
	return fmt.Errorf("%s would be overwritten, and this command also uses it; choose another file to write", path)
}

// claim refuses, before any work is done, a destination that may not be written.
func (c *call) claim(d *destination) error {
	for _, path := range d.files() {
		if err := c.claimPath(path); err != nil {
			return err
		}
		if err := d.kind().Check(path); err != nil {
			return err
		}
	}
	return nil
}

// claimPath refuses a file that the call uses otherwise, or that a named value came from.
func (c *call) claimPath(path string) error {
	if slices.ContainsFunc(slices.Concat(c.used.inputs, c.used.outputs), sameFileAs(path)) {
		return alsoUsed(path)
	}
	c.used.outputs = append(c.used.outputs, path)
	if c.at == shell || c.wroteBefore(path) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(c.ledger.origins)) {
		entry, named := c.workspace.Lookup(name)
		if _, err := os.Stat(path); err == nil && named && slices.ContainsFunc(c.ledger.origins[name], sameFileAs(path)) {
			return fmt.Errorf("%s would be overwritten, and the %s %s came from it; choose another file to write", path, entry.Kind, name)
		}
	}
	return nil
}

// wroteBefore reports whether a file is as this same command left it. A notebook that reads its own result can thus be run again.
func (c *call) wroteBefore(path string) bool {
	earlier, ok := c.ledger.results[absolute(path)]
	now, err := os.Stat(path)
	return ok && err == nil && earlier.line == c.used.line && os.SameFile(earlier.info, now) && earlier.info.ModTime().Equal(now.ModTime())
}

// wrote notes a result.
func (c *call) wrote(path string) {
	if info, err := os.Stat(path); err == nil && c.at == notebook {
		c.ledger.results[absolute(path)] = result{c.used.line, info}
	}
}

// each saves a result to every file of a destination, even if one fails.
func (c *call) each(d *destination, save func(path string) error) error {
	var failures []error
	for _, path := range d.files() {
		err := save(path)
		if failures = append(failures, err); err == nil {
			c.wrote(path)
		}
	}
	return errors.Join(failures...)
}

// write sends text to its files and then, if there are none or it is asked for, to standard output.
func (c *call) write(d *destination, content func(io.Writer) error) error {
	err := c.each(d, func(path string) error {
		if c.holdsFittedTable(path) && !(outfile.File{Path: path, Content: content}).Unchanged() {
			return fmt.Errorf("%s would be overwritten, and holds the table that the fit came from; choose another file to write", path)
		}
		return d.kind().Write(path, content)
	})
	if err != nil || d.given() && !d.printed() {
		return err
	}
	return content(c.stdout)
}

// holdsFittedTable knows the source of a fit by its content, since a saved fit records no paths.
func (c *call) holdsFittedTable(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	return slices.ContainsFunc(c.used.fits, func(fit *hnfa.Fit) bool {
		if fit.Table() == nil {
			return false
		}
		t, err := dataset.LoadLike(path, fit.Columns(), fit.Loading())
		return err == nil && sameValues(t, fit.Table())
	})
}

func sameValues(a, b *dataset.Table) bool {
	return !slices.ContainsFunc(b.Columns, func(name string) bool { return !floats.Same(a.Column(name), b.Column(name)) })
}

// absolute keeps a path's meaning across a change of directory.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// sameFileAs sees through links, and also compares files that do not exist yet. A device is the same as nothing.
func sameFileAs(a string) func(b string) bool {
	infoA, errA := os.Stat(a)
	return func(b string) bool {
		infoB, errB := os.Stat(b)
		if errA != nil && errB != nil {
			return filepath.Base(a) == filepath.Base(b) && (a == filepath.Dir(a) || sameFileAs(filepath.Dir(a))(filepath.Dir(b)))
		}
		return errA == nil && errB == nil && infoA.Mode()&os.ModeDevice == 0 && os.SameFile(infoA, infoB)
	}
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
