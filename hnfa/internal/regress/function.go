// Package regress fits targets as functions of inputs, directly and through gauss units, and starts a network from that.
//
// A gauss layer under inputs is a small neural network, whose units have little noise of their own. A sweep updates
// their weights as if their values were observed, and so hardly moves them. Here they have no noise at all, and
// every weight takes a Gauss–Newton step at once. Results depend only on the arguments.
package regress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A problem is targets y, whose NaNs are gaps, and inputs x, each by variable and row.
type problem struct {
	x, y      [][]float64
	sharpness []float64 // of each row: the root of the factor by which its noise is more precise than usual
	tied      []bool    // as in an engine.LayerPlan
	indirect  bool      // the inputs may reach the targets only through units
	turns     bool      // see turnable
	threads   int
}

func (p problem) rows() int { return len(p.x[0]) }

func (p problem) pick(rows []int) problem {
	each := func(table [][]float64) [][]float64 {
		picked := newTable(len(table), len(rows))
		for i, all := range table {
			for k, t := range rows {
				picked[i][k] = all[t]
			}
		}
		return picked
	}
	p.x, p.y, p.sharpness = each(p.x), each(p.y), each([][]float64{p.sharpness})[0]
	return p
}

func newTable(variables, rows int) [][]float64 {
	table := make([][]float64, variables)
	for i := range table {
		table[i] = make([]float64, rows)
	}
	return table
}

// A function predicts target i as out_i·[f, x, 1], where f_j = exp(−s_j²) and s_j = in_j·[x, 1].
type function struct {
	in, out [][]float64
	noise   []float64 // the precision β of each target
}

func (f function) units() int { return len(f.in) }

func (f function) clone() function {
	each := func(table [][]float64) [][]float64 {
		table = slices.Clone(table)
		for i, row := range table {
			table[i] = slices.Clone(row)
		}
		return table
	}
	return function{each(f.in), each(f.out), slices.Clone(f.noise)}
}

// combine gives weights·[variables, 1] in each row.
func combine(weights []float64, variables [][]float64) []float64 {
	sum := slices.Repeat(weights[len(variables):], len(variables[0]))
	for k, v := range variables {
		floats.AddScaled(sum, weights[k], v)
	}
	return sum
}

// features gives the output f of each unit in each row, and its slope df/ds.
func (f function) features(x [][]float64) (outputs, slopes [][]float64) {
	for _, weights := range f.in {
		output, slope := make([]float64, len(x[0])), combine(weights, x)
		for t, s := range slope {
			output[t] = math.Exp(-s * s)
			slope[t] = -2 * s * output[t]
		}
		outputs, slopes = append(outputs, output), append(slopes, slope)
	}
	return outputs, slopes
}

// predict gives each target's prediction in each row.
func (f function) predict(x [][]float64) [][]float64 {
	outputs, _ := f.features(x)
	variables, predictions := slices.Concat(outputs, x), make([][]float64, len(f.out))
	for i, weights := range f.out {
		predictions[i] = combine(weights, variables)
	}
	return predictions
}

// residuals gives y less its prediction, times the row's sharpness.
func (f function) residuals(p problem) [][]float64 {
	residuals := f.predict(p.x)
	for i, r := range residuals {
		floats.Mul(floats.SubTo(r, p.y[i], r), p.sharpness)
	}
	return residuals
}

// freedom is that of the noise, a Student's t, so that a few wild cells cannot bend the function.
const freedom = 7

// losses gives minus the log density of each row's targets, up to a constant for each cell.
func (f function) losses(p problem) []float64 {
	losses := make([]float64, p.rows())
	for i, residuals := range f.residuals(p) {
		logNoise := math.Log(f.noise[i])
		for t, r := range residuals {
			if !math.IsNaN(r) {
				losses[t] += ((freedom+1)*math.Log1p(f.noise[i]*r*r/freedom) - logNoise) / 2
			}
		}
	}
	return losses
}
