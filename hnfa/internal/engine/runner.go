package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Runner sweeps a network. It is good for as long as no unit is added to the network or removed
// from it, allocates nothing after its first sweep, and gives the same bits on any number of threads.
type Runner struct {
	*wiring
	pool     *parallel.Pool
	workers  []*block
	shards   []*statistics // each sums a fixed run of blocks, whichever worker takes it
	batches  []batch
	work     tally
	pass     pass
	fresh    bool // the shards describe the network as it stands
	hastened bool
	weaver   *weaver

	refresh, visit, reduce, learn func(worker, task int)
}

// batch is as many targets of a regression as there are lanes.
type batch struct {
	*regression
	from, to int
}

// NewRunner prepares to sweep a network on up to the given number of threads.
func NewRunner(n *Network, threads int) *Runner {
	r := &Runner{wiring: newWiring(n), shards: make([]*statistics, shardCount(n.blocks()))}
	threads = min(threads, len(r.shards))
	r.pool = parallel.NewPool(threads)
	for range threads {
		r.workers = append(r.workers, newBlock(r.wiring))
	}
	for _, reg := range r.all {
		count := (reg.targets + vec.Width - 1) / vec.Width
		for k := range count {
			r.batches = append(r.batches, batch{reg, k * reg.targets / count, (k + 1) * reg.targets / count})
		}
	}
	slices.SortStableFunc(r.batches, func(a, b batch) int { return b.width - a.width })
	largest := slices.Max(n.Sizes())
	r.work = tally{make([]float64, largest), make([]float64, largest)}
	r.refresh, r.visit, r.reduce, r.learn = r.refreshBatch, r.visitShard, r.reduceBatch, r.learnBatch
	return r
}

// shardCount depends on the table alone, so that sums do not depend on the machine.
func shardCount(blocks int) int {
	count := min(blocks, 2)
	for count < 64 && count*count*2 <= blocks {
		count *= 2
	}
	return max(count, 1)
}

// Sweep updates every row and then every parameter, and returns the cost E_q[ln q − ln p].
// The values of the hidden layers that are held stay as they are.
func (r *Runner) Sweep(held ...int) float64 {
	if r.fresh && len(held) == 0 {
		r.expand(nil)
	}
	r.run(pass{held: held, gather: true, hastened: r.hastened})
	r.fresh = len(held) == 0
	r.updatePrecisions(r.work, nil)
	fixed := 0.0
	for _, s := range r.shards {
		fixed += s.fixed
	}
	return r.cost(fixed)
}

// Forget tells the runner that the network has been set back to before the last sweep.
func (r *Runner) Forget() { r.fresh = false }

// expand applies the expansions that the last pass gathered for. The variational
// sweep leaves that to the next one, so that the cost it returns is that of the network as it stands.
func (r *Runner) expand(rng *rand.Rand) {
	for k, e := range r.expansions {
		clear(e.grams)
		for _, s := range r.shards {
			floats.Add(e.grams, s.grams[k])
		}
		e.apply(r.net, r.regressions[e.layer][Value].total.count[0], rng)
	}
}

// SweepRows updates every row with the parameters held, and returns each row's cost.
// The result lasts until the next call.
func (r *Runner) SweepRows() []float64 {
	costs := r.pass.rowCosts
	if costs == nil {
		costs = r.net.filled(0)
	}
	r.run(pass{rowCosts: costs})
	return costs[:r.net.rows]
}

// Anneal brings rows that start at their priors near to a good optimum. Gauss units give a row many, and a sharp
// likelihood would hold it in the nearest; so it blurs every value, and takes the blur away by degrees.
func (r *Runner) Anneal() {
	sharpest := 0.0
	var held []int // sources of variance would undo the blur
	for l, layer := range r.net.Layers {
		if r.leads[l] {
			held = append(held, l)
		}
		for i := range layer.Size() {
			sharpest = max(sharpest, min(math.Exp(r.net.level(l, i)), 1e8))
		}
	}
	for ceiling := 3.0; r.net.Curved() && ceiling < sharpest; ceiling *= 2 {
		r.run(pass{ceiling: ceiling, held: held})
	}
}

// Draw is a sweep of the sampler, over a network made by [Network.Chain].
// It returns the mean squared residual of the data, in units of the noise, which is NaN if the chain has broken down.
func (r *Runner) Draw(seed uint64) float64 {
	r.run(pass{draw: true, seed: seed, gather: true})
	b := r.workers[0]
	b.key(seed, r.pass.number, -1)
	r.updatePrecisions(r.work, b.rng)
	r.expand(b.rng)
	if r.weaver == nil {
		r.weaver = newWeaver(r.net)
	}
	r.weaver.weave(b.rng)
	data, squares, count := r.regressions[0][Value], 0.0, 0.0
	for i, square := range data.total.square {
		squares, count = squares+square*data.noise(r.net.Layers[0], i).Mean, count+data.total.count[i]
	}
	if math.IsInf(squares, 0) {
		return math.NaN()
	}
	return squares / max(count, 1)
}

// DrawRows is a sweep of the sampler with the parameters held. It reports the gaps to forecast, if that is not nil.
func (r *Runner) DrawRows(seed uint64, forecast Forecast) {
	r.run(pass{draw: true, seed: seed, forecast: forecast})
}

func (r *Runner) run(p pass) {
	p.number = r.pass.number + 1
	r.pass, r.fresh, r.hastened = p, false, false
	r.pool.Run(len(r.batches), r.refresh)
	r.pool.Run(len(r.shards), r.visit)
	if p.gather {
		r.pool.Run(len(r.batches), r.reduce)
		r.pool.Run(len(r.batches), r.learn)
	}
}

func (r *Runner) refreshBatch(_, task int) {
	b := r.batches[task]
	b.refresh(r.net.Layers[b.layer], b.from, b.to)
}

func (r *Runner) visitShard(worker, shard int) {
	if r.pass.gather {
		if r.shards[shard] == nil {
			r.shards[shard] = newStatistics(r.wiring)
		}
		r.shards[shard].reset()
	}
	blocks := r.net.blocks()
	for index := shard * blocks / len(r.shards); index < (shard+1)*blocks/len(r.shards); index++ {
		r.workers[worker].visit(index, &r.pass, r.shards[shard])
	}
}

func (r *Runner) reduceBatch(_, task int) {
	b := r.batches[task]
	b.reduce(r.shards, b.from, b.to)
}

func (r *Runner) learnBatch(worker, task int) {
	b := r.workers[worker]
	b.rng = nil
	if r.pass.draw {
		b.key(r.pass.seed, r.pass.number, -2-task)
	}
	if batch := r.batches[task]; batch.width > 0 {
		b.updateWeights(batch.regression, batch.from, batch.to)
	}
}
