package front

import (
	"context"
	"errors"
	"log"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// execution is a request to run a cell.
type execution struct {
	request   wire.Message
	malformed error
	record    *record // nil unless the cell is a notebook's
	cancel    context.CancelCauseFunc
	outputs   atomic.Int64 // how many it has published

	Code         string `json:"code"`
	Silent       bool   `json:"silent"`
	StoreHistory bool   `json:"store_history"`
	AllowStdin   bool   `json:"allow_stdin"`
	StopOnError  bool   `json:"stop_on_error"`
}

func (k *kernel) enqueue(request wire.Message) {
	e := &execution{request: request, StoreHistory: true, AllowStdin: true, StopOnError: true}
	e.malformed = request.Decode(e)
	if !e.Silent {
		e.record = k.journal.open(request, e.Code)
	}
	k.queue <- e
}

func (k *kernel) runQueue(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case e := <-k.queue:
			k.execute(ctx, e)
		case <-ctx.Done():
		}
	}
}

func (k *kernel) execute(ctx context.Context, e *execution) {
	ctx, e.cancel = context.WithCancelCause(ctx)
	defer e.cancel(nil)
	k.setRunning(e.request, e)
	err := e.malformed
	if err == nil {
		err = recovered(func() error { return k.run(ctx, e) })
	}

	reply := wire.Fields{"status": "ok", "user_expressions": wire.Fields{}, "payload": []any{}}
	var skipped []*execution
	if err != nil {
		reply = errorContent(err)
		k.publish(e.request.Reply("error", describe(err)))
		if e.StopOnError && !e.Silent {
			skipped = k.drainQueue()
		}
	}
	reply["execution_count"] = k.count
	k.journal.close(e.record)
	k.shell.Send(e.request.Reply("execute_reply", reply))
	k.setRunning(e.request, nil)

	for _, e := range skipped {
		k.journal.close(e.record)
		// Clients put any number in the reply beside the cell, which would then look run.
		k.answer(k.shell, e.request, always(wire.Fields{"status": "aborted", "execution_count": nil}))
	}
}

func (k *kernel) run(ctx context.Context, e *execution) error {
	number := 0
	if e.StoreHistory && !e.Silent {
		k.count++
		number = k.count
	}
	k.publish(e.request.Reply("execute_input", wire.Fields{"code": e.Code, "execution_count": k.count}))
	if !k.session.Owns(e.Code) {
		return k.gonb.Execute(ctx, e.request, e.Code, number)
	}
	out := &output{publish: k.publish, cell: e}
	defer out.settle()
	return k.session.Run(ctx, e.Code, out, func(ctx context.Context, cell string) error {
		return k.gonb.Execute(ctx, e.request, cell, 0)
	})
}

// publish passes on a message of the magics or of GoNB, unless it shows something of a silent cell.
func (k *kernel) publish(m wire.Message) {
	e := k.current()
	if e != nil && m.Parent.ID == e.request.Header.ID && !strings.HasPrefix(m.Header.Type, "comm_") {
		if e.Silent {
			return
		}
		if isOutput(m) {
			e.outputs.Add(1)
		}
		k.journal.note(e.record, m)
	}
	k.iopub.Send(m)
}

// setRunning records the start of a cell or, given nil, its end, and tells the clients.
func (k *kernel) setRunning(request wire.Message, e *execution) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running = e
	if e != nil {
		k.status(request, "busy")
	} else {
		k.status(request, "idle")
	}
}

func (k *kernel) current() *execution {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.running
}

// drainQueue takes the cells that were sent before the client could know of an
// error. A magic can fail sooner than "Run All" sends the next cell, so it
// waits for a lull; the failed cell's reply is held back until then.
func (k *kernel) drainQueue() (queued []*execution) {
	const lull = 100 * time.Millisecond
	for {
		select {
		case e := <-k.queue:
			queued = append(queued, e)
		case <-time.After(lull):
			return queued
		}
	}
}

func (k *kernel) interrupt() {
	if e := k.current(); e != nil {
		e.cancel(nil)
	} else {
		log.Print("ignoring an interrupt: no cell is running")
	}
}

// prompt sends a Go cell's request for input to the client that ran the cell.
func (k *kernel) prompt(m wire.Message) {
	switch e := k.current(); {
	case e == nil:
	case e.AllowStdin:
		m.Route = e.request.Route
		k.stdin.Send(m)
	default:
		e.cancel(errors.New("the cell asked for input, which this client cannot give"))
	}
}

func (k *kernel) readInput() {
	for m := range k.stdin.Messages() {
		var reply struct{ Value string }
		if m.Header.Type == "input_reply" && m.Decode(&reply) == nil {
			k.gonb.Input(reply.Value)
		}
	}
}
