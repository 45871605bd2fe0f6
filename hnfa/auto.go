package hnfa

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/contest"
)

// A Stage is one of the models that [AutoFit] tried, with its error on the cells that were held back:
// the root mean square, and the mean negative log predictive density, both for standardised columns.
type Stage struct {
	Name       string
	RMSE, NLPD float64
	Chosen     bool
}

// AutoFit chooses a model for data and fits it. It builds linear sources, their variance neurons, sources of
// variance and then gauss units. The cost judges the moves within each of these stages, cells that were held back
// choose among the stages, and the winner is refitted on all cells. With opts.From it continues that fit under
// its own model. In all else it is like [Model.Fit].
func AutoFit(ctx context.Context, data mat.Matrix, opts Options) (*Fit, error) {
	if opts.From != nil {
		return opts.From.model.Fit(ctx, data, opts)
	}
	table, err := coding.AsTable(data)
	if err != nil {
		return nil, err
	}
	_, columns := table.Dims()
	largest, err := contest.Largest(columns)
	if err != nil {
		return nil, err
	}
	l, err := newLearner(table, (*Model)(largest), opts)
	if err != nil {
		return nil, err
	}
	if err := l.setInputsAside(ctx); err != nil {
		return nil, err
	}
	won, err := contest.Run(ctx, l.partRows, l.part, l.searchOptions(), func(stage string, share float64) { l.enter(stage, l.to, l.to+0.9*share) })
	if err != nil {
		return nil, err
	}
	l.model, l.search = (*Model)(won.Model), won.Search
	for _, stage := range won.Stages {
		l.stages = append(l.stages, Stage(stage))
	}
	if err := l.tryTime(ctx); err != nil {
		return nil, err
	}
	return l.finish()
}
