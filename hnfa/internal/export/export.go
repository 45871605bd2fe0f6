// Package export writes a posterior into a directory as CSV, JSON and Zarr files, which docs/format.md describes.
// Layers and units count from 1 in it.
package export

import (
	"cmp"
	"io"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// A Posterior is what is exported.
type Posterior struct {
	Model           string
	Summary         Object
	Columns         []string        // the names of the units of layer 1
	Labels          []dataset.Label // of the rows
	Weights, Biases []Matrix
	Hyperparameters []Hyperparameter
	// The layer of the inputs, or 0, has sub-groups for Inputs and weights from InputUnits.
	InputLayer         int
	Inputs, InputUnits []string
	// Sources and Variances are empty for a fit without data.
	Sources, Variances []Unit
	// A sample has so many kept Draws in all, chain after chain, and its Traces by name, chain and draw.
	Chains, Draws int
	Traces        map[string][][]float64
	Memory        []Matrix // in time, its Dynamics and Persistence, which have no SD
}

// The names of the matrices in a sample's Memory.
const (
	Dynamics    = "dynamics"             // of a layer's sources on their own values at a Lag
	Persistence = "variance_persistence" // of its slow parts, in one column
)

// A Matrix has a row for each unit of To, and a column for each of From or else one of biases.
type Matrix struct {
	Name          string // "A" or "B", unless it is in a Memory
	From, To, Lag int
	Mean, SD      *mat.Dense
	Draw          func(draw int) *mat.Dense
}

// A Hyperparameter is one sigma. It has no From or Unit where those are 0.
type Hyperparameter struct {
	Prior, Level   string
	From, To, Unit int
	Removed        bool
	Quantile       func(p float64) float64
	Draws          []float64 // of a sample, unless the unit was removed
}

// layer is the one that a sub-group's Unit belongs to.
func (h Hyperparameter) layer() int { return cmp.Or(h.From, h.To) }

// A Unit has three numbers in each row, which are worked out only when their turn comes.
type Unit struct {
	Layer, Unit int
	Rows        func() ([3][]float64, error)
}

// A file is one of the files of an export.
type file struct {
	name  string // with slashes
	write func(*Posterior, io.Writer) error
}

// files lists all of an export but its summary.
func (p *Posterior) files() []file {
	list := []file{
		csvFile("weights.csv", (*Posterior).weights, "matrix", "from_layer", "from_unit", "to_layer", "to_unit", "mean", "sd", "column", "input"),
		csvFile("biases.csv", (*Posterior).biases, "matrix", "layer", "unit", "mean", "sd", "column"),
		csvFile("hyperparameters.csv", (*Posterior).hyperparameters, "prior", "from_layer", "to_layer", "level", "unit", "removed", "q05", "median", "q95", "column", "input"),
		{"sources.csv", func(p *Posterior, w io.Writer) error { return p.writeRows(w, p.Sources, "output") }},
		{"variances.csv", func(p *Posterior, w io.Writer) error { return p.writeRows(w, p.Variances, "sigma", "column") }},
		{"model.yaml", func(p *Posterior, w io.Writer) error { _, err := io.WriteString(w, p.Model); return err }},
	}
	if p.sampled() {
		list = append(list, file{tracesName, (*Posterior).traces}, file{drawsName, (*Posterior).draws})
		list = append(list, p.storeFiles()...)
	}
	return list
}

func csvFile(name string, fill func(*Posterior, *dataset.Writer) error, header ...string) file {
	return file{name, func(p *Posterior, w io.Writer) error {
		header := header
		if last := len(header) - 1; header[last] == "input" && p.InputLayer == 0 {
			header = header[:last]
		}
		out := dataset.NewWriter(w, header...)
		if err := fill(p, out); err != nil {
			return err
		}
		return out.Flush()
	}}
}

func (p *Posterior) weights(out *dataset.Writer) error {
	for _, w := range p.Weights {
		targets, sources := w.Mean.Dims()
		for j := range sources {
			for i := range targets {
				out.Text(w.Name).Int(w.From, j+1, w.To, i+1).Float(w.Mean.At(i, j), w.SD.At(i, j)).Text(p.column(w.To, i+1))
				p.end(out, p.InputUnits, w.From, j+1)
			}
		}
	}
	return nil
}

func (p *Posterior) biases(out *dataset.Writer) error {
	for _, b := range p.Biases {
		for i := range b.Mean.RawMatrix().Rows {
			out.Text(b.Name).Int(b.To, i+1).Float(b.Mean.At(i, 0), b.SD.At(i, 0)).Text(p.column(b.To, i+1)).End()
		}
	}
	return nil
}

func (p *Posterior) hyperparameters(out *dataset.Writer) error {
	optional := func(n int) float64 {
		if n == 0 {
			return math.NaN()
		}
		return float64(n)
	}
	for _, h := range p.Hyperparameters {
		out.Text(h.Prior).Float(optional(h.From)).Int(h.To).Text(h.Level).Float(optional(h.Unit)).Text(strconv.FormatBool(h.Removed)).
			Float(h.Quantile(0.05), h.Quantile(0.5), h.Quantile(0.95)).Text(p.column(h.layer(), h.Unit))
		p.end(out, p.Inputs, h.From, h.Unit)
	}
	return nil
}

// column returns the name of a unit of the data, and nothing for any other.
func (p *Posterior) column(layer, unit int) string {
	if layer != 1 || unit == 0 {
		return ""
	}
	return p.Columns[unit-1]
}

// end ends a row. Where there are inputs, its last cell is the one of some names that a unit of theirs has.
func (p *Posterior) end(out *dataset.Writer, names []string, layer, unit int) {
	switch {
	case p.InputLayer == 0:
	case layer == p.InputLayer && unit > 0:
		out.Text(names[unit-1])
	default:
		out.Text("")
	}
	out.End()
}

// writeRows takes the name of the units' third number, and then "column" if they are to be named.
func (p *Posterior) writeRows(w io.Writer, units []Unit, names ...string) error {
	out := dataset.NewRowWriter(w, p.Labels, append([]string{"row", "layer", "unit", "mean", "sd"}, names...)...)
	for _, u := range units {
		c, err := u.Rows()
		if err != nil {
			return err
		}
		for t := range c[0] {
			if out.Int(t+1, u.Layer, u.Unit).Float(c[0][t], c[1][t], c[2][t]); len(names) > 1 {
				out.Text(p.column(u.Layer, u.Unit))
			}
			out.EndRow(t)
		}
	}
	return out.Flush()
}
