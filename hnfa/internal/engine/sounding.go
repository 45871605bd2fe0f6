package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// soundings adds up what the chains' gradients have shown of one node, row by row.
type soundings struct {
	timed   bool
	count   float64
	squares []float64 // of its gradient, whose expectation is its curvature; 0 where it is integrated out

	lines []line  // if it is carried or timed
	known float64 // if it is timed, the curvature that a row gives it
	sketch
}

// A line is the sums for regressing the gradient G that a node's children give it on its value y.
type line struct{ y, g, yy, yg float64 }

// sound finds the nodes' gradients at the chain's state, and reports whether they are finite.
func (f *flight) sound() bool {
	f.takeOff()
	defer f.land()
	f.sounding = true
	f.likelihood(f.sounded, f.position)
	f.sounding = false
	return !math.IsNaN(0 * floats.Dot(f.sounded, f.sounded))
}

// addSounding takes in the gradients that a flight has just found.
func (c *curvature) addSounding(f *flight) {
	if c.nodes == nil {
		c.nodes = map[name]*soundings{}
	}
	for _, node := range f.nodes {
		s := c.nodes[node.name]
		if s == nil {
			s = &soundings{timed: node.timed, squares: make([]float64, f.net.span()), sketch: f.net.blankSketch()}
			if c.nodes[node.name] = s; node.said != nil {
				s.lines = make([]line, f.net.span())
			}
		}
		s.count++
		for t, g := range node.gradient[:len(s.squares)] {
			s.squares[t] += node.live[t] * g * g
		}
		for t := range s.lines {
			y, g, l := node.live[t]*node.home[t], node.live[t]*node.said[t], &s.lines[t]
			*l = line{l.y + y, l.g + g, l.yy + y*y, l.yg + y*g}
		}
	}
}

// redraw fits a node's sketch to its soundings: G ≈ h − k·y. A row has the slope of all rows until its own soundings outweigh that.
// A node that is timed has one curvature for all rows.
func (s *soundings) redraw() {
	const doubt = 8 // soundings
	centred := func(l line) (variance, covariance float64) { return l.yy - l.y*l.y/s.count, l.yg - l.y*l.g/s.count }
	var variances, covariances float64
	for _, l := range s.lines {
		v, c := centred(l)
		variances, covariances = variances+v, covariances+c
	}
	s.known = floats.Sum(s.squares) / s.count / float64(len(s.squares))
	share := doubt / s.count / float64(len(s.lines))
	for t, l := range s.lines {
		k := s.known
		if v, c := centred(l); !s.timed {
			k = max(-(c+share*covariances)/(v+share*variances+tiny), 0)
		}
		s.precision[t], s.pull[t] = k+tiny, (l.g+k*l.y)/s.count
	}
}
