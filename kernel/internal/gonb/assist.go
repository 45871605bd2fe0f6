package gonb

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/suggest"
)

// Complete completes the Go at a cursor, in bytes. It may be called at any moment.
func (k *Kernel) Complete(cell string, cursor int) magic.Completion {
	completion := magic.Completion{Start: cursor, End: cursor}
	if q, ok := k.question(cell, cursor); ok {
		names, start := k.assistant.Complete(q)
		completion.Matches, completion.Start = names, cursor-(q.Cursor-start)
	}
	return completion
}

// Inspect explains the Go at a cursor, or returns nil. It may be called at any moment.
func (k *Kernel) Inspect(cell string, cursor int) magic.Bundle {
	if q, ok := k.question(cell, cursor); ok {
		if e, found := k.assistant.Explain(q); found {
			return magic.Bundle{"text/markdown": e.Markdown(), "text/plain": e.Text()}
		}
	}
	return nil
}

// question reports false if the cursor is not in Go.
func (k *Kernel) question(cell string, cursor int) (q suggest.Question, ok bool) {
	if q.Code, q.Cursor, ok = goCode(cell, cursor); !ok {
		return q, false
	}
	if c := k.current.Load(); c.usable() {
		q.Module = c.module
		entries, _ := os.ReadDir(c.module) // what cannot be read declares nothing
		for _, entry := range entries {
			// Our patch keeps the first up to date. The others are the user's, but for the cell that ran last.
			if name := entry.Name(); name == "declarations.txt" || strings.HasSuffix(name, ".go") && name != "main.go" && name != "main_test.go" {
				text, _ := os.ReadFile(filepath.Join(c.module, name))
				q.Earlier = append(q.Earlier, string(text))
			}
		}
	}
	return q, true
}
