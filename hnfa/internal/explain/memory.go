package explain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
)

// Memory is the strongest evidence, among some columns, that a row resembles the ones before it.
type Memory struct {
	// Lag is the least distance at which the cells of some column correlate beyond chance and enough to matter, or 0.
	// A season of four rows, say, has none between neighbours.
	Lag int
	// Spreads is the correlation of the sizes of cells with those of the ten before them, in standard errors.
	Spreads float64
	// Wandering is the share of the columns that wander; see [Wanders].
	Wandering float64
}

// Lasting reports whether values persist.
func (m Memory) Lasting() bool { return m.Lag > 0 }

// Evident reports whether there can be no doubt that rows resemble their neighbours.
func (m Memory) Evident() bool { return m.Lasting() || m.Spreads > 5 }

// Remember measures the memory of columns. It clips their cells, so that no outlier or single burst decides.
func Remember(rows int, data []engine.Column, clock *engine.Clock) Memory {
	const clip, beyondChance, matters, reach = 3, 4, 0.2, 10
	var m Memory
	for _, column := range data {
		if Wanders(rows, column, clock) {
			m.Wandering += 1 / float64(len(data))
		}
		x := cells(rows, column)
		standardise(x, clip)
		for lag := 1; lag <= model.MaxLags && (m.Lag == 0 || lag < m.Lag); lag++ {
			// The bar rises with the lag, so that all the later ones together raise fewer false alarms than the first.
			if r, z := autocorrelation(x, clock, lag, lag); math.Abs(r) > matters && z*z > beyondChance*beyondChance+4*math.Log(float64(lag)) {
				m.Lag = lag
			}
		}
		for t := range x {
			x[t] = math.Abs(x[t])
		}
		standardise(x, clip)
		if _, z := autocorrelation(x, clock, 1, reach); z > m.Spreads {
			m.Spreads = z
		}
	}
	return m
}

// Wanders reports whether a column's cells cannot be told from a random walk. If, over n rows, the correlation falls by the share f for each further row
// between two cells, n·f is below the critical value for 94% of simulated walks of any length. Noise lowers all the correlations alike, and so leaves f as
// it is. A short column always passes that, so f must also be small.
func Wanders(rows int, column engine.Column, clock *engine.Clock) bool {
	const critical, most, beyondChance = 13, 0.1, 4
	x := cells(rows, column)
	standardise(x, math.Inf(1))
	r, z := autocorrelation(x, clock, 1, 1)
	if !(z > beyondChance) {
		return false
	}
	pairs := (z / r) * (z / r)
	reach := min(max(int(pairs)/30, 2), 50) // a memory far shorter than this gives an n·f of 60
	further, _ := autocorrelation(x, clock, 2, reach)
	fall := (1 - further/r) / (float64(reach) / 2)
	return fall < most && pairs*fall < critical
}

// cells gives the values of a column, with NaN at gaps.
func cells(rows int, column engine.Column) []float64 {
	x := make([]float64, rows)
	for t := range x {
		if x[t] = math.NaN(); column.Seen(t) {
			x[t] = column.Cell(t).Value
		}
	}
	return x
}

// standardise clips x at so many mean absolute deviations from its median, and centres it. NaN stays.
func standardise(x []float64, clip float64) {
	seen := slices.DeleteFunc(slices.Clone(x), math.IsNaN)
	if len(seen) == 0 {
		return
	}
	slices.Sort(seen)
	median, spread, mean := seen[len(seen)/2], 0.0, 0.0
	for _, v := range seen {
		spread += math.Abs(v-median) / float64(len(seen))
	}
	clipped := func(v float64) float64 { return min(max(v-median, -clip*spread), clip*spread) }
	for _, v := range seen {
		mean += clipped(v) / float64(len(seen))
	}
	for t, v := range x {
		x[t] = clipped(v) - mean
	}
}

// autocorrelation gives the correlation of centred cells that are from nearest to reach ticks apart, and that in standard errors.
func autocorrelation(x []float64, clock *engine.Clock, nearest, reach int) (r, z float64) {
	var products, squares, pairs float64
	for t, now := range x {
		for lag := nearest; lag <= reach && !math.IsNaN(now); lag++ {
			if earlier := clock.Before(t, lag); earlier != engine.Missing && earlier < len(x) && !math.IsNaN(x[earlier]) {
				products, squares, pairs = products+now*x[earlier], squares+(now*now+x[earlier]*x[earlier])/2, pairs+1
			}
		}
	}
	if !(squares > 0) {
		return 0, 0
	}
	return products / squares, products / squares * math.Sqrt(pairs)
}

// Carried gives what the earlier rows contribute to a column's mean in each row, through sources with lags.
// It counts from the mean over the rows, since sources that wander can lie far from 0 while a bias makes up for it.
func (c *Covariance) Carried(column int) []float64 {
	carried := make([]float64, c.net.Rows())
	for _, source := range c.innovations {
		mean := stat.Mean(source.values, nil)
		for t, x := range source.carried {
			carried[t] += source.loadings[column] * (x - mean)
		}
	}
	return carried
}
