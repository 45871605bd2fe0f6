package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// soundings adds up what the chains' gradients have shown of one node, row by row. Each weighs
// as much as its number, so that those from before the chains had settled soon count for nothing.
type soundings struct {
	timed   bool
	count   float64   // which is also the sum of their weights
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
		fade := s.count / (s.count + 1)
		add := func(sum *float64, x float64) { *sum = fade * (*sum + 2*x) }
		for t, g := range node.gradient[:len(s.squares)] {
			add(&s.squares[t], node.live[t]*g*g)
		}
		for t := range s.lines {
			y, g, l := node.live[t]*node.home[t], node.live[t]*node.said[t], &s.lines[t]
			add(&l.y, y)
			add(&l.g, g)
			add(&l.yy, y*y)
			add(&l.yg, y*g)
		}
	}
}

// redraw fits a node's sketch to its soundings: G ≈ h − k·y. A row has the slope of all rows until its own soundings outweigh that.
// A node that is timed has one curvature for all rows.
//
// Wild soundings can give a strong pull with no slope. That would put the origin of a coordinate so far off that the node was lost
// in its rounding, even in a flight that is refused. So the slope grows with the square of the pull, which bounds the shift.
func (s *soundings) redraw() {
	const (
		doubt     = 8    // soundings
		rounding  = 1e-9 // what is lost of a variance
		strongest = 1e3  // the pull that needs no slope
	)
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
			pull := l.g / s.count / strongest
			k = max(-(c+share*covariances)/(v+share*variances+rounding*l.yy+tiny), pull*pull-1, 0)
		}
		s.precision[t], s.pull[t] = k+tiny, (l.g+k*l.y)/s.count
	}
}
