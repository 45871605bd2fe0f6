package factor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Principal returns at most k principal components of x, in which NaN is a gap:
// the eigenvalues of its covariance in descending order, their unit axes
// axes[component][variable], and the centred rows' coordinates scores[component][row].
// Components with no variance are dropped. rest is the mean of the
// len(x) − len(values) other eigenvalues, or 0 if there are none.
//
// Gaps are filled by EM for a Gaussian: of full covariance where the table allows
// it, and otherwise of low rank. The largest entry of each axis is positive.
func Principal(x [][]float64, k int) (values []float64, axes, scores [][]float64, rest float64) {
	k = max(k, 0)
	thinned := thin(x)
	varying, centres := varyingVariables(thinned)
	if len(varying) == 0 {
		return nil, nil, nil, 0
	}
	sample := centre(thinned, varying, centres)
	estimate := estimateLowRank
	if suitsFullCovariance(sample) {
		estimate = estimateFull
	}
	e := estimate(sample, k)

	all := sample
	if rowsOf(x) > sample.rows {
		all = centre(x, varying, centres)
		e.fill(all)
	}
	for _, short := range e.axes {
		if -slices.Min(short) > slices.Max(short) {
			floats.Scale(-1, short)
		}
		axis := make([]float64, len(x))
		for i, variable := range varying {
			axis[variable] = short[i]
		}
		axes = append(axes, axis)
	}
	scores = project(e.axes, all.panel).unpack()
	for _, score := range scores {
		floats.AddConst(-stat.Mean(score, nil), score)
	}
	if others := len(x) - len(e.values); others > 0 {
		rest = e.residual / float64(others)
	}
	return e.values, axes, scores, rest
}

// components are what a method of filling gaps learnt from a sample, which it filled.
type components struct {
	spectrum
	residual float64      // the sum of the other eigenvalues
	fill     func(gapped) // fills further rows in the same way
}

// varyingVariables lists the variables that take more than one value, with their means.
func varyingVariables(x [][]float64) (varying []int, means []float64) {
	for i, values := range x {
		seen := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		if len(seen) > 0 && slices.Min(seen) < slices.Max(seen) {
			varying, means = append(varying, i), append(means, stat.Mean(seen, nil))
		}
	}
	return varying, means
}

// A gapped table is a panel in which some cells hold estimates.
type gapped struct {
	panel
	gaps []rowGaps // of the rows that have any, those with most first
}

type rowGaps struct {
	row       int
	variables []int // ascending
}

// centre packs the chosen variables of x less their centres, with zeros in the gaps.
func centre(x [][]float64, variables []int, centres []float64) gapped {
	g := gapped{panel: newPanel(len(variables), rowsOf(x))}
	for t := range g.rows {
		var missing []int
		for i, variable := range variables {
			if v := x[variable][t]; math.IsNaN(v) {
				missing = append(missing, i)
			} else {
				*g.at(i, t) = v - centres[i]
			}
		}
		if missing != nil {
			g.gaps = append(g.gaps, rowGaps{t, missing})
		}
	}
	slices.SortStableFunc(g.gaps, func(a, b rowGaps) int { return len(b.variables) - len(a.variables) })
	return g
}
