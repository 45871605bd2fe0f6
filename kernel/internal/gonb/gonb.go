// Package gonb runs Go cells in GoNB (https://github.com/janpfeifer/gonb), a
// Jupyter kernel that it keeps as a child process and replaces when it dies.
package gonb

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/hnfalab/hnfalab/kernel/internal/suggest"
	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// Toolchain is what Go cells are built with.
type Toolchain struct {
	Program string   // GoNB
	Go      string   // the go command
	Env     []string // the environment of both, with go and goimports on the PATH
	Module  string   // the directory with the go.mod and go.sum that cells start from
	Preload string   // the package that imports what cells can use with no set-up
}

// Config says how to start GoNB and where its messages go.
type Config struct {
	Toolchain
	// ConnectionName is the base name of the front's connection file, from
	// which GoNB takes the kernel id that its widgets connect to.
	ConnectionName string
	Publish        func(wire.Message) // takes the outputs of cells
	Prompt         func(wire.Message) // takes their requests for input
}

// Kernel is a GoNB that is always there.
type Kernel struct {
	config    Config
	current   atomic.Pointer[child]
	assistant *suggest.Assistant
	dismiss   context.CancelFunc // the assistant
	// remembers is whether the child holds declarations or settings of the user's.
	remembers bool
}

// Start starts GoNB in the background.
func Start(config Config) *Kernel {
	ctx, dismiss := context.WithCancel(context.Background())
	k := &Kernel{config: config, dismiss: dismiss}
	k.assistant = suggest.Start(ctx, suggest.Config{Go: config.Go, Env: config.Env, Module: config.Module, Preload: config.Preload})
	k.current.Store(spawn(config))
	return k
}

const forgotten = "Go declarations of earlier cells are lost, so run those cells again. Named tables, models and fits are intact."

// Execute runs a cell on behalf of request, as cell number count, or
// unnumbered if that is 0. Ending ctx interrupts it. Calls must not overlap.
func (k *Kernel) Execute(ctx context.Context, request wire.Message, cell string, count int) error {
	defer k.assistant.Refresh()

	c := k.current.Load()
	if c.life.Err() != nil {
		if k.remembers {
			text := fmt.Sprintf("GoNB had stopped (%v) and was started again. %s\n", context.Cause(c.life), forgotten)
			k.config.Publish(request.Reply("stream", wire.Fields{"name": "stderr", "text": text}))
		}
		<-c.gone
		c, k.remembers = spawn(k.config), false
		k.current.Store(c)
	}
	select {
	case <-c.ready:
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-c.life.Done():
		return fmt.Errorf("GoNB, which runs Go cells, did not start (%w); `hnfalab doctor` says what is missing", context.Cause(c.life))
	}

	err := c.execute(ctx, request, cell, count)
	k.remembers = c.life.Err() == nil
	if !k.remembers {
		return fmt.Errorf("GoNB stopped (%w). %s", context.Cause(c.life), forgotten)
	}
	return err
}

// Comm passes on a widget's message, at once, since it is meant for the running cell.
func (k *Kernel) Comm(m wire.Message) {
	if c := k.current.Load(); c.usable() {
		c.shell.Send(m)
	}
}

// Input gives the running cell the line that it asked for.
func (k *Kernel) Input(line string) {
	if c := k.current.Load(); c.usable() {
		c.stdin.Send(wire.New("input_reply", wire.Fields{"value": line}))
	}
}

// Close ends GoNB with all that it started, and removes its files.
func (k *Kernel) Close() {
	k.dismiss()
	c := k.current.Load()
	c.end(errors.New("the kernel was shut down"))
	<-c.gone
}
