package front

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// A notebook applies updates and a terminal ignores them. Both must end with each result, once.
func TestAnUpdatedDisplayIsPublishedAnew(t *testing.T) {
	text := func(s string) magic.Display { return magic.Display{Data: magic.Bundle{"text/plain": s}} }
	for _, c := range []struct{ before, last, notebook, terminal string }{
		{"", "fit", "fit", "bar fit"},
		{"table", "fit", "table,,fit", "table bar fit"},
		{"", "", "", "bar"},
		{"table", "", "table,", "table bar"},
	} {
		var j journal
		e := &execution{record: j.open(requestFrom("a"), "")}
		var terminal, notebook []string
		out := &output{cell: e, publish: func(m wire.Message) {
			if j.note(e.record, m); isOutput(m) {
				e.outputs.Add(1)
				terminal = append(terminal, strings.TrimSpace(fmt.Sprint(m.Content.(wire.Fields)["data"].(magic.Bundle)["text/plain"])))
			}
		}}
		if c.before != "" {
			out.Show(text(c.before))
		}
		out.Show(text("bar"))(text(c.last))
		out.settle()

		for _, o := range j.outputs(e.record.ID) {
			var data map[string]string
			if err := json.Unmarshal(o.Data, &data); err != nil {
				t.Fatal(err)
			}
			notebook = append(notebook, strings.TrimSpace(data["text/plain"]))
		}
		if strings.Join(notebook, ",") != c.notebook || strings.Join(terminal, " ") != c.terminal {
			t.Errorf("%+v: the notebook has %q, and the terminal %q", c, notebook, terminal)
		}
	}
}
