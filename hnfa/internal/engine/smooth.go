package engine

import (
	"math"
	"math/rand/v2"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// laggedTrack is the sources of a layer with lags, at every tick. With the window w(t) = [s(t−lags), …, s(t)] and
// F = [−Φ_lags, …, −Φ_1, I], the energy of its dynamics is ½·Σ_i p_i(t)·E (F_i·w(t) − A_i·x)².
type laggedTrack struct {
	*path
	*Layer
	net   *Network
	layer int

	own, pull []float64  // p and p·e, by tick and source
	f, doubt  vec.Matrix // E F, and the variances of the link's weights in the same places
	places    []int      // where each entry of laggedValues.window is in the band, from the start of the row's own panel

	solved bool    // the band holds the covariances of q
	logDet float64 // of the precision under q

	ridge        *ridgeTrack // nil unless the sources feed gauss units
	runner       *Runner
	assembleTask func(worker, part int)
}

func newLaggedTrack(r *Runner, l int) *laggedTrack {
	layer := r.net.Layers[l]
	k, lags := layer.Size(), layer.Plan.Lags
	t := &laggedTrack{path: newPath(r.net.clock, k, lags, r.pool), Layer: layer, net: r.net, layer: l, runner: r}
	t.own, t.pull, t.assembleTask = make([]float64, len(t.slope)), make([]float64, len(t.slope)), t.assemble
	width := t.precision.Width()
	t.f, t.doubt = dense(k, width), dense(k, width)
	t.means = make([][]float64, k)
	if ridge := r.laggedRidges[l]; ridge != nil {
		t.ridge = newRidgeTrack(t, ridge)
	}
	for _, m := range r.readers[l] {
		for i := 0; m.joint && i < len(m.Weights); i++ {
			t.trailers = append(t.trailers, trailer{trace: r.traceOf(m.To)[i], weights: m.row(i)})
		}
	}

	place := func(j, lag, i, earlier int) { // of Cov(s_j(t − lag), s_i(t − earlier))
		if lag > earlier {
			j, lag, i, earlier = i, earlier, j, lag
		}
		t.places = append(t.places, (i-earlier*k)*width+(earlier-lag)*k+j)
	}
	for j := range k {
		for i := range j + 1 {
			place(j, 0, i, 0)
		}
	}
	for x := range k * lags {
		for y := range x + 1 {
			place(x/lags, x%lags+1, y/lags, y%lags+1)
		}
	}
	for j := range k {
		for x := range k * lags {
			place(j, 0, x/lags, x%lags+1)
		}
	}
	return t
}

func (t *laggedTrack) leads() bool { return len(t.trailers) > 0 }

// fetchCovariances fills the start of a block's window. Where a row has no past, it gets numbers that are finite and never count.
func (t *laggedTrack) fetchCovariances(b *block, window lanes) {
	var now, past [vec.Width]int
	k := t.Size()
	panel, entries := k*t.precision.Width(), t.precision.Data[:cap(t.precision.Data)]
	for lane, tick := range b.ticks() {
		now[lane] = tick * panel
	}
	warm := b.stretch(panel) // a copy brings a panel into the cache four times as fast as the scattered reads would
	for lane, start := range now {
		past[lane] = max(start, t.Plan.Lags*panel)
		copy(warm, entries[start:])
	}
	for e := range window {
		starts, place, dst := &past, t.places[e], &window[e]
		if e < vec.Pairs(k) {
			starts = &now
		}
		for lane, start := range starts {
			dst[lane] = entries[start+place]
		}
	}
}

// emit writes each row's precision and slope as if its sources had no future, and their own p and p·e.
func (t *laggedTrack) emit(b *block, follow bool) {
	v := b.layers[t.layer].values.(*laggedValues)
	for f := range v.eachFollower {
		if follow {
			f.to.offerNeurons()
		}
	}
	v.precision(v.conditional.precision, follow)
	v.slope(v.conditional.slope, follow)
	t.write(b, v.conditional)
}

func (t *laggedTrack) write(b *block, g gaussian) {
	s, k := &b.layers[t.layer].nodes[Value], t.Size()
	pull := s.pull()
	for lane, tick := range b.ticks() {
		panel := t.precision.Panel(tick)
		clear(panel.Data)
		for j := range k {
			for i := range j + 1 {
				panel.Data[i*panel.RowStride+j] = g.precision[vec.Pair(j, i)][lane]
			}
			t.slope[tick*k+j], t.own[tick*k+j], t.pull[tick*k+j] = g.slope[j][lane], s.precision[j][lane], pull[j][lane]
		}
	}
}

// refresh reads the network, whose units may have changed places.
func (t *laggedTrack) refresh() {
	k, lags := t.Size(), t.Plan.Lags
	link := t.net.PastOf(t.layer, Value)
	for i, row := range link.Weights {
		t.means[i] = t.net.units[t.layer][i].nodes[Value].Mean
		f, doubt := t.f.From(i, 0).Data, t.doubt.From(i, 0).Data
		for x, w := range row {
			column := (lags-1-x%lags)*k + x/lags
			f[column], doubt[column] = -t.net.phi(link, i, x), w.Var
		}
		f[lags*k+i] = 1
	}
	next := t.trailers
	for _, m := range t.runner.readers[t.layer] {
		for i := 0; m.joint && i < len(m.Weights); i++ {
			next[0].mean, next = t.net.units[m.To][i].nodes[Variance].Mean, next[1:]
		}
	}
}

// assemble adds, for a part of the ticks, what the later rows say through the dynamics, and the prior of the opening rows.
func (t *laggedTrack) assemble(worker, part int) {
	k, lags, ticks, parts := t.Size(), t.Plan.Lags, len(t.order), len(t.runner.shards)
	space := t.runner.workers[worker].stretch(k * (k + 1))
	doubt, weighted := space[:k], vec.Matrix{Data: space[k:], RowStride: k, ColStride: 1}
	for tick := part * ticks / parts; tick < (part+1)*ticks/parts; tick++ {
		panel, slope := t.precision.Panel(tick), t.at(t.slope, tick, tick+1)
		for d := 1; d <= min(lags, ticks-1-tick); d++ {
			p, f := t.at(t.own, tick+d, tick+d+1), t.f.From(0, (lags-d)*k)
			for i, precision := range p {
				row := weighted.Data[i*k:][:k]
				for j, w := range f.Data[i*f.RowStride:][:k] {
					row[j] = precision * w
				}
			}
			vec.AddProduct(panel, 1, weighted.T(), f, k, k, (d+1)*k)
			vec.AddRows(slope, -1, t.at(t.pull, tick+d, tick+d+1), 1, f.Data, f.RowStride, k)
		}
		if t.Plan.levels() < lags {
			t.doubtSteps(tick, doubt)
		}
		t.sumDoubts(doubt, tick, 1, t.Plan.levels())
		for j, precision := range doubt {
			if t.net.clock.age[tick] < lags {
				precision += t.Opening.Sub[j].Mean
			}
			panel.Data[j*panel.RowStride+j] += precision
			slope[j] -= precision * t.means[j][t.order[tick]]
		}
	}
}

// sumDoubts gives, for each source at a tick, Σ p·Var w over the weights that later rows have in its place, from the first lag to the last.
func (t *laggedTrack) sumDoubts(dst []float64, tick, first, last int) {
	clear(dst)
	for d := first; d <= min(last, len(t.order)-1-tick); d++ {
		vec.AddRows(dst, 1, t.at(t.own, tick+d, tick+d+1), 1, t.doubt.Data[(t.Plan.Lags-d)*len(dst):], t.doubt.RowStride, len(dst))
	}
}

// complete makes what the rows wrote into the conditional of the whole track.
func (t *laggedTrack) complete() {
	t.refresh()
	t.runner.pool.Run(len(t.runner.shards), t.assembleTask)
}

func (t *laggedTrack) solve(r *Runner, follow bool) {
	t.complete()
	if b := r.workers[0]; b.drawn() {
		b.key(r.sampling.seed, r.turn, -1)
		if t.draw(b, follow); r.sampling.forecast != nil && r.forecaster == t.layer && t.ridge == nil {
			t.keepConditional()
		}
		return
	}
	t.logDet, t.solved = t.improve(), true
	for j := range t.means {
		variance := t.net.units[t.layer][j].nodes[Value].Var
		for tick, row := range t.order {
			variance[row] = t.precision.Data[(tick*t.Size()+j)*t.precision.Width()+j]
		}
	}
}

// keepConditional follows an exact draw. It leaves the conditional's covariances in the band, and in the slope the way from the draw to its mean.
func (t *laggedTrack) keepConditional() {
	t.precision.Backward(t.slope)
	for i, d := range t.step {
		t.slope[i] -= d
	}
	t.precision.Invert()
}

// hold stands in for solve while the sources stay still, with independent posteriors.
func (t *laggedTrack) hold() {
	t.logDet, t.solved = 0, false
	for _, u := range t.net.units[t.layer] {
		for _, variance := range u.nodes[Value].Var[:len(t.order)] {
			t.logDet -= math.Log(variance)
		}
	}
}

// openings gives the number of rows that open a series, and a source's Σ E s² over them.
func (t *laggedTrack) openings(j int) (count, squares float64) {
	s := t.net.units[t.layer][j].nodes[Value]
	for tick, age := range t.net.clock.age {
		if age >= t.Plan.Lags {
			continue
		}
		row := t.order[tick]
		if count, squares = count+1, squares+s.Mean[row]*s.Mean[row]; s.Var != nil {
			squares += s.Var[row]
		}
	}
	return count, squares
}

func (t *laggedTrack) learn(rng *rand.Rand, work tally) {
	work = work.reset(t.Size())
	for j := range work.counts {
		work.counts[j], work.squares[j] = t.openings(j)
	}
	t.Opening.update(work.counts, work.squares, rng)
}

func (t *laggedTrack) cost() float64 {
	cost := t.logDet - float64(len(t.slope))
	for j, tau := range t.Opening.Sub {
		count, squares := t.openings(j)
		cost += tau.Mean*squares - tau.Log*count
	}
	return cost / 2
}
