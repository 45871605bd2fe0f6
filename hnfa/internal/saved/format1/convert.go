package format1

import (
	"errors"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/saved"
)

type number = saved.Number

// The most layers that a network had, the data included, and the most links between them.
const mostLayers, mostLinks = 9, 9 * 10

func (h *header) convert() (*saved.Fit, error) {
	n := h.Network
	if len(h.Schema.Names) != len(h.Schema.Coding) || len(n.Layers) > mostLayers || len(n.Links) > mostLinks ||
		slices.ContainsFunc(h.Draws, func(d network) bool { return len(d.Layers) != len(n.Layers) || len(d.Links) != len(n.Links) }) {
		return nil, errors.New("its parts do not fit together")
	}
	f := &saved.Fit{Model: h.Model, Loading: h.Schema.Loading.convert(), Report: h.Report.convert(), Posterior: stack([]network{n})}
	for j, c := range h.Schema.Coding {
		f.Columns = append(f.Columns, c.convert(h.Schema.Names[j]))
	}
	if len(h.Draws) > 0 {
		f.Draws = new(stack(h.Draws))
	}
	return f, nil
}

func (o options) convert() dataset.Options {
	return dataset.Options{
		Separator: o.Separator, Decimal: o.Decimal, Encoding: o.Encoding, Header: o.Header, Skip: o.Skip, Sheet: o.Sheet,
		Missing: o.Missing, Columns: o.Columns, Drop: o.Drop, Labels: o.Labels, Log: o.Log, Diff: o.Diff, LogReturn: o.LogReturn,
	}
}

func (c column) convert(name string) saved.Column {
	s := saved.Column{Name: name, Kind: saved.Fixed, Centre: number(c.Centre), Scale: number(c.Scale), Step: number(c.Step)}
	if c.Varies {
		s.Kind = "real"
	}
	s.Atoms = saved.Each(c.Atoms, func(a atom) saved.Atom { return saved.Atom{Value: number(a.Value), Width: number(a.Width)} })
	return s
}

func (r report) convert() saved.Report {
	s := r.Summary
	to := saved.Report{
		Cost: number(s.Cost), Sweeps: s.Sweeps, Converged: s.Converged, Interrupted: s.Interrupted, Seconds: number(s.Seconds),
		Rows: s.Rows, Gaps: s.Gaps, Digest: r.Cells, Diagnosis: s.Diagnosis, Explained: saved.VectorOf(s.Explained),
		History: saved.History{Sweeps: saved.VectorOf(r.History.Sweeps), Costs: saved.VectorOf(r.History.Costs)},
	}
	to.Shares = saved.Each(s.Shares, func(s share) saved.Share {
		return saved.Share{Layer: s.Layer, Unit: s.Unit + 1, Means: number(s.Means), Variances: number(s.Variances), Drives: s.Drives}
	})
	to.Stages = saved.Each(s.Stages, func(s stage) saved.Stage {
		return saved.Stage{Name: s.Name, RMSE: number(s.RMSE), NLPD: number(s.NLPD), Chosen: s.Chosen}
	})
	to.History.Events = saved.Each(r.History.Events, func(e event) saved.Event {
		return saved.Event{Sweep: e.Sweep, Kind: e.Kind, Layer: e.Layer, Units: e.Units}
	})
	if c := s.Chains; c != nil {
		to.Chains = &saved.Chains{Chains: c.Chains, Draws: c.Draws, Verdict: c.Verdict}
		to.Chains.Traces = saved.Each(c.Traces, func(t trace) saved.Trace {
			return saved.Trace{Name: t.Name, Draws: saved.MatrixOf(t.Draws), RHat: number(t.RHat), BulkESS: number(t.BulkESS), TailESS: number(t.TailESS)}
		})
	}
	return to
}

// stack puts networks that have the same numbers of layers and links one below another.
func stack(sets []network) saved.Parameters {
	p := saved.Parameters{Sets: len(sets)}
	for l, layer := range sets[0].Layers {
		plan := layer.Plan
		s := saved.Layer{
			Kind: "gauss", Units: len(layer.Noise.Sub), Declared: plan.Units, VarianceNeurons: plan.VarianceNeurons, KeepAll: plan.KeepAll,
			BiasPrior: plan.Bias.convert(), NoisePrior: plan.Noise.convert(), AdjustAlpha: number(plan.Adjust),
		}
		if l == 0 {
			s.Kind = "observed"
		} else if plan.Linear {
			s.Kind = "linear"
		}
		for _, set := range sets {
			set.Layers[l].Noise.addTo(&s.Noise)
			set.Layers[l].Adjust.addTo(&s.Adjust)
		}
		p.Layers = append(p.Layers, s)
	}
	for k, link := range sets[0].Links {
		s := saved.Link{Matrix: map[int]string{toMeans: "A", toVariances: "B"}[link.Part], From: link.From + 1, To: link.To + 1}
		if len(sets) == 1 {
			s.Removed = saved.Each(link.Removed, func(r removal) saved.Removal {
				return saved.Removal{Prior: r.Prior.convert(), Precision: saved.Cast[number](r.Sub.row())}
			})
		}
		for _, set := range sets {
			set.Links[k].Tree.addTo(&s.Tree)
			for _, row := range set.Links[k].Weights {
				s.Mean.Append(saved.Each(row, func(w weight) float64 { return w.Mean })...)
				s.Variance.Append(saved.Each(row, func(w weight) float64 { return w.Var })...)
				s.Tail.Append(saved.Each(row, func(w weight) float64 { return w.Tail })...)
			}
		}
		p.Links = append(p.Links, s)
	}
	return p
}

func (t tree) addTo(s *saved.Tree) {
	s.Prior = t.Prior.convert()
	s.Group.Append(t.Group.row()...)
	for _, sub := range t.Sub {
		s.Subgroups.Append(sub.row()...)
	}
}

func (p precision) row() []float64 {
	return []float64{p.Shape, p.Rate, p.InverseRate, p.Mean, p.Log, p.Inverse, p.Entropy}
}

func (h hierarchy) convert() saved.Prior {
	return saved.Prior{
		Role: roles[h.Role], LogWidth: number(h.LogWidth),
		Group: number(h.Group), Subgroup: number(h.Subgroup), Parameter: number(h.Parameter), Adjust: number(h.Adjust),
	}
}
