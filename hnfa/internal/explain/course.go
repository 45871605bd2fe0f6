package explain

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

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

// matters is the least correlation with earlier cells, or share of the variance in a season or a trend, that is worth a model in time.
const matters = 0.2

// significant reports whether a correlation of so many pairs of these cells with others is beyond chance at a level, by Student's test.
// But a few rare values line up far more often than Gaussian ones would. Cells that have the entropy H share about H·r² of it, so that must pass a G-test too.
func (c course) significant(r, pairs, level float64) bool {
	if !(pairs > 2 && mathext.RegIncBeta(pairs/2-1, 0.5, max(1-r*r, 0)) < level) {
		return false
	}
	return math.Erfc(math.Sqrt(pairs*c.entropy()*r*r)) < level
}

func (c course) entropy() float64 {
	cells, shares := slices.Concat(c.closed()...), map[float64]float64{}
	for _, cell := range cells {
		shares[cell] += 1 / float64(len(cells))
	}
	return stat.Entropy(slices.Sorted(maps.Values(shares)))
}

// remembers reports whether cells correlate significantly at a lag, at which some series can pair all of its own.
// The bar rises with the lag, so that all the later ones together raise fewer false alarms than the first.
func (c course) remembers(lag int, level float64) bool {
	r, pairs := c.autocorrelation(lag, lag)
	return slices.ContainsFunc(c, func(cells []float64) bool { return len(cells) >= 2*lag }) && math.Abs(r) > matters && c.significant(r, pairs, level/float64(lag*lag))
}

// trends reports whether cells correlate significantly with their ticks. In a short series that shows long before neighbours are seen to agree.
func (c course) trends(level float64) bool {
	var ticks, values []float64
	for _, cells := range c {
		first := len(ticks)
		for t, cell := range cells {
			if !math.IsNaN(cell) {
				ticks, values = append(ticks, float64(t)), append(values, cell)
			}
		}
		centre(ticks[first:])
		centre(values[first:])
	}
	r := floats.Dot(ticks, values) / (floats.Norm(ticks, 2) * floats.Norm(values, 2))
	return r*r > matters && c.significant(r, float64(len(ticks)+1-len(c)), level)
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
