package explain

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A course is a column's centred cells by series and tick, with NaN at gaps.
type course [][]float64

// along lays out the cells of the first rows in the series of a clock.
func along(x []float64, series [][]int) course {
	c := make(course, len(series))
	for k, rows := range series {
		for _, row := range rows {
			if row == engine.Missing || row >= len(x) {
				c[k] = append(c[k], math.NaN())
			} else {
				c[k] = append(c[k], x[row])
			}
		}
	}
	return c
}

// closed gives a copy without the gaps, in which a quarterly column among monthly ones has neighbours.
func (c course) closed() (closed course) {
	for _, cells := range c {
		closed = append(closed, slices.DeleteFunc(slices.Clone(cells), math.IsNaN))
	}
	return closed
}

// matters is the least correlation with earlier cells, or share of the variance in a season, that is worth a model in time.
const matters = 0.2

// remembers reports whether cells correlate at a lag, by enough to matter and by the likelihood ratio.
// The bar rises with the lag, so that all the later ones together raise fewer false alarms than the first.
func (c course) remembers(lag int) bool {
	const beyondChance, fewestPairs = 4, 12
	r, pairs := c.autocorrelation(lag, lag)
	return math.Abs(r) > matters && pairs >= fewestPairs && -pairs*math.Log1p(-min(r*r, 1)) > beyondChance*beyondChance+4*math.Log(float64(lag))
}

// autocorrelation gives the correlation of cells that are from nearest to reach ticks apart, and the number of their pairs.
func (c course) autocorrelation(nearest, reach int) (r, pairs float64) {
	var products, squares float64
	for _, cells := range c {
		for t, now := range cells {
			for lag := nearest; lag <= min(reach, t); lag++ {
				if earlier := cells[t-lag]; !math.IsNaN(now + earlier) {
					products, squares, pairs = products+now*earlier, squares+(now*now+earlier*earlier)/2, pairs+1
				}
			}
		}
	}
	if !(squares > 0) {
		return 0, 0
	}
	return products / squares, pairs
}
