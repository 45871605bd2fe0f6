// Package magic is the contract between the Jupyter front kernel and the
// commands that run inside it. It lets the one know nothing of models, and
// the other nothing of sockets.
package magic

import (
	"context"
	"encoding/json"
	"io"
)

// Bundle is one output in several forms, keyed by MIME type, as Jupyter has
// it: a string for text, a []byte for an image, and any value that
// encoding/json takes for a JSON type.
type Bundle map[string]any

// Display is a rich output of a cell.
type Display struct {
	Data     Bundle
	Metadata map[string]any // such as {"image/png": {"width": 640}}; may be nil
}

// Output is where a running cell writes. It is safe for concurrent use.
type Output interface {
	// Show appends a display to the cell. Calling update replaces that display
	// in place, and a saved notebook keeps only the last replacement.
	Show(d Display) (update func(Display))
	Stdout() io.Writer
	Stderr() io.Writer
}

// Completion offers replacements for the bytes cell[Start:End].
type Completion struct {
	Matches    []string
	Start, End int
}

// Session runs the magics of one kernel. Cursors are byte offsets.
//
// The kernel runs one cell at a time, but calls the other methods at any
// moment, also while Run or a Go cell is at work, and expects them to answer
// at once. It turns a panic in any of them into an error.
type Session interface {
	// Owns reports whether the cell holds any of our magics. Other cells go to GoNB.
	Owns(cell string) bool

	// Run runs a cell that the session owns. An interrupt cancels ctx. The text
	// of the error is what the user sees under the cell.
	Run(ctx context.Context, cell string, out Output, gonb GoNB) error

	// Complete and Inspect report false to have the cell taken for Go.
	Complete(cell string, cursor int) (Completion, bool)
	Inspect(cell string, cursor int) (Bundle, bool)

	// Answer serves one request of the JupyterLab extension. The result is sent as JSON.
	Answer(ctx context.Context, method string, params json.RawMessage) (any, error)
}

// GoNB runs a cell in the GoNB child and shows its outputs in the running
// cell. It is how %help go goes on to GoNB's help, and %cd moves both processes.
type GoNB func(ctx context.Context, cell string) error

// WorkspaceEnv names the environment variable that tells a Go cell where its
// kernel keeps named tables and fits. The directory is private to the kernel,
// outlives the GoNB child and is removed when the kernel ends.
const WorkspaceEnv = "HNFALAB_WORKSPACE"
