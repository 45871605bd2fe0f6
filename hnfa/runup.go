package hnfa

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// chooseRunUp gives the number of empty steps to put before each series. Its first rows are independent in the model, so a gap among several
// knows nothing of its neighbours. After a run-up the dynamics tie them. But that loses a start which all series share, so the fitted ones decide.
func (f *Fit) chooseRunUp() (best int) {
	const mostSeries, turns = 64, 4
	lags := f.net.MostLags()
	if lags < 2 || f.table == nil {
		return 0
	}
	fitted, least := f.net.Clock().Series(), math.Inf(1)
	for _, runUp := range []int{0, turns * lags} {
		var rows []int
		var series [][]int
		for _, k := range engine.Spaced(len(fitted), mostSeries) {
			steps := slices.Repeat([]int{engine.Missing}, runUp)
			for _, row := range fitted[k][:min(2*lags, len(fitted[k]))] {
				if row != engine.Missing {
					row, rows = len(rows), append(rows, row)
				}
				steps = append(steps, row)
			}
			series = append(series, steps)
		}
		data := engine.NewClock(len(rows), series...).Stamp(engine.PickRows(f.net.Data(), rows))
		if cost := f.predictor(UseOptions{}).FilteredCost(len(rows), data); cost < least {
			best, least = runUp, cost
		}
	}
	return best
}
