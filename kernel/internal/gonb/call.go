package gonb

import (
	"context"
	"regexp"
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
	printed      string // by a request of our own
	unknownMagic string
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

var (
	unknownMagic = regexp.MustCompile(`^"(%.*)" unknown or not implemented yet\.$`)
	colours      = regexp.MustCompile("\x1b\\[7;39;32m.*?\x1b\\[0m ") // GoNB's id in its log lines
)

// readOutputs passes on what the user's requests show. Status, input and
// errors are the front's to report, since it also runs cells of its own.
func (c *child) readOutputs(iopub *wire.Socket) {
	for m := range iopub.Messages() {
		var content struct {
			State string `json:"execution_state"`
			Text  string `json:"text"`
		}
		pending := c.awaiting(m)
		switch m.Header.Type {
		case "execute_input", "error":
			continue
		case "status":
			if pending != nil && m.Decode(&content) == nil && content.State == "idle" {
				pending.finish()
			}
			continue
		case "stream":
			if pending == nil || closed(pending.idle) || m.Decode(&content) != nil {
				break
			}
			if m.Parent.Local() {
				pending.printed += content.Text
			} else if match := unknownMagic.FindStringSubmatch(content.Text); match != nil {
				pending.unknownMagic = match[1]
				continue
			}
		}
		if !m.Parent.Local() {
			c.Publish(m.Adopted())
		}
	}
}

// executeContent has every field that GoNB reads: it crashes on a missing one.
func executeContent(code string, counted bool) wire.Fields {
	return wire.Fields{"code": defuse(code), "silent": false, "store_history": counted, "allow_stdin": true}
}

// hidden runs a cell of our own, and returns what it printed.
func (c *child) hidden(code string, counted bool) (string, error) {
	r, err := c.call(c.life, wire.New("execute_request", executeContent(code, counted)))
	return strings.TrimSpace(r.printed), err
}
