package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// greedy is orthogonal least squares: forward selection among candidate regressors for several targets.
type greedy struct {
	basis   [][]float64 // orthonormal, starting with the constant
	targets [][]float64 // what the basis leaves of them
	cost    float64     // of the targets that were promoted and the candidates that were chosen, in nats but for a constant

	candidates bumpSet
}

func newGreedy(targets [][]float64) *greedy {
	g := &greedy{}
	for _, y := range targets {
		g.targets = append(g.targets, slices.Clone(y))
	}
	g.extend(slices.Repeat([]float64{1}, len(targets[0])))
	return g
}

// project takes the direction of a unit vector out of each series.
func project(direction []float64, series ...[]float64) {
	for _, x := range series {
		floats.AddScaled(x, -floats.Dot(x, direction), direction)
	}
}

// extend adds to the basis a series that is orthogonal to it, and scales that to unit length.
func (g *greedy) extend(x []float64) {
	floats.Scale(1/floats.Norm(x, 2), x)
	g.basis = append(g.basis, x)
	project(x, g.targets...)
}

// promote makes a regressor of what is left of the first target, and returns it, or nil if nothing is.
func (g *greedy) promote() []float64 {
	x := g.targets[0]
	g.targets = g.targets[1:]
	length := floats.Norm(x, 2)
	if length < 1e-9 {
		return nil
	}
	g.cost += float64(len(x)) * math.Log(length)
	g.extend(x)
	return x
}

// choose adds up to count candidates to the basis, each for as long as it raises the Gaussian log likelihood
// of the targets by more than a unit costs, and returns them.
func (g *greedy) choose(count int) (chosen []int) {
	rows := float64(g.candidates.rows)
	price := 0.04*rows + float64(len(g.targets))*math.Log(rows)/2 // its rows' entropy, and its weights
	faint := 1e-3 * rows                                          // a candidate with less that is new would need enormous weights
	// The targets are orthogonal to the basis, so of what that leaves of a candidate only the length is needed.
	lengths := g.candidates.squares()
	for known := 0; len(chosen) < count; {
		for _, dots := range g.candidates.dots(g.basis[known:]...) {
			for c, d := range dots {
				lengths[c] -= d * d
			}
		}
		known = len(g.basis)
		left := slices.Repeat([]float64{1}, len(lengths)) // the product over the targets of the fraction that each candidate would leave
		for k, dots := range g.candidates.dots(g.targets...) {
			square := floats.Dot(g.targets[k], g.targets[k])
			for c, d := range dots {
				left[c] *= 1 - d*d/(lengths[c]+faint)/square
			}
		}
		best := floats.MinIdx(left)
		if !(-rows/2*math.Log(left[best]) > price) {
			break
		}
		x := g.candidates.series(best)
		for _, b := range g.basis {
			project(b, x)
		}
		g.extend(x)
		chosen, g.cost = append(chosen, best), g.cost+price
	}
	return chosen
}
