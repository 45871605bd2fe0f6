package hnfa

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// maxColumns is the most numeric columns that a fit takes.
const maxColumns = 5000

// ErrNoData is the error of asking a fit that has no data about its rows.
var ErrNoData = errors.New("this fit was saved without its data, so it has no rows to show; it can still be applied to a table")

// A Fit is the posterior of a model given a table: a variational approximation, or a sample.
// It never changes, and is safe for concurrent use.
type Fit struct {
	model  *Model
	schema coding.Schema
	table  *dataset.Table // nil without data
	net    *engine.Network
	draws  []*engine.Parameters // of a sample, chain after chain
	report report

	rowCosts []float64 // of the coded cells; nil without data

	// What figures ask for column by column is worked out once.
	signal     func() []engine.Node
	carried    func() func(unit int) []float64
	covariance func() *explain.Covariance
	surprise   func() ([]Score, error)
	fitted     func() *dataset.Grid
	runUp      func() int
	precedent  func() *engine.Precedent
	predictive func() engine.Posterior
	reported   func() *engine.Parameters
}

// report is what is known of a fit besides its posterior.
type report struct {
	Summary Summary
	History History
	Cells   []byte // a digest of the training cells

	InputShares []float64 // see shareIndex
	Spreads     []float64 // what [Fit.spreads] gave, once there are no rows to give it
	Revealed    []float64 // what [explain.Revealed] gave; none in a sample, or in an older file
}

// History is the path that led to a fit. Sweeps spent on moves that were undone leave gaps in it.
// The costs are those of the cells that were being fitted, so they jump at a "refit".
type History struct {
	Sweeps []int
	Costs  []float64
	Events []Event
}

// An Event is a change of structure: "start", "add", "remove", "merge", "split", "reboot", "rotate" or "centre" in
// a layer, its gaining "variance neurons", a last turn of all its sources to "varimax", or a "refit" on cells that had been left out.
type Event struct {
	Sweep int
	Kind  string
	Layer int
	Units int // of that layer, afterwards
}

// ready completes a fit whose fields have been set.
func (f Fit) ready() *Fit {
	f.fitted = sync.OnceValue(f.ownGrid)
	f.runUp = sync.OnceValue(f.chooseRunUp)
	f.surprise = sync.OnceValues(f.trainingScores)
	f.signal = sync.OnceValue(f.trainingSignal)
	f.carried = sync.OnceValue(f.trainingCarried)
	f.covariance = sync.OnceValue(func() *explain.Covariance { return explain.NewCovariance(f.net) })
	f.predictive = sync.OnceValue(func() engine.Posterior { return f.coarsened(f.draws) })
	f.reported = sync.OnceValue(f.candid)
	f.precedent = sync.OnceValue(func() *engine.Precedent {
		p := f.predictor(UseOptions{})
		return engine.NewPrecedent(f.net, p.Posterior, p.Threads, p.Starter(context.Background()))
	})
	return &f
}

// Model returns the model as it was declared, or as [AutoFit] chose it.
func (f *Fit) Model() *Model { return f.model.clone() }

// Table returns the table that was fitted, which must not be changed, or nil if the fit has no data.
func (f *Fit) Table() *dataset.Table { return f.table }

// Loading returns the options with which the table was loaded.
func (f *Fit) Loading() dataset.Options { return f.schema.Loading }

// Columns returns the names of the table's numeric columns. They are the first units of layer 1.
func (f *Fit) Columns() []string { return slices.Clone(f.schema.Names) }

// Rows returns the number of rows that were fitted.
func (f *Fit) Rows() int { return f.report.Summary.Rows }

// Scales returns what each unit of layer 1 was divided by for fitting. None is 0.
func (f *Fit) Scales() (scales []float64) {
	_, columns, _ := f.schema.Shown()
	for _, j := range columns {
		scales = append(scales, f.schema.Coding[j].Scale)
	}
	return scales
}

// Cost returns E_q[ln q − ln p] in nats, an upper bound on minus the log density of the table
// in its own units. A sample has no cost, and gives NaN.
func (f *Fit) Cost() float64 {
	if f.Sampled() {
		return math.NaN()
	}
	return f.report.Summary.Cost
}

// Sampled reports whether the fit is a sample.
func (f *Fit) Sampled() bool { return f.posterior().Sampled() }

func (f *Fit) posterior() engine.Posterior {
	return engine.Posterior{Moments: f.net.Parameters, Draws: f.draws}
}

// History returns the path of the variational fit.
func (f *Fit) History() History {
	h := f.report.History
	return History{slices.Clone(h.Sweeps), slices.Clone(h.Costs), slices.Clone(h.Events)}
}

// Structure returns the layers with the units that were kept, and the declared links between them.
func (f *Fit) Structure() Structure {
	var s Structure
	for l, declared := range f.model.stack() {
		layer := f.net.Layers[l]
		s.Layers = append(s.Layers, LayerInfo{
			Number: l + 1, Name: declared.Name, Activation: declared.Activation,
			Units: layer.Size(), Declared: declared.Units, VarianceNeurons: layer.Plan.VarianceNeurons,
		})
	}
	s.Layers[0].Units = len(f.DataUnits())
	s.Layers[0].Declared = s.Layers[0].Units
	s.Inputs = f.model.inputsInfo(len(f.schema.Inputs))
	for _, link := range f.net.Architecture().Links {
		s.Links = append(s.Links, linkOf(link))
	}
	return s
}

// WithoutData returns the fit without its table, and without anything that it holds for each row.
func (f *Fit) WithoutData() *Fit {
	c := *f
	c.report.Spreads = f.spreads()
	c.table, c.rowCosts, c.net = nil, nil, f.net.Attach(engine.Variational, 0, nil)
	return c.ready()
}
