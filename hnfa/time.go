package hnfa

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/contest"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
	"github.com/hnfalab/hnfalab/hnfa/internal/export"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
)

// Timed reports whether the fit's model has each row depend on the earlier ones, through lags or persistence.
func (f *Fit) Timed() bool { return f.net.Timed() }

// ownGrid is that of the fitted table, or nil if there is none.
func (f *Fit) ownGrid() *dataset.Grid {
	if f.table == nil {
		return nil
	}
	grid, _ := f.schema.Grid(f.table, nil) // dates that give no order are no guide to other tables
	return grid
}

// stacked reports whether the fit is in time, and has a table of several series.
func (f *Fit) stacked() bool {
	if !f.Timed() || f.schema.Loading.By == "" {
		return false
	}
	grid := f.ownGrid()
	return grid != nil && grid.Stacked()
}

// followTime gives the learner's data their order in time. The part of a long table that is searched becomes
// a few stretches. A row in time is several times the work, so a table is long sooner, unless an earlier fit has done the search.
func (l *learner) followTime(grid *dataset.Grid) {
	const stretches = 8
	enough := min(max(50_000/len(l.schema.Names), 4000), 20_000)
	if from := l.opts.From; long(l.view.Rows, enough) && (from == nil || !from.Timed()) {
		l.partRows, l.partial = enough, true
	}
	clock := engine.NewClock(l.view.Rows, grid.Series...) // dataset.NoRow is engine.Missing
	if l.data = clock.Stamp(l.data); !l.partial {
		l.part = l.data
		return
	}
	keep, length := make([]bool, clock.Ticks()), l.partRows/stretches
	for k := range stretches {
		for t := range length {
			keep[k*(len(keep)-length)/(stretches-1)+t] = true
		}
	}
	l.part, l.partRows, _ = clock.Pick(l.data, keep)
}

// tryTime lets a model with time challenge the one that has been chosen, if the table has time and its rows show any memory.
// One that the machine could not hold does not.
func (l *learner) tryTime(ctx context.Context) error {
	grid, _ := l.schema.Grid(l.view.Table, nil) // dates that give no order are no time
	if grid == nil || !grid.Known || l.search.Stopped() {
		return nil
	}
	timed := *l
	if timed.followTime(grid); l.start != nil { // the contest is about what the inputs leave
		clock := engine.ClockOf(timed.part)
		if timed.partial {
			if err := timed.setInputsAside(ctx); err != nil {
				return err
			}
		}
		timed.start = timed.start.InTime(ctx, clock)
		timed.part = clock.Stamp(timed.start.Residuals())
	}
	affordable := func(m *model.Model) bool {
		return checkSize((*Model)(m), l.view.Rows, len(timed.part), l.opts.Threads) == nil
	}
	apart := grid.Stacked() && affordable(model.InTime(len(timed.part), true, model.Apart))
	c := contest.NewChallenger(timed.partRows, timed.part, apart, l.model.declared(), l.search.Net)
	if c == nil || !affordable(c.Model) {
		return nil
	}
	if l.opts.Sources > 0 {
		if err := c.FixSources(l.opts.Sources); err != nil {
			return err
		}
	}
	l.enter("time", l.to-0.3, l.to)
	trial, err := c.Try(ctx, l.search, timed.partRows, timed.part)
	if trial == nil {
		l.stages = append(l.stages, Stage{Name: "time, with outages", RMSE: math.NaN(), NLPD: math.NaN(), SE: math.NaN(), Pending: l.search.Stopped()})
		return err
	}
	for k := range l.stages {
		l.stages[k].Chosen = l.stages[k].Chosen && !trial.Won
	}
	flat := Stage{Name: "the best of those, with outages", RMSE: trial.Flat.RMSE, NLPD: trial.Flat.NLPD}
	challenger := Stage{Name: "time, with outages", RMSE: trial.Timed.RMSE, NLPD: trial.Timed.NLPD, SE: trial.SE, Chosen: trial.Won}
	if trial.Won {
		flat.SE, challenger.SE = trial.SE, 0
		l.model, l.data, l.start = (*Model)(c.Model), timed.data, timed.start
		l.part, l.partRows, l.partial = timed.part, timed.partRows, timed.partial
		l.judge = contest.NewJudge(ctx, l.search)
	}
	l.stages = append(l.stages, flat, challenger)
	return nil
}

// Dynamics is the posterior of the weights Φ of a layer's sources on their own values so many rows before,
// with a row for each source now and a column for each then. In a layer that walks, those at lag 1 are on
// the last values, and those at a later lag are on the steps from that row to the next.
type Dynamics struct {
	Layer, Lag int
	Mean, SD   *mat.Dense
}

// Dynamics returns those of every layer that has lags and units.
func (f *Fit) Dynamics() (all []Dynamics) {
	for l, layer := range f.net.Layers {
		for lag := 1; lag <= layer.Plan.Lags && layer.Size() > 0; lag++ {
			d := Dynamics{l + 1, lag, f.net.Dynamics(l, lag), mat.NewDense(layer.Size(), layer.Size(), nil)}
			weights := f.net.PastOf(l, engine.Value).Weights
			d.SD.Apply(func(i, j int, _ float64) float64 { return math.Sqrt(weights[i][j*layer.Plan.Lags+lag-1].Var) }, d.SD)
			all = append(all, d)
		}
	}
	return all
}

// exportTime adds to an export's summary what a fit with time has besides.
func (f *Fit) exportTime(summary export.Object, s Summary) {
	for k, share := range summary["shares"].([]export.Object) {
		share["half_life"], share["variance_half_life"] = s.Shares[k].HalfLife, s.Shares[k].VarianceHalfLife
	}
	for j, life := range s.NoiseHalfLives {
		summary["columns"].([]export.Object)[j]["variance_half_life"] = life
	}
	weights := []export.Object{}
	for _, d := range f.Dynamics() {
		for i := range d.Mean.RawMatrix().Rows {
			for j, mean := range d.Mean.RawRowView(i) {
				weights = append(weights, export.Object{"layer": d.Layer, "lag": d.Lag, "from_unit": j + 1, "to_unit": i + 1, "mean": mean, "sd": d.SD.At(i, j)})
			}
		}
	}
	summary["dynamics"] = weights
}

// exportedMemory gives a sample's draws of Φ, lag by lag, and of the slow parts' φ.
func (f *Fit) exportedMemory() (all []export.Matrix) {
	for _, d := range f.Dynamics() {
		size, _ := d.Mean.Dims()
		all = append(all, export.Matrix{Name: export.Dynamics, From: d.Layer, To: d.Layer, Lag: d.Lag, Mean: d.Mean, Draw: func(k int) *mat.Dense {
			return mat.DenseCopyOf(f.draws[k].Dynamics(d.Layer-1, d.Lag).Slice(0, size, 0, size)) // the draws can have more sources than are shown
		}})
	}
	for l, layer := range f.net.Layers {
		if !layer.Plan.Persistent || layer.Size() == 0 {
			continue
		}
		size, places := layer.Size(), engine.Spaced(layer.Size(), layer.Size())
		if l == engine.Data {
			_, _, places = f.schema.Shown()
			size = len(f.DataUnits())
		}
		persistence := func(p *engine.Parameters) *mat.Dense {
			phi := slices.Repeat([]float64{math.NaN()}, size)
			for i, place := range places {
				phi[place] = p.Persistence(l, i)
			}
			return mat.NewDense(size, 1, phi)
		}
		all = append(all, export.Matrix{Name: export.Persistence, To: l + 1, Mean: persistence(f.net.Parameters), Draw: func(k int) *mat.Dense { return persistence(f.draws[k]) }})
	}
	return all
}

// addHalfLives completes a summary.
func (f *Fit) addHalfLives(s *Summary) {
	const horizon = 5000
	slow := func(l, unit int) float64 {
		if unit < 0 {
			return 0
		}
		return f.net.SlowHalfLife(l, unit, f.Rows())
	}
	lives := make([][]float64, len(f.net.Layers))
	for l := range lives {
		lives[l] = f.net.HalfLives(l, min(f.Rows(), horizon))
	}
	for k := range s.Shares {
		share := &s.Shares[k]
		share.HalfLife, share.VarianceHalfLife = lives[share.Layer-1][share.Unit], slow(share.Layer-1, share.Unit)
	}
	for j := 0; f.net.Layers[engine.Data].Plan.Persistent && j < len(f.schema.Names); j++ {
		s.NoiseHalfLives = append(s.NoiseHalfLives, slow(engine.Data, f.schema.Unit(j)))
	}
}

// Anticipated returns how far from its mean the earlier rows lead one to expect a column in each row, through sources with lags.
// [Fit.Spread] is the spread about that. Without lags it is 0.
func (f *Fit) Anticipated(column int) ([]float64, error) {
	if err := f.checkColumn(column); err != nil {
		return nil, err
	}
	unit := f.schema.Unit(column)
	if unit < 0 || !slices.ContainsFunc(f.model.Layers, func(l Layer) bool { return l.Lags > 0 }) {
		return f.repeated(0), nil
	}
	carried := f.carried()(unit)
	for t := range carried {
		carried[t] *= f.schema.Coding[column].Scale
	}
	return carried, nil
}

// trainingCarried gives what Anticipated does, for the engine's columns. A sample's is averaged over its draws:
// sources that wander are so much larger than their steps that no average of their weights would be near enough.
func (f *Fit) trainingCarried() func(unit int) []float64 {
	if !f.Sampled() {
		return f.covariance().Carried
	}
	mean := mat.NewDense(len(f.net.Modelled()), f.Rows(), nil)
	_ = f.predictor(UseOptions{}).Legs(context.Background(), f.Rows(), f.net.Data(), func(n *engine.Network, share float64) { // only the context can fail it
		covariance := explain.NewCovariance(n)
		for unit := range f.net.Modelled() {
			floats.Scale(1-share, mean.RawRowView(unit))
			floats.AddScaled(mean.RawRowView(unit), share, covariance.Carried(unit))
		}
	})
	return func(unit int) []float64 { return mat.Row(nil, unit, mean) }
}

// scoreInTime gives each row's score given the earlier ones.
func (f *Fit) scoreInTime(ctx context.Context, r reading, opts UseOptions) ([]Score, error) {
	costs, pValues, err := f.predictor(opts).Surprises(ctx, r.rows, r.data, f.schema.Recorder(), f.precedent())
	if err != nil {
		return nil, err
	}
	return f.noticeStuck(r, f.withNovelties(f.scoresOf(r.data, costs[:r.Rows], pValues), r.View)), nil
}
