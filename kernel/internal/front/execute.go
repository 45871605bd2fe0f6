package front

import (
	"context"
	"errors"
	"time"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// execution is a cell at work.
type execution struct {
	request wire.Message
	cancel  context.CancelCauseFunc

	Code         string `json:"code"`
	Silent       bool   `json:"silent"`
	StoreHistory bool   `json:"store_history"`
	AllowStdin   bool   `json:"allow_stdin"`
	StopOnError  bool   `json:"stop_on_error"`
}

func (k *kernel) runQueue(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case request := <-k.queue:
			k.execute(ctx, request)
		case <-ctx.Done():
		}
	}
}

func (k *kernel) execute(ctx context.Context, request wire.Message) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	e := &execution{request: request, cancel: cancel, StoreHistory: true, AllowStdin: true, StopOnError: true}
	err := request.Decode(e)
	k.setRunning(request, e)
	if err == nil {
		err = recovered(func() error { return k.run(ctx, e) })
	}

	reply := wire.Fields{"status": "ok", "user_expressions": wire.Fields{}, "payload": []any{}}
	var aborted []wire.Message
	if err != nil {
		reply = errorContent(err)
		k.iopub.Send(request.Reply("error", describe(err)))
		if e.StopOnError && !e.Silent {
			aborted = k.drainQueue()
		}
	}
	reply["execution_count"] = k.count
	k.shell.Send(request.Reply("execute_reply", reply))
	k.setRunning(request, nil)

	for _, request := range aborted {
		k.answer(k.shell, request, always(wire.Fields{"status": "aborted", "execution_count": k.count}))
	}
}

func (k *kernel) run(ctx context.Context, e *execution) error {
	number := 0
	if e.StoreHistory && !e.Silent {
		k.count++
		number = k.count
	}
	if !e.Silent {
		k.iopub.Send(e.request.Reply("execute_input", wire.Fields{"code": e.Code, "execution_count": k.count}))
	}
	if !k.session.Owns(e.Code) {
		return k.gonb.Execute(ctx, e.request, e.Code, number)
	}
	return k.session.Run(ctx, e.Code, output{k.iopub, e.request}, func(ctx context.Context, cell string) error {
		return k.gonb.Execute(ctx, e.request, cell, 0)
	})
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
func (k *kernel) drainQueue() (queued []wire.Message) {
	const lull = 100 * time.Millisecond
	for {
		select {
		case request := <-k.queue:
			queued = append(queued, request)
		case <-time.After(lull):
			return queued
		}
	}
}

func (k *kernel) interrupt() {
	if e := k.current(); e != nil {
		e.cancel(nil)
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
