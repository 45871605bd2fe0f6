package hnfa

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
	"github.com/hnfalab/hnfalab/prior"
)

// A Stage is one of the models that [AutoFit] tried, with its error on the cells that were held back:
// the root mean square, and the mean negative log predictive density, both for standardised columns.
type Stage struct {
	Name       string
	RMSE, NLPD float64
	Chosen     bool
}

// A candidate is a stage's fit to the cells that were not held back.
type candidate struct {
	stage int
	model *Model
	state search.State
	marks marks
}

// AutoFit chooses a model for data and fits it. It builds linear sources, their variance neurons, sources of
// variance and then gauss units. The cost judges the moves within each of these stages, cells that were held back
// choose among the stages, and the winner is refitted on all cells. With opts.From it continues that fit under
// its own model. In all else it is like [Model.Fit].
func AutoFit(ctx context.Context, data mat.Matrix, opts Options) (*Fit, error) {
	if opts.From != nil {
		return opts.From.model.Fit(ctx, data, opts)
	}
	table, err := asTable(data)
	if err != nil {
		return nil, err
	}
	_, columns := table.Dims()
	largest, err := Preset("hvs", columns)
	if err != nil {
		return nil, err
	}
	l, err := newLearner(table, withFeatures(largest), opts)
	if err != nil {
		return nil, err
	}
	if err := l.compete(ctx); err != nil {
		return nil, err
	}
	return l.finish()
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

// A contest is the run of AutoFit's stages.
type contest struct {
	*learner
	ctx  context.Context
	exam exam
	best candidate
}

// compete runs the stages, and leaves the search at the winner, with all cells in view.
func (l *learner) compete(ctx context.Context) error {
	c := &contest{learner: l, ctx: ctx, exam: holdBack(l.part, l.partRows, l.opts.Seed)}
	var linear, last candidate
	for _, stage := range presetStages {
		model, err := Preset(stage.preset, len(l.data))
		if err != nil {
			return err
		}
		if linear.model != nil {
			model.Priors.VarianceNoise, model.Layers[0].Priors.A = autoVarianceNoise, autoLoadings
		}
		if last, err = c.run(stage.name, model, linear); err != nil {
			return err
		}
		if linear.model == nil {
			linear = last
		}
	}
	if !l.search.Stopped() && last.state.Net.Layers[1].Size() > 0 {
		model := withFeatures(last.model)
		if last.state.Net.Layers[2].Size() == 0 { // the variance sources have had their chance
			model.Layers = model.Layers[:2]
		}
		if _, err := c.run("gauss units", model, last); err != nil {
			return err
		}
	}
	if c.best.marks.taken() {
		l.stages[c.best.stage].Chosen = true
	}
	l.model = c.best.model
	l.search.Resume(c.best.state)
	l.search.Offset = l.costOffset(l.part, l.partRows)
	l.search.Reveal(l.part)
	return nil
}

// run builds a stage on an earlier one, if there is any, and lets it challenge the best so far.
func (c *contest) run(name string, model *Model, base candidate) (candidate, error) {
	plan, err := c.plan(model)
	switch {
	case err != nil:
		return base, err
	case base.model == nil:
		c.begin(c.ctx, engine.New(plan, c.partRows, c.exam.visible))
	case c.search.Stopped():
		return base, nil
	default:
		c.search.Resume(base.state)
		c.search.Rewire(plan, sameNames(base.model, model))
	}
	c.enter(name, c.to, c.to+0.9/float64(len(presetStages)+1))
	c.search.Build(false)
	next := candidate{stage: len(c.stages), model: model, state: c.search.State}
	if !c.search.Stopped() {
		next.marks = c.exam.mark(c.ctx, next.state.Net, c.opts)
	}
	if next.marks.taken() {
		c.stages = append(c.stages, Stage{Name: name, RMSE: next.marks.rmse(), NLPD: next.marks.nlpd()})
	}
	unexamined := c.best.marks.taken() && !next.marks.taken() // it was cut short
	if base.model == nil || !unexamined && !next.idle() && next.beats(c.best, c.exam.tied) {
		c.best = next
	}
	return next, nil
}

// idle reports whether a stage came to nothing: the layer that it added, the lowest besides the linear sources, is empty.
func (c candidate) idle() bool {
	for l, layer := range c.model.Layers {
		if layer.Name != "sources" {
			return c.state.Net.Layers[l+1].Size() == 0
		}
	}
	return false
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

func sum(x []int) (total int) {
	for _, n := range x {
		total += n
	}
	return total
}

// withFeatures puts gauss units between a preset's linear sources and the data, as corrections to the linear map.
func withFeatures(m *Model) *Model {
	m = m.clone()
	features := Layer{Name: "features", Units: featureUnits, NoVarianceNeurons: true}
	m.Layers[0].Mean = []string{features.Name, dataLayerName}
	m.Layers = slices.Insert(m.Layers, 0, features)
	return m
}

const featureUnits = 24

// sameNames gives, for each layer of a model, the layer of an earlier one that has its name, or -1.
func sameNames(earlier, m *Model) []int {
	var origin []int
	for _, layer := range m.stack() {
		origin = append(origin, slices.IndexFunc(earlier.stack(), func(o Layer) bool { return o.Name == layer.Name }))
	}
	return origin
}
