package command

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
)

// A Session runs the magics of one kernel. It implements [magic.Session].
type Session struct {
	workspace  *workspace.Workspace
	ledger     *ledger
	parameters parameters
}

// NewSession returns a session that keeps its names in an existing directory.
func NewSession(workspaceDir string) (*Session, error) {
	w, err := workspace.Open(workspaceDir)
	if err != nil {
		return nil, err
	}
	return &Session{w, newLedger(), parameters{}}, nil
}

// Owns reports whether the cell holds parameters, one of our magics, or a misspelt one, which GoNB would pass over.
func (s *Session) Owns(cell string) bool {
	if setsParameters(cell) {
		return true
	}
	lines := slices.DeleteFunc(splitLines(cell), line.isBlank)
	if len(lines) == 0 || slices.Contains(gonbWholeCell, lines[0].magic()) {
		return false
	}
	// GoNB has these two as well, so beside Go code they are left to it.
	shared := func(l line) bool { return l.magic() == "%cd" || l.magic() == "%help" }
	return lines[0].slip() != nil ||
		slices.ContainsFunc(lines, func(l line) bool { return l.isOurs() && !shared(l) }) ||
		!slices.ContainsFunc(lines, func(l line) bool { return !shared(l) })
}

// A step is one magic of a cell, ready to run.
type step struct {
	title string // what its errors start with
	run   action
}

// Run checks the whole cell, so that a slip in its last line does not cost a long fit, and then runs it.
func (s *Session) Run(ctx context.Context, cell string, out magic.Output, gonb magic.GoNB) error {
	steps, err := parseCell(cell, s.parameters)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if ctx.Err() != nil {
			return &interruption{" before " + step.title}
		}
		if err := step.run(&call{
			ctx: ctx, at: notebook, commands: commands(notebook), stdout: out.Stdout(), stderr: out.Stderr(),
			cell: out, workspace: s.workspace, ledger: s.ledger, gonb: gonb,
		}); err != nil {
			return fmt.Errorf("%s: %w", step.title, err)
		}
	}
	return nil
}

func parseCell(cell string, p parameters) ([]step, error) {
	if setsParameters(cell) {
		return []step{{"parameters", func(c *call) error { return p.set(c, cell) }}}, nil
	}
	lines := slices.DeleteFunc(splitLines(cell), line.isBlank)
	var steps []step
	for _, l := range lines {
		title := l.magic()
		if len(lines) > 1 && !strings.HasPrefix(title, "%%") {
			title = strings.TrimSpace(fmt.Sprintf("%s (line %d)", title, l.number))
		}
		if l.isGoNBAlone() {
			steps = append(steps, step{title, func(c *call) error { return c.gonb(c.ctx, l.text) }})
			continue
		}
		if err := l.slip(); err != nil {
			return nil, fmt.Errorf("line %d: %w", l.number, err)
		}
		if !l.isOurs() {
			return nil, fmt.Errorf("line %d is not one of hnfalab's magics, and cannot share a cell with them; move it to a cell of its own", l.number)
		}
		c, run, err := parseMagic(l, p)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", title, err)
		}
		if c.body {
			// Blank lines stand in for those above, so that errors give the cell's line numbers.
			end := l.start + len(l.text)
			body, err := p.fill(strings.Repeat("\n", strings.Count(cell[:end], "\n")) + cell[end:])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", title, err)
			}
			if i := slices.IndexFunc(lines, func(below line) bool { return below.number > l.number && below.isOurs() }); i >= 0 {
				return nil, fmt.Errorf("%s takes the rest of its cell; move line %d to the next cell", title, lines[i].number)
			}
			return append(steps, step{title, func(c *call) error { c.body = body; return run(c) }}), nil
		}
		steps = append(steps, step{title, run})
	}
	return steps, nil
}

func parseMagic(l line, p parameters) (command, action, error) {
	c, ok := findMagic(l.magic())
	if !ok {
		return c, nil, unknownMagic(l.magic())
	}
	args, err := p.arguments(l.text)
	if err != nil {
		return c, nil, err
	}
	run, err := c.parse(notebook, args[1:])
	return c, run, err
}

func magicNames() []string {
	var names []string
	for _, c := range commands(notebook) {
		names = append(names, c.typed(notebook))
	}
	return names
}

// expandHome does for ~ what a shell would have done.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}
