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
	// Whiten replaces x by Sᵀ·x, and Colour by S·x.
	Whiten(x []float64)
	Colour(x []float64)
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
type Mover struct{ position, momentum, force, velocity []float64 }

// NewMover returns a workspace.
func NewMover(dimensions int) *Mover {
	return &Mover{make([]float64, dimensions), make([]float64, dimensions), make([]float64, dimensions), make([]float64, dimensions)}
}

// Move follows the dynamics for so many steps of a length, and replaces the position by their end if
// Metropolis's test allows. It returns the probability with which it would have. If ctx ends, it stays.
func (m *Mover) Move(ctx context.Context, t Target, position []float64, steps int, length float64, rng *rand.Rand) (probability float64, moved bool) {
	const diverged = 1000 // nats
	copy(m.position, position)
	for i := range m.momentum {
		m.momentum[i] = rng.NormFloat64()
	}
	start, rise := m.kinetic()-m.feel(t), 0.0
	for range steps {
		floats.AddScaled(m.momentum, length*outerKick, m.force)
		var logDensity float64
		for stage := range Stages {
			copy(m.velocity, m.momentum)
			t.Colour(m.velocity)
			floats.AddScaled(m.position, length*drifts[stage], m.velocity)
			logDensity = m.feel(t)
			floats.AddScaled(m.momentum, length*kicks[stage], m.force)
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

// feel works out the force at the position, and returns the log density.
func (m *Mover) feel(t Target) float64 {
	logDensity := t.Gradient(m.force, m.position)
	t.Whiten(m.force)
	return logDensity
}

func (m *Mover) kinetic() float64 { return floats.Dot(m.momentum, m.momentum) / 2 }
