package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A Shell is a further command for the shell alone.
type Shell struct {
	Name    string
	Args    string // its arguments, as in "DIR" or "[DIR]"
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
		c.params = append(c.params, param{name: strings.Trim(word, "[]"), optional: word[0] == '['})
	}
	return c
}

// Exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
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
	if err = safely(run, &call{ctx: ctx, at: shell, commands: all, stdout: stdout, stderr: stderr}); err == nil {
		return 0
	}
	fmt.Fprintf(stderr, "%s: %v\n", c.typed(shell), err)
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	return exitFailure
}

func safely(run action, c *call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, which is a fault in hnfalab: %v", cause)
		}
	}()
	return run(c)
}
