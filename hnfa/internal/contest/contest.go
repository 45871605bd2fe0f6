// Package contest chooses among fits of a table, by how well they predict cells that are held back from them.
package contest

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// An Entrant is a preset in the contest.
type Entrant struct {
	Name  string
	Model *model.Model
	Plan  engine.Architecture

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
		e := &Entrant{Name: info.Name, Model: m}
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
	var field []*Entrant
	for k, e := range entrants {
		if k != first && !s.Stopped() {
			enter(e.Name)
			j.build(e, entrants[:k])
			e.built = !s.Stopped()
		}
		if k == first || e.built && !e.idle {
			field = append(field, e)
		}
	}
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

func byCost(a, b *Entrant) int { return cmp.Compare(a.fit.Cost, b.fit.Cost) }

// champion gives the last of some entrants if it prevails over the champion of the rest, and otherwise that one,
// or nil if the search stops first. Close duels are the long ones, and there is no need of any
// among the rest if the last prevails over them all. That is worth trying if its cost is the lowest.
func (j *Judge) champion(field []*Entrant) *Entrant {
	last, rest := field[len(field)-1], field[:len(field)-1]
	resists := func(simpler *Entrant) bool {
		won, _ := j.duel(last.fit.Net, simpler.fit.Net, func(l Lead) bool { return prevails(*last.fit, *simpler.fit, l) })
		return !won
	}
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

// prevails reports whether a richer fit, which has the given lead, is clearly better than a simpler one. Cells that are
// predicted from the rest of their row say little about how the sources are distributed, so where they cannot tell the two apart, the cost may.
func prevails(richer, simpler search.State, l Lead) bool {
	cells := float64(richer.Net.Rows() * len(richer.Net.Modelled()))
	return l.Clear() || !(Lead{-l.Nats, l.SE}).Clear() && Lead{(simpler.Cost - richer.Cost) / cells, l.SE}.Clear()
}

// build fits an entrant, after the simpler ones. Gauss units are slow to learn, so they run a race in the cost:
// they must get halfway from the lowest without any to the lowest of all. Nothing is built on a fit that has lost them all.
func (j *Judge) build(e *Entrant, simpler []*Entrant) {
	if e.base != nil && bends(e.base.Plan) && !e.base.fit.Net.Curved() {
		e.idle = true
		return
	}
	s, added := j.search, -1
	linear, lowest := math.Inf(1), math.Inf(1)
	for _, o := range simpler {
		if o.fit == nil {
			continue
		}
		if lowest = min(lowest, o.fit.Cost); !bends(o.Plan) {
			linear = min(linear, o.fit.Cost)
		}
	}
	if e.base == nil {
		s.Restart(e.Plan)
	} else {
		origin := e.Model.Namesakes(e.base.Model)
		added = slices.Index(origin, -1)
		s.Resume(*e.base.fit)
		s.Rewire(e.Plan, origin)
	}
	inRace := s.Race((linear + lowest) / 2)
	fit := s.State
	e.fit, e.idle = &fit, !inRace || added > 0 && fit.Net.Layers[added].Size() == 0 || bends(e.Plan) && !fit.Net.Curved()
}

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
