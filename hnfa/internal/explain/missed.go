package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A Miss is one of the data's units of which a curve of another explains a share that is clearly more than a fit does.
type Miss struct {
	Unit, Of      int
	Share, Fitted float64
}

// Missed gives the greatest, or nil, given the share of each unit that a fit explains. The cost is hard on gauss units, and
// in few rows can drop a curve that is plain to see. Of a large table it looks at some of the rows and columns.
// It clips their cells, so that no outlier decides.
func Missed(n *engine.Network, explained []float64) (worst *Miss) {
	const mostRows, mostColumns = 1000, 32
	n = n.Pick(engine.Spaced(n.Rows(), mostRows))
	units, outputs := engine.Spaced(len(explained), mostColumns), n.Outputs()
	var values [][]float64
	var fitted []float64
	for _, i := range units {
		own, signal := cells(n.Rows(), n.Data()[i]), n.Signal(engine.Data, i, engine.Value, outputs)
		standardise(own)
		standardise(signal)
		values, fitted = append(values, own), append(fitted, max(explained[i], shareOf(own, signal)))
	}
	excess := matters
	for a, x := range values {
		order := seenOf(x)
		slices.SortStableFunc(order, func(s, t int) int { return cmp.Compare(x[s], x[t]) })
		for b, y := range values {
			if a == b {
				continue
			}
			if share, p := betweenRuns(x, y, order); share-fitted[b] > excess && p*float64(len(units)*len(units)) < falseAlarms {
				excess, worst = share-fitted[b], &Miss{units[b], units[a], share, fitted[b]}
			}
		}
	}
	return worst
}

// shareOf is the part of the variance of some cells that a signal explains.
func shareOf(cells, signal []float64) float64 {
	seen := seenOf(cells)
	if r := stat.Correlation(pick(cells, seen), pick(signal, seen), nil); r > 0 {
		return r * r
	}
	return 0
}

// seenOf lists the places that are no gaps.
func seenOf(cells []float64) []int {
	return slices.DeleteFunc(engine.Spaced(len(cells), len(cells)), func(t int) bool { return math.IsNaN(cells[t]) })
}

// betweenRuns gives the adjusted share of the variance of y that lies between runs of rows in the order of x, and its p-value by the F test.
// Equal values of x stay in one run.
func betweenRuns(x, y []float64, order []int) (share, p float64) {
	order = slices.DeleteFunc(slices.Clone(order), func(t int) bool { return math.IsNaN(y[t]) })
	cells, length := pick(y, order), int(math.Cbrt(float64(len(order)*len(order)))/2)
	centre(cells)
	var between, runs float64
	for from := 0; from < len(cells); runs++ {
		to := min(from+max(length, 2), len(cells))
		for to < len(cells) && x[order[to]] == x[order[to-1]] {
			to++
		}
		between, from = between+float64(to-from)*math.Pow(stat.Mean(cells[from:to], nil), 2), to
	}
	count := float64(len(cells))
	share = between / count / stat.PopVariance(cells, nil)
	if runs < 2 || count <= runs || math.IsNaN(share) {
		return 0, 1
	}
	share = min(share, 1-1e-9)
	return 1 - (1-share)*(count-1)/(count-runs), distuv.F{D1: runs - 1, D2: count - runs}.Survival(share / (1 - share) * (count - runs) / (runs - 1))
}

func pick[T any](x []T, places []int) []T {
	picked := make([]T, len(places))
	for k, place := range places {
		picked[k] = x[place]
	}
	return picked
}
