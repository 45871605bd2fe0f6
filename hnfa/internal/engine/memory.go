package engine

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// companion gives the matrix that takes a layer's last rows, the latest first, one step on.
func (p *Parameters) companion(l int) *mat.Dense {
	k, lags := p.Layers[l].Size(), p.Layers[l].Plan.Lags
	c := mat.NewDense(k*lags, k*lags, nil)
	for i, link := 0, p.PastOf(l, Value); i < k; i++ {
		for x := range k * lags {
			c.Set(i, x%lags*k+x/lags, p.phi(link, i, x))
		}
	}
	for j := k; j < k*lags; j++ {
		c.Set(j, j-k, 1)
	}
	return c
}

// longestMemory is the largest share of a shock that a simulation carries from one row to the next, except in a walk.
const longestMemory = 0.999

// Stable returns a copy in which no shock grows for ever. Nothing keeps a prior, or the posterior
// of a series that wanders, from dynamics that are slightly explosive; a long simulation would be all explosion.
func (p *Parameters) Stable() *Parameters {
	p = p.Clone()
	for _, link := range p.Past {
		switch plan := &p.Layers[link.To].Plan; {
		case link.Empty():
		case link.Part == Variance:
			for _, row := range link.Weights {
				row[0].Mean = min(row[0].Mean, longestMemory-usualPersistence)
			}
		case plan.Walk: // without weights, its roots are 1 and 0
			for p.largestRoot(link.To) > 1+(1-longestMemory)/10 {
				link.scale(func(int) float64 { return 0.9 })
			}
		default: // multiplying Φ_d by c^d multiplies every root by c
			c := longestMemory / max(p.largestRoot(link.To), longestMemory)
			link.scale(func(x int) float64 { return math.Pow(c, float64(x%plan.Lags+1)) })
		}
	}
	return p
}

// largestRoot is the largest modulus of those of a layer's dynamics, or 0 if they cannot be found.
func (p *Parameters) largestRoot(l int) (largest float64) {
	var roots mat.Eigen
	if c := p.companion(l); !math.IsNaN(mat.Sum(c)-mat.Sum(c)) && roots.Factorize(c, mat.EigenNone) {
		for _, root := range roots.Values(nil) {
			largest = max(largest, cmplx.Abs(root))
		}
	}
	return largest
}

// scale multiplies the means of the weights by a factor for each column.
func (l *Link) scale(factor func(column int) float64) {
	for _, row := range l.Weights {
		for x := range row {
			row[x].Mean *= factor(x)
		}
	}
}

// HalfLives gives, for each source of a layer, the number of rows in which a shock to it falls to half its size. One that swings to and fro, or lingers, has
// done so when a quarter of the squares of its effects are still to come. It is 0 without lags, and +Inf beyond the horizon.
func (p *Parameters) HalfLives(l, horizon int) []float64 {
	lives := make([]float64, p.Layers[l].Size())
	if p.Layers[l].Plan.Lags == 0 || len(lives) == 0 {
		return lives
	}
	step := p.companion(l)
	size, _ := step.Dims()
	for j := range lives {
		const spent = 1e-12
		state, next := mat.NewVecDense(size, nil), mat.NewVecDense(size, nil)
		state.SetVec(j, 1)
		var squares []float64
		for len(squares) <= 2*horizon && mat.Dot(state, state) > spent {
			squares = append(squares, state.AtVec(j)*state.AtVec(j))
			next.MulVec(step, state)
			state, next = next, state
		}
		if lives[j] = lastQuarter(squares); !(lives[j] <= float64(horizon)) {
			lives[j] = math.Inf(1)
		}
	}
	return lives
}

// lastQuarter is the place from which some numbers add up to a quarter of their sum, with a geometric decay within one.
func lastQuarter(x []float64) float64 {
	quarter, later := floats.Sum(x)/4, 0.0
	for t, term := range slices.Backward(x) {
		if later+term >= quarter {
			return float64(t) + math.Log((later+term)/quarter)/math.Log((later+term)/later)
		}
		later += term
	}
	return math.NaN()
}

// SlowHalfLife is that of a unit's slow part, or 0 if so many rows could not tell that from none, and so say nothing of its φ.
//
// Squared innovations show a log variance through a noise whose variance is 2 or more. So at the lag k, a slow part with the
// variance v gives them a correlation of at most φᵏ·v/2, which has the standard error 1/√rows. Together those must reach two.
func (p *Parameters) SlowHalfLife(l, unit, rows int) float64 {
	if !p.Layers[l].Plan.Persistent {
		return 0
	}
	phi := max(p.Persistence(l, unit), 0)
	memory := 1 / max(1-phi*phi, 1/float64(rows))
	if v := memory / p.Layers[l].Drift.Sub[unit].Mean; float64(rows)*v*v/4*phi*phi*memory < 4 {
		return 0
	}
	return math.Ln2 / max(-math.Log(phi), 0)
}

// SteadyLogPrecision gives the part of a unit's log precision that says something about the rows around: under
// time, that of the variance which its neuron's parents and slow part lead one to expect. Otherwise it is all of it.
func (n *Network) SteadyLogPrecision(l, i int, outputs [][][]float64) []float64 {
	layer := n.Layers[l]
	if !n.Timed() || !layer.Plan.VarianceNeurons {
		return n.LogPrecision(l, i).Mean
	}
	steady := n.Signal(l, i, Variance, outputs)
	n.addRemembered(steady, 1, l, i, Variance)
	for t := range steady {
		steady[t] -= 0.5 / layer.Noise.Sub[i].Mean
	}
	return steady
}
