package hnfa

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// resume starts the search from an earlier fit.
func (l *learner) resume(ctx context.Context, plan engine.Architecture) error {
	from := l.opts.From.asLearnt()
	if len(l.schema.Inputs) > 0 && from.report.Summary.Sweeps == 0 { // it was cut short in its regressions, which sweeps cannot finish
		l.begin(ctx, l.fresh(ctx, plan))
		return nil
	}
	origin, err := origins(from, l.model)
	if err != nil {
		return err
	}
	if from.table != nil && !from.Sampled() && !l.partial && bytes.Equal(from.report.Cells, l.digest) &&
		reflect.DeepEqual(from.net.Given(), l.data[len(from.net.Modelled()):]) {
		l.begin(ctx, from.net.Clone())
		l.search.Net.Observe(l.part) // which may now know its order in time
	} else {
		l.begin(ctx, from.net.Attach(engine.Variational, l.partRows, l.part))
		l.search.Infer(from.net)
	}
	l.search.Rewire(plan, origin)
	for layer, size := range sizes(l.search.Net) {
		if origin[layer] < 0 && l.search.Net.Features(layer) {
			return fmt.Errorf("gauss units on the inputs, as in %q, cannot be added to a fit; fit this model afresh", l.model.stack()[layer].Name)
		}
		if layer > 0 && size > 0 {
			l.search.Mark("start", layer)
		}
	}
	return nil
}

// fallsShortOf reports whether an earlier fit of the same model to the same cells has a lower cost.
func (f *Fit) fallsShortOf(earlier *Fit) bool {
	return earlier.table != nil && bytes.Equal(f.report.Cells, earlier.report.Cells) &&
		reflect.DeepEqual(f.net.Given(), earlier.net.Given()) && f.model.String() == earlier.model.String() && earlier.Cost() < f.Cost()
}

// origins matches the layers of a model to those of a fit that it builds on: by name, or else by number.
// A layer that was full and may now have more units, or that must have more, starts afresh.
func origins(from *Fit, m *Model) ([]int, error) {
	if from.model.scaled() != m.scaled() {
		return nil, errors.New("the model and the fit that it builds on must have the same setting of scale")
	}
	old, layers := from.model.stack(), m.stack()
	origin := m.declared().Namesakes(from.model.declared())
	for o := 1; o < len(old); o++ {
		if o < len(layers) && origin[o] < 0 && !slices.Contains(origin, o) {
			origin[o] = o
		}
		l, units := slices.Index(origin, o), from.net.Layers[o].Size()
		switch {
		case units == 0:
		case l < 0:
			return nil, fmt.Errorf("the fit has units in %q, and the model has no such layer; a model can only add layers to a fit", old[o].Name)
		case layers[l].Activation != old[o].Activation:
			return nil, fmt.Errorf("%q is %v in the fit, but %v in the model", old[o].Name, old[o].Activation, layers[l].Activation)
		case layers[l].Units < units:
			return nil, fmt.Errorf("the fit has %d units in %q, but the model allows only %d", units, old[o].Name, layers[l].Units)
		case layers[l].Units > units && (units == old[o].Units || layers[l].KeepAll):
			origin[l] = -1
		}
	}
	return origin, nil
}
