package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/hnfalab/hnfalab/hnfa"
)

// halfLives lists how long each source, and each variance, remembers.
func halfLives(d *Document, f *hnfa.Fit, s hnfa.Summary) {
	var rows [][]string
	for _, share := range s.Shares {
		if share.HalfLife > 0 || share.VarianceHalfLife > 0 {
			rows = append(rows, []string{fmt.Sprintf("source %d.%d", share.Layer, share.Unit+1), halfLife(share.HalfLife), halfLife(share.VarianceHalfLife)})
		}
	}
	const mostColumns = 24
	for j, life := range s.NoiseHalfLives[:min(len(s.NoiseHalfLives), mostColumns)] {
		if life > 0 {
			rows = append(rows, []string{"noise of " + shortened(f.Columns()[j]), "", halfLife(life)})
		}
	}
	if len(rows) > 0 {
		d.Grid("lrr", []string{"half-life, in rows", "of its value", "of its own variance"}, rows)
	}
}

func halfLife(rows float64) string {
	switch {
	case rows == 0:
		return ""
	case math.IsInf(rows, 1):
		return "no end"
	}
	return fixed(rows, 1)
}

// Backtest sets a fit's forecasts beside those of its rivals: for the portfolio if there is one, and otherwise for the first few columns.
func Backtest(b *hnfa.Backtest) *Document {
	const mostColumns = 6
	d := new(Document).Heading("%s, each forecast %s ahead", Count(len(b.Rows), "row"), Count(b.Steps, "step"))
	first, last := 0, min(len(b.Values.Columns), mostColumns)
	if k := slices.Index(b.Values.Columns, hnfa.PortfolioColumn); k >= 0 {
		first, last = k, k+1
	}
	var rows [][]string
	for j := first; j < last; j++ {
		for k, forecaster := range b.Forecasters {
			if r := b.Record(k, j); r.Count > 0 {
				rows = append(rows, []string{
					shortened(b.Values.Columns[j]), forecaster.Name, strconv.Itoa(r.Count), number(r.RMSE, 3), number(r.Pinball[0], 3), number(r.Pinball[1], 3),
					percent(r.Breaches[0]), percent(r.Breaches[1]), percent(r.Breaches[3] - r.Breaches[1]),
				})
			}
		}
	}
	d.Grid("llrrrrrrr", []string{"column", "forecaster", "values", "RMSE", "loss at 1%", "at 5%", "below 1%", "below 5%", "within 90%"}, rows)
	notes := []string{"The loss is the pinball loss of a quantile; lower is better. Constant is a Gaussian with the mean and sd so far. " +
		"Adaptive regresses on the latest value, and follows its recent squared errors."}
	if left := len(b.Values.Columns) - last + first; left > 0 {
		notes = append(notes, "The table of results has "+Count(left, "more column")+".")
	}
	if b.Seen > 0 {
		notes = append(notes, fmt.Sprintf("The fit was learnt from %s of these too, which flatters it. Fit the earlier rows alone, or add --refit.", Count(b.Seen, "row")))
	}
	return d.List(notes...)
}
