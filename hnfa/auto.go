package hnfa

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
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

// compete runs the stages, and leaves the search at the winner, with all cells in view.
func (l *learner) compete(ctx context.Context) error {
	exam := holdBack(l.part, l.partRows, l.opts.Seed)
	var best candidate
	run := func(name string, model *Model) error {
		plan, err := l.plan(model)
		if err != nil {
			return err
		}
		share := 0.9 / float64(len(presetStages)+1)
		if l.search == nil {
			l.begin(ctx, engine.New(plan, l.partRows, exam.visible))
			l.enter(name, 0, share)
		} else {
			l.enter(name, l.to, l.to+share)
			l.search.Rewire(plan, sameNames(l.model, model))
		}
		l.model = model
		l.search.Build(false)
		c := candidate{stage: len(l.stages), model: model, state: l.search.Snapshot()}
		if !l.search.Stopped() {
			c.marks = exam.mark(ctx, l.search.Net, l.opts)
		}
		if c.marks.taken() {
			l.stages = append(l.stages, Stage{Name: name, RMSE: c.marks.rmse(), NLPD: c.marks.nlpd()})
		}
		if best.model == nil || c.beats(best) {
			best = c
		}
		return nil
	}
	for _, stage := range presetStages {
		model, err := Preset(stage.preset, len(l.data))
		if err == nil && (l.search == nil || !l.search.Stopped()) {
			err = run(stage.name, model)
		}
		if err != nil {
			return err
		}
	}
	if !l.search.Stopped() && best.state.Net.Layers[1].Size() > 0 {
		l.search.State, l.model = best.state, best.model
		if err := run("gauss units", withFeatures(best.model)); err != nil {
			return err
		}
	}
	if best.marks.taken() {
		l.stages[best.stage].Chosen = true
	}
	l.search.State, l.model = best.state, best.model
	l.search.Reveal(l.part)
	return nil
}

// beats reports whether a later stage should replace an earlier one. The held-back cells decide where they
// can tell the two apart, in squared error first, and otherwise the cost does.
func (c candidate) beats(earlier candidate) bool {
	if slices.Contains(c.state.Net.Sizes()[1:], 0) && c.state.Net.Layers[0].Plan.VarianceNeurons == earlier.state.Net.Layers[0].Plan.VarianceNeurons &&
		sum(c.state.Net.Sizes()) <= sum(earlier.state.Net.Sizes()) {
		return false // its new layer came to nothing
	}
	if c.marks.taken() && earlier.marks.taken() {
		const tolerated = 1.01
		if c.marks.rmse() > tolerated*earlier.marks.rmse() && evidence(earlier.marks.squares, c.marks.squares) > 2 {
			return false
		}
		if z := evidence(c.marks.losses, earlier.marks.losses); z > 1 || z < -2 {
			return z > 0
		}
	}
	return c.state.Cost < earlier.state.Cost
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
