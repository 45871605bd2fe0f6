package front

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"strings"

	"github.com/hnfalab/hnfalab/kernel/internal/gonb"
	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// recovered turns a panic into an error, so that a fault in one command does not cost the user a session.
func recovered(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			log.Printf("panic: %v\n%s", fault, debug.Stack())
			err = fmt.Errorf("a fault in hnfalab: %v\nNamed tables, models and fits are intact. Jupyter's log has the details for a bug report", fault)
		}
	}()
	return work()
}

// describe gives an error the form in which Jupyter shows it.
func describe(err error) *gonb.CellError {
	if described, ok := errors.AsType[*gonb.CellError](err); ok {
		return described
	}
	name, text := "Error", err.Error()
	if errors.Is(err, context.Canceled) {
		name, text = "Interrupted", strings.ReplaceAll(text, context.Canceled.Error(), "the cell was stopped")
	}
	// On a line of its own, the name keeps a caret under the text that it points at.
	separator := " "
	if strings.Contains(text, "\n") {
		separator = "\n"
	}
	return &gonb.CellError{Name: name, Value: text, Traceback: []string{"\x1b[1;31m" + name + ":\x1b[0m" + separator + text}}
}

func errorContent(err error) wire.Fields {
	e := describe(err)
	return wire.Fields{"status": "error", "ename": e.Name, "evalue": e.Value, "traceback": e.Traceback}
}
