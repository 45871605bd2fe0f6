package hnfa

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Weights is the posterior of one matrix, with a row for each unit of To and a column for each of From.
type Weights struct {
	Link
	Mean, SD *mat.Dense
}

// Weights returns every matrix that joins two layers with units. Those to the data's means are in
// the data's own units, and a column that does not vary has weights of 0. Those from the inputs leave their coded
// units, which [Fit.InputUnits] names. For a column that is
// not plain real, they are in units of its latent value, times the column's standard deviation.
func (f *Fit) Weights() []Weights {
	var all []Weights
	for _, link := range f.reported().Links {
		if link.From != engine.Constant && !link.Empty() {
			mean, sd := f.matrices(link)
			all = append(all, Weights{linkOf(engine.LinkPlan{From: link.From, To: link.To, Part: link.Part}), mean, sd})
		}
	}
	return all
}

// candid gives the parameters as they are reported, with the doubt that q leaves out of those that govern variances.
func (f *Fit) candid() *engine.Parameters {
	rest := f.report.Revealed
	if len(rest) == 0 {
		return f.net.Parameters
	}
	var revealed [][]float64
	for _, size := range sizes(f.net) {
		revealed, rest = append(revealed, rest[:size]), rest[size:]
	}
	return f.net.Candid(revealed)
}

// matrices gives the posterior of weights or biases in the data's own units.
func (f *Fit) matrices(link *engine.Link) (mean, sd *mat.Dense) {
	targets, sources := len(link.Weights), len(link.Tree.Sub)
	_, columns, places := f.schema.Shown()
	if link.To == 0 {
		targets = len(columns)
	}
	mean, sd = mat.NewDense(targets, sources, nil), mat.NewDense(targets, sources, nil)
	for i, row := range link.Weights {
		scale := 1.0
		if link.To == 0 {
			if i = places[i]; link.Part == engine.Value {
				scale = f.schema.Coding[columns[i]].Scale
			}
		}
		for j, w := range row {
			mean.Set(i, j, scale*w.Mean)
			sd.Set(i, j, scale*math.Sqrt(w.Var))
		}
	}
	if link.To == 0 && link.From == engine.Constant {
		for i, c := range f.schema.Coding {
			shift := c.Centre
			if link.Part == engine.Variance {
				if shift = -2 * math.Log(c.Scale); !c.Varies {
					shift = 1 / c.FixedSigma()
				}
			}
			mean.Set(i, 0, mean.At(i, 0)+shift)
		}
	}
	return mean, sd
}
