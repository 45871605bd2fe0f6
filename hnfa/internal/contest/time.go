package contest

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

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

// TimeCandidate gives the model with time that some rows, which know their order, call for, or nil if they show no memory.
// It also says whether that memory is beyond doubt.
func TimeCandidate(rows int, data []engine.Column) (m *model.Model, evident bool) {
	const worthTrying = 3 // standard errors
	switch memory := explain.Remember(rows, data, engine.ClockOf(data)); {
	case memory.Lasting():
		return model.InTime(len(data), true), true
	case memory.Spreads > worthTrying:
		return model.InTime(len(data), false), memory.Evident()
	}
	return nil, false
}

// TryTime fits a model with time to some rows, and sets it against the search's state, which may be of other rows
// of the same table. It leaves the search at the winner. It gives no trial if the search stops first.
func TryTime(ctx context.Context, s *search.Search, m *model.Model, evident bool, rows int, data []engine.Column, opts search.Options) (*Trial, error) {
	plan, err := m.Architecture(len(data))
	if err != nil {
		return nil, err
	}
	hidden := holdStretches(rows, data, opts.Seed)
	visible, champion := predict.Hide(data, hidden), s.State
	sit := func() []predict.Gap {
		answers := append([]predict.Gap(nil), hidden...)
		if s.Stopped() || predict.Test(ctx, s.Net, answers, opts.Seed, opts.Threads) != nil {
			return nil
		}
		return answers
	}
	s.Review(s.Net.Parameters, rows, visible)
	flat, flatAnswers := s.State, sit()

	s.Return(search.State{Net: engine.New(plan, rows, visible), Cost: math.Inf(1)})
	if sources := &m.Layers[0]; sources.Lags > 0 {
		sources.Lags = s.FindOrder(1)
		if plan, err = m.Architecture(len(data)); err != nil {
			return nil, err
		}
		s.Rewire(plan, m.Namesakes(m))
	}
	s.BuildInTime(false)
	answers := sit()
	if flatAnswers == nil || answers == nil {
		s.Return(champion)
		return nil, nil
	}
	t := &Trial{Timed: errorsOf(answers), Flat: errorsOf(flatAnswers)}
	lead := t.compare(answers, flatAnswers, engine.ClockOf(data))
	// Squared error comes first, since one column that is a function of others can buy any density. Where the cells
	// cannot tell the two apart, an evident memory decides before the cost does: the bound is much looser under time.
	cheaper := s.Cost < flat.Cost
	switch margin := 1.03 + 2/math.Sqrt(float64(len(hidden))); {
	case t.Flat.RMSE > margin*t.Timed.RMSE || t.Timed.RMSE > margin*t.Flat.RMSE && !cheaper:
		t.Won = t.Timed.RMSE < t.Flat.RMSE
	case math.Abs(lead) > 2*t.SE:
		t.Won = lead > 0
	default:
		t.Won = evident || cheaper
	}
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

// compare gives by how many nats a cell the timed model predicts better, and sets the standard error of that. One of n cells
// counts for at most ln n nats. Nearby cells share their errors, so it is runs of rows that are taken to be independent.
func (t *Trial) compare(timed, flat []predict.Gap, clock *engine.Clock) (lead float64) {
	n, run := float64(len(timed)), min(max(clock.Ticks()/50, 2), 40)
	gains, byRun := make([]float64, len(timed)), make([]float64, clock.Ticks()/run+1)
	for k := range gains {
		if gain := timed[k].LogDensity - flat[k].LogDensity; !math.IsNaN(gain) {
			gains[k] = min(max(gain, -math.Log(n)), math.Log(n))
		}
	}
	lead = floats.Sum(gains) / n
	for k, gain := range gains {
		byRun[clock.Tick(timed[k].Row)/run] += gain - lead
	}
	t.SE = floats.Norm(byRun, 2) / n
	return lead
}
