package coding

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A marginal is a column's cells, counted by value.
type marginal struct {
	values   []float64 // distinct and ascending
	counts   []float64
	below    []float64 // the cells before each value, and last all of them
	censored []bool    // some of the cells at the value only say that they lie beyond it
	cells    float64
	mean, sd float64
}

// newMarginal counts the cells that are not NaN. It uses them up.
func newMarginal(cells []float64, censored []int8) *marginal {
	limits := map[float64]bool{}
	for t, side := range censored {
		if side != 0 {
			limits[cells[t]] = true
		}
	}
	cells = slices.DeleteFunc(cells, math.IsNaN)
	floats.AddConst(0, cells) // −0 is 0
	slices.Sort(cells)
	m := &marginal{cells: float64(len(cells))}
	for t, x := range cells {
		if t == 0 || x != cells[t-1] {
			m.values, m.counts, m.below, m.censored = append(m.values, x), append(m.counts, 0), append(m.below, float64(t)), append(m.censored, limits[x])
		}
		m.counts[len(m.counts)-1]++
	}
	m.below = append(m.below, m.cells)
	if len(m.values) > 1 { // the moments are taken in units of the largest value, whose square cannot overflow
		size := max(-m.least(), m.most())
		for t := range cells {
			cells[t] /= size
		}
		mean, sd := stat.PopMeanStdDev(cells, nil)
		m.mean, m.sd = mean*size, sd*size
	}
	return m
}

func (m *marginal) least() float64 { return m.values[0] }
func (m *marginal) most() float64  { return m.values[len(m.values)-1] }

// edge is the normal score between value k and the one before it. The first and the last are infinite.
func (m *marginal) edge(k int) float64 { return distuv.UnitNormal.Quantile(m.below[k] / m.cells) }

// score is the normal score of the middle of value k's cells.
func (m *marginal) score(k int) float64 {
	return distuv.UnitNormal.Quantile((m.below[k] + m.counts[k]/2) / m.cells)
}

// whole reports whether every value is an integer.
func (m *marginal) whole() bool {
	return !slices.ContainsFunc(m.values, func(x float64) bool { return x != math.Round(x) || math.Abs(x) > 1<<50 })
}

// moment is that of the standardised cells.
func (m *marginal) moment(order int) (mean float64) {
	for k, x := range m.values {
		z, term := (x/2-m.mean/2)/m.sd*2, m.counts[k]/m.cells
		for range order {
			term *= z
		}
		mean += term
	}
	return mean
}

// skewed reports whether the cells trail off to one side, by the usual mark of a moderate skewness.
func (m *marginal) skewed() bool { return math.Abs(m.moment(3)) > 0.5 }

// heavy reports whether the cells have a greater kurtosis than a Gaussian's, beyond chance. Two clusters of unequal size can lean without that.
func (m *marginal) heavy() bool { return m.moment(4) > 3+beyondChance*math.Sqrt(24/m.cells) }

// beyondChance is a number of standard errors.
const beyondChance = 3

// leans reports whether the mean lies beside the median, beyond chance and by a quarter of the cells' mean distance from that (Groeneveld
// and Meeden, 1984). A few far cells can make any column seem skewed, but they widen what counts as chance.
func (m *marginal) leans() bool {
	middle, _ := slices.BinarySearch(m.below, m.cells/2)
	var sum, sizes, squares float64
	for k, x := range m.values {
		d := (x/2 - m.values[max(middle-1, 0)]/2) / m.sd
		sum, sizes, squares = sum+m.counts[k]*d, sizes+m.counts[k]*math.Abs(d), squares+m.counts[k]*d*d
	}
	return math.Abs(sum) > max(beyondChance*math.Sqrt(squares), sizes/4)
}

// gaussian reports whether the cells lie as near to a line through their normal scores as 99 Gaussian samples in 100 do (Shapiro and Francia's test).
func (m *marginal) gaussian() bool {
	const limit = 4
	scores := make([]float64, len(m.values))
	for k := range scores {
		scores[k] = m.score(k)
	}
	r := stat.Correlation(m.values, scores, m.counts)
	return m.cells*(1-r*r) < limit
}

// piled reports whether value k holds a good share of the cells, and far more than the values around it.
// Less is asked at either end, where a floor or a ceiling gathers cells and chance does not.
func (m *marginal) piled(k int) bool {
	const fewest, times, reach = 5, 4, 2
	share := 0.1
	if k == 0 || k == len(m.values)-1 {
		share = 0.01
	}
	from, to := max(k-reach, 0), min(k+reach+1, len(m.values))
	around := (m.below[to] - m.below[from] - m.counts[k]) / float64(to-from-1)
	return !m.censored[k] && m.counts[k] >= max(fewest, share*m.cells, times*around)
}

// shuns reports whether the cells keep to one side of a bound that a Gaussian with their moments would have crossed.
func (m *marginal) shuns(bound float64) bool {
	const crossings = 2
	return (bound <= m.least() || bound >= m.most()) && m.cells*distuv.UnitNormal.Survival(math.Abs(m.mean-bound)/m.sd) > crossings
}
