package planted

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A process draws its parameters for so many columns, and returns what draws rows under them.
type process func(columns int, rng *rand.Rand) (row func() []float64)

func normals(n int, sd float64, rng *rand.Rand) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = sd * rng.NormFloat64()
	}
	return x
}

// factors is factor analysis. No weight is near 0, and the noise differs between columns by up to a factor of two.
func factors(sources int, noise float64) process {
	return func(columns int, rng *rand.Rand) func() []float64 {
		weights, sds := make([][]float64, sources), make([]float64, columns)
		for i := range sds {
			sds[i] = noise * math.Exp2(rng.Float64()-0.5)
			for j := range weights {
				weights[j] = append(weights[j], math.Copysign(0.4+rng.Float64(), rng.NormFloat64()))
			}
		}
		return func() []float64 {
			x := normals(columns, 1, rng)
			floats.Mul(x, sds)
			for _, w := range weights {
				floats.AddScaled(x, rng.NormFloat64(), w)
			}
			return x
		}
	}
}

// series is factor analysis whose sources follow their last two values, s(t) = a·s(t−1) + b·s(t−2) + a shock, each with its own a and b.
func series(noise, shock float64, dynamics ...[2]float64) process {
	return func(columns int, rng *rand.Rand) func() []float64 {
		weights, last, before := normals(len(dynamics)*columns, 1, rng), make([]float64, len(dynamics)), make([]float64, len(dynamics))
		return func() []float64 {
			x := normals(columns, noise, rng)
			for j, d := range dynamics {
				last[j], before[j] = d[0]*last[j]+d[1]*before[j]+shock*rng.NormFloat64(), last[j]
				floats.AddScaled(x, last[j], weights[j*columns:][:columns])
			}
			return x
		}
	}
}

// sheet is a function of two coordinates that are uniform on (−2, 2), plus noise. Further columns are noise alone.
func sheet(noise float64, at func(a, b float64) []float64) process {
	return func(columns int, rng *rand.Rand) func() []float64 {
		return func() []float64 {
			x, point := normals(columns, noise, rng), at(4*rng.Float64()-2, 4*rng.Float64()-2)
			floats.Add(x[:len(point)], point)
			return x
		}
	}
}

// path is a sheet of one coordinate.
func path(noise float64, at func(t float64) []float64) process {
	return sheet(noise, func(t, _ float64) []float64 { return at(t) })
}

// clusters is an even mixture of round Gaussians with standard normal centres.
func clusters(count int, noise float64) process {
	return func(columns int, rng *rand.Rand) func() []float64 {
		centres := normals(count*columns, 1, rng)
		return func() []float64 {
			x := normals(columns, noise, rng)
			floats.Add(x, centres[rng.IntN(count)*columns:][:columns])
			return x
		}
	}
}

// then edits each row of a process.
func (p process) then(edit func(x []float64, rng *rand.Rand)) process {
	return func(columns int, rng *rand.Rand) func() []float64 {
		row := p(columns, rng)
		return func() []float64 {
			x := row()
			edit(x, rng)
			return x
		}
	}
}

// stormy multiplies each row by a volatility whose logarithm has the given standard deviation.
func stormy(p process, spread float64) process {
	return p.then(func(x []float64, rng *rand.Rand) { floats.Scale(math.Exp(spread*rng.NormFloat64()), x) })
}

// spoilt adds further noise to a share of the cells.
func spoilt(p process, share, noise float64) process {
	return p.then(func(x []float64, rng *rand.Rand) {
		for i := range x {
			if rng.Float64() < share {
				x[i] += noise * rng.NormFloat64()
			}
		}
	})
}

// rounded puts the first columns on a grid.
func rounded(p process, columns int, step float64) process {
	return p.then(func(x []float64, _ *rand.Rand) {
		for i := range columns {
			x[i] = step * math.Round(x[i]/step)
		}
	})
}

// withCoins replaces the last columns by yes/no answers that depend on nothing.
func withCoins(p process, columns int) process {
	return p.then(func(x []float64, rng *rand.Rand) {
		for i := len(x) - columns; i < len(x); i++ {
			x[i] = float64(rng.IntN(3) / 2)
		}
	})
}
