package hnfa

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/contest"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
	"github.com/hnfalab/hnfalab/hnfa/internal/regress"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// ErrNotFinite says that a fit ended because its cost stopped being a finite number.
var ErrNotFinite = search.ErrNotFinite

// defaultMaxSweeps is the budget of a fit whose options give none.
const defaultMaxSweeps = 20000

// Options are the settings of a fit. The zero value is ready to use.
type Options struct {
	// Seed fixes the result, to the bit on one kind of processor, whatever the number of threads.
	Seed uint64
	// Threads is the most threads to use; 0 means all cores.
	Threads int
	// MaxSweeps is the budget, counting the sweeps of moves that are undone; 0 means 20000.
	MaxSweeps int
	// Sources, if not 0, is the exact number of linear sources that feed the data.
	Sources int
	// From is a fit to continue. The model must have its layers, and may add further ones.
	// A layer that had reached its upper bound, and is given a higher one, starts afresh.
	From *Fit
	// Observer, if not nil, is called after every sweep, on the goroutine that is fitting.
	Observer func(Progress)
}

// Progress is the state of a fit, a sampler or a use of a fit that is running.
type Progress struct {
	Stage    string
	Fraction float64 // an estimate of how much is done, from 0 to 1
	Sweep    int
	Cost     float64 // of the best state so far; NaN when there is none, as in sampling
	Units    []int   // of each layer, the data first
}

// Fit learns the posterior of the model given data, whose NaNs are gaps. The layers' sizes are upper
// bounds: it builds them in stages, and keeps the units that lower the cost. A [dataset.Table] keeps its names and labels.
//
// If ctx ends, or the cost stops being finite, Fit returns the best state so far together with the error.
func (m *Model) Fit(ctx context.Context, data mat.Matrix, opts Options) (*Fit, error) {
	if err := m.fittable(); err != nil {
		return nil, err
	}
	m = m.clone()
	if opts.Sources > 0 {
		if err := m.declared().FixSources(opts.Sources); err != nil {
			return nil, err
		}
	}
	l, err := newLearner(data, m, opts)
	if err != nil {
		return nil, err
	}
	plan, err := l.plan(l.model)
	if err != nil {
		return nil, err
	}
	if plan.Timed() {
		grid, err := l.schema.Grid(l.view.Table, nil)
		if err != nil {
			return nil, err
		}
		l.followTime(grid)
	}
	if opts.From == nil {
		l.begin(ctx, l.fresh(ctx, plan))
	} else if err := l.resume(ctx, plan); err != nil {
		return nil, err
	}
	l.enter("learning", 0, 0.9)
	l.search.BuildInTime(opts.From != nil)
	if opts.From != nil && !bytes.Equal(opts.From.report.Cells, l.digest) {
		l.search.AddSources()
	}
	return l.finish(ctx)
}

// A learner is a fit in the making.
type learner struct {
	opts   Options
	began  time.Time
	model  *Model
	schema coding.Schema
	view   coding.View
	digest []byte // of its cells
	data   []engine.Column

	// The structure of a long table is searched for on a part of its rows.
	part     []engine.Column
	partRows int
	partial  bool

	search *search.Search
	judge  *contest.Judge
	stages []Stage
	start  *regress.Start // nil without inputs

	stage      string
	from, to   float64 // the stage's range of Progress.Fraction
	firstSweep int
	sweep      int
}

func newLearner(data mat.Matrix, m *Model, opts Options) (*learner, error) {
	if opts.Threads < 0 || opts.MaxSweeps < 0 || opts.Sources < 0 {
		return nil, errors.New("the numbers of threads, sweeps and sources cannot be negative")
	}
	opts.Threads, opts.MaxSweeps = parallel.Threads(opts.Threads), cmp.Or(opts.MaxSweeps, defaultMaxSweeps)
	l := &learner{opts: opts, began: time.Now(), model: m}
	table, err := coding.AsTable(data)
	if err != nil {
		return nil, err
	}
	rows, columns := table.Dims()
	if err := checkSize(m, rows, columns, opts.Threads); err != nil {
		return nil, err
	}
	if opts.From != nil {
		l.schema = opts.From.schema
		l.view, err = l.schema.Conform(data)
	} else {
		l.schema, l.view, err = coding.Learn(table, m.scaled(), m.declared().Timed())
	}
	if err != nil {
		return nil, err
	}
	if err := l.admitInputs(table.Options.Inputs); err != nil {
		return nil, err
	}
	if l.data, err = l.schema.Encode(l.view); err != nil {
		return nil, err
	}
	if most := min(len(l.schema.Varying()), model.MaxUnits); opts.Sources > most {
		return nil, fmt.Errorf("%d sources are too many: this table can have at most %d", opts.Sources, most)
	}
	declared, err := m.architecture(columns)
	if err != nil {
		return nil, err
	}
	l.digest, l.part, l.partRows = l.schema.Digest(l.view), l.data, rows
	if picked := partOf(rows, searchRows(declared, columns), opts.Seed); picked != nil {
		l.part, l.partRows, l.partial = engine.PickRows(l.data, picked), len(picked), true
	}
	return l, nil
}

// partOf picks the rows of a long table that are searched and judged on. For any other table it gives nil.
func partOf(rows, enough int, seed uint64) []int {
	if !long(rows, enough) {
		return nil
	}
	picked := rand.New(rand.NewPCG(seed, 1)).Perm(rows)[:enough]
	slices.Sort(picked)
	return picked
}

func long(rows, enough int) bool { return rows > enough*3/2 }

// searchRows is the number of rows that is enough to find a structure on.
func searchRows(plan engine.Architecture, columns int) int {
	return min(max(300_000/columns, 5000, search.RowsToStart(plan)), 20000)
}

func checkSize(m *Model, rows, columns, threads int) error {
	if columns > maxColumns {
		return fmt.Errorf("%d columns exceed the limit of %d", columns, maxColumns)
	}
	plan, err := m.architecture(columns)
	if err != nil {
		return err
	}
	const (
		cellCopies  = 4 // the caller's table, the fit's, and the coded values and bins
		stateCopies = 8 // on the rows that are searched: the best, a trial, their predecessors and the rivals
	)
	state, runner := engine.Footprint(plan, rows, threads)
	searched := min(1, 1.5*float64(searchRows(plan, columns))/float64(rows))
	return checkMemory(fmt.Sprintf("fitting %d rows of %d columns", rows, columns),
		8*cellCopies*float64(rows)*float64(columns)+state*max(1, stateCopies*searched)+runner, "use fewer rows, columns or units")
}

// costOffset turns the cost of some coded cells into one in the table's units.
func (l *learner) costOffset(data []engine.Column, rows int) float64 {
	offsets, _ := l.schema.LogScales(data, rows)
	return floats.Sum(offsets)
}

// plan gives the architecture of a model of the table.
func (l *learner) plan(m *Model) (engine.Architecture, error) {
	plan, err := m.architecture(len(l.schema.Varying()), l.schema.Spans()...)
	if err != nil {
		return plan, err
	}
	const widest = 230 // the logarithm of 1e100
	for _, t := range engine.New(plan, 0, nil).Trees() {
		if math.Abs(t.Prior.LogWidth) > widest {
			return plan, fmt.Errorf("a prior of %v has the scaled width 1e%.0f; a fit needs one between 1e-100 and 1e100", t.Prior.Role, t.Prior.LogWidth/math.Ln10)
		}
	}
	return plan, nil
}

func (l *learner) searchOptions() search.Options {
	opts := search.Options{Seed: l.opts.Seed, Threads: l.opts.Threads, MaxSweeps: l.opts.MaxSweeps, Offset: l.costOffset, PlainNoise: model.DefaultNoise(), Grains: l.schema.Grains()}
	if l.opts.Observer != nil {
		opts.Observer = l.observe
	}
	return opts
}

func (l *learner) begin(ctx context.Context, net *engine.Network) {
	l.search = search.New(ctx, net, l.searchOptions())
	l.judge = contest.NewJudge(ctx, l.search)
}

// enter names the stage that the coming sweeps belong to.
func (l *learner) enter(stage string, from, to float64) {
	l.stage, l.from, l.to, l.firstSweep = stage, from, to, l.sweep
}

func (l *learner) observe(sweep int, cost float64, best *engine.Network) {
	l.sweep = sweep
	// A stage ends when it has converged, so the bar can only creep towards that.
	done := float64(sweep - l.firstSweep)
	p := Progress{Stage: l.stage, Fraction: l.from + (l.to-l.from)*done/(done+1000*(l.to-l.from)), Sweep: sweep, Cost: cost, Units: sizes(best)}
	p.Units[0] = len(l.schema.Names)
	if math.IsInf(p.Cost, 0) {
		p.Cost = math.NaN()
	}
	l.opts.Observer(p)
}

// finish converges on all the cells, and describes the result.
func (l *learner) finish(ctx context.Context) (*Fit, error) {
	s := l.search
	l.enter("converging", 0.9, 1)
	count := l.judge.CountSources()
	adjusted, err := l.adjust()
	if err != nil {
		return nil, err
	}
	if err := l.takeInputsBack(ctx); err != nil {
		return nil, err
	}
	s.Polish()
	if l.partial {
		s.Extend(l.view.Rows, l.data)
	}
	if !s.Appraise() {
		return nil, fmt.Errorf("%w at the first sweep: the priors may be far from the scale of the data", ErrNotFinite)
	}
	evidence := countRemark(count, s.Recount())
	s.Recentre()
	parted := s.PartStrangers()
	if parted != nil { // that was for other numbers
		evidence = nil
	}
	if !s.Stopped() {
		for _, layer := range explain.Simplify(s.Net, l.opts.Threads) {
			s.Mark(turnEvent, layer)
		}
	}
	explain.Canonicalise(s.Net)
	f := Fit{model: l.model, schema: l.schema.WithRepeats(s.Net.Data(), l.view.Rows), table: l.view.Table, net: s.Net, rowCosts: engine.RowCosts(s.Net, l.opts.Threads)}
	f.report.Cells = l.digest
	f.report.History = History{Sweeps: s.Path.Sweeps, Costs: s.Path.Costs}
	for _, e := range s.Path.Events {
		f.report.History.Events = append(f.report.History.Events, Event{e.Sweep, e.Kind, e.Layer + 1, e.Units})
	}
	err = s.Err()
	f.report.Summary = Summary{
		Cost: s.TableCost(), Sweeps: s.Sweeps(), Stages: l.stages,
		Converged: !s.Stopped(), Interrupted: err != nil && !errors.Is(err, ErrNotFinite),
	}
	if from := l.opts.From; s.Stopped() && from != nil && f.fallsShortOf(from) {
		f.net, f.rowCosts, f.report.Summary.Cost = from.net, from.rowCosts, from.Cost()
	}
	account := f.account()
	f.report.Summary.Diagnosis = slices.Concat(f.diagnose(err, evidence, account), adjusted, f.strangerRemarks(parted), startRemarks(l.start))
	f.report.Summary.Seconds = time.Since(l.began).Seconds()
	return f.ready(), err
}
