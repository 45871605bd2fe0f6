package gonb

import (
	"context"
	"strings"
	"sync"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// call is a request that GoNB has not finished. Its reply and its outputs come
// on different sockets; the outputs are complete once the idle status is in.
type call struct {
	reply  chan wire.Message
	idle   chan struct{}
	finish func()
	result
}

type result struct {
	wire.Message
	printed string // by a request of our own
}

func (c *child) call(ctx context.Context, request wire.Message) (result, error) {
	pending := &call{reply: make(chan wire.Message, 1), idle: make(chan struct{})}
	pending.finish = sync.OnceFunc(func() { close(pending.idle) })
	c.calls.Store(request.Header.ID, pending)
	defer c.calls.Delete(request.Header.ID)
	c.shell.Send(request)

	var reply wire.Message
	for replies, idle := pending.reply, pending.idle; replies != nil || idle != nil; {
		select {
		case reply = <-replies:
			replies = nil
		case <-idle:
			idle = nil
		case <-ctx.Done():
			return result{}, context.Cause(ctx)
		}
	}
	pending.Message = reply
	return pending.result, nil
}

// awaiting returns the call that caused m, or nil.
func (c *child) awaiting(m wire.Message) *call {
	value, _ := c.calls.Load(m.Parent.ID)
	pending, _ := value.(*call)
	return pending
}

func (c *child) readReplies() {
	for m := range c.shell.Messages() {
		if pending := c.awaiting(m); pending != nil && len(pending.reply) == 0 {
			pending.reply <- m
		}
	}
}

// readOutputs passes on what the user's requests show. Status, input and
// errors are the front's to report, since it also runs cells of its own.
func (c *child) readOutputs(iopub *wire.Socket) {
	for m := range iopub.Messages() {
		var content struct {
			State string `json:"execution_state"`
			Text  string `json:"text"`
		}
		switch pending := c.awaiting(m); {
		case m.Header.Type == "execute_input", m.Header.Type == "error":
		case m.Header.Type == "status":
			if pending != nil && m.Decode(&content) == nil && content.State == "idle" {
				pending.finish()
			}
		case !m.Parent.Local():
			c.Publish(m.Adopted())
		case pending != nil && !closed(pending.idle) && m.Decode(&content) == nil:
			pending.printed += content.Text
		}
	}
}

// executeContent has every field that GoNB reads: it crashes on a missing one.
func executeContent(code string, counted bool) wire.Fields {
	return wire.Fields{"code": code, "silent": false, "store_history": counted, "allow_stdin": true}
}

// hidden runs a cell of our own, and returns what it printed.
func (c *child) hidden(code string, counted bool) (string, error) {
	r, err := c.call(c.life, wire.New("execute_request", executeContent(code, counted)))
	return strings.TrimSpace(r.printed), err
}
