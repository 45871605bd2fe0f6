package engine

import (
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/band"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

// A path is the Gaussian conditional of some nodes at every tick. Like a [gaussian], it is described around
// the current point, as the density exp(slopeᵀδ − ½ δᵀ·precision·δ) of a step δ.
type path struct {
	precision   band.Matrix
	slope, step []float64 // by tick and node

	order    []int       // the row at each tick
	means    [][]float64 // by node and row
	trailers []trailer
	farthest float64 // if not 0, a chain does not take the first node farther than this from 0

	// Nothing joins one series to the next, so the workers can take runs of them, and the bits are the same.
	pool        *parallel.Pool
	twins       []band.Matrix // of the precision, by worker
	cuts        []int         // the first tick of each run, and then the end
	aim, arrive func(worker, run int)
}

// A trailer is a variance neuron that follows the fraction gain of a change in weights·nodes.
type trailer struct {
	trace
	weights []float64
	mean    []float64
}

func newPath(clock *Clock, nodes, reach int, pool *parallel.Pool) *path {
	const huge, shortestRun = 1 << 25, 64 // numbers, and ticks
	ticks := clock.Ticks()
	if ticks*nodes*nodes*(reach+1) > huge { // the band of the last runner is garbage by now, and would otherwise lie beside this one
		runtime.GC()
	}
	p := &path{
		precision: band.New(nodes, reach, ticks+reach+1).Stretch(0, ticks), // the room to spare lets rows without a past read one
		slope:     make([]float64, ticks*nodes), step: make([]float64, ticks*nodes), order: clock.order,
		pool: pool, cuts: []int{0},
	}
	for range pool.Workers() {
		p.twins = append(p.twins, p.precision.Twin())
	}
	for t, age := range clock.age {
		if age == 0 && t >= p.cuts[len(p.cuts)-1]+shortestRun {
			p.cuts = append(p.cuts, t)
		}
	}
	p.cuts = append(p.cuts, ticks)
	p.aim = func(worker, run int) { p.aimStretch(worker, p.cuts[run], p.cuts[run+1]) }
	p.arrive = func(worker, run int) {
		p.move(p.cuts[run], p.cuts[run+1], withFollowers)
		p.twins[worker].Stretch(p.cuts[run], p.cuts[run+1]).Invert()
	}
	return p
}

// at cuts an array by tick and node down to the ticks [from, to).
func (p *path) at(x []float64, from, to int) []float64 {
	return x[from*p.precision.Size : to*p.precision.Size]
}

// change is the Δ = gain·weights·δ that the step makes in a trailer at a tick.
func (p *path) change(f *trailer, t int) float64 {
	sum := 0.0
	for j, w := range f.weights {
		sum += w * p.step[t*len(f.weights)+j]
	}
	return sum * f.gain[p.order[t]]
}

// move takes the step in the ticks [from, to).
func (p *path) move(from, to int, follow bool) {
	for j, mean := range p.means {
		for t := from; t < to; t++ {
			mean[p.order[t]] += p.step[t*len(p.means)+j]
		}
	}
	for k := 0; follow && k < len(p.trailers); k++ {
		for f, t := &p.trailers[k], from; t < to; t++ {
			f.mean[p.order[t]] += p.change(f, t)
		}
	}
}

// strays reports whether the step would go too far in the ticks [from, to).
func (p *path) strays(from, to int) bool {
	for t := from; p.farthest > 0 && t < to; t++ {
		if now := p.means[0][p.order[t]]; math.Abs(now+p.step[t*len(p.means)]) > max(p.farthest, math.Abs(now)) {
			return true
		}
	}
	return false
}

func (p *path) inRuns(task func(worker, run int)) { p.pool.Run(len(p.cuts)-1, task) }

// aimStretch factors the precision of the ticks [from, to), and finds their Newton step with all others held.
func (p *path) aimStretch(worker, from, to int) {
	precision, step := p.twins[worker].Stretch(from, to), p.at(p.step, from, to)
	copy(step, p.at(p.slope, from, to))
	precision.Factor()
	precision.Forward(step)
	precision.Backward(step)
}

// improve takes the Newton step, which is the optimum unless neurons follow: then it may be shortened, as
// [linearValues.shorten] explains. It leaves the covariances in the band, and returns the log determinant of the precision.
func (p *path) improve() (logDet float64) {
	p.inRuns(p.aim)
	rise := 0.0
	for k := range p.trailers {
		for t := range p.order {
			if d := p.change(&p.trailers[k], t); d > rise {
				rise = d
			}
		}
	}
	if rise > safeRise {
		floats.Scale(safeRise/rise, p.step)
	}
	logDet = p.precision.LogDet()
	p.inRuns(p.arrive)
	return logDet
}

// propose draws a step of the ticks [from, to) with all others held: δ = U⁻¹(c + ε). It replaces their slope by c = U⁻ᵀ·slope.
func (p *path) propose(b *block, from, to int) band.Matrix {
	precision, c, step := p.precision.Stretch(from, to), p.at(p.slope, from, to), p.at(p.step, from, to)
	precision.Factor()
	precision.Forward(c)
	for i := range step {
		step[i] = c[i] + b.rng.NormFloat64()
	}
	precision.Backward(step)
	return precision
}

// draw takes the whole path from its conditional or, if neurons follow, makes the move of [linearValues.leap]. That would never
// be accepted for a long series at once. So it takes stretches, of a random length, and holds enough ticks between them to part them.
func (p *path) draw(b *block, follow bool) {
	ticks := len(p.order)
	if !follow {
		if p.propose(b, 0, ticks); !p.strays(0, ticks) {
			p.move(0, ticks, alone)
		}
		return
	}
	const shortest, doublings = 8, 6
	length := shortest << b.rng.IntN(doublings)
	for from := -b.rng.IntN(length); from < ticks; from += length + p.precision.Reach {
		p.leap(b, max(from, 0), min(from+length, ticks))
	}
}

// leap accepts a proposal with the log ratio −R + ½|c|² − ½|c − U⁻ᵀ∇R|², for the remainder R = Σ z·(exp Δ − 1 − Δ) − ¼Δ².
func (p *path) leap(b *block, from, to int) {
	precision, c := p.propose(b, from, to), p.at(p.slope, from, to)
	remainder, gradient := 0.0, b.stretch(len(c))
	for k := range p.trailers {
		for f, t := &p.trailers[k], from; t < to; t++ {
			d, z := p.change(f, t), f.z[p.order[t]]
			growth := math.Exp(d) - 1
			if remainder += z*(growth-d) - d*d/4; f.mean[p.order[t]]+d > highestNeuron && z > 0 {
				remainder = math.Inf(1)
			}
			pull := f.gain[p.order[t]] * (z*growth - d/2)
			for j, w := range f.weights {
				gradient[(t-from)*len(f.weights)+j] += w * pull
			}
		}
	}
	precision.Forward(gradient)
	if b.moves.count(alongTime, floats.Dot(c, gradient)-floats.Dot(gradient, gradient)/2-remainder > -b.rng.ExpFloat64() && !p.strays(from, to)) {
		p.move(from, to, withFollowers)
	}
}

// stretch gives a worker's workspace of n zeros.
func (b *block) stretch(n int) []float64 {
	b.scratch = slices.Grow(b.scratch[:0], n)[:n]
	clear(b.scratch)
	return b.scratch
}
