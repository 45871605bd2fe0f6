package front

import (
	"context"
	"encoding/json"
	"log"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// The comm targets of the JupyterLab extension and of GoNB's widgets.
const (
	extensionTarget = "hnfalab"
	widgetTarget    = "gonb_comm"
)

// comm serves the opening, the messages and the closing of a comm.
func (k *kernel) comm(ctx context.Context, m wire.Message) {
	var content struct {
		ID     string          `json:"comm_id"`
		Target string          `json:"target_name"`
		Data   json.RawMessage `json:"data"`
	}
	if err := m.Decode(&content); err != nil {
		log.Print(err)
		return
	}

	k.mu.Lock()
	if m.Header.Type == "comm_open" && (content.Target == extensionTarget || content.Target == widgetTarget) {
		k.comms[content.ID] = content.Target
	}
	target := k.comms[content.ID]
	if m.Header.Type == "comm_close" {
		delete(k.comms, content.ID)
	}
	k.mu.Unlock()

	switch {
	case target == extensionTarget && m.Header.Type == "comm_msg":
		go k.aside(m, func() {
			k.iopub.Send(m.Reply("comm_msg", wire.Fields{"comm_id": content.ID, "data": k.answerExtension(ctx, content.Data)}))
		})
	case target == widgetTarget:
		k.gonb.Comm(m) // with no status, as GoNB's own script expects
	case target == "" && m.Header.Type == "comm_open":
		k.aside(m, func() {
			k.iopub.Send(m.Reply("comm_close", wire.Fields{"comm_id": content.ID, "data": wire.Fields{}}))
		})
	default:
		k.aside(m, func() {})
	}
}

// answerExtension answers {method, params} with {result} or {error}.
func (k *kernel) answerExtension(ctx context.Context, data json.RawMessage) wire.Fields {
	var result json.RawMessage
	err := recovered(func() error {
		var request struct {
			Method string
			Params json.RawMessage
		}
		if err := json.Unmarshal(data, &request); err != nil {
			return err
		}
		answer, err := k.call(ctx, request.Method, request.Params)
		if err != nil {
			return err
		}
		result, err = json.Marshal(answer)
		return err
	})
	if err != nil {
		return wire.Fields{"error": err.Error()}
	}
	return wire.Fields{"result": result}
}

// call serves the methods that are about cells, and leaves the others to the magics.
func (k *kernel) call(ctx context.Context, method string, params json.RawMessage) (any, error) {
	switch method {
	case "runs":
		return wire.Fields{"runs": k.journal.runs()}, nil
	case "outputs":
		var of struct{ Run string }
		err := json.Unmarshal(params, &of)
		return wire.Fields{"outputs": k.journal.outputs(of.Run)}, err
	}
	return k.session.Answer(ctx, method, params)
}

func (k *kernel) commInfo(m wire.Message) (any, error) {
	var request struct {
		Target string `json:"target_name"`
	}
	if err := m.Decode(&request); err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	comms := wire.Fields{}
	for id, target := range k.comms {
		if request.Target == "" || request.Target == target {
			comms[id] = wire.Fields{"target_name": target}
		}
	}
	return wire.Fields{"status": "ok", "comms": comms}, nil
}
