// Package contest chooses a model for a table: it fits several to most of the cells, and lets the others judge them.
package contest

import (
	"context"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
	"github.com/hnfalab/hnfalab/prior"
)

// A Stage is one of the models that were tried, with its errors on the cells that were held back.
type Stage struct {
	Name       string
	RMSE, NLPD float64
	Chosen     bool
}

// A Result is the model that won, and a search that stands at its fit with all cells in view.
type Result struct {
	Model  *model.Model
	Search *search.Search
	Stages []Stage
}

// A candidate is a stage's fit to the cells that were not held back.
type candidate struct {
	stage int
	model *model.Model
	state search.State
	marks marks
}

var presetStages = []struct{ name, preset string }{
	{"linear sources", "fa"},
	{"variance neurons", "ifa"},
	{"variance sources", "hvs"},
}

// The priors of the stages that have variance neurons. The variational posterior penalises a weak source in
// proportion to how much the variances vary. So that this does not silence the sources that the first stage
// found, their weights are shrunk less from there on, and variance neurons may vary less.
var (
	autoLoadings      = prior.MustParse("0.5::2")
	autoVarianceNoise = prior.MustParse("0.3::2")
)

type contest struct {
	Result
	ctx   context.Context
	opts  search.Options
	enter func(stage string, share float64)
	rows  int
	exam  exam
	best  candidate
}

// Run holds the contest. It calls enter before each stage, with the share of the work that this is likely to be.
func Run(ctx context.Context, rows int, data []engine.Column, opts search.Options, enter func(stage string, share float64)) (Result, error) {
	c := &contest{ctx: ctx, opts: opts, enter: enter, rows: rows, exam: holdBack(data, rows, opts.Seed)}
	var linear, last candidate
	for _, stage := range presetStages {
		m, err := model.Preset(stage.preset, len(data))
		if err != nil {
			return Result{}, err
		}
		if linear.model != nil {
			m.Priors.VarianceNoise, m.Layers[0].Priors.A = autoVarianceNoise, autoLoadings
		}
		if last, err = c.run(stage.name, m, linear); err != nil {
			return Result{}, err
		}
		if linear.model == nil {
			linear = last
		}
	}
	if !c.Search.Stopped() && last.state.Net.Layers[1].Size() > 0 {
		m := withFeatures(last.model)
		if last.state.Net.Layers[2].Size() == 0 { // the variance sources have had their chance
			m.Layers = m.Layers[:2]
		}
		if _, err := c.run("gauss units", m, last); err != nil {
			return Result{}, err
		}
	}
	if c.best.marks.taken() {
		c.Stages[c.best.stage].Chosen = true
	}
	c.Model = c.best.model
	c.Search.Resume(c.best.state)
	c.Search.Reveal(data)
	return c.Result, nil
}

// Largest is the model of the contest that needs the most memory.
func Largest(columns int) (*model.Model, error) {
	m, err := model.Preset("hvs", columns)
	if err != nil {
		return nil, err
	}
	return withFeatures(m), nil
}

// run builds a stage on an earlier one, if there is any, and lets it challenge the best so far.
func (c *contest) run(name string, m *model.Model, base candidate) (candidate, error) {
	plan, err := m.Architecture(len(c.exam.visible))
	added := -1 // the layer that the stage adds, if any
	switch {
	case err != nil:
		return base, err
	case base.model == nil:
		c.Search = search.New(c.ctx, engine.New(plan, c.rows, c.exam.visible), c.opts)
	case c.Search.Stopped():
		return base, nil
	default:
		origin := m.Namesakes(base.model)
		added = slices.Index(origin, -1)
		c.Search.Resume(base.state)
		c.Search.Rewire(plan, origin)
	}
	c.enter(name, 1/float64(len(presetStages)+1))
	c.Search.Build(false)
	next := candidate{stage: len(c.Stages), model: m, state: c.Search.State}
	if !c.Search.Stopped() {
		next.marks = c.exam.mark(c.ctx, next.state.Net, c.opts.Seed, c.opts.Threads)
	}
	if next.marks.taken() {
		c.Stages = append(c.Stages, Stage{Name: name, RMSE: next.marks.rmse(), NLPD: next.marks.nlpd()})
	}
	unexamined := c.best.marks.taken() && !next.marks.taken() // it was cut short
	idle := added >= 0 && next.state.Net.Layers[added].Size() == 0
	if base.model == nil || !unexamined && !idle && next.beats(c.best, c.exam.tied) {
		c.best = next
	}
	return next, nil
}

// beats reports whether a later stage should replace an earlier one. The held-back cells decide where they
// can tell the two apart, in squared error first, and otherwise the cost does.
func (c candidate) beats(earlier candidate, tied bool) bool {
	if c.marks.taken() && earlier.marks.taken() {
		if tied {
			return evidence(c.marks.squares, earlier.marks.squares) > 2
		}
		// Heavy tails can buy density by writing off what is hard to predict, so squared error
		// has a veto, at 3% plus what chance allows so many cells.
		if c.marks.rmse() > (1.03+1/math.Sqrt(2*float64(len(c.marks.squares))))*earlier.marks.rmse() {
			return false
		}
		if z := evidence(c.marks.losses, earlier.marks.losses); z > 1 || z < -2 {
			return z > 0
		}
	}
	return c.state.Merit() < earlier.state.Merit()
}

// withFeatures puts gauss units between a preset's linear sources and the data, as corrections to the linear map.
func withFeatures(m *model.Model) *model.Model {
	m = m.Clone()
	features := model.Layer{Name: "features", Units: 24, NoVarianceNeurons: true}
	m.Layers[0].Mean = []string{features.Name, model.DataLayer}
	m.Layers = slices.Insert(m.Layers, 0, features)
	return m
}
