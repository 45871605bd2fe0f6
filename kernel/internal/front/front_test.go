package front

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hnfalab/hnfalab/kernel/internal/gonb"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// The tests in the directory tests use real clients and the real GoNB. These
// put the front's own concurrency under the race detector.

// double has two magics: %wait lasts until it is interrupted, and %ok does nothing.
type double struct{ waiting chan struct{} }

func (double) Owns(cell string) bool { return strings.HasPrefix(cell, "%") }

func (d double) Run(ctx context.Context, cell string, _ magic.Output, _ magic.GoNB) error {
	if cell == "%wait" {
		close(d.waiting)
		<-ctx.Done()
	}
	return ctx.Err()
}

// Complete offers to replace the last word before the cursor.
func (double) Complete(cell string, cursor int) (magic.Completion, bool) {
	return magic.Completion{Matches: []string{"σ2"}, Start: strings.LastIndex(cell[:cursor], " ") + 1, End: cursor}, true
}

func (double) Inspect(string, int) (magic.Bundle, bool) { panic("planted") }

func (double) Answer(context.Context, string, json.RawMessage) (any, error) {
	return nil, errors.ErrUnsupported
}

type reply struct {
	Status, Ename, Evalue string
	Start                 int `json:"cursor_start"`
	End                   int `json:"cursor_end"`
}

// serve starts a kernel that has no GoNB, and returns a function that sends
// it a request and one that waits for the next reply.
func serve(t *testing.T, session magic.Session) (send func(string, wire.Fields), next func() reply) {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "") //nolint:usetesting // t.TempDir can be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	connection := wire.Connection{
		Transport: "ipc", IP: filepath.Join(dir, "socket"), Scheme: wire.Scheme, Key: "key",
		Shell: 1, Control: 2, Stdin: 3, IOPub: 4, Heartbeat: 5,
	}
	file := filepath.Join(dir, "kernel.json")
	if err := connection.Write(file); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	served := make(chan error)
	go func() {
		served <- Serve(ctx, Config{
			ConnectionFile: file, Toolchain: gonb.Toolchain{Program: filepath.Join(dir, "absent")},
			NewSession: func(string) (magic.Session, error) { return session, nil },
		})
	}()
	t.Cleanup(func() {
		cancel()
		if err := errors.Join(<-served, os.RemoveAll(dir)); err != nil {
			t.Error(err)
		}
	})
	shell, err := connection.Dial(ctx, connection.Shell)
	if err != nil {
		t.Fatal(err)
	}
	send = func(msgType string, content wire.Fields) { shell.Send(wire.New(msgType, content)) }
	return send, func() (r reply) {
		for m := range shell.Messages() {
			if err := m.Decode(&r); err != nil {
				t.Fatal(err)
			}
			break
		}
		return r
	}
}

func TestRequestsPassARunningCell(t *testing.T) {
	session := double{make(chan struct{})}
	send, next := serve(t, session)
	send("execute_request", wire.Fields{"code": "%wait"})
	send("execute_request", wire.Fields{"code": "%ok"})
	<-session.waiting

	send("complete_request", wire.Fields{"code": "%🙂 σ x", "cursor_pos": 4})
	if r := next(); r.Start != 3 || r.End != 4 {
		t.Errorf("completion %+v, want code points 3 to 4", r)
	}
	send("inspect_request", wire.Fields{"code": "%ok"})
	if r := next(); !strings.Contains(r.Evalue, "planted") {
		t.Errorf("inspection %+v, want the panic as an error", r)
	}

	send("interrupt_request", wire.Fields{})
	seen := map[string]bool{}
	for range 3 {
		r := next()
		seen[r.Status+r.Ename] = true
	}
	if !seen["ok"] || !seen["errorInterrupted"] || !seen["aborted"] {
		t.Errorf("replies %v, want the interrupt's, the cell's error and the abort of the next", seen)
	}
}

func TestMagicsWorkWithoutGoNB(t *testing.T) {
	send, next := serve(t, double{})
	send("execute_request", wire.Fields{"code": "var a int"})
	if r := next(); !strings.Contains(r.Evalue, "hnfalab doctor") {
		t.Errorf("a Go cell gives %+v, want advice", r)
	}
	send("execute_request", wire.Fields{"code": "%ok"})
	if r := next(); r.Status != "ok" {
		t.Errorf("a magic gives %+v", r)
	}
}
