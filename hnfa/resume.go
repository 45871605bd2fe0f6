package hnfa

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// conform returns a copy of a table that has exactly the schema's columns, in its order.
func (s schema) conform(data mat.Matrix) (*dataset.Table, error) {
	v, err := s.match(data)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(v.Columns, s.Names) {
		return nil, fmt.Errorf("to continue a fit, the table must have just its columns, in its order: %q", s.Names)
	}
	for j, c := range s.Coding {
		for t := 0; t < v.rows && !c.Varies; t++ {
			if x := v.At(t, j); x != c.Centre && !math.IsNaN(x) {
				return nil, fmt.Errorf("the fit left out column %q, which did not vary, but here it has a new value in row %d; fit this table afresh", s.Names[j], t+1)
			}
		}
	}
	return own(v.Table), nil
}

// resume starts the search from an earlier fit.
func (l *learner) resume(ctx context.Context, plan engine.Architecture) error {
	from := l.opts.From
	origin, err := origins(from, l.model)
	if err != nil {
		return err
	}
	if from.table != nil && !from.Sampled() && l.partRows == l.view.rows && bytes.Equal(from.report.Cells, l.view.digest()) {
		l.begin(ctx, from.net.Clone())
	} else {
		l.begin(ctx, from.net.Attach(l.partRows, l.part))
		l.search.Infer()
	}
	l.search.Rewire(plan, origin)
	for layer, size := range l.search.Net.Sizes() {
		if layer > 0 && size > 0 {
			l.search.Mark("start", layer)
		}
	}
	return nil
}

// origins matches the layers of a model to those of a fit that it builds on: by name, or else by number.
// A layer that was full, and may now have more units, starts afresh.
func origins(from *Fit, m *Model) ([]int, error) {
	if from.model.scaled() != m.scaled() {
		return nil, errors.New("the model and the fit that it builds on must have the same setting of scale")
	}
	old, layers := from.model.stack(), m.stack()
	origin := m.declared().Namesakes(from.model.declared())
	for o := 1; o < len(old); o++ {
		if o < len(origin) && origin[o] < 0 && !slices.Contains(origin, o) {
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
		case layers[l].Units > units && units == old[o].Units:
			origin[l] = -1
		}
	}
	return origin, nil
}
