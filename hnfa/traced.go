package hnfa

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/mcmc"
	"github.com/hnfalab/hnfalab/prior"
)

// traced lists what a sample follows, as [Trace] describes it.
type traced struct {
	names      []string
	quantities []mcmc.Quantity

	// If the chains count the sources, that is the last trace. The verdict then leaves out the traces of those that are not shown.
	most   int               // the sources that they have room for
	within []map[string]bool // by the number that is shown: the traces that count
}

// traceRun lists what a run follows that starts from a network. A sample goes on with the sources that it shows.
func (f *Fit) traceRun(start *engine.Network, counts bool) *traced {
	if !counts {
		return f.traced()
	}
	l, some := start.Counted(), *f
	some.net = start.Attach(engine.Variational, 0, nil)
	if f.Sampled() {
		some.net.Resize(l, f.net.Layers[l].Size())
	}
	t := some.traced()
	t.names, t.quantities = append(t.names, countTrace), append(t.quantities, func(s *mcmc.State) float64 { return float64(s.Present(l)) })
	t.most, t.within = start.Layers[l].Size(), make([]map[string]bool, some.net.Layers[l].Size()+1)
	for shown := range slices.Backward(t.within) {
		some.net.Resize(l, shown)
		t.within[shown] = map[string]bool{countTrace: true}
		for _, name := range some.traced().names {
			t.within[shown][name] = true
		}
	}
	return t
}

// shown is the number of sources that a sample shows, given the probability of each number.
func (t *traced) shown(probabilities []float64) int {
	return min(floats.MaxIdx(probabilities), len(t.within)-1)
}

func (t *traced) add(what, of string, quantity mcmc.Quantity) {
	t.names, t.quantities = append(t.names, what+" of "+of), append(t.quantities, quantity)
}

func (f *Fit) traced() *traced {
	t := &traced{}
	f.traceSpreads(t)
	f.traceLoadings(t)
	f.traceSigmas(t)
	f.tracePersistence(t)
	return t
}

func (f *Fit) traceSpreads(t *traced) {
	data, columns := f.net.Layers[engine.Data], f.schema.Varying()
	for k, i := range mcmc.Followed(data.Size()) {
		name, scale := f.unitName(engine.Data, i), f.schema.Coding[columns[i]].Scale
		t.add("spread", name, func(s *mcmc.State) float64 { return scale * s.Spread(k) })
		t.add("residual spread", name, func(s *mcmc.State) float64 { return scale * s.Residual(k) })
		if data.Plan.VarianceNeurons {
			t.add("volatility", name, func(s *mcmc.State) float64 { return s.Volatility(i) })
		}
	}
}

func (f *Fit) traceLoadings(t *traced) {
	for _, l := range f.net.Hidden() {
		if link := f.net.Link(l, engine.Data, engine.Value); link == nil || link.Empty() || f.net.Layers[l].Plan.Kind != engine.Linear {
			continue
		}
		for _, j := range mcmc.Followed(f.net.Layers[l].Size()) {
			t.add("largest loading", f.unitName(l, j), func(s *mcmc.State) float64 { return s.LargestLoading(l, j) })
		}
	}
}

func (f *Fit) traceSigmas(t *traced) {
	const most = 32 // of a group
	columns, inputs, inGroup := f.DataUnits(), f.Inputs(), map[string]int{}
	f.eachHyperparameter(func(h Hyperparameter, of func(*engine.Parameters) engine.Precision) {
		what, owner := h.Prior+" sigma", h.To
		if h.From > 0 {
			what, owner = fmt.Sprintf("%s into layer %d", what, h.To), h.From
		}
		name := fmt.Sprint("layer ", owner)
		if inGroup[what+name]++; h.Removed || inGroup[what+name] > most {
			return
		}
		switch {
		case h.Level == prior.Group:
		case owner-1 == engine.Data:
			name = columns[h.Unit]
		case owner-1 == f.net.Inputs():
			name = inputs[h.Unit]
		default:
			name = f.unitName(owner-1, h.Unit)
		}
		t.add(what, name, func(s *mcmc.State) float64 { return 1 / math.Sqrt(of(s.Parameters).Mean) })
	})
}

func (f *Fit) tracePersistence(t *traced) {
	for l, layer := range f.net.Layers {
		for _, j := range mcmc.Followed(layer.Size()) {
			if layer.Plan.Lags > 0 {
				t.add("persistence", f.unitName(l, j), func(s *mcmc.State) float64 { return s.Retention(l, j) })
			}
			if layer.Plan.Persistent {
				t.add("variance persistence", f.unitName(l, j), func(s *mcmc.State) float64 { return s.Persistence(l, j) })
			}
		}
	}
}
