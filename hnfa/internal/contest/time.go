package contest

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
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

// Try fits the model to some rows, and sets it against the search's state, which may be of other rows
// of the same table. It leaves the search at the winner. It gives no trial if the search stops first.
func (c *Challenger) Try(ctx context.Context, s *search.Search, rows int, data []engine.Column) (*Trial, error) {
	opts := s.Options()
	const draws = 50
	var hidden []predict.Gap
	for rng, k := rand.New(rand.NewPCG(opts.Seed, 5)), 0; hidden == nil && k < draws; k++ { // in a small table a draw can miss every cell
		hidden = holdStretches(rows, data, rng)
	}
	visible, champion := predict.Hide(data, hidden), s.State
	sit := func(n *engine.Network) []predict.Gap {
		answers := slices.Clone(hidden)
		if s.Stopped() || predict.Test(ctx, n, answers, opts.Seed, opts.Threads) != nil {
			return nil
		}
		return answers
	}
	s.Review(s.Net, rows, visible)
	flat, flatAnswers := s.State, sit(s.Net)
	clock := engine.ClockOf(data)
	err := c.build(ctx, s, func(n *engine.Network) *marks { return inRuns(sit(n), clock) })
	answers := sit(s.Net)
	if err != nil || flatAnswers == nil || answers == nil {
		s.Return(champion)
		return nil, err
	}
	l := lead(inRuns(answers, clock), inRuns(flatAnswers, clock))
	t := &Trial{errorsOf(answers), errorsOf(flatAnswers), l.SE, c.wins(l, s.Cost < flat.Cost)}
	if t.Won {
		s.Reveal(data)
	} else {
		s.Return(champion)
	}
	return t, nil
}

// wins reports whether time is to be kept, given its lead on the held-back cells. If that is not clear, it takes two votes of three.
// Cells that the rest of their row determines say nothing of forecasts, which the cost does judge; but that is a much looser bound under time.
func (c *Challenger) wins(l Lead, cheaper bool) bool {
	unbeaten, evident := !l.lost(), c.memory.Evident()
	return l.Clear() || unbeaten && (evident || cheaper) || evident && cheaper
}

// holdStretches chooses cells to hold back, in order of their rows: single ones, stretches of one column, and short stretches of all.
// It spares the first few of each column.
func holdStretches(rows int, data []engine.Column, rng *rand.Rand) []predict.Gap {
	const single, outage, blackout, spared = 0.03, 0.025, 0.005, 5 // shares of the cells, and a number of them
	clock := engine.ClockOf(data)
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

// inRuns gives the marks of some answers.
func inRuns(answers []predict.Gap, clock *engine.Clock) *marks {
	m := new(marks)
	for _, gap := range answers {
		m.add(clock, gap.Row, -gap.LogDensity)
	}
	return m
}

// add takes in a loss in a row of a series. Nearby cells share their errors, so it is runs of rows that count as independent.
func (m *marks) add(clock *engine.Clock, row int, loss float64) {
	run := min(max(clock.Ticks()/50, 2), 40)
	m.rows, m.losses = append(m.rows, clock.Tick(row)/run), append(m.losses, loss)
}
