package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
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
	flags          *flagSet
	stdout, stderr io.Writer

	// In a notebook only.
	name      string // of the result
	body      string // of a cell magic
	cell      magic.Output
	workspace *workspace.Workspace
	ledger    *ledger
	gonb      magic.GoNB
	replace   func(magic.Display) // the live display, whose place the next document takes

	used usage
	step *progress // that is running, if it may have something to say before it ends
}

// show gives the user a result.
func (c *call) show(d *report.Document) {
	c.makeWay()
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
func (c *call) remark(format string, args ...any) { c.aside(new(report.Document).Say(format, args...)) }

// hint is a remark that ends in a command to type.
func (c *call) hint(words, command string) {
	c.aside(new(report.Document).Say("%s", words).Code(command))
}

// makeWay takes a progress bar away from where words are about to go.
func (c *call) makeWay() {
	if c.step != nil {
		c.step.stop()
	}
}

func (c *call) aside(d *report.Document) {
	c.makeWay()
	if c.at == shell {
		fmt.Fprintln(c.stderr, d.Text())
	} else {
		c.show(d)
	}
}

// draw saves a figure to its files, and shows it if there is a notebook.
func (c *call) draw(figure *plotting.Figure, files *destination) error {
	if err := c.each(files, figure.Save); err != nil {
		return err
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
	} else if err != nil {
		return err
	}
	c.ledger.origins[c.name] = slices.Compact(slices.Sorted(slices.Values(c.used.origins)))
	return nil
}

const previewRows = 5

// deliver hands over a table that the command made: under its name in a notebook, and as CSV in a shell.
func (c *call) deliver(t *dataset.Table, output *destination) error {
	if err := c.keep(t); err != nil {
		return err
	}
	if c.at == notebook {
		c.show(report.Table(c.name, t, previewRows))
	}
	if c.at == notebook && !output.given() {
		return nil
	}
	return c.write(output, t.WriteCSV)
}

func (f *flagSet) tableOutput() *destination {
	if f.at == shell {
		return f.output(outfile.CSV, "write the CSV to `FILE`, not to standard output")
	}
	return f.output(outfile.CSV, "also write the table to `FILE`, as CSV")
}
