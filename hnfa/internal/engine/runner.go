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
	pool    *parallel.Pool
	workers []*block
	shards  []*statistics // each sums a fixed run of blocks, whichever worker takes it
	batches []batch
	work    tally
	weaver  *weaver

	turn   int // the number of passes so far
	pass   pass
	gather func(*block, *statistics) // if not nil, adds up the pass's rows
	fresh  bool                      // the shards describe the network as it stands

	improving improving
	sampling  sampling
	emitting  emitting
	draws     int // the number of the sampler's sweeps so far

	refresh, visit, reduce, learn func(worker, task int)
}

// batch is as many targets of a regression as there are lanes.
type batch struct {
	*regression
	from, to int
}

// NewRunner prepares to sweep a network on up to the given number of threads.
func NewRunner(n *Network, threads int) *Runner {
	r := new(Runner)
	r.open(n, threads)
	return r
}

// reopen follows a change in the units of a chain. Its random streams go on.
func (r *Runner) reopen() {
	old := *r
	*r = Runner{turn: old.turn, draws: old.draws, sampling: old.sampling}
	r.open(old.net, len(old.workers))
	r.workers[0].moves = old.workers[0].moves
}

func (r *Runner) open(n *Network, threads int) {
	r.wiring, r.shards = newWiring(n), make([]*statistics, shardCount(n.blocks()))
	threads = min(threads, len(r.shards))
	r.pool = parallel.NewPool(threads)
	r.openTracks()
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
	largest := max(slices.Max(n.Sizes()), r.widest, r.widestBound)
	r.work = tally{make([]float64, largest), make([]float64, largest)}
	r.refresh, r.visit, r.reduce, r.learn = r.refreshBatch, r.visitShard, r.reduceBatch, r.learnBatch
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
//
// It solves the couplings that the last sweep emitted first, so that the cost is that of the network as it stands.
func (r *Runner) Sweep(held ...int) float64 {
	if r.fresh && len(held) == 0 {
		r.solveCouplings(nil)
	}
	r.improveTracks(emitting{held: held, hastened: r.improving.hastened})
	r.improving.held = held
	r.learnFrom(&r.improving)
	r.updatePrecisions(r.work, nil)
	r.fresh, r.improving.hastened = len(held) == 0, false
	fixed := 0.0
	for _, s := range r.shards {
		fixed += s.fixed
	}
	return r.cost(fixed)
}

// Draw is a sweep of the sampler, over a network made by [Network.Chain].
// It returns the mean squared residual of the data, in units of the noise, which is NaN if the chain has broken down.
func (r *Runner) Draw(seed uint64) float64 {
	r.sampling = sampling{seed: seed, learning: true}
	r.drawTracks()
	r.learnFrom(&r.sampling)
	b := r.workers[0]
	b.key(seed, r.turn, -1)
	for _, reg := range r.all {
		reg.rescale(b.learning.vector, b.rng)
	}
	r.updatePrecisions(r.work, b.rng)
	r.solveCouplings(b.rng)
	if r.weaver == nil {
		r.weaver = newWeaver(r.net, b)
	}
	r.weaver.weave()
	data, squares, count := r.regressions[Data][Value], 0.0, 0.0
	for i, square := range data.total.square {
		squares, count = squares+square*data.noise(r.net.Layers[Data], i).Mean, count+data.total.count[i]
	}
	if math.IsInf(squares, 0) {
		return math.NaN()
	}
	return squares / max(count, 1)
}

// DrawRows is a sweep of the sampler with the parameters held. It reports the gaps to forecast, if that is not nil.
func (r *Runner) DrawRows(seed uint64, forecast Forecast) {
	r.sampling = sampling{seed: seed, forecast: forecast}
	r.drawTracks()
	r.run(&r.sampling)
}

func (r *Runner) solveCouplings(rng *rand.Rand) {
	for k, c := range r.couplings {
		sums := r.shards[0].coupled[k]
		for _, s := range r.shards[1:] {
			floats.Add(sums, s.coupled[k])
		}
		c.solve(sums, rng)
	}
}

// run makes a pass.
func (r *Runner) run(p pass) {
	r.turn++
	r.pass, r.fresh = p, false
	r.pool.Run(len(r.batches), r.refresh)
	r.pool.Run(len(r.shards), r.visit)
}

// learnFrom makes a pass that adds up statistics, and updates the weights from those.
func (r *Runner) learnFrom(p pass) {
	r.sum(p, (*block).gather)
	r.pool.Run(len(r.batches), r.learn)
	for _, reg := range r.all {
		if reg.wide() {
			reg.relevel()
		}
	}
}

// sum makes a pass, and adds up its rows in each regression's total.
func (r *Runner) sum(p pass, gather func(*block, *statistics)) {
	r.gather = gather
	r.run(p)
	r.gather = nil
	r.pool.Run(len(r.batches), r.reduce)
}

func (r *Runner) refreshBatch(_, task int) {
	b := r.batches[task]
	b.refresh(r.net.Layers[b.layer], b.from, b.to)
}

func (r *Runner) visitShard(worker, shard int) {
	if r.gather != nil {
		if r.shards[shard] == nil {
			r.shards[shard] = newStatistics(r.wiring)
		}
		r.shards[shard].reset()
	}
	b, blocks := r.workers[worker], r.net.blocks()
	b.turn = r.turn
	for b.index = shard * blocks / len(r.shards); b.index < (shard+1)*blocks/len(r.shards); b.index++ {
		r.pass.visit(b)
		if r.gather != nil {
			r.gather(b, r.shards[shard])
		}
	}
}

func (r *Runner) reduceBatch(_, task int) {
	b := r.batches[task]
	b.reduce(r.shards, b.from, b.to)
}

func (r *Runner) learnBatch(worker, task int) {
	b := r.workers[worker]
	var rng *rand.Rand
	if b.drawn() {
		b.key(r.sampling.seed, r.turn, -2-task)
		rng = b.rng
	}
	if batch := r.batches[task]; batch.wide() {
		b.bounding.update(r.net.Parameters, batch)
	} else if batch.width > 0 {
		b.learning.update(r.net.Parameters, batch, rng)
	}
}
