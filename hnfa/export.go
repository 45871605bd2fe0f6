package hnfa

import (
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// An exportFile is one of the files of an export.
type exportFile struct {
	name  string
	write func(io.Writer) error
}

func csvFile(name string, fill func(*dataset.Writer) error, header ...string) exportFile {
	return exportFile{name, func(w io.Writer) error {
		out := dataset.NewWriter(w, header...)
		if err := fill(out); err != nil {
			return err
		}
		return out.Flush()
	}}
}

// exportFiles lists all of an export but its summary.
func (f *Fit) exportFiles() []exportFile {
	return append([]exportFile{
		csvFile("weights.csv", f.exportWeights, "matrix", "from_layer", "from_unit", "to_layer", "to_unit", "mean", "sd"),
		csvFile("biases.csv", f.exportBiases, "matrix", "layer", "unit", "mean", "sd"),
		csvFile("hyperparameters.csv", f.exportHyperparameters, "prior", "from_layer", "to_layer", "level", "unit", "removed", "q05", "median", "q95"),
		csvFile("sources.csv", f.exportSources, "row", "layer", "unit", "mean", "sd", "output"),
		csvFile("variances.csv", f.exportVariances, "row", "layer", "unit", "mean", "sd", "sigma"),
		{"model.yaml", func(w io.Writer) error { _, err := io.WriteString(w, f.model.String()); return err }},
	}, f.drawFiles()...)
}

func (f *Fit) exportWeights(out *dataset.Writer) error {
	for _, w := range f.Weights() {
		targets, sources := w.Mean.Dims()
		for j := range sources {
			for i := range targets {
				out.Text(string(w.Matrix)).Int(w.From, j+1, w.To, i+1).Float(w.Mean.At(i, j), w.SD.At(i, j)).End()
			}
		}
	}
	return nil
}

func (f *Fit) exportBiases(out *dataset.Writer) error {
	for _, link := range f.net.Links {
		if link.From != engine.Constant || link.Empty() {
			continue
		}
		mean, sd := f.matrices(link)
		for i := range mean.RawMatrix().Rows {
			out.Text([]string{"A", "B"}[link.Part]).Int(link.To+1, i+1).Float(mean.At(i, 0), sd.At(i, 0)).End()
		}
	}
	return nil
}

func (f *Fit) exportHyperparameters(out *dataset.Writer) error {
	optional := func(n int) float64 {
		if n < 1 {
			return math.NaN()
		}
		return float64(n)
	}
	for _, h := range f.Hyperparameters() {
		out.Text(h.Prior).Float(optional(h.From)).Int(h.To).Text(h.Level.String()).Float(optional(h.Unit+1)).Text(fmt.Sprint(h.Removed)).
			Float(h.Posterior.Quantile(0.05), h.Posterior.Quantile(0.5), h.Posterior.Quantile(0.95)).End()
	}
	return nil
}

// exportRows writes three numbers for each row of each unit, from the given layer up.
func (f *Fit) exportRows(out *dataset.Writer, first int, columns func(layer, unit int) ([3][]float64, error)) error {
	if f.table == nil {
		return nil
	}
	for _, layer := range f.Structure().Layers[first-1:] {
		for unit := range layer.Units {
			c, err := columns(layer.Number, unit)
			if err != nil {
				return err
			}
			for t := range f.Rows() {
				out.Int(t+1, layer.Number, unit+1).Float(c[0][t], c[1][t], c[2][t]).End()
			}
		}
	}
	return nil
}

func (f *Fit) exportSources(out *dataset.Writer) error {
	return f.exportRows(out, 2, func(layer, unit int) ([3][]float64, error) {
		s, err := f.Source(layer, unit)
		return [3][]float64{s.Mean, s.SD, s.Output.Mean}, err
	})
}

func (f *Fit) exportVariances(out *dataset.Writer) error {
	return f.exportRows(out, 1, func(layer, unit int) ([3][]float64, error) {
		v, err := f.Variance(layer, unit)
		return [3][]float64{v.Mean, v.SD, v.Sigma}, err
	})
}

// A jsonNumber is null where it is not finite, which JSON cannot write.
type jsonNumber float64

func (x jsonNumber) MarshalJSON() ([]byte, error) {
	if !finite(float64(x)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(x))
}

type jsonObject = map[string]any

func jsonList[T any](items []T, convert func(k int, item T) jsonObject) []jsonObject {
	list := make([]jsonObject, len(items))
	for k, item := range items {
		list[k] = convert(k, item)
	}
	return list
}

func (f *Fit) exportSummary(w io.Writer, digests map[string]string) error {
	s := f.Summary()
	summary := jsonObject{
		"cost": jsonNumber(s.Cost), "sweeps": s.Sweeps, "converged": s.Converged, "interrupted": s.Interrupted, "seconds": jsonNumber(s.Seconds),
		"sampled": f.Sampled(), "rows": s.Rows, "gaps": s.Gaps, "diagnosis": s.Diagnosis, "files": digests,
		"layers": jsonList(s.Structure.Layers, func(k int, l LayerInfo) jsonObject {
			layer := jsonObject{"layer": l.Number, "name": l.Name, "units": l.Units, "declared": l.Declared, "variance_neurons": l.VarianceNeurons}
			if k > 0 {
				layer["activation"] = l.Activation
			}
			return layer
		}),
		"columns": jsonList(f.schema.Names, func(j int, name string) jsonObject {
			c := f.schema.Coding[j]
			return jsonObject{"name": name, "centre": jsonNumber(c.Centre), "scale": jsonNumber(c.Scale), "explained": jsonNumber(s.Explained[j])}
		}),
		"shares": jsonList(s.Shares, func(_ int, share Share) jsonObject {
			return jsonObject{"layer": share.Layer, "unit": share.Unit + 1, "means": jsonNumber(share.Means), "variances": jsonNumber(share.Variances), "drives": append([]string{}, share.Drives...)}
		}),
		"stages": jsonList(s.Stages, func(_ int, stage Stage) jsonObject {
			return jsonObject{"name": stage.Name, "rmse": jsonNumber(stage.RMSE), "nlpd": jsonNumber(stage.NLPD), "chosen": stage.Chosen}
		}),
		"events": jsonList(f.report.History.Events, func(_ int, e Event) jsonObject {
			return jsonObject{"sweep": e.Sweep, "kind": e.Kind, "layer": e.Layer, "units": e.Units}
		}),
	}
	if c := s.Chains; c != nil {
		summary["chains"], summary["verdict"] = c.Chains, c.Verdict
		summary["traces"] = jsonList(c.Traces, func(_ int, t Trace) jsonObject {
			return jsonObject{"name": t.Name, "r_hat": jsonNumber(t.RHat), "ess_bulk": jsonNumber(t.BulkESS), "ess_tail": jsonNumber(t.TailESS)}
		})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(summary)
}
