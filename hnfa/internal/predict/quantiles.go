package predict

import (
	"math"
	"slices"
)

// Quantiles sets dst to those of some draws, all or none of which are NaN, at ascending levels. It reorders the draws.
// The ith of n has i/(n + 1) of the mass below it, so the levels must lie between 1/(n + 1) and n/(n + 1).
func Quantiles(dst, draws, levels []float64) {
	ranks, fractions := make([]int, 0, 2*len(levels)), make([]float64, len(levels))
	for k, level := range levels {
		place, fraction := math.Modf(level*float64(len(draws)+1) - 1)
		ranks, fractions[k] = append(ranks, int(place), int(place)+1), fraction
	}
	place(draws, 0, slices.Sorted(slices.Values(ranks)))
	for k, fraction := range fractions {
		low, high := draws[ranks[2*k]], draws[ranks[2*k+1]]
		if dst[k] = low; low != high && fraction > 0 {
			dst[k] += fraction * (high - low)
		}
	}
}

// place puts the elements of some ascending ranks where sorting would, for an x that starts at the rank first.
// That is Hoare's selection, and takes a tenth of the time of a sort, which would be most of a backtest's.
func place(x []float64, first int, ranks []int) {
	for len(ranks) > 0 && len(x) > 1 {
		a, b, c := x[0], x[len(x)/2], x[len(x)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		split := partition(x, pivot)
		tied := split == 0
		if tied { // the pivot is the least, so those that equal it are in place once they are at the front
			if split = partition(x, math.Nextafter(pivot, math.Inf(1))); split == 0 {
				return
			}
		}
		below, _ := slices.BinarySearch(ranks, first+split)
		if !tied {
			place(x[:split], first, ranks[:below])
		}
		x, first, ranks = x[split:], first+split, ranks[below:]
	}
}

// partition moves the elements below the pivot to the front, and counts them. It swaps regardless, so that there is no branch to mispredict.
func partition(x []float64, pivot float64) (count int) {
	for i, v := range x {
		x[i], x[count] = x[count], v
		step := 0
		if v < pivot {
			step = 1
		}
		count += step
	}
	return count
}
