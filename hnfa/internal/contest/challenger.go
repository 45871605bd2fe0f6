package contest

import (
	"cmp"
	"context"
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// A Challenger is a model with time.
type Challenger struct {
	Model *model.Model // once it has been tried, the candidate that was chosen

	straight *model.Model
	walking  *model.Model // nil unless a column may wander, or series lie apart
	origin   []int        // of the layers in the champion, if Model starts from that one's curves
	memory   explain.Memory
}

// NewChallenger gives the one that some rows, which know their order, call for, or nil if they show no memory.
// If the sources of the best model without time feed gauss units, so may its own. If a column wanders, they may walk,
// as they may if the rows are of several series, whose levels can lie apart.
func NewChallenger(rows int, data []engine.Column, apart bool, champion *model.Model, fit *engine.Network) *Challenger {
	const worthTrying = 3 // standard errors
	memory := explain.Remember(rows, data, engine.ClockOf(data))
	if !memory.Lasting() && memory.Spreads <= worthTrying {
		return nil
	}
	candidate := func(course model.Course) *model.Model { return model.InTime(len(data), memory.Lasting(), course) }
	c := &Challenger{Model: candidate(model.Curved), straight: candidate(model.Straight), memory: memory}
	if memory.Lasting() && apart {
		c.walking = candidate(model.Apart)
	} else if memory.Lasting() && memory.Wandering > 0 {
		c.walking = candidate(model.Walking)
	}
	origin := c.Model.Namesakes(champion)
	origin[len(origin)-1] = -1 // sources of variance that persist need a start of their own
	for l, layer := range c.Model.Layers[:len(c.Model.Layers)-1] {
		if o := origin[l+1]; o < 0 || fit.Layers[o].Size() == 0 || fit.Layers[o].Size() > layer.Units {
			c.Model = c.straight
			return c
		}
	}
	c.origin = origin
	return c
}

// FixSources gives every candidate exactly so many linear sources.
func (c *Challenger) FixSources(count int) (err error) {
	for _, m := range []*model.Model{c.Model, c.straight, c.walking} {
		if m != nil {
			err = cmp.Or(err, m.FixSources(count))
		}
	}
	return err
}

// build chooses a candidate, and fits it to the cells that the search has in view. It leaves that the lags that it has used.
func (c *Challenger) build(ctx context.Context, s *search.Search, mark func(*engine.Network) *marks) error {
	err := c.choose(s, mark)
	if err == nil && c.walking != nil {
		err = c.tryWalking(ctx, s)
	}
	if err != nil {
		return err
	}
	plan, err := c.Model.Architecture(len(s.Net.Data()))
	if err == nil {
		s.Rewire(plan, c.Model.Namesakes(c.Model))
		s.BuildInTime(false)
	}
	return err
}

// choose opens the candidates whose sources return to a level, and leaves the search and the model at the better.
func (c *Challenger) choose(s *search.Search, mark func(*engine.Network) *marks) error {
	if err := c.open(s, c.Model, c.origin); err != nil || c.origin == nil || !c.memory.Lasting() {
		return err
	}
	curved := s.State
	err := c.open(s, c.straight, nil)
	if err == nil && c.yields(s, curved, mark) {
		s.Return(curved)
	} else {
		c.Model = c.straight
	}
	return err
}

// tryWalking sets sources that walk against those. The cost and the held-back cells only judge the ground that the rows
// cover, and series that wander go on to leave it. So forecasts decide, if either's are clearly better.
// If not, the walk needs the lower cost or, if it forecasts better, one that is near for the cells that wander.
func (c *Challenger) tryWalking(ctx context.Context, s *search.Search) error {
	returning := s.State
	if err := c.open(s, c.walking, nil); err != nil {
		return err
	}
	l, allowance := lead(foresight(ctx, s, s.Net), foresight(ctx, s, returning.Net)), 0.0
	if l.Nats > 0 {
		allowance = near * c.memory.Wandering * cellsOf(s.Net)
	}
	if l.Clear() || !l.lost() && paredCost(s, s.State) < paredCost(s, returning)+allowance {
		c.Model = c.walking
	} else {
		s.Return(returning)
	}
	return nil
}

// paredCost is that of a candidate without the sources that do not pay for themselves.
func paredCost(s *search.Search, candidate search.State) float64 {
	defer s.Resume(s.State)
	s.Resume(candidate)
	s.Appraise()
	s.Fork()
	s.Pare(len(s.Net.Layers) - 2) // only the layer of the variances lies above
	return s.Cost
}

// open starts the search on a model, afresh or from the origins of its layers, as far as finding the lags that its sources call for.
func (c *Challenger) open(s *search.Search, m *model.Model, origin []int) error {
	plan, err := m.Architecture(len(s.Net.Data()))
	if err != nil {
		return err
	}
	if origin == nil {
		s.Return(search.State{Net: engine.New(plan, s.Net.Rows(), s.Net.Data()), Cost: math.Inf(1)})
	} else {
		s.Rewire(plan, origin)
	}
	if sources := &m.Layers[len(m.Layers)-2]; sources.Lags > 0 { // only the layer of the variances lies above
		fewest := max(c.memory.Lag, c.memory.Season, 1)
		if sources.Walk { // the lag that its values remember says nothing of its steps
			fewest = max(c.memory.Season, 1)
		}
		sources.Lags = s.FindOrder(len(m.Layers)-1, min(fewest, sources.Lags))
	}
	return nil
}

// yields reports whether the search's state, which has no gauss units, gives way to a curved one. Sources that wander go over little
// ground, and seem to lie on a curve even if they are independent. A forecast that trusts such a curve goes far astray. So with
// the dynamics the curve must still have a far lower cost, or clearly better marks, or be ahead in both.
func (c *Challenger) yields(s *search.Search, curved search.State, mark func(*engine.Network) *marks) bool {
	if !curved.Net.Curved() {
		return false
	}
	if s.Appraise(); s.Cost-curved.Cost > near*cellsOf(s.Net) {
		return true
	}
	if l := lead(mark(curved.Net), mark(s.Net)); l.Clear() || !(l.Nats > 0) {
		return l.Clear()
	}
	return curved.Cost < paredCost(s, s.State) // spare sources would flatter the curve
}
