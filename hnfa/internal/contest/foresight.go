package contest

import (
	"context"

	"github.com/hnfalab/hnfalab/hnfa/internal/branch"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// foresight lets a fit settle to the first two thirds of each series, and marks its forecasts of each later row from the rows before.
// It leaves the search as it was, and gives no marks if that stops first.
func foresight(ctx context.Context, s *search.Search, fit *engine.Network) *marks {
	defer s.Return(s.State)
	m, clock := new(marks), fit.Clock()
	var early []bool // by tick
	for _, series := range clock.Series() {
		for t := range series {
			early = append(early, 3*t < 2*len(series))
		}
	}
	data, rows, _ := clock.Pick(fit.Data(), early)
	if s.Review(fit, rows, data); s.Stopped() {
		return m
	}
	start := func(n *engine.Network) bool { return branch.StartAlike(n, s.Net) }
	f, err := engine.Filter(ctx, s.Net.Parameters, fit.Rows(), fit.Data(), engine.FilterOptions{Threads: s.Options().Threads, Start: start})
	if err != nil {
		return m
	}
	for row, cost := range f.Costs {
		if !early[clock.Tick(row)] {
			m.add(clock, row, cost/float64(len(fit.Modelled())))
		}
	}
	return m
}
