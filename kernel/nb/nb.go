// Package nb is what a Go cell imports to share names with the magics and to show things.
//
// Every cell is a new process, so variables do not outlive it. Names do:
//
//	fit := nb.Must(hnfa.AutoFit(nb.Context(), nb.Table("macro"), hnfa.Options{}))
//	nb.Put("f", fit) // now %plot f works
//	nb.Show(fit)
//
// A cell is a small program, so these functions return no errors: a failure
// ends the cell with its message.
package nb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
)

// Check ends the cell with the error's message, unless it is nil.
func Check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Must returns the value, or ends the cell with the error's message.
//
// A fit that comes with an error is first kept under a spare name. After an
// interrupt it is also returned, so that the cell can [Put] it under its own.
func Must[T any](value T, err error) T {
	if fit, _ := any(value).(*hnfa.Fit); fit != nil && err != nil {
		err = rescue(fit, err)
	}
	Check(err)
	return value
}

// Expect prints a claim that holds, and ends the cell with one that does not,
// so that a notebook run again cannot drift away from its text.
func Expect(holds bool, format string, args ...any) {
	claim := fmt.Sprintf(format, args...)
	if !holds {
		Check(errors.New("✗ this does not hold: " + claim))
	}
	fmt.Println("✓", claim)
}

var interrupt = sync.OnceValue(func() context.Context {
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt) // for as long as the cell lives
	return ctx
})

// Context returns a context that the notebook's interrupt cancels. The cell
// then has a few seconds to [Put] what it has, such as a partial fit.
func Context() context.Context { return interrupt() }

// open returns a fresh view, so that each value read is the caller's own.
func open() *workspace.Workspace {
	dir := os.Getenv(magic.WorkspaceEnv)
	if dir == "" {
		Check(errors.New("names exist only in the cells of an hnfalab notebook; elsewhere, use dataset.Load and hnfa.Load"))
	}
	return Must(workspace.Open(dir))
}

// Table returns a copy of the named table. Changes reach the magics only through [Put].
func Table(name string) *dataset.Table {
	return Must(open().Get(name, workspace.Table)).(*dataset.Table)
}

// Model returns a copy of the named model.
func Model(name string) *hnfa.Model { return Must(open().Get(name, workspace.Model)).(*hnfa.Model) }

// Fit returns the named fit or sample.
func Fit(name string) *hnfa.Fit {
	return Must(open().Get(name, workspace.Fit, workspace.Sample)).(*hnfa.Fit)
}

// Put names a table, a model or a fit for the magics and for later cells, in place of whatever had that name.
func Put[T *dataset.Table | *hnfa.Model | *hnfa.Fit](name string, value T) {
	Check(open().Put(name, value))
	releaseSpare(value, name)
}

// Names lists the named tables, models and fits.
func Names() []string { return open().Names() }
