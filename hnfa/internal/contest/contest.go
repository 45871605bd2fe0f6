// Package contest chooses among fits of a table, by how well they predict cells that are held back from them.
package contest

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// An Entrant is a preset in the contest.
type Entrant struct {
	Name  string
	Model *model.Model
	Plan  engine.Architecture

	fixed bool          // it has a given number of sources, to which no gauss unit may add
	base  *Entrant      // the one whose fit it starts from, if any
	fit   *search.State // nil until work on it begins
	built bool          // that work was not cut short
	idle  bool          // its fit has nothing that a simpler entrant's lacks, or was left behind
}

// Entrants lists the presets for a table, the simplest first. If sources is not 0,
// they are those that have linear sources, each with exactly so many.
func Entrants(columns, sources int) ([]*Entrant, error) {
	var all []*Entrant
	for _, info := range model.Presets() {
		m, err := model.Preset(info.Name, columns)
		if err != nil {
			return nil, err
		}
		if sources > 0 && m.FixSources(sources) != nil {
			continue
		}
		e := &Entrant{Name: info.Name, Model: m, fixed: sources > 0}
		if e.Plan, err = m.Architecture(columns); err != nil {
			return nil, err
		}
		if k := slices.IndexFunc(all, func(o *Entrant) bool { return o.Name == model.Extends(e.Name) }); k >= 0 {
			e.base = all[k]
		}
		all = append(all, e)
	}
	return all, nil
}

// A Stage is how an entrant fared. Its errors are NaN if it was not judged.
type Stage struct {
	Name            string
	RMSE, NLPD, SE  float64
	Chosen, Pending bool
}

// Run takes the search's state for the fit of the entrant first, fits the others, and leaves the search at the winner.
// One that comes later in the list must be clearly better than one that comes earlier. If the search stops
// before that is known, the lowest cost decides. It calls enter before the work on each, and before the judging.
func (j *Judge) Run(entrants []*Entrant, first int, enter func(name string)) (winner *Entrant, stages []Stage) {
	s := j.search
	start := s.State
	entrants[first].fit, entrants[first].built = &start, !s.Stopped()
	for _, e := range programme(entrants) {
		if e != entrants[first] && !s.Stopped() {
			enter(e.Name)
			j.build(e, entrants)
			e.built = !s.Stopped()
		}
	}
	field := slices.DeleteFunc(slices.Clone(entrants), func(e *Entrant) bool { return e != entrants[first] && (!e.built || e.idle) })
	if !s.Stopped() {
		enter("judging")
		winner = j.champion(field)
	}
	decided := winner != nil
	if !decided {
		winner = slices.MinFunc(field, byCost)
	}
	for _, e := range entrants {
		stage := j.stage(e, winner)
		stage.Pending = !e.built || !e.idle && !decided
		stages = append(stages, stage)
	}
	s.Resume(*winner.fit)
	return winner, stages
}

// programme is the order in which entrants are built. Of those that add to the simplest, but no gauss units, the richest is first, to set the pace.
func programme(entrants []*Entrant) []*Entrant {
	order := slices.Clone(entrants)
	slices.Reverse(order[1:slices.IndexFunc(order, func(e *Entrant) bool { return bends(e.Plan) || e.swells() })])
	return order
}

// swells reports whether what the entrant adds to its base is noise that follows the sources.
func (e *Entrant) swells() bool {
	return e.base != nil && slices.Contains(e.Model.Layers[0].Variance, model.DataLayer)
}

func byCost(a, b *Entrant) int { return cmp.Compare(a.fit.Cost, b.fit.Cost) }

// champion gives the last of some entrants if it prevails over the champion of the rest, and otherwise that one,
// or nil if the search stops first. Close duels are the long ones, and there is no need of any
// among the rest if the last prevails over them all. That is worth trying if its cost is the lowest.
func (j *Judge) champion(field []*Entrant) *Entrant {
	last, rest := field[len(field)-1], field[:len(field)-1]
	resists := func(simpler *Entrant) bool { return !j.displaces(last.fit, simpler.fit) }
	if len(rest) == 0 || slices.MinFunc(field, byCost) == last && !slices.ContainsFunc(slices.SortedStableFunc(slices.Values(rest), byCost), resists) {
		return last
	}
	best := j.champion(rest)
	if best != nil && !resists(best) {
		return last
	}
	if j.interrupted {
		return nil
	}
	return best
}

// displaces reports whether one fit prevails over another in a duel.
func (j *Judge) displaces(challenger, holder *search.State) bool {
	won, _ := j.duel(challenger.Net, holder.Net, func(l Lead) bool { return prevails(*challenger, *holder, l) })
	return won && !j.marks[challenger.Net].reckless(j.marks[holder.Net])
}

// prevails reports whether a richer fit, which has the given lead, is clearly better than a simpler one. Cells that are
// predicted from the rest of their row say little about how the sources are distributed, so where they cannot tell the two apart, the cost may.
func prevails(richer, simpler search.State, l Lead) bool {
	return l.Clear() || !l.lost() && Lead{(simpler.Cost - richer.Cost) / cellsOf(richer.Net), l.SE}.Clear()
}

// build fits an entrant, in a race with those that have been built. Nothing is built on a fit that has lost all its gauss units.
func (j *Judge) build(e *Entrant, all []*Entrant) {
	if e.base != nil && bends(e.base.Plan) && !e.base.fit.Net.Curved() {
		e.idle = true
		return
	}
	const starts, work = 4, 1e10 // the most, and the multiply-adds that they may take
	s, before, rival := j.search, j.search.Sweeps(), goal(e, all)
	e.fit, e.idle = j.start(e, rival)
	// Gauss units that bend linear sources have many local optima, and no moves between them.
	if e.idle || !bends(e.Plan) || e.base == nil || bends(e.base.Plan) {
		return
	}
	for range min(starts, int(work/e.fit.Net.Work())/max(s.Sweeps()-before, 1)) - 1 {
		fit, idle := j.start(e, rival)
		// Costs are bounds, and are equally slack only for the same units.
		if alike := slices.Equal(fit.Net.Sizes(), e.fit.Net.Sizes()); !idle && (alike && fit.Cost < e.fit.Cost || !alike && j.displaces(fit, e.fit)) {
			e.fit = fit
		}
	}
}

// start makes one fit of an entrant, and says whether it is idle.
func (j *Judge) start(e *Entrant, rival float64) (fit *search.State, idle bool) {
	s, added := j.search, -1
	if e.base == nil {
		s.Restart(e.Plan)
	} else {
		origin := e.Model.Namesakes(e.base.Model)
		added = slices.Index(origin, -1)
		s.Resume(*e.base.fit)
		s.Rewire(e.Plan, origin)
	}
	const promising = 0.01 // nats a cell, of which q keeps only a part
	inRace := (!e.swells() || search.Swelling(s.Net) > promising) && s.Race(rival) && (!e.swells() || search.Swells(s.Net))
	state := s.State
	return &state, !inRace || added > 0 && s.Net.Layers[added].Size() == 0 || bends(e.Plan) && !s.Net.Curved() || e.fixed && explain.StandsIn(s.Net)
}

// near is a difference between two costs, in nats a cell, which is far more than the slack of their bounds differs by.
const near = 0.1

// goal is the cost that an entrant must reach. Gauss units are slow to learn, and must get halfway from the lowest cost
// without any to the lowest of all. Without them, it is enough to come near another entrant that has the same base.
func goal(e *Entrant, all []*Entrant) float64 {
	linear, lowest, sibling := math.Inf(1), math.Inf(1), math.MaxFloat64
	for _, o := range all {
		if o.fit == nil {
			continue
		}
		if lowest = min(lowest, o.fit.Cost); bends(o.Plan) {
			continue
		}
		if linear = min(linear, o.fit.Cost); o.base != nil && o.base == e.base && !o.idle {
			sibling = min(sibling, o.fit.Cost+near*cellsOf(o.fit.Net))
		}
	}
	if bends(e.Plan) {
		return (linear + lowest) / 2
	}
	if e.swells() { // its bound is slack, so the judge decides
		return math.Inf(1)
	}
	return sibling
}

func cellsOf(n *engine.Network) float64 { return float64(n.Rows() * len(n.Modelled())) }

func bends(a engine.Architecture) bool {
	return slices.ContainsFunc(a.Layers, func(l engine.LayerPlan) bool { return l.Kind == engine.Gauss })
}

// stage reports an entrant's errors. Entrants sit different numbers of folds, so
// each one's are the winner's, changed by how the two differ on the cells that they share.
func (j *Judge) stage(e, winner *Entrant) Stage {
	stage := Stage{Name: e.Name, RMSE: math.NaN(), NLPD: math.NaN(), SE: math.NaN(), Chosen: e == winner}
	if e.fit == nil {
		return stage
	}
	own, best := j.marks[e.fit.Net], j.marks[winner.fit.Net]
	if own == nil || best == nil || own.folds == 0 || best.folds == 0 {
		return stage
	}
	l, n := lead(best, own), min(len(own.squares), len(best.squares))
	stage.NLPD, stage.SE = stat.Mean(best.losses, nil)+l.Nats, l.SE
	stage.RMSE = math.Sqrt(stat.Mean(best.squares, nil) * floats.Sum(own.squares[:n]) / floats.Sum(best.squares[:n]))
	return stage
}
