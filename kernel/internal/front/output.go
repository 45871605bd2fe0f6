package front

import (
	"crypto/rand"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// output publishes what a magic shows, under the cell that ran it.
type output struct {
	publish func(wire.Message)
	cell    *execution

	mu      sync.Mutex
	updated *display // since anything else was shown
}

type display struct {
	magic.Display
	id string
}

func isOutput(m wire.Message) bool {
	kind := m.Header.Type
	return kind == "stream" || kind == "display_data" || kind == "execute_result" || kind == "error"
}

func (o *output) Show(first magic.Display) func(magic.Display) {
	o.settle()
	d := &display{first, rand.Text()}
	o.send("display_data", d)
	return func(next magic.Display) {
		o.mu.Lock()
		defer o.mu.Unlock()
		d.Display, o.updated = next, d
		o.send("update_display_data", d)
	}
}

// settle replaces a display that was updated, such as a progress bar that became
// a fit's summary, by a new one of its last state. Terminals ignore updates.
func (o *output) settle() {
	o.mu.Lock()
	defer o.mu.Unlock()
	d := o.updated
	if o.updated = nil; d == nil {
		return
	}
	gone := d.Data["text/plain"] == "" // a bar that leaves nothing
	if o.cell.outputs.CompareAndSwap(1, 0) {
		o.publish(o.cell.request.Reply("clear_output", wire.Fields{"wait": !gone}))
	} else { // The protocol can empty one output among several, but not remove it.
		o.send("update_display_data", &display{magic.Display{Data: magic.Bundle{"text/plain": ""}}, d.id})
	}
	if !gone {
		d.id = rand.Text()
		o.send("display_data", d)
	}
}

func (o *output) send(msgType string, d *display) {
	data, metadata := magic.Bundle{}, wire.Fields{}
	maps.Copy(data, d.Data)
	maps.Copy(metadata, d.Metadata)
	if text, _ := data["text/plain"].(string); text != "" && !strings.HasSuffix(text, "\n") {
		data["text/plain"] = text + "\n" // jupyter run puts nothing between displays
	}
	o.publish(o.cell.request.Reply(msgType, wire.Fields{"data": data, "metadata": metadata, "transient": wire.Fields{"display_id": d.id}}))
}

func (o *output) Stdout() io.Writer { return stream{o, "stdout"} }
func (o *output) Stderr() io.Writer { return stream{o, "stderr"} }

type stream struct {
	*output
	name string
}

func (s stream) Write(text []byte) (int, error) {
	s.settle()
	s.publish(s.cell.request.Reply("stream", wire.Fields{"name": s.name, "text": string(text)}))
	return len(text), nil
}
