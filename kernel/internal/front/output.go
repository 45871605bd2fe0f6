package front

import (
	"crypto/rand"
	"io"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// output publishes what a magic shows, under the cell that ran it.
type output struct {
	iopub   *wire.Publisher
	request wire.Message
}

func (o output) Show(d magic.Display) func(magic.Display) {
	transient := wire.Fields{"display_id": rand.Text()}
	send := func(msgType string, d magic.Display) {
		if d.Metadata == nil {
			d.Metadata = wire.Fields{}
		}
		o.iopub.Send(o.request.Reply(msgType, wire.Fields{"data": d.Data, "metadata": d.Metadata, "transient": transient}))
	}
	send("display_data", d)
	return func(d magic.Display) { send("update_display_data", d) }
}

func (o output) Stdout() io.Writer { return stream{o, "stdout"} }
func (o output) Stderr() io.Writer { return stream{o, "stderr"} }

type stream struct {
	output
	name string
}

func (s stream) Write(text []byte) (int, error) {
	s.iopub.Send(s.request.Reply("stream", wire.Fields{"name": s.name, "text": string(text)}))
	return len(text), nil
}
