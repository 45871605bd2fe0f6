package front

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

func requestFrom(cell string) wire.Message {
	m := wire.New("execute_request", nil)
	m.Metadata = map[string]json.RawMessage{"cellId": json.RawMessage(strconv.Quote(cell))}
	return m
}

func TestJournalKeepsOutputsAsANotebookWould(t *testing.T) {
	var j journal
	r := j.open(requestFrom("a"), "code")
	for _, m := range [][2]string{
		{"execute_input", `{"execution_count":7}`},
		{"stream", `{"name":"stdout","text":"cleared"}`},
		{"clear_output", `{"wait":true}`},
		{"display_data", `{"data":{"text/plain":"0%"},"metadata":{},"transient":{"display_id":"bar"}}`},
		{"stream", `{"name":"stdout","text":"a"}`},
		{"stream", `{"name":"stdout","text":"b"}`},
		{"stream", `{"name":"stderr","text":"c"}`},
		{"update_display_data", `{"data":{"text/plain":"100%"},"metadata":{},"transient":{"display_id":"bar"}}`},
		{"error", `{"ename":"E","evalue":"","traceback":["d"]}`},
		{"clear_output", `{"wait":true}`}, // for an output that never comes
	} {
		j.note(r, wire.New(m[0], json.RawMessage(m[1])))
	}
	const want = `[{"output_type":"display_data","data":{"text/plain":"100%"},"metadata":{}},` +
		`{"output_type":"stream","name":"stdout","text":"ab"},{"output_type":"stream","name":"stderr","text":"c"},` +
		`{"output_type":"error","ename":"E","evalue":"","traceback":["d"]}]`
	if got, _ := json.Marshal(j.outputs(r.ID)); string(got) != want || j.runs()[0].Count != 7 {
		t.Errorf("kept %s of %+v", got, j.runs())
	}

	again := j.open(requestFrom("a"), "code")
	if j.open(wire.New("execute_request", nil), "from a console") != nil || len(j.runs()) != 1 || j.runs()[0].ID != again.ID {
		t.Errorf("runs %+v, want only the cell's latest", j.runs())
	}
}

func TestJournalIsBounded(t *testing.T) {
	var j journal
	r := j.open(requestFrom("loud"), "")
	r.size = recordRoom - overhead - 50
	for _, text := range []string{"fits ", strings.Repeat("x", 50), "x"} {
		j.note(r, wire.New("stream", wire.Fields{"name": "stdout", "text": text}))
	}
	j.note(r, wire.New("error", wire.Fields{"ename": "E"}))
	j.close(r)
	if got := j.outputs(r.ID); len(got) != 3 || got[0].Text != "fits " || !strings.Contains(got[1].Text, "too large") || got[2].Type != "error" {
		t.Errorf("kept %+v, want what fits, a notice and the error", got)
	}

	for i := range journalRoom / recordRoom {
		r := j.open(requestFrom(strconv.Itoa(i)), "")
		r.size = recordRoom
		j.close(r)
	}
	if runs := j.runs(); len(runs) != journalRoom/recordRoom || runs[0].Cell != "0" {
		t.Errorf("runs %+v, want all but the oldest", runs)
	}
}
