package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// In flight, a cell x in a window is a smooth clamp of a coordinate y that is free:
//
//	x = y + w·(ln P − ln Q),   P = 1 + exp((lower − y)/w),   Q = 1 + exp((y − upper)/w).
//
// Then dx/dy = 1/P + 1/Q − 1, which is a constant over P·Q. Any other cell has P = Q = 1.
const softness = 0.25 // w

func (b *block) cells() *observedValues { return b.layers[Data].values.(*observedValues) }

// free replaces each cell in a window by its y, and marks those in live.
func (o *observedValues) free(column int, live *vec.Lanes) {
	c, x := &o.b.net.data[column], &o.nodes[Value].mean[column]
	lower, upper := o.b.part(c.lower), o.b.part(c.upper)
	logInside := func(depth float64) float64 { return math.Log(max(-math.Expm1(-depth/softness), 1e-200)) }
	for t := range x {
		if live[t] = 0; lower[t] < upper[t] {
			x[t], live[t] = x[t]+softness*(logInside(x[t]-lower[t])-logInside(upper[t]-x[t])), 1
		}
	}
}

// confine is the way back. It keeps P and Q, and adds ln dx/dy to the log density.
func (o *observedValues) confine() {
	var logarithm single
	for k, i := range o.windows {
		c, y := &o.b.net.data[i], at(o.nodes[Value].mean, i)
		lower, upper, walls := o.rows(c.lower), o.rows(c.upper), o.walls[2*k:][:2]
		vec.Sub(at(walls, 0), lower, y)
		vec.Sub(at(walls, 1), y, upper)
		vec.Times(walls, 1/softness, walls)
		vec.Clamp(walls, walls, -largestLog, largestLog)
		vec.Exp(walls, walls)
		vec.Plus(walls, walls, 1)
		for side, sign := range [...]float64{1, -1} {
			vec.Where(at(walls, side), lower, upper, at(walls, side), o.one[:1])
			vec.Log(logarithm[:], at(walls, side))
			vec.AddScaled(y, sign*softness, logarithm[:])
			vec.Sub(o.b.logDensity[:], o.b.logDensity[:], logarithm[:])
		}
	}
}

// throughWindows turns a gradient in x into one in y, and adds that of ln dx/dy, which is (1/Q − 1/P)/w.
func (o *observedValues) throughWindows(gradient lanes) {
	var inverses [2]vec.Lanes
	var slope single
	for k, i := range o.windows {
		vec.Reciprocal(inverses[:], o.walls[2*k:][:2])
		vec.Add(slope[:], inverses[:1], inverses[1:])
		vec.Plus(slope[:], slope[:], -1)
		vec.Mul(at(gradient, i), at(gradient, i), slope[:])
		vec.AddScaled(at(gradient, i), 1/softness, inverses[1:])
		vec.AddScaled(at(gradient, i), -1/softness, inverses[:1])
	}
}

// integrate takes the place of all that. It gives each cell in a window the moments of its conditional, so that the gradient is the expected
// one. The density at that mean, with what it adds to it, is the probability of the window.
func (o *observedValues) integrate() {
	s, q := &o.nodes[Value], &o.truncated
	var twice single
	for k, i := range o.windows {
		lower, upper := o.cut(i)
		vec.Where(at(o.doubts, k), lower, upper, q.variance, o.zero[:1])
		vec.Where(twice[:], lower, upper, q.twiceCost, o.zero[:1])
		vec.AddMul(twice[:], at(o.doubts, k), at(s.precision, i))
		vec.AddScaled(o.b.logDensity[:], -0.5, twice[:])
	}
}

// addDoubt adds the variances that it has found to the squares of the residuals.
func (o *observedValues) addDoubt(squares lanes) {
	for k, i := range o.windows {
		vec.Add(at(squares, i), at(squares, i), at(o.doubts, k))
	}
}
