package branch

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

const (
	poolSize = 1024 // simulated rows
	strata   = 32   // starts that each row is given
)

// starts resamples, for each row, a pool of rows that were simulated from the model, by how well they explain its cells.
type starts struct {
	pool   *engine.Network
	chosen [][strata]uint16 // by row: the simulated rows at evenly spaced quantiles of its weights
	powers []float64        // by row: the β to which its likelihood was raised
}

func newStarts(p *engine.Parameters, rows int, data []engine.Column, opts Options) *starts {
	_, pool := p.Simulate(poolSize, rand.New(rand.NewPCG(opts.Seed, 0xb4a9c4)))
	s := &starts{pool, make([][strata]uint16, rows), make([]float64, rows)}
	order, terms := s.order(), likelihoodTerms(pool)
	const part = 64
	parallel.NewPool(opts.Threads).Run((rows+part-1)/part, func(_, task int) {
		weights := make([]float64, poolSize)
		for t := task * part; t < min((task+1)*part, rows); t++ {
			clear(weights)
			for i, column := range data {
				if x := column.Cell(t).Value; column.Seen(t) {
					floats.Add(weights, terms[i][0])
					floats.AddScaled(weights, x, terms[i][1])
					floats.AddScaled(weights, x*x, terms[i][2])
				}
			}
			s.powers[t] = temper(weights)
			resample(&s.chosen[t], weights, order)
		}
	})
	return s
}

// likelihoodTerms gives, for each column, the coefficients of 1, x and x² in the log
// density ½u − ½eᵘ(x − m)² of a cell x, under each simulated row's mean m and log precision u.
func likelihoodTerms(pool *engine.Network) [][3][]float64 {
	terms, outputs := make([][3][]float64, pool.Layers[engine.Data].Size()), pool.Outputs()
	for i := range terms {
		logPrecisions := pool.LogPrecision(engine.Data, i).Mean
		for k, m := range pool.Expected(engine.Data, i, engine.Value, poolSize, outputs) {
			u := logPrecisions[k]
			precision := math.Exp(u)
			for degree, c := range [3]float64{(u - precision*m*m) / 2, precision * m, -precision / 2} {
				terms[i][degree] = append(terms[i][degree], c)
			}
		}
	}
	return terms
}

// order sorts the pool along its topmost source, so that evenly spaced quantiles share the modes out evenly.
func (s *starts) order() []int {
	key, order := make([]float64, poolSize), make([]int, poolSize)
	for _, l := range s.pool.Hidden() {
		if s.pool.FeedsMeans(l) {
			copy(key, s.pool.Node(l, 0, engine.Value).Mean)
		}
	}
	floats.ArgsortStable(key, order)
	return order
}

// temper turns log likelihoods into weights, and returns the power to which it raised the likelihoods. That is
// below 1 where the pool is so sparse that a few of its rows would take all the weight, and modes would be missed.
func temper(x []float64) (power float64) {
	const few, within = 8, 2.0 // so many rows must lie within so many nats of the best
	top := slices.Repeat([]float64{math.Inf(-1)}, few)
	for _, l := range x {
		if l > top[0] {
			top[0] = l
			slices.Sort(top)
		}
	}
	power = min(1, within/(top[few-1]-top[0]))
	for k, l := range x {
		x[k] = 0
		if log := power * (l - top[few-1]); log > -10 {
			x[k] = math.Exp(log)
		}
	}
	return power
}

// resample picks the entries at evenly spaced quantiles of the weights, taken in the given order.
func resample(chosen *[strata]uint16, weights []float64, order []int) {
	step, next, below := floats.Sum(weights)/strata, 0, 0.0
	for _, k := range order {
		for below += weights[k]; next < strata && below > (float64(next)+0.5)*step; next++ {
			chosen[next] = uint16(k) //nolint:gosec // it is below poolSize
		}
	}
}

// origins gives the simulated row of each row, in the stratum that it is given.
func (s *starts) origins(stratum []int) []int {
	rows := make([]int, len(stratum))
	for t, k := range stratum {
		rows[t] = int(s.chosen[t][k])
	}
	return rows
}

// startVariance is the posterior variance of a value that is put where it should start.
const startVariance = 1e-3

// place starts the values in each row of a network at those in a row of another.
func place(n, from *engine.Network, origins []int) {
	values := make([]float64, len(origins))
	for _, l := range n.Hidden() {
		for j := 0; n.FeedsMeans(l) && j < n.Layers[l].Size(); j++ {
			theirs := from.Node(l, j, engine.Value).Mean
			for t, origin := range origins {
				values[t] = theirs[origin]
			}
			n.SetValues(l, j, values, startVariance)
		}
	}
}
