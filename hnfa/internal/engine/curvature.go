package engine

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A curvature is what the chains have found of that of a flight's likelihood, from two kinds of measurement. A survey gives the
// Hessian of the parameters, and is dear. A sounding gives each node's gradient in each row, from
// which come its mass and its [sketch], and is all but free. The first of each kind has every unit, and a later one may lack some.
type curvature struct {
	places   map[name]int  // of the parameters
	surveys  []float64     // by parameter: how many had it
	hessians *mat.SymDense // their sum, each with its eigenvalues made positive

	nodes map[name]*soundings
}

// survey finds the Hessian at the chain's state, by finite differences of the gradient. It gives nil if that is not finite, or if ctx ends.
func (f *flight) survey(ctx context.Context) *mat.SymDense {
	const nudge = 1e-7
	f.takeOff()
	defer f.land()
	size := len(f.parameters)
	base, nudged, hessian := make([]float64, len(f.position)), make([]float64, len(f.position)), mat.NewDense(size, size, nil)
	f.likelihood(base, f.position)
	for k := range size {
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
	units, found := make([]float64, size), make(chan *mat.SymDense, 1)
	for k, p := range f.parameters {
		units[k] = math.Sqrt(math.Abs(hessian.At(k, k)) + p.curvature)
	}
	go func() { found <- absolute(hessian, units) }() // it can take a minute, and cannot be stopped
	select {
	case positive := <-found:
		return positive
	case <-ctx.Done():
		return nil
	}
}

// absolute makes a Hessian symmetric and its eigenvalues positive, in units in which its diagonal is about 1.
func absolute(hessian *mat.Dense, units []float64) *mat.SymDense {
	scaled := mat.NewSymDense(len(units), nil)
	for k := range units {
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

// addSurvey takes in the Hessian that a flight has just found.
func (c *curvature) addSurvey(f *flight, hessian *mat.SymDense) {
	if c.places == nil {
		c.places, c.surveys, c.hessians = map[name]int{}, make([]float64, len(f.parameters)), mat.NewSymDense(len(f.parameters), nil)
		for k, p := range f.parameters {
			c.places[p.name] = k
		}
	}
	places := c.placesOf(f)
	for a, j := range places {
		c.surveys[j]++
		for b, k := range places[:a+1] {
			c.hessians.SetSym(j, k, c.hessians.At(j, k)+hessian.At(a, b))
		}
	}
}

func (c *curvature) placesOf(f *flight) []int {
	places := make([]int, len(f.parameters))
	for k, p := range f.parameters {
		places[k] = c.places[p.name]
	}
	return places
}

// between gives the mean curvature of two parameters. Dividing by the geometric mean of their surveys keeps it positive definite.
func (c *curvature) between(j, k int) float64 {
	return c.hessians.At(j, k) / math.Sqrt(c.surveys[j]*c.surveys[k])
}
