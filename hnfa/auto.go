package hnfa

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/contest"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A Stage is how one of the presets fared in [AutoFit].
type Stage struct {
	Name string
	// RMSE and NLPD are the root mean squared error and the mean negative log predictive density on held-back cells,
	// for standardised columns. SE is the standard error of the NLPD's difference from that of the chosen stage.
	// All are NaN for a stage that dropped out before it was judged.
	RMSE, NLPD, SE float64
	Chosen         bool
	// Pending says that the fit was cut short before this stage was through.
	Pending bool
}

// AutoFit fits the presets to data, from the simplest up, and returns the fit of the simplest that no later one clearly
// beats, above all in predicting held-back cells. With opts.From it continues that fit: under its own model or, if it was
// cut short while it was choosing, against all the presets again. In all else it is like [Model.Fit].
func AutoFit(ctx context.Context, data mat.Matrix, opts Options) (*Fit, error) {
	if opts.From != nil && !opts.From.undecided() {
		return opts.From.model.Fit(ctx, data, opts)
	}
	table, err := coding.AsTable(data)
	if err != nil {
		return nil, err
	}
	_, columns := table.Dims()
	largest, err := Preset("hnfa-hvs", columns)
	if err != nil {
		return nil, err
	}
	l, err := newLearner(table, largest, opts)
	if err != nil {
		return nil, err
	}
	if err := l.choose(ctx); err != nil {
		return nil, err
	}
	if err := l.tryTime(ctx); err != nil {
		return nil, err
	}
	return l.finish(ctx)
}

// undecided reports whether the fit is one that AutoFit was cut short in choosing.
func (f *Fit) undecided() bool {
	return slices.ContainsFunc(f.report.Summary.Stages, func(s Stage) bool { return s.Pending })
}

// choose holds the contest, and leaves the search at its winner.
func (l *learner) choose(ctx context.Context) error {
	from, sources, first := l.opts.From, l.opts.Sources, 0
	if from != nil && sources == 0 {
		if k := slices.IndexFunc(from.model.Layers, func(layer Layer) bool { return layer.KeepAll }); k >= 0 {
			sources = from.model.Layers[k].Units
		}
	}
	entrants, err := contest.Entrants(len(l.schema.Varying()), sources)
	if err != nil {
		return err
	}
	if err := l.setInputsAside(ctx); err != nil {
		return err
	}
	enter := func(name string) { l.enter(name, l.to, l.to+0.9/float64(len(entrants)+1)) }
	if from != nil && l.start == nil { // a fit with inputs is no start for one of what they leave
		first = max(0, slices.IndexFunc(entrants, func(e *contest.Entrant) bool {
			return slices.ContainsFunc(from.report.Summary.Stages, func(s Stage) bool { return s.Chosen && s.Name == e.Name })
		}))
		l.model = (*Model)(entrants[first].Model)
		if err := l.resume(ctx, entrants[first].Plan); err != nil {
			return err
		}
	} else {
		l.begin(ctx, engine.New(entrants[first].Plan, l.partRows, l.part))
	}
	enter(entrants[first].Name)
	l.search.Build(from != nil)
	winner, stages := l.judge.Run(entrants, first, enter)
	l.model = (*Model)(winner.Model)
	for _, stage := range stages {
		l.stages = append(l.stages, Stage(stage))
	}
	return nil
}
