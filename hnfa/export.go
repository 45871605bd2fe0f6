package hnfa

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/export"
)

// Export writes the posterior into a directory as CSV and JSON files, for pandas or R, and a sample's draws for ArviZ; docs/format.md describes them.
// Rows and units count from 1. For a fit without data, the files that describe rows have a header only.
//
// It writes all of the files or none. It replaces or deletes only what an earlier export wrote and nobody has changed since.
func (f *Fit) Export(dir string) error { return f.exported().Write(dir) }

// ExportNames lists the files that [Fit.Export] writes, as paths within its directory.
func (f *Fit) ExportNames() []string { return f.exported().Names() }

func (f *Fit) exported() *export.Posterior {
	p := &export.Posterior{Model: f.model.String(), Columns: f.DataUnits(), Summary: f.exportedSummary(), Hyperparameters: f.exportedHyperparameters()}
	p.InputLayer, p.Inputs, p.InputUnits = f.net.Inputs()+1, f.Inputs(), f.InputUnits()
	p.Weights, p.Biases = f.exportedMatrices()
	if f.table != nil {
		p.Sources, p.Variances = f.exportedUnits()
		p.Labels = f.table.Labels
	}
	if c := f.report.Summary.Chains; c != nil {
		p.Chains, p.Draws, p.Traces = c.Chains, len(f.draws), map[string][][]float64{}
		p.Memory = f.exportedMemory()
		for _, t := range c.Traces {
			p.Traces[t.Name] = t.Draws
		}
	}
	return p
}

func (f *Fit) exportedMatrices() (weights, biases []export.Matrix) {
	for k, link := range f.reported().Links {
		if link.Empty() {
			continue
		}
		m := export.Matrix{Name: string(linkOf(engine.LinkPlan{Part: link.Part}).Matrix), From: link.From + 1, To: link.To + 1}
		m.Mean, m.SD = f.matrices(link)
		m.Draw = func(d int) *mat.Dense {
			draw, _ := f.matrices(f.draws[d].Links[k])
			rows, columns := m.Mean.Dims() // the draws can have more sources than are shown
			return mat.DenseCopyOf(draw.Slice(0, rows, 0, columns))
		}
		if link.From == engine.Constant {
			if f.Sampled() && f.Timed() { // the moments are of draws whose levels were matched, which leaves out most of the doubt
				m.SD = scatter(m, len(f.draws))
			}
			biases = append(biases, m)
		} else {
			weights = append(weights, m)
		}
	}
	return weights, biases
}

// scatter is the root mean squared distance of a matrix's draws from its mean.
func scatter(m export.Matrix, draws int) *mat.Dense {
	rows, columns := m.Mean.Dims()
	rms := mat.NewDense(rows, columns, nil)
	for d := range draws {
		rms.Apply(func(i, j int, x float64) float64 {
			if x == m.Mean.At(i, j) { // which is infinite for the variance of a constant
				return rms.At(i, j)
			}
			return math.Hypot(rms.At(i, j), (x-m.Mean.At(i, j))/math.Sqrt(float64(draws)))
		}, m.Draw(d))
	}
	return rms
}

func (f *Fit) exportedHyperparameters() (all []export.Hyperparameter) {
	for _, h := range f.Hyperparameters() {
		e := export.Hyperparameter{Prior: h.Prior, Level: h.Level.String(), From: h.From, To: h.To, Unit: h.Unit + 1, Removed: h.Removed, Quantile: h.Posterior.Quantile}
		if sampled, ok := h.Posterior.(sampledSigmas); ok {
			for _, logSigma := range sampled.logSigmas {
				e.Draws = append(e.Draws, math.Exp(logSigma))
			}
		}
		all = append(all, e)
	}
	return all
}

func (f *Fit) exportedUnits() (sources, variances []export.Unit) {
	for _, layer := range f.Structure().Layers {
		for unit := range layer.Units {
			variances = append(variances, export.Unit{Layer: layer.Number, Unit: unit + 1, Rows: func() ([3][]float64, error) {
				v, err := f.Variance(layer.Number, unit)
				return [3][]float64{v.Mean, v.SD, v.Sigma}, err
			}})
			if layer.Number > 1 {
				sources = append(sources, export.Unit{Layer: layer.Number, Unit: unit + 1, Rows: func() ([3][]float64, error) {
					s, err := f.Source(layer.Number, unit)
					return [3][]float64{s.Mean, s.SD, s.Output.Mean}, err
				}})
			}
		}
	}
	return sources, variances
}

func (f *Fit) exportedSummary() export.Object {
	s, kinds := f.Summary(), f.Kinds()
	summary := export.Object{
		"cost": s.Cost, "sweeps": s.Sweeps, "converged": s.Converged, "interrupted": s.Interrupted, "seconds": s.Seconds,
		"rows": s.Rows, "gaps": s.Gaps, "diagnosis": s.Diagnosis,
		"layers": export.List(s.Structure.Layers, func(k int, l LayerInfo) export.Object {
			layer := export.Object{"layer": l.Number, "name": l.Name, "units": l.Units, "declared": l.Declared, "variance_neurons": l.VarianceNeurons}
			if k > 0 {
				layer["activation"] = l.Activation
			}
			return layer
		}),
		"columns": export.List(f.schema.Names, func(j int, name string) export.Object {
			c := f.schema.Coding[j]
			return export.Object{"name": name, "kind": kinds[j], "centre": c.Centre, "scale": c.Scale, "explained": s.Explained[j]}
		}),
		"shares": export.List(s.Shares, func(_ int, share Share) export.Object {
			return export.Object{"layer": share.Layer, "unit": share.Unit + 1, "means": share.Means, "variances": share.Variances, "drives": append([]string{}, share.Drives...)}
		}),
		"stages": export.List(s.Stages, func(_ int, stage Stage) export.Object {
			return export.Object{"name": stage.Name, "rmse": stage.RMSE, "nlpd": stage.NLPD, "se": stage.SE, "chosen": stage.Chosen}
		}),
		"events": export.List(f.report.History.Events, func(_ int, e Event) export.Object {
			return export.Object{"sweep": e.Sweep, "kind": e.Kind, "layer": e.Layer, "units": e.Units}
		}),
	}
	if all, err := f.Relevance(); err == nil {
		summary["inputs"] = export.List(f.schema.Inputs, func(_ int, in coding.Input) export.Object {
			return export.Object{"name": in.Name, "centre": in.Centre, "scale": in.Scale}
		})
		summary["relevance"] = export.List(all, func(_ int, r Relevance) export.Object {
			return export.Object{"input": r.Input, "target": r.Target, "of": r.Of, "share": r.Share, "sigma": r.Sigma}
		})
	}
	if f.Timed() {
		f.exportTime(summary, s)
	}
	if c := s.Chains; c != nil {
		summary["chains"], summary["verdict"] = c.Chains, c.Verdict
		if c.Sources != nil {
			summary["sources"] = export.List(c.Sources, func(count int, p float64) export.Object { return export.Object{"count": count, "probability": p} })
		}
		summary["traces"] = export.List(c.Traces, func(_ int, t Trace) export.Object {
			return export.Object{"name": t.Name, "r_hat": t.RHat, "ess_bulk": t.BulkESS, "ess_tail": t.TailESS}
		})
	}
	return summary
}
