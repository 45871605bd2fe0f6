package prior

import "math"

// order is the number of terms in a series.
const order = 14

// A series is a polynomial on [lo, hi] in the Chebyshev basis.
type series struct {
	lo, hi float64
	coef   [order]float64
}

// cosines[k][j] is the k'th Chebyshev polynomial at the j'th node.
var cosines = func() (c [order][order]float64) {
	for k := range order {
		for j := range order {
			c[k][j] = math.Cos(math.Pi * float64(k*j) / (order - 1))
		}
	}
	return c
}()

// interpolate returns the series that agrees with f at the Chebyshev–Lobatto
// nodes of [lo, hi]. They include both ends, so no cliff can hide beside one.
func interpolate(f func(float64) float64, lo, hi float64) series {
	s := series{lo: lo, hi: hi}
	for j, node := range cosines[1] {
		value := f((lo*(1-node)+hi*(1+node))/2) * 2 / (order - 1)
		if j == 0 || j == order-1 {
			value /= 2
		}
		for k := range order {
			s.coef[k] += value * cosines[k][j]
		}
	}
	s.coef[0] /= 2
	s.coef[order-1] /= 2
	return s
}

// at evaluates the series by Clenshaw's recurrence.
func (s *series) at(x float64) float64 {
	t := (2*x - s.lo - s.hi) / (s.hi - s.lo)
	var b1, b2 float64
	for k := order - 1; k > 0; k-- {
		b1, b2 = 2*t*b1+(s.coef[k]-b2), b1
	}
	return s.coef[0] + t*b1 - b2
}

// residual estimates the error of the interpolation from the last terms.
func (s *series) residual() float64 {
	return math.Abs(s.coef[order-1]) + math.Abs(s.coef[order-2])
}
