package gonb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// execute runs a cell for the user's request. A count of 0 leaves it unnumbered.
func (c *child) execute(ctx context.Context, request wire.Message, cell string, count int) error {
	// GoNB names cells by its own count in errors and stack traces, and has not seen our magics.
	for ; c.count < count-1; c.count++ {
		if _, err := c.hidden("", true); err != nil {
			return err
		}
	}
	// %reset empties go.mod, which must be back before the rest of the cell compiles.
	resets, cell := splitResets(cell)
	for _, reset := range resets {
		err := c.visible(context.WithoutCancel(ctx), request, reset, false)
		if err := errors.Join(err, c.writeModule()); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	c.count = max(c.count, count)
	err := c.visible(ctx, request, cell, count > 0)
	if cdLine.MatchString(cell) {
		return errors.Join(err, c.followDirectory())
	}
	return err
}

// visible runs code under the header of the user's request, so that its outputs land in the user's cell.
func (c *child) visible(ctx context.Context, request wire.Message, code string, counted bool) error {
	finished, stale := make(chan struct{}), c.pipes()
	var interrupter sync.WaitGroup
	interrupter.Go(func() {
		select {
		case <-ctx.Done():
			c.interrupt(finished, stale)
		case <-finished:
		}
	})
	request.Content = executeContent(code, counted)
	r, err := c.call(c.life, request)
	close(finished)
	interrupter.Wait()

	switch {
	case err != nil:
		return err
	case ctx.Err() != nil: // also if the cell caught the signal, so that the queued cells stop
		return context.Cause(ctx)
	}
	var reply struct {
		Status string `json:"status"`
		CellError
	}
	if err := r.Decode(&reply); err != nil || reply.Status == "ok" {
		return err
	}
	return reply.tidied()
}

const (
	interruptEvery = 50 * time.Millisecond
	// GoNB kills a program 5 s after interrupting it. If that did not end the cell, nothing will.
	interruptTimeout = 8 * time.Second
)

// interrupt stops the running cell, and keeps at it until it has finished:
// GoNB forgets an interrupt that comes between two steps of a cell. The stale pipes were there before the cell.
func (c *child) interrupt(finished <-chan struct{}, stale []string) {
	timeout := time.After(interruptTimeout)
	for tick := time.Tick(interruptEvery); ; {
		if slices.ContainsFunc(c.pipes(), func(name string) bool { return !slices.Contains(stale, name) }) {
			// GoNB passes this on once, which lets the program catch it and save its work.
			c.control.Send(wire.New("interrupt_request", wire.Fields{}))
		} else {
			c.process.Interrupt() // the compiler or a shell command
		}
		select {
		case <-tick:
		case <-finished:
			return
		case <-timeout:
			c.end(errors.New("the cell ignored the interrupt"))
			return
		}
	}
}

// pipes names those that GoNB keeps to a compiled cell while it runs. Now and then a program that ends at once leaves one behind.
func (c *child) pipes() (names []string) {
	entries, _ := os.ReadDir(c.dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), "gonb_pipe_") {
			names = append(names, e.Name())
		}
	}
	return names
}

// followDirectory moves this process to where GoNB is, so that a path means the same to magics and Go cells.
func (c *child) followDirectory() error {
	printed, err := c.hidden("%cd", false)
	if err != nil {
		return err
	}
	dir, err := strconv.Unquote(strings.TrimPrefix(printed, "Current directory: "))
	if err != nil {
		return fmt.Errorf("asked for its directory, GoNB said %q", printed)
	}
	return os.Chdir(dir)
}
