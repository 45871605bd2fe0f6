package front

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// A journal keeps the latest run of each notebook cell, with its outputs. A page
// that was reloaded has lost its requests, and the extension asks for them here.
type journal struct {
	mu      sync.Mutex
	records []*record // in the order of the queue
}

// The most bytes of output kept for one run, and for all those that have ended.
const (
	recordRoom  = 16 << 20
	journalRoom = 64 << 20
	overhead    = 256 // of each output, however short
)

// A run is what the extension is told about a record.
type run struct {
	ID       string    `json:"id"`     // of the request
	Client   string    `json:"client"` // the session that sent it
	Cell     string    `json:"cell"`
	Code     string    `json:"code"`
	Count    int       `json:"count,omitzero"` // the cell's number, once it has started
	Ended    time.Time `json:"ended,omitzero"`
	Revision int       `json:"revision"` // grows whenever the outputs change
}

type record struct {
	run
	outputs    []keptOutput
	size       int
	clearNext  bool // the next output replaces all others
	overflowed bool
}

// A keptOutput is an output as a notebook's file has it.
type keptOutput struct {
	Type      string          `json:"output_type"`
	Name      string          `json:"name,omitzero"`
	Text      string          `json:"text,omitzero"`
	Data      json.RawMessage `json:"data,omitzero"`
	Metadata  json.RawMessage `json:"metadata,omitzero"`
	Count     int             `json:"execution_count,omitzero"`
	Ename     json.RawMessage `json:"ename,omitzero"`
	Evalue    json.RawMessage `json:"evalue,omitzero"`
	Traceback json.RawMessage `json:"traceback,omitzero"`

	displayID string
	size      int
}

// open starts a record, or returns nil if the request names no cell. The other methods ignore nil.
func (j *journal) open(request wire.Message, code string) *record {
	var cell string
	if json.Unmarshal(request.Metadata["cellId"], &cell) != nil || cell == "" {
		return nil
	}
	r := &record{run: run{ID: request.Header.ID, Client: request.Header.Session, Cell: cell, Code: code}}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.records = append(slices.DeleteFunc(j.records, func(old *record) bool { return old.Cell == cell }), r)
	return r
}

// close marks the end of a run, and forgets the oldest for which there is no room.
func (j *journal) close(r *record) {
	if r == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	r.Ended = time.Now()
	size := 0
	for i, old := range slices.Backward(j.records) {
		if size += old.size; size > journalRoom {
			j.records = slices.Delete(j.records, 0, i+1)
			return
		}
	}
}

// note does to a record what a notebook does to its cell on receiving the message.
func (j *journal) note(r *record, m wire.Message) {
	if r == nil {
		return
	}
	var content struct {
		keptOutput
		Wait      bool
		Transient struct {
			DisplayID string `json:"display_id"`
		}
	}
	raw, err := json.Marshal(m.Content)
	if err != nil || json.Unmarshal(raw, &content) != nil {
		return
	}
	o := content.keptOutput
	o.Type, o.displayID, o.size = m.Header.Type, content.Transient.DisplayID, overhead+len(raw)

	j.mu.Lock()
	defer j.mu.Unlock()
	r.Revision++
	switch {
	case isOutput(m):
		r.add(o)
	case o.Type == "update_display_data":
		r.update(o)
	case o.Type == "clear_output":
		if r.clearNext = true; !content.Wait {
			r.clear()
		}
	case o.Type == "execute_input":
		r.Count = o.Count
	}
}

func (r *record) clear() { r.outputs, r.size, r.clearNext, r.overflowed = nil, 0, false, false }

func (r *record) add(o keptOutput) {
	if r.clearNext {
		r.clear()
	}
	// An error is always kept, or the cell would seem to have succeeded.
	if o.Type != "error" && (r.overflowed || r.size+o.size > recordRoom) {
		if r.overflowed {
			return
		}
		r.overflowed = true
		o = keptOutput{Type: "stream", Name: "stderr", Text: "The rest of this cell's output was too large to keep over a reload.\n"}
	}
	r.outputs, r.size = append(r.outputs, o), r.size+o.size
}

func (r *record) update(o keptOutput) {
	o.Type = "display_data"
	for i, old := range r.outputs {
		if o.displayID != "" && old.displayID == o.displayID {
			r.outputs[i], r.size = o, r.size+o.size-old.size
		}
	}
}

func (j *journal) runs() []run {
	j.mu.Lock()
	defer j.mu.Unlock()
	runs := make([]run, len(j.records))
	for i, r := range j.records {
		runs[i] = r.run
	}
	return runs
}

// outputs returns those of a run, with neighbouring pieces of a stream joined.
func (j *journal) outputs(id string) []keptOutput {
	var kept []keptOutput
	j.mu.Lock()
	if i := slices.IndexFunc(j.records, func(r *record) bool { return r.ID == id }); i >= 0 {
		kept = slices.Clone(j.records[i].outputs)
	}
	j.mu.Unlock()

	joined := []keptOutput{}
	var text []byte
	for i, o := range kept {
		text = append(text, o.Text...)
		if o.Type != "stream" || i+1 == len(kept) || kept[i+1].Name != o.Name {
			o.Text, text = string(text), nil
			joined = append(joined, o)
		}
	}
	return joined
}
