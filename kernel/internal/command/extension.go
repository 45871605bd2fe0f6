package command

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
	"github.com/hnfalab/hnfalab/plotting"
	"github.com/hnfalab/hnfalab/prior"
)

// explorerType marks a figure of one prior, over which the JupyterLab extension puts sliders.
const explorerType = "application/vnd.hnfalab.prior+json"

// explorerSettings is where the sliders stand.
type explorerSettings struct {
	specParts
	priorContext
}

func explorerStart(spec prior.Spec, in priorContext, alt string) map[string]any {
	fixed := map[string][]string{
		"bias": {"alpha_parameter", "inputs", "scaled"}, "offset": {"alpha_parameter", "inputs", "scaled"},
		"noise": {"inputs", "scaled", "two_point"},
	}
	return map[string]any{
		"settings": explorerSettings{partsOf(spec), in}, "spec": spec.String(), "alt": alt,
		"fixed": append([]string{}, fixed[in.For]...),
	}
}

// Answer serves the extension: "list" gives the workspace, and "prior" the figure for its sliders' settings.
func (s *Session) Answer(_ context.Context, method string, params json.RawMessage) (any, error) {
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
		return explore(request.Settings)
	}
	return nil, fmt.Errorf("unknown request %q", method)
}

func explore(settings explorerSettings) (any, error) {
	spec, err := prior.Parse(settings.spec().String())
	if err != nil {
		return nil, err
	}
	placed, err := settings.place(spec)
	if err != nil {
		return nil, err
	}
	figure, err := plotting.Priors([]plotting.Prior{placed}, plotting.Options{})
	if err != nil {
		return nil, err
	}
	var png bytes.Buffer
	if err := figure.Encode(&png, plotting.PNG); err != nil {
		return nil, err
	}
	line := "%prior " + spec.String()
	if spec.Scaled {
		line += fmt.Sprint(" --inputs ", settings.Inputs)
	}
	if placed.Hierarchy.Role != prior.Weights {
		line += " --for " + settings.For
	}
	if settings.Adjust != nil {
		line += fmt.Sprint(" --adjust ", *settings.Adjust)
	}
	return map[string]any{
		"spec": spec.String(), "command": line, "png": png.Bytes(), "width": figure.Width, "height": figure.Height, "alt": figure.Alt,
	}, nil
}
