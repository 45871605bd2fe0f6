package contest

import (
	"cmp"
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// A Challenger is a model with time.
type Challenger struct {
	Model *model.Model

	straight *model.Model // the same without gauss units
	origin   []int        // of its layers in the champion, if it starts from that one's curves
	memory   explain.Memory
}

// NewChallenger gives the one that some rows, which know their order, call for, or nil if they show no memory.
// If the sources of the best model without time feed gauss units, so do its own.
func NewChallenger(rows int, data []engine.Column, champion *model.Model, fit *engine.Network) *Challenger {
	const worthTrying = 3 // standard errors
	memory := explain.Remember(rows, data, engine.ClockOf(data))
	if !memory.Lasting() && memory.Spreads <= worthTrying {
		return nil
	}
	c := &Challenger{Model: model.InTime(len(data), memory.Lasting(), true), memory: memory}
	c.straight = model.InTime(len(data), memory.Lasting(), false)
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

// FixSources gives the model exactly so many linear sources.
func (c *Challenger) FixSources(count int) error {
	return cmp.Or(c.Model.FixSources(count), c.straight.FixSources(count))
}

// build fits the model to the cells that the search has in view. It leaves the model the lags that it has used, and the gauss units.
func (c *Challenger) build(s *search.Search, mark func(*engine.Network) *marks) error {
	if err := c.open(s); err != nil {
		return err
	}
	if c.origin != nil && c.sources().Lags > 0 {
		curved, straight := s.State, &Challenger{Model: c.straight, memory: c.memory}
		if err := straight.open(s); err != nil {
			return err
		}
		if straight.yields(s, curved, mark) {
			s.Return(curved)
		} else {
			c.Model = c.straight
		}
	}
	plan, err := c.plan(s)
	if err == nil {
		s.Rewire(plan, c.Model.Namesakes(c.Model))
		s.BuildInTime(false)
	}
	return err
}

// open starts the search on the model, as far as finding the lags that its sources call for.
func (c *Challenger) open(s *search.Search) error {
	plan, err := c.plan(s)
	if err != nil {
		return err
	}
	if c.origin == nil {
		s.Return(search.State{Net: engine.New(plan, s.Net.Rows(), s.Net.Data()), Cost: math.Inf(1)})
	} else {
		s.Rewire(plan, c.origin)
	}
	if sources := c.sources(); sources.Lags > 0 {
		sources.Lags = s.FindOrder(len(c.Model.Layers)-1, min(c.memory.Lag, sources.Lags))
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
	defer s.Resume(s.State)
	s.Fork()
	s.Pare(len(c.Model.Layers) - 1) // spare sources would flatter the curve
	return curved.Cost < s.Cost
}

func (c *Challenger) plan(s *search.Search) (engine.Architecture, error) {
	return c.Model.Architecture(len(s.Net.Data()))
}

// sources is the layer of the data's linear sources, which only that of the variances lies above.
func (c *Challenger) sources() *model.Layer { return &c.Model.Layers[len(c.Model.Layers)-2] }
