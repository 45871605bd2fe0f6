package command

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
)

// Answer serves the extension: "list" gives the workspace, and "prior" the figure for its sliders' settings.
func (s *Session) Answer(ctx context.Context, method string, params json.RawMessage) (any, error) {
	switch method {
	case "list":
		type item struct {
			workspace.Entry
			Cell string `json:"cell"`
		}
		items := []item{}
		for _, entry := range s.workspace.List() {
			items = append(items, item{entry, "%plot " + entry.Name})
		}
		return map[string]any{"entries": items}, nil
	case "prior":
		var request struct{ Settings explorerSettings }
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, err
		}
		return explore(ctx, request.Settings)
	}
	return nil, fmt.Errorf("unknown request %q", method)
}
