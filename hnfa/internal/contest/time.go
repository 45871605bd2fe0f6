package contest

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// A Trial is how a model with time fared against the best without, on the same held-back cells and stretches.
type Trial struct {
	Timed, Flat Errors
	SE          float64 // of the difference in NLPD
	Won         bool
}

// Errors are the root mean squared error and the mean negative log predictive density.
type Errors struct{ RMSE, NLPD float64 }

// A Challenger is a model with time.
type Challenger struct {
	Model *model.Model

	origin  []int // of its layers in the champion, if it starts from that one's curves
	evident bool  // the rows' memory is beyond doubt
}

// NewChallenger gives the one that some rows, which know their order, call for, or nil if they show no memory.
// If the sources of the best model without time feed gauss units, so do its own.
func NewChallenger(rows int, data []engine.Column, champion *model.Model, fit *engine.Network) *Challenger {
	const worthTrying = 3 // standard errors
	memory := explain.Remember(rows, data, engine.ClockOf(data))
	if !memory.Lasting() && memory.Spreads <= worthTrying {
		return nil
	}
	c := &Challenger{Model: model.InTime(len(data), memory.Lasting(), true), evident: memory.Evident()}
	origin := c.Model.Namesakes(champion)
	origin[len(origin)-1] = -1 // sources of variance that persist need a start of their own
	for l, layer := range c.Model.Layers[:len(c.Model.Layers)-1] {
		if o := origin[l+1]; o < 0 || fit.Layers[o].Size() == 0 || fit.Layers[o].Size() > layer.Units {
			c.Model = model.InTime(len(data), memory.Lasting(), false)
			return c
		}
	}
	c.origin = origin
	return c
}

// build fits the model to the cells that the search has in view. It leaves the model the lags that it has used.
func (c *Challenger) build(s *search.Search, rows int, data []engine.Column) error {
	plan, err := c.Model.Architecture(len(data))
	if err != nil {
		return err
	}
	if c.origin == nil {
		s.Return(search.State{Net: engine.New(plan, rows, data), Cost: math.Inf(1)})
	} else {
		s.Rewire(plan, c.origin)
	}
	if l := len(c.Model.Layers) - 1; plan.Layers[l].Lags > 0 { // the last is that of the variances
		c.Model.Layers[l-1].Lags = s.FindOrder(l)
		if plan, err = c.Model.Architecture(len(data)); err != nil {
			return err
		}
		s.Rewire(plan, c.Model.Namesakes(c.Model))
	}
	s.BuildInTime(false)
	return nil
}

// Try fits the model to some rows, and sets it against the search's state, which may be of other rows
// of the same table. It leaves the search at the winner. It gives no trial if the search stops first.
func (c *Challenger) Try(ctx context.Context, s *search.Search, rows int, data []engine.Column) (*Trial, error) {
	opts := s.Options()
	hidden := holdStretches(rows, data, opts.Seed)
	visible, champion := predict.Hide(data, hidden), s.State
	sit := func() []predict.Gap {
		answers := slices.Clone(hidden)
		if s.Stopped() || predict.Test(ctx, s.Net, answers, opts.Seed, opts.Threads) != nil {
			return nil
		}
		return answers
	}
	s.Review(s.Net.Parameters, rows, visible)
	flat, flatAnswers := s.State, sit()
	err := c.build(s, rows, visible)
	answers := sit()
	if err != nil || flatAnswers == nil || answers == nil {
		s.Return(champion)
		return nil, err
	}
	clock := engine.ClockOf(data)
	l := lead(inRuns(answers, clock), inRuns(flatAnswers, clock))
	// Where the cells cannot tell the two apart, an evident memory decides before the cost does: the bound is much looser under time.
	t := &Trial{errorsOf(answers), errorsOf(flatAnswers), l.SE, l.Clear() || !(Lead{-l.Nats, l.SE}).Clear() && (c.evident || s.Cost < flat.Cost)}
	if t.Won {
		s.Reveal(data)
	} else {
		s.Return(champion)
	}
	return t, nil
}

// holdStretches chooses cells to hold back, in order of their rows: single ones, stretches of one column, and short stretches of all.
// It spares the first few of each column.
func holdStretches(rows int, data []engine.Column, seed uint64) []predict.Gap {
	const single, outage, blackout, spared = 0.03, 0.025, 0.005, 5 // shares of the cells, and a number of them
	rng, clock := rand.New(rand.NewPCG(seed, 5)), engine.ClockOf(data)
	stretches := func(share float64, longest int) []bool {
		hidden := make([]bool, clock.Ticks()+longest)
		for t := range clock.Ticks() {
			if rng.Float64() < 2*share/float64(longest+1) {
				for k := range 1 + rng.IntN(longest) {
					hidden[t+k] = true
				}
			}
		}
		return hidden
	}
	all, own, seen := stretches(blackout, 6), make([][]bool, len(data)), make([]int, len(data))
	for i := range own {
		own[i] = stretches(outage, min(max(rows/50, 2), 40))
	}
	var gaps []predict.Gap
	for t := range rows {
		for i, column := range data {
			if !column.Seen(t) {
				continue
			}
			if seen[i]++; seen[i] > spared && (rng.Float64() < single || all[clock.Tick(t)] || own[i][clock.Tick(t)]) {
				gaps = append(gaps, predict.Gap{Row: t, Column: i, Truth: column.Cell(t)})
			}
		}
	}
	return gaps
}

// errorsOf leaves windows out of the squared error: they have no one value, and nothing fixes the scale of a yes or no.
func errorsOf(answers []predict.Gap) (e Errors) {
	values := 0.0
	for _, gap := range answers {
		if e.NLPD -= gap.LogDensity / float64(len(answers)); !gap.Truth.Windowed() {
			e.RMSE, values = math.Hypot(e.RMSE, gap.Mean-gap.Truth.Value), values+1
		}
	}
	e.RMSE /= math.Sqrt(values)
	return e
}

// inRuns gives the marks of some answers. Nearby cells share their errors, so it is runs of rows that count as independent.
func inRuns(answers []predict.Gap, clock *engine.Clock) *marks {
	m, run := new(marks), min(max(clock.Ticks()/50, 2), 40)
	for _, gap := range answers {
		m.rows, m.losses = append(m.rows, clock.Tick(gap.Row)/run), append(m.losses, -gap.LogDensity)
	}
	return m
}
