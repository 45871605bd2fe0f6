// Package planted holds tables whose right answer is known, and checks a default fit against that.
package planted

import "math"

// A Problem is a kind of table, and what a right fit finds in it.
type Problem struct {
	Name          string
	Rows, Columns int
	Answer        Answer
	// Unseen marks the third of the problems that the method was not developed on.
	// Whoever changes the method to suit one of them must replace it.
	Unseen bool

	process process
	gaps    float64 // the share of the cells that are missing
}

// An Answer is what a right fit has. A fit that is asked for sources must also have no gauss units.
type Answer struct {
	Sources  int  // so many linear sources, or any number if it is negative
	Volatile bool // some unit drives variances
	Curved   bool // it predicts nearly as well as ten nearest neighbours, and better than any Gaussian
	Timed    bool // it has time, and is told that the rows are in order of that
}

var curve = Answer{Sources: -1, Curved: true}

func sources(n int) Answer  { return Answer{Sources: n} }
func volatile(n int) Answer { return Answer{Sources: n, Volatile: true} }
func inTime(n int) Answer   { return Answer{Sources: n, Timed: true} }

// Problems lists them all.
func Problems() []Problem {
	sin, cos, abs := math.Sin, math.Cos, math.Abs
	decay := func(keeps float64) [2]float64 { return [2]float64{keeps, 0} }
	cycle := func(period float64) [2]float64 { return [2]float64{1.9 * cos(2*math.Pi/period), -0.9} }
	walk := decay(1)
	return []Problem{
		{"short noise", 10, 4, sources(0), false, factors(0, 1), 0},
		{"noise", 500, 8, sources(0), false, factors(0, 1), 0},
		{"wide noise", 40, 300, sources(0), false, factors(0, 1), 0},
		{"short factor", 20, 6, sources(1), false, factors(1, 0.3), 0},
		{"pair", 200, 2, sources(1), false, factors(1, 0.5), 0},
		{"factors", 300, 10, sources(3), false, factors(3, 0.5), 0},
		{"many factors", 600, 24, sources(8), false, factors(8, 0.7), 0},
		{"tall factors", 10_000, 10, sources(3), false, factors(3, 0.5), 0},
		{"tall factor", 30_000, 7, sources(1), false, factors(1, 0.5), 0},
		{"wide factors", 50, 200, sources(4), false, factors(4, 1), 0},
		{"half missing", 600, 12, sources(2), false, factors(2, 0.5), 0.5},
		{"heavy tails", 600, 10, sources(2), false, spoilt(factors(2, 0.4), 0.2, 1), 0},
		{"wild cells", 500, 10, sources(2), false, spoilt(factors(2, 0.3), 0.01, 20), 0},
		{"rounded", 500, 8, sources(2), false, rounded(factors(2, 0.6), 8, 1), 0},
		{"volatility", 600, 8, volatile(2), false, stormy(factors(2, 0.4), 0.6), 0},
		{"volatility and yes/no", 600, 12, volatile(2), false, withCoins(stormy(factors(2, 0.4), 0.6), 4), 0},
		{"parabola", 400, 2, curve, false, path(0.1, func(t float64) []float64 { return []float64{t, t * t} }), 0},
		{"vee", 400, 2, curve, false, path(0.05, func(t float64) []float64 { return []float64{t, abs(t)} }), 0},
		{"circle", 400, 2, curve, false, path(0.05, func(t float64) []float64 { return []float64{cos(t * math.Pi / 2), sin(t * math.Pi / 2)} }), 0},
		{"six curves", 300, 6, curve, false, path(0.08, func(t float64) []float64 {
			return []float64{t, t * t, sin(2 * t), cos(2 * t), abs(t), t * t * t / 3}
		}), 0.1},
		{"parabola in noise", 400, 5, curve, false, path(0.1, func(t float64) []float64 { return []float64{t, t * t} }), 0},
		{"arm", 300, 4, curve, false, sheet(0.05, func(a, b float64) []float64 {
			return []float64{a, b, 2*cos(a) + 1.3*cos(a+b/2), 2*sin(a) + 1.3*sin(a+b/2)}
		}), 0},
		{"saddle", 500, 3, curve, false, sheet(0.1, func(a, b float64) []float64 { return []float64{a, b, a * b} }), 0},
		{"clusters", 400, 4, curve, false, clusters(5, 0.2), 0},
		{"autoregressions", 250, 16, inTime(3), false, series(0.5, 0.6, decay(0.9), decay(0.8), decay(0.7)), 0},
		{"cycles", 250, 16, inTime(3), false, series(0.5, 0.2, cycle(7), cycle(14), cycle(21)), 0},
		{"walks", 200, 12, inTime(4), false, series(0.5, 0.2, walk, walk, walk, walk), 0},

		{"tall noise", 20_000, 3, sources(0), true, factors(0, 1), 0},
		{"heavy noise", 300, 6, sources(0), true, spoilt(factors(0, 1), 0.1, 4), 0},
		{"short factors", 40, 12, sources(2), true, factors(2, 0.4), 0.1},
		{"tallest factors", 100_000, 8, sources(2), true, factors(2, 0.7), 0},
		{"widest factors", 30, 2000, sources(3), true, factors(3, 1), 0},
		{"mostly missing", 1000, 20, sources(3), true, factors(3, 0.5), 0.7},
		{"scales and yes/no", 500, 12, sources(2), true, withCoins(rounded(factors(2, 0.6), 5, 1), 2), 0.05},
		{"gappy volatility", 800, 14, volatile(3), true, stormy(factors(3, 0.5), 0.5), 0.2},
		{"wave", 500, 2, curve, true, path(0.1, func(t float64) []float64 { return []float64{t, cos(3 * t)} }), 0},
		{"helix", 500, 3, curve, true, path(0.08, func(t float64) []float64 { return []float64{cos(2 * t), sin(2 * t), t} }), 0.05},
		{"bowl", 600, 4, curve, true, sheet(0.1, func(a, b float64) []float64 { return []float64{a + b, a - b, a*a + b*b, math.Tanh(2 * a)} }), 0},
		{"gappy clusters", 600, 6, curve, true, clusters(8, 0.3), 0.1},
		{"gappy series", 400, 9, inTime(3), true, series(0.4, 0.4, walk, cycle(12), decay(-0.7)), 0.2},
		{"spoilt series", 800, 20, inTime(2), true, spoilt(series(0.7, 0.3, decay(0.97), cycle(5)), 0.03, 4), 0},
	}
}
