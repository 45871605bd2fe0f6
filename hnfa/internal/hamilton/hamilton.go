// Package hamilton makes Hamiltonian Monte Carlo moves (Duane and others, 1987; Neal, 2011).
package hamilton

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A Target is a density, with a matrix S that makes it roughly a standard Gaussian: S·Sᵀ is the inverse of the mass.
// S must not depend on the position. A coordinate whose row of S is 0 stays where it is.
type Target interface {
	// Gradient gives the log density, and fills in its gradient.
	Gradient(gradient, position []float64) float64
	// Kick adds length·Sᵀ·gradient to the momentum, and Drift adds length·S·momentum to the position.
	Kick(momentum []float64, length float64, gradient []float64)
	Drift(position []float64, length float64, momentum []float64)
}

// A step is the three-stage splitting of Blanes, Casas and Sanz-Serna (2014). For the same
// work its error in the energy is a small fraction of the leapfrog's, which counts in many dimensions.
const outerKick, outerDrift = 0.11888010966548, 0.29619504261126

var (
	drifts = [...]float64{outerDrift, 1 - 2*outerDrift, outerDrift}
	kicks  = [...]float64{0.5 - outerKick, 0.5 - outerKick, outerKick}
)

// Stages is the number of gradients in a step.
const Stages = len(drifts)

// A Mover is the workspace of moves in so many dimensions.
type Mover struct{ position, momentum, gradient []float64 }

// NewMover returns a workspace.
func NewMover(dimensions int) *Mover {
	return &Mover{make([]float64, dimensions), make([]float64, dimensions), make([]float64, dimensions)}
}

// Move follows the dynamics for so many steps of a length, and replaces the position by their end if
// Metropolis's test allows. It returns the probability with which it would have. If ctx ends, it stays.
func (m *Mover) Move(ctx context.Context, t Target, position []float64, steps int, length float64, rng *rand.Rand) (probability float64, moved bool) {
	const diverged = 1000 // nats
	copy(m.position, position)
	for i := range m.momentum {
		m.momentum[i] = rng.NormFloat64()
	}
	start, rise := m.kinetic()-t.Gradient(m.gradient, m.position), 0.0
	for range steps {
		t.Kick(m.momentum, length*outerKick, m.gradient)
		var logDensity float64
		for stage := range Stages {
			t.Drift(m.position, length*drifts[stage], m.momentum)
			logDensity = t.Gradient(m.gradient, m.position)
			t.Kick(m.momentum, length*kicks[stage], m.gradient)
		}
		if rise = m.kinetic() - logDensity - start; !(math.Abs(rise) < diverged) || ctx.Err() != nil {
			return 0, false
		}
	}
	if moved = rise < rng.ExpFloat64(); moved {
		copy(position, m.position)
	}
	return min(math.Exp(-rise), 1), moved
}

func (m *Mover) kinetic() float64 { return floats.Dot(m.momentum, m.momentum) / 2 }
