package engine

import (
	"math"
	"slices"
)

// A whitener gives a node that has a past its coordinate ν in a flight:
//
//	y(t) = a·y(t−1) + b·(ν(t) + b·η(t)),   and y = b₀·(ν + b₀·η) in the first row of a series.
//
// Take y for an autoregression with the weight φ and the precision τ, to which each row adds the curvature z and the pull h of a [sketch]. Then this
// filter makes its posterior white, where the later rows give a node the precision J = z + φ²·τ·J/(τ + J) and the pull η(t) = h(t) + a·η(t+1):
//
//	a = φ·τ/(τ + J),   b = 1/√(τ + J),   b₀ = 1/√(τ₀ + J).
//
// So when φ or τ moves, y is carried along in the frequencies that its prior governs, and stays in those that the rows do.
type whitener struct {
	phi, tau, opening, known float64 // φ, τ, τ₀ and z

	later, root float64 // J, and the root of the discriminant of its equation
	a, b, first float64
}

func newWhitener(phi, tau, opening, known float64) whitener {
	w := whitener{phi: phi, tau: tau, opening: opening, known: known}
	m := tau*(1-phi*phi) - known
	w.root = math.Sqrt(m*m + 4*known*tau)
	w.later = (w.root - m) / 2
	w.a, w.b, w.first = phi*tau/(tau+w.later), 1/math.Sqrt(tau+w.later), 1/math.Sqrt(opening+w.later)
	return w
}

// listen works out η.
func (w whitener) listen(c *coordinate, clock *Clock) {
	lead := 0.0
	for t, row := range slices.Backward(clock.order) {
		lead = c.pull[row] + w.a*lead
		if c.lead[t] = lead; clock.age[t] == 0 {
			lead = 0
		}
	}
}

// whiten gives ν, in order of time, from the node.
func (w whitener) whiten(nu []float64, c *coordinate, clock *Clock) {
	w.listen(c, clock)
	for t, row := range clock.order {
		if nu[t] = c.home[row]/w.first - w.first*c.lead[t]; clock.age[t] > 0 {
			nu[t] = (c.home[row]-w.a*c.home[clock.order[t-1]])/w.b - w.b*c.lead[t]
		}
	}
}

// colour is the way back.
func (w whitener) colour(c *coordinate, nu []float64, clock *Clock) {
	w.listen(c, clock)
	last := 0.0
	for t, row := range clock.order {
		if last = w.a*last + w.b*(nu[t]+w.b*c.lead[t]); clock.age[t] == 0 {
			last = w.first * (nu[t] + w.first*c.lead[t])
		}
		c.home[row] = last
	}
}

// backward turns a gradient in y, in order of time, into one in ν. It returns the logarithm of the
// Jacobian, and what that and the filter add to the gradients in φ and in ln τ, of which τ₀ is a multiple.
func (w whitener) backward(gradient, nu []float64, c *coordinate, clock *Clock) (logJacobian, byPhi, byTau float64) {
	var adjoint, leadByA, byA, byB, byFirst float64 // the last two are in logarithms
	for t := range slices.Backward(clock.order) {
		if adjoint = gradient[t] + w.a*adjoint; clock.age[t] == 0 {
			gradient[t] = w.first * adjoint
			byA, byFirst = byA+gradient[t]*w.first*leadByA, byFirst+gradient[t]*(nu[t]+2*w.first*c.lead[t])+1
			adjoint, leadByA = 0, 0
			continue
		}
		gradient[t] = w.b * adjoint
		byA, byB = byA+adjoint*(c.home[clock.order[t-1]]+w.b*w.b*leadByA), byB+gradient[t]*(nu[t]+2*w.b*c.lead[t])+1
		leadByA = c.lead[t] + w.a*leadByA
	}
	bySum, byOpening := -(byA*w.a+byB/2)*w.b*w.b, -byFirst/2*w.first*w.first // in τ + J and in τ₀ + J
	byLater := (bySum + byOpening) * w.tau / w.root
	logJacobian = float64(clock.series)*math.Log(w.first) + float64(len(clock.order)-clock.series)*math.Log(w.b)
	byPhi = byA*w.tau*w.b*w.b + byLater*2*w.phi*w.later
	byTau = byA*w.a + bySum*w.tau + byOpening*w.opening + byLater*(w.known-w.later*(1-w.phi*w.phi))
	return logJacobian, byPhi, byTau
}

// whitenerOf gives that of a coordinate under the parameters as they stand. A source counts as a first-order
// autoregression with steps of its usual size, whose weight is the sum of those on its own past.
func (f *flight) whitenerOf(c *coordinate) whitener {
	layer := f.net.Layers[c.layer]
	if c.part == slowPart {
		tau := layer.Drift.Sub[c.unit].Mean
		return newWhitener(f.net.Persistence(c.layer, c.unit), tau, tau/slowOpening, c.known+tiny)
	}
	const coupled = 0.1 // for the curvature that its weights on the others add
	return newWhitener(f.net.Retention(c.layer, c.unit, c.unit), 1, layer.Opening.Sub[c.unit].Mean, c.known+coupled)
}
