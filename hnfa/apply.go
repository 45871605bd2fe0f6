package hnfa

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// UseOptions are the settings for applying a fit to rows. The zero value is ready to use.
//
// The fit's parameters and scaling are held, and each row is inferred from its own cells, and under time from its neighbours'.
// Rows whose times follow on from the fitted ones, or lie among them, belong to their series. Columns are
// matched by name in a [dataset.Table], which may have others too, and by position in any other matrix.
//
// Rows come, and answers go back, in the file's units, whatever logarithms the fit took. A table
// first gets those of the fit's gaps and transforms that its Options do not record. Answers about
// differences are differences, and so are a plain matrix's cells in such columns.
type UseOptions struct {
	Seed    uint64
	Threads int // 0 means all cores
	// Observer, if not nil, is called on the caller's goroutine after each sweep over the rows.
	Observer func(Progress)
}

// watch returns the context for work that the observer is told of.
func (o UseOptions) watch(ctx context.Context, stage string) context.Context {
	if o.Observer == nil {
		return ctx
	}
	now := Progress{Stage: stage, Cost: math.NaN()}
	return meter.With(ctx, func(done float64) {
		now.Fraction, now.Sweep = max(now.Fraction, done), now.Sweep+1
		o.Observer(now)
	})
}

func (f *Fit) predictor(opts UseOptions) predict.Predictor {
	return predict.Predictor{Posterior: f.predictive(), Seed: opts.Seed, Threads: parallel.Threads(opts.Threads), Fitted: f.net}
}

// coarsened gives the posterior that some draws make, as it is applied to rows.
func (f *Fit) coarsened(draws []*engine.Parameters) engine.Posterior {
	p, grains := engine.Posterior{Moments: f.net.Parameters}, f.schema.Grains()
	for k, draw := range draws {
		p.Draws = append(p.Draws, draw.Clone())
		p.Draws[k].Coarsen(grains)
	}
	return p
}

// Transform returns the sources of each row, under the table's labels: first every hidden unit's
// expected output, as "source_2_1" for the first of layer 2, and then their standard deviations, whose names end in "_sd".
func (f *Fit) Transform(ctx context.Context, data mat.Matrix, opts UseOptions) (*dataset.Table, error) {
	sources := sum(sizes(f.net)[1:])
	if sources == 0 {
		return nil, errors.New("this fit found no sources, so there is nothing to transform rows into")
	}
	v, err := f.read(data)
	if err != nil {
		return nil, err
	}
	net, err := f.predictor(opts).Rows(opts.watch(ctx, "finding the sources"), v.rows, v.data)
	if err != nil {
		return nil, err
	}
	values, names, k := mat.NewDense(v.Rows, 2*sources, nil), make([]string, 2*sources), 0
	for _, l := range net.Hidden() {
		for j := range f.net.Layers[l].Size() { // a sample's draws can have more
			output := seriesOf(net.Output(l, j))
			values.SetCol(k, output.Mean[:v.Rows])
			values.SetCol(sources+k, output.SD[:v.Rows])
			names[k] = sourceName(l, j)
			names[sources+k] = names[k] + "_sd"
			k++
		}
	}
	result := &dataset.Table{Columns: names, Values: values, Options: dataset.Options{By: v.Options.By, Time: v.Options.Time, Dates: v.Options.Dates}}
	for position, label := range v.Labels {
		if slices.Contains(names, label.Name) {
			return nil, fmt.Errorf("the table's label %q has the name of a source; drop or rename it", label.Name)
		}
		result.Labels = append(result.Labels, dataset.Label{Name: label.Name, Position: position, Values: slices.Clone(label.Values)})
	}
	return result, result.Validate()
}
