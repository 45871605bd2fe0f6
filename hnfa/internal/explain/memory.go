package explain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
)

// Memory is the strongest evidence, among some columns, that a row resembles the ones before it.
type Memory struct {
	// Lag is the least distance at which the cells of some column correlate beyond chance and enough to matter, or else at which
	// one column leads another, or 0. A season of four rows, say, has none between neighbours. A trend counts as 1, and
	// a column's successive cells as neighbours, whatever gaps lie between.
	Lag int
	// Season is what [Season] gives.
	Season int
	// Spreads is the correlation of the sizes of cells with those of the ten before them, in standard errors.
	Spreads float64
	// Wandering is the share of the columns that wander, with or without the season, which can hide that; see [Wanders].
	Wandering float64
}

// Lasting reports whether values persist.
func (m Memory) Lasting() bool { return m.Lag > 0 || m.Season > 0 }

// Evident reports whether there can be no doubt that rows resemble their neighbours.
func (m Memory) Evident() bool { return m.Lasting() || m.Spreads > 5 }

// falseAlarms is the share of the tables without memory in which one test finds some. All the tests together do in about one of 100.
const falseAlarms = 0.002

// Remember measures the memory of columns. It clips their cells, so that no outlier or single burst decides.
func Remember(rows int, data []engine.Column, clock *engine.Clock) Memory {
	const reach = 10
	m := Memory{Season: Season(rows, data, clock)}
	series, level := clock.Series(), falseAlarms/float64(len(data))
	for _, column := range data {
		x := cells(rows, column)
		if Wanders(x, clock) || m.Season > 0 && Wanders(withoutSeason(x, series, m.Season), clock) {
			m.Wandering += 1 / float64(len(data))
		}
		standardise(x)
		values := along(x, series)
		for lag := 1; lag <= model.MaxLags && (m.Lag == 0 || lag < m.Lag); lag++ {
			if values.remembers(lag, level) {
				m.Lag = lag
			}
		}
		if values.closed().remembers(1, level) || values.trends(level) {
			m.Lag = 1
		}
		for t := range x {
			x[t] = math.Abs(x[t])
		}
		standardise(x)
		r, pairs := along(x, series).autocorrelation(1, reach)
		m.Spreads = max(m.Spreads, r*math.Sqrt(pairs))
	}
	if m.Lag == 0 && len(data) > 1 {
		m.Lag = lead(rows, data, series)
	}
	return m
}

// Wanders reports whether a column's cells, with NaN at gaps, cannot be told from a random walk in each series. If, over n cells, the
// correlation falls by the share f for each further cell between two, n·f is below 13 for 94% of simulated walks of any length. Over more and more series,
// each measured from its own mean, it tends to 3. Noise lowers all the correlations alike, and so leaves f as it is. A short column always passes that,
// so f must also be small, or the cells have a trend. That is not asked of a long one, in which slow swings would pass for one.
func Wanders(x []float64, clock *engine.Clock) bool {
	const limit, margin, most, beyondChance = 3, 10, 0.1, 4
	values := along(x, clock.Series()).closed()
	var squares, norm, length float64 // each series counts by its sum of squares
	for _, cells := range values {
		centre(cells)
		own := floats.Dot(cells, cells)
		squares, norm, length = squares+own, math.Hypot(norm, own), length+own*float64(len(cells)-1)
	}
	length /= squares
	bar := limit + margin*norm/squares
	if length*most < bar && along(x, clock.Series()).trends(falseAlarms) {
		return true
	}
	r, pairs := values.autocorrelation(1, 1)
	if !(r*math.Sqrt(pairs) > beyondChance) {
		return false
	}
	reach := min(max(int(length)/30, 2), 50) // a memory far shorter than this gives an n·f of 60
	further, _ := values.autocorrelation(2, reach)
	fall := (1 - further/r) / (float64(reach) / 2)
	return fall < most && length*fall < bar
}

// Between gives the share of the variance of some cells, with NaN at gaps, that lies between the means of their series.
func Between(x []float64, clock *engine.Clock) float64 {
	values := along(x, clock.Series()).closed()
	all, within := slices.Concat(values...), 0.0
	for _, cells := range values {
		centre(cells)
		within += floats.Dot(cells, cells)
	}
	centre(all)
	return 1 - within/floats.Dot(all, all)
}

// centre takes the mean out of x. Values that are all the same become exactly 0.
func centre(x []float64) {
	if len(x) > 0 {
		floats.AddConst(-x[0], x)
		floats.AddConst(-stat.Mean(x, nil), x)
	}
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

// standardise clips x at three mean absolute deviations from its median, and centres it. NaN stays.
func standardise(x []float64) {
	const clip = 3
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
