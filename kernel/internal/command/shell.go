package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
)

// A Shell is a further command for the shell alone.
type Shell struct {
	Name    string
	Args    string // its arguments, as in "DIR", "[DIR]" or "DIR..."
	Summary string
	// Flags declares the flags and returns the action.
	Flags func(*pflag.FlagSet) func(ctx context.Context, args []string, stdout, stderr io.Writer) error
}

func (s Shell) command() command {
	c := command{name: s.Name, summary: s.Summary, flags: func(f *flagSet) action {
		run := s.Flags(f.FlagSet)
		return func(c *call) error { return run(c.ctx, c.args, c.stdout, c.stderr) }
	}}
	for word := range strings.FieldsSeq(s.Args) {
		c.params = append(c.params, param{name: strings.Trim(word, "[.]"), optional: word[0] == '[', repeated: strings.Contains(word, "...")})
	}
	return c
}

// Exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141 // as if by SIGPIPE
)

// Main runs the command line args, which lacks the program's name, and returns the exit code.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer, extra ...Shell) int {
	all := commands(shell)
	for _, s := range extra {
		all = slices.Insert(all, len(all)-1, s.command())
	}
	if len(args) == 0 {
		fmt.Fprintln(stderr, overview(all, shell).Text())
		return exitUsage
	}
	name := args[0]
	switch name {
	case "-h", "--help":
		name = "help"
	case "--version":
		name = "version"
	}
	c, ok := find(all, name)
	if !ok {
		fmt.Fprintf(stderr, "hnfalab: %v\nhnfalab help lists the commands.\n", unknownCommand(name, all))
		return exitUsage
	}
	run, err := c.parse(shell, args[1:])
	if err != nil {
		fmt.Fprintf(stderr, "%s: %v\n", c.typed(shell), err)
		return exitUsage
	}
	results := &checkedWriter{Writer: stdout}
	err = safely(run, &call{ctx: ctx, at: shell, commands: all, stdout: results, stderr: stderr})
	switch {
	case err != nil && (results.err == nil || !errors.Is(err, results.err)):
	case errors.Is(results.err, syscall.EPIPE):
		return exitClosedPipe // the reader has had enough, and wants no message
	case results.err != nil:
		err = fmt.Errorf("cannot write to standard output: %w", results.err)
	default:
		return 0
	}
	fmt.Fprintf(stderr, "%s: %v\n", c.typed(shell), err)
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	return exitFailure
}

// A checkedWriter remembers a failure, so that no command need check what it prints.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.err = cmp.Or(w.err, err)
	return n, err
}

func safely(run action, c *call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, which is a fault in hnfalab: %v", cause)
		}
	}()
	return run(c)
}
