// Package suggest completes and explains Go code while it is being typed.
//
// It type-checks the code up to the cursor with go/types, against the
// declarations of packages read from their source. Nothing is compiled, so an
// answer takes milliseconds and need not wait for a running cell.
package suggest

import (
	"context"
	"go/token"
	"log"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
)

// Config says where packages come from.
type Config struct {
	Go      string   // the go command
	Env     []string // its environment
	Module  string   // the directory of a module that has Preload
	Preload string   // a package whose imports, like the standard library, need no import line
}

// A Question is a place in code that may be unfinished.
type Question struct {
	Code    string   // a file of package main, without the package clause
	Cursor  int      // in bytes
	Earlier []string // further files of the package, whole; Code's declarations hide theirs
	Module  string   // the directory whose go.mod provides further imports, if any
}

// An Assistant answers questions. It is safe for concurrent use.
type Assistant struct {
	stale   atomic.Bool
	mu      sync.Mutex
	library *library
}

// Start returns an assistant that reads the preloaded packages in the background, and works until ctx ends.
func Start(ctx context.Context, config Config) *Assistant {
	a := &Assistant{library: &library{Config: config, life: ctx}}
	go a.prepare()
	return a
}

// prepare reads a package at a time, so that an early question waits for little but what it needs.
func (a *Assistant) prepare() {
	defer func() { // no caller is there to do it, and the kernel must go on
		if fault := recover(); fault != nil {
			log.Printf("Go completion: panic: %v", fault)
		}
	}()
	var preloaded []*source
	a.locked(func() { preloaded = a.library.preloaded })
	for _, s := range preloaded {
		a.locked(func() { a.library.read(s) })
	}
}

func (a *Assistant) locked(work func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.library.open()
	if a.stale.Swap(false) {
		a.library.forgetForeign()
	}
	work()
}

// Refresh has packages from outside the configured module read again, as they may have been edited.
func (a *Assistant) Refresh() { a.stale.Store(true) }

// Complete returns the names that can replace q.Code[start:q.Cursor].
func (a *Assistant) Complete(q Question) (names []string, start int) {
	start = len(strings.TrimRightFunc(q.Code[:q.Cursor], inIdentifier))
	typed := q.Code[start:q.Cursor]
	if typed != "" && !token.IsIdentifier(typed) && !token.IsKeyword(typed) {
		return nil, q.Cursor // a number
	}
	a.locked(func() { names = locate(a.library, q, q.Code[:start]+placeholder).complete(typed) })
	return names, start
}

// placeholder stands for the name being typed, which may be empty or spell a keyword.
const placeholder = "typing__"

// Explain describes the name at the cursor, or else the function that is being called there.
func (a *Assistant) Explain(q Question) (e Explanation, found bool) {
	a.locked(func() { e, found = locate(a.library, q, q.Code[:tokenEnd(q.Code, q.Cursor)]).explain() })
	return e, found
}

func inIdentifier(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
