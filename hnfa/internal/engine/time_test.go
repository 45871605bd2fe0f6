package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/hnfalab/hnfalab/hnfa/internal/band"
)

// A drawnPath is the q of a path as one dense Gaussian, with a draw from it.
type drawnPath struct {
	clock *Clock
	q     *distmv.Normal
	x     []float64
}

// at gives the nodes so many ticks before a row.
func (p *drawnPath) at(row, lag int) []float64 {
	k := len(p.x) / p.clock.Ticks()
	return p.x[(p.clock.tick[row]-lag)*k:][:k]
}

// densePath completes the covariances in a band to those of the Markov chain that has them.
func densePath(clock *Clock, means [][]float64, covariances band.Matrix) *drawnPath {
	k := covariances.Size
	n := k * clock.Ticks()
	mean, all := make([]float64, n), mat.NewDense(n, n, nil)
	for j := range n {
		mean[j] = means[j%k][clock.order[j/k]]
		near := max(j/k-covariances.Reach, 0) * k
		for i := near; i <= j; i++ {
			entry := covariances.Data[i*covariances.Width()+j-i/k*k]
			all.Set(i, j, entry)
			all.Set(j, i, entry)
		}
		if near == 0 {
			continue
		}
		var slopes, far mat.Dense
		if err := slopes.Solve(all.Slice(near, j, near, j), all.Slice(near, j, j, j+1)); err != nil {
			panic(err)
		}
		far.Mul(all.Slice(0, near, near, j), &slopes)
		for i := range near {
			all.Set(i, j, far.At(i, 0))
			all.Set(j, i, far.At(i, 0))
		}
	}
	q, _ := distmv.NewNormal(mean, mat.NewSymDense(n, all.RawMatrix().Data), rand.NewPCG(3, math.Float64bits(mean[0])))
	return &drawnPath{clock: clock, q: q}
}

// watchPaths returns a function that gives the paths as the last sweep left them.
func watchPaths(r *Runner) func() map[[2]int]*drawnPath {
	paths := map[[2]int]*drawnPath{}
	for _, t := range r.tracks {
		if s, ok := t.(*slowTrack); ok {
			s.solveTask = func(worker, i int) {
				s.solveUnit(worker, i)
				p := r.workers[worker].slowPath
				paths[[2]int{s.layer, i}] = densePath(r.net.clock, p.means, p.precision)
			}
		}
	}
	return func() map[[2]int]*drawnPath {
		for l, t := range r.lagged {
			if t != nil {
				paths[[2]int{l, Past}] = densePath(r.net.clock, t.means, t.precision)
			}
		}
		return paths
	}
}

// drawPaths adds ln q of every path, and the priors that no row's regression has.
func (mc *monteCarlo) drawPaths(weights map[*Link][][]float64) {
	draw := func(l, unit int) *drawnPath {
		p := mc.paths[[2]int{l, unit}]
		p.x = p.q.Rand(p.x)
		mc.sum += p.q.LogProb(p.x)
		return p
	}
	for _, link := range mc.net.Past {
		layer, clock := mc.net.Layers[link.To], mc.net.clock
		if link.Part == Value {
			p := draw(link.To, Past)
			for j, precision := range mc.tree(&layer.Opening) {
				for t, row := range clock.order {
					if clock.age[t] < layer.Plan.Lags {
						mc.normalPrior(p.at(row, 0)[j], 0, precision)
					}
				}
			}
			continue
		}
		for i, precision := range mc.tree(&layer.Drift) {
			for t, g := range draw(link.To, i).x {
				if clock.age[t] == 0 {
					mc.normalPrior(g, 0, precision/slowOpening)
				} else {
					mc.normalPrior(g, (usualPersistence+weights[link][i][0])*mc.paths[[2]int{link.To, i}].x[t-1], precision)
				}
			}
		}
	}
}

// stateSpace is a linear Gaussian model with known parameters, written as one Gaussian over all its sources and cells.
type stateSpace struct {
	*Network
	k, d       int
	mean       []float64 // the sources tick by tick, and then the cells
	covariance *mat.Dense
}

func newStateSpace(rows int) stateSpace {
	m := wiringNamed("a state space")
	planted := m.planted(plainPriors, rows, 4)
	for i, column := range planted.data { // bins so narrow that they count for nothing
		planted.data[i] = NewColumn(rows, func(t int) Cell { c := column.Cell(t); c.Width = min(c.Width, 1e-7); return c })
	}
	p := FromPrior(m.architecture(plainPriors), rand.New(rand.NewPCG(5, 6)))
	s := stateSpace{Network: p.Attach(Variational, rows, planted.clock.Stamp(planted.data)), k: 2, d: 3}
	ticks := s.clock.Ticks()
	n := ticks * (s.k + s.d)
	// Every node is its regression plus its noise: (I − W)·y = bias + sd·ε.
	system, sd := mat.NewDense(n, n, nil), make([]float64, n)
	s.mean = make([]float64, n)
	for t := range ticks {
		for j := range s.k {
			y := t*s.k + j
			system.Set(y, y, 1)
			if sd[y] = 1; s.clock.age[t] < 2 {
				sd[y] = 1 / math.Sqrt(p.Layers[1].Opening.Sub[j].Mean)
				continue
			}
			for i := range s.k {
				system.Set(y, (t-1)*s.k+i, -p.Dynamics(1, 1).At(j, i))
				system.Set(y, (t-2)*s.k+i, -p.Dynamics(1, 2).At(j, i))
			}
		}
		for i := range s.d {
			y := s.cell(t, i)
			system.Set(y, y, 1)
			s.mean[y], sd[y] = p.bias(Data, Value, i), 1/math.Sqrt(p.Layers[Data].Noise.Sub[i].Mean)
			for j, w := range p.Link(1, Data, Value).Weights[i] {
				system.Set(y, t*s.k+j, -w.Mean)
			}
		}
	}
	var root mat.Dense
	if err := root.Solve(system, mat.NewDiagDense(n, sd)); err != nil {
		panic(err)
	}
	s.covariance = mat.NewDense(n, n, nil)
	s.covariance.Mul(&root, root.T())
	return s
}

func (s stateSpace) cell(tick, column int) int { return s.clock.Ticks()*s.k + tick*s.d + column }

// given returns the mean and variance of a node given the cells of the first ticks, and the log density of those.
func (s stateSpace) given(ticks, node int) (mean, variance, logDensity float64) {
	var seen []int
	var cells []float64
	for t, row := range s.clock.order[:ticks] {
		for i, column := range s.data {
			if column.Seen(row) {
				seen, cells = append(seen, s.cell(t, i)), append(cells, column.Cell(row).Value)
			}
		}
	}
	whole, _ := distmv.NewNormal(s.mean, mat.NewSymDense(len(s.mean), s.covariance.RawMatrix().Data), nil)
	conditional, _ := whole.ConditionNormal(seen, cells, nil)
	marginal, _ := whole.MarginalNormal(seen, nil)
	before, _ := slices.BinarySearch(seen, node)
	one := conditional.MarginalNormalSingle(node-before, nil)
	return one.Mu, one.Variance(), marginal.LogProb(cells)
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-7 }

func TestSmootherAgreesWithADenseCalculation(t *testing.T) {
	t.Parallel()
	s := newStateSpace(34)
	Infer(s.Network, 1, func(sweeps int, _ float64) bool { return sweeps < 1 })
	for _, tick := range []int{0, 1, 3, 17, 18, 25, 34} {
		row, got := s.clock.order[tick], s.units[1][1].nodes[Value]
		if mean, variance, _ := s.given(s.clock.Ticks(), tick*s.k+1); !near(got.Mean[row], mean) || !near(got.Var[row], variance) {
			t.Errorf("tick %d: N(%g, %g), want N(%g, %g)", tick, got.Mean[row], got.Var[row], mean, variance)
		}
	}
}

func TestGapsAreForecastWithTheWholePathIntegratedOut(t *testing.T) {
	t.Parallel()
	s, gaps := newStateSpace(12), 0
	NewRunner(s.Chain(1, rand.New(rand.NewPCG(1, 1))), 1).DrawRows(1, func(row, column int, given Conditional) {
		gaps++
		want, spread, _ := s.given(s.clock.Ticks(), s.cell(s.clock.tick[row], column))
		if mean, variance := given.Mean, given.Variance+math.Exp(-given.LogPrecision); !near(mean, want) || !near(variance, spread) {
			t.Errorf("row %d, column %d: N(%g, %g), want N(%g, %g)", row, column, mean, variance, want, spread)
		}
	})
	if gaps < s.d {
		t.Errorf("only %d gaps were reported", gaps)
	}
}
