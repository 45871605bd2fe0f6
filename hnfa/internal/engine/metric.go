package engine

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/band"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A curvature is that of a flight's log density, summed over the states at which it was surveyed.
// The first of those has every unit. A later one may lack some.
type curvature struct {
	places     map[name]int  // of the parameters
	states     []float64     // by parameter: how many had it
	parameters *mat.SymDense // of the likelihood, with each eigenvalue made positive
	nodes      map[name]stiffness
}

// A stiffness is a coordinate's curvature, summed over so many states.
type stiffness struct {
	states float64
	square float64 // the mean square of its gradient, whose expectation is its curvature
	decay  float64 // its weight on its own past
	step   float64 // the precision of its steps in time
}

func (c *curvature) add(other *curvature) {
	if c.places == nil {
		*c = *other
		return
	}
	places := make([]int, len(other.states))
	for parameter, a := range other.places {
		places[a] = c.places[parameter]
	}
	for a, j := range places {
		c.states[j]++
		for b, k := range places[:a+1] {
			c.parameters.SetSym(j, k, c.parameters.At(j, k)+other.parameters.At(a, b))
		}
	}
	for node, s := range other.nodes {
		sum := c.nodes[node]
		c.nodes[node] = stiffness{sum.states + s.states, sum.square + s.square, sum.decay + s.decay, sum.step + s.step}
	}
}

// between gives the mean curvature of two parameters. Dividing by the geometric mean of their states keeps it positive definite.
func (c *curvature) between(j, k int) float64 {
	return c.parameters.At(j, k) / math.Sqrt(c.states[j]*c.states[k])
}

// survey finds the curvature at the chain's state, by finite differences of the gradient. It gives nil if that is not finite, or if ctx ends.
func (f *flight) survey(ctx context.Context) *curvature {
	const nudge = 1e-7
	f.takeOff()
	defer f.land()
	size := len(f.parameters)
	base, nudged, hessian := make([]float64, len(f.position)), make([]float64, len(f.position)), mat.NewDense(size, size, nil)
	f.likelihood(base, f.position)
	c, finite := &curvature{places: map[name]int{}, states: slices.Repeat([]float64{1}, size), nodes: map[name]stiffness{}}, true
	for _, node := range f.nodes {
		_, factor := f.kept(node)
		squares := 0.0
		for t, g := range node.gradient {
			squares += node.live[t] * g * g
		}
		decay, step := f.dynamicsOf(node)
		c.nodes[f.net.nameOf(node.layer, node.unit, node.part)] = stiffness{1, squares / max(floats.Sum(node.live), 1) / (factor * factor), decay, step}
		finite = finite && !math.IsNaN(0*squares)
	}
	for k, p := range f.parameters {
		c.places[p.name] = k
		if ctx.Err() != nil {
			return nil
		}
		x := f.position[k]
		f.position[k] += nudge
		f.likelihood(nudged, f.position)
		f.position[k] = x
		floats.SubTo(hessian.RawRowView(k), base[:size], nudged[:size])
	}
	hessian.Scale(1/nudge, hessian)
	if c.parameters = f.absolute(hessian); c.parameters == nil || !finite {
		return nil
	}
	return c
}

// dynamicsOf gives the first-order autoregression that is most like a coordinate's prior, or zeros if it has no past.
func (f *flight) dynamicsOf(c *coordinate) (decay, precision float64) {
	switch {
	case c.part == slowPart:
		return min(f.net.Persistence(c.layer, c.unit), 1), 1
	case !c.timed:
		return 0, 0
	}
	lags := f.net.Layers[c.layer].Plan.Lags
	for _, w := range f.net.PastOf(c.layer, Value).Weights[c.unit][c.unit*lags:][:lags] {
		decay += w.Mean
	}
	for _, u := range f.net.LogPrecision(c.layer, c.unit).Mean {
		precision += math.Exp(u) / float64(f.net.rows)
	}
	return min(max(decay, -1), 1), precision
}

// absolute makes a Hessian symmetric and its eigenvalues positive, in units in which its diagonal is 1.
func (f *flight) absolute(hessian *mat.Dense) *mat.SymDense {
	size := len(f.parameters)
	units, scaled := make([]float64, size), mat.NewSymDense(size, nil)
	for k, p := range f.parameters {
		units[k] = math.Sqrt(math.Abs(hessian.At(k, k)) + p.curvature)
		for j := range k + 1 {
			scaled.SetSym(j, k, (hessian.At(j, k)+hessian.At(k, j))/(2*units[j]*units[k]))
		}
	}
	var eigen mat.EigenSym
	if math.IsNaN(0*mat.Sum(scaled)) || !eigen.Factorize(scaled, true) {
		return nil
	}
	values := eigen.Values(nil)
	eigen.VectorsTo(hessian)
	hessian.Apply(func(k, j int, x float64) float64 { return units[k] * x * math.Sqrt(math.Abs(values[j])) }, hessian)
	scaled.SymOuterK(1, hessian)
	return scaled
}

// A metric is a flight's mass, factored. It is dense among the parameters, and tridiagonal in time for a node that has a past.
type metric struct {
	likely   []float64 // the curvature of the likelihood among the parameters, by rows
	dense    band.Matrix
	series   []band.Matrix // by coordinate; only for one that has a past
	mobility [][]float64   // by coordinate: 1/√mass, or 0 where it is integrated out; for any other
}

// steer takes the curvature of the flight's own parameters, and gives its nodes their masses.
func (f *flight) steer(c *curvature) {
	size := len(f.parameters)
	f.metric = metric{make([]float64, size*size), band.New(size, 0, 1), make([]band.Matrix, len(f.nodes)), make([][]float64, len(f.nodes))}
	places := make([]int, size)
	for a, p := range f.parameters {
		places[a] = c.places[p.name]
		for b, place := range places[:a+1] {
			f.likely[b*size+a] = c.between(place, places[a])
		}
	}
	for k, node := range f.nodes {
		s := c.nodes[f.net.nameOf(node.layer, node.unit, node.part)]
		z, decay, step := s.square/s.states, s.decay/s.states, s.step/s.states
		if !node.timed {
			f.mobility[k] = make([]float64, len(node.live))
			floats.ScaleTo(f.mobility[k], 1/math.Sqrt(z+tiny), node.live)
			continue
		}
		ages := f.net.clock.age
		f.series[k] = band.New(1, 1, len(ages))
		entries := f.series[k].Data
		for t, age := range ages {
			if entries[2*t] = z + step; age > 0 {
				entries[2*t-2], entries[2*t-1] = entries[2*t-2]+step*decay*decay, -step*decay
			}
		}
		f.series[k].Factor()
	}
}

// weighParameters gives the parameters their mass: the curvature of the likelihood, and that of their priors as they stand.
// Being few beside the nodes, they add little to a step's error, so they can be lighter than the curvature asks, and go farther.
func (f *flight) weighParameters() {
	const lightness = 0.5
	size := len(f.parameters)
	floats.ScaleTo(f.dense.Data, lightness, f.likely)
	for k, p := range f.parameters {
		if f.dense.Data[k*size+k] += p.curvature; p.precision != nil && p.above != Missing {
			f.dense.Data[p.above*size+p.above] += p.curvature
			f.dense.Data[p.above*size+k] -= p.curvature
		}
	}
	f.dense.Factor()
}

// Whiten replaces x by U⁻ᵀ·x, where the mass is UᵀU.
func (f *flight) Whiten(x []float64) { f.solve(x, band.Matrix.Forward) }

// Colour replaces x by U⁻¹·x.
func (f *flight) Colour(x []float64) { f.solve(x, band.Matrix.Backward) }

func (f *flight) solve(x []float64, triangular func(band.Matrix, []float64)) {
	triangular(f.dense, x[:len(f.parameters)])
	for k, c := range f.nodes {
		own := x[c.start:c.end]
		if c.timed {
			ticks := f.net.clock.Ticks()
			triangular(f.series[k], own[:ticks])
			clear(own[ticks:])
		} else {
			vec.Mul(vec.View(own), vec.View(own), vec.View(f.mobility[k]))
		}
	}
}
