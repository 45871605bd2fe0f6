package engine

import (
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A track is a set of nodes whose posterior is joint along time: the sources of a layer with lags, or the slow parts
// of a layer's variance neurons. No block can update it. Instead a pass has each block emit the precision and
// slope that its rows give the track, and the track adds its dynamics and solves for all rows at once.
type track interface {
	// emit writes what a block's rows say, with or without the variance neurons that could follow.
	emit(b *block, follow bool)
	// leads reports whether any variance neurons could follow.
	leads() bool
	// solve lowers the cost, or in a chain makes a move that keeps the posterior.
	solve(r *Runner, follow bool)
	// learn updates the track's parameters that no regression covers.
	learn(rng *rand.Rand, work tally)
	// cost gives the terms that no block or regression counts.
	cost() float64
}

// openTracks lists the tracks in the order in which a variational sweep takes them: the forecaster, the other
// sources from the data upwards, and then the slow parts. So each finds the covariances that it needs.
func (r *Runner) openTracks() {
	r.lagged, r.traces = make([]*laggedTrack, len(r.net.Layers)), make([][]trace, len(r.net.Layers))
	for _, l := range append([]int{r.forecaster}, r.hidden...) {
		if r.net.Layers[l].Plan.Lags > 0 && r.lagged[l] == nil {
			r.lagged[l] = newLaggedTrack(r, l)
			r.tracks = append(r.tracks, r.lagged[l])
		}
	}
	for l, layer := range r.net.Layers {
		if layer.Plan.Persistent && layer.Size() > 0 {
			r.tracks = append(r.tracks, newSlowTrack(r, l))
		}
	}
}

// improveTracks lowers the cost in each track but the held layers' sources. No slow part depends on another, so they share a pass.
func (r *Runner) improveTracks(p emitting) {
	for k, t := range r.tracks {
		switch lagged, ok := t.(*laggedTrack); {
		case !ok:
			r.improveTogether(r.tracks[k:], p)
			return
		case slices.Contains(p.held, lagged.layer):
			lagged.hold()
		default:
			r.improveTogether(r.tracks[k:k+1], p)
		}
	}
}

func (r *Runner) improveTogether(tracks []track, p emitting) {
	if t, lagged := tracks[0].(*laggedTrack); lagged {
		if t.ridge != nil && !slices.Contains(p.held, t.ridge.trail.layer) {
			t.ridge.improve(p.ceiling)
		}
		t.solved = false // the blocks are about to write over its covariances
	}
	p.tracks, p.follow = tracks, withFollowers
	r.emitting = p
	r.run(&r.emitting)
	for _, t := range tracks {
		t.solve(r, withFollowers)
	}
}

// drawTracks moves each track of a chain, the forecaster last, so that its conditional still holds when the gaps are reported.
// Variance neurons mostly move along. Now and then they stay, and the track is drawn exactly.
func (r *Runner) drawTracks() {
	const period = 4
	for k, t := range slices.Backward(r.tracks) {
		reports := k == 0 && r.sampling.forecast != nil && r.lagged[r.forecaster] != nil
		r.emitting = emitting{tracks: r.tracks[k : k+1], follow: t.leads() && r.draws%period != 0 && !reports}
		r.run(&r.emitting)
		t.solve(r, r.emitting.follow)
		if lagged, ok := t.(*laggedTrack); ok && lagged.ridge != nil {
			if lagged.ridge.draw(); reports {
				lagged.ridge.keepMarginals()
			}
		}
	}
	r.draws++
}

// emitting has each block emit for some tracks, and changes nothing.
type emitting struct {
	tracks   []track
	follow   bool
	held     []int
	hastened bool    // see Runner.hasten
	ceiling  float64 // if not 0, see annealing
}

func (p *emitting) visit(b *block) {
	b.fetch()
	if p.hastened {
		b.followStrides()
	}
	b.relate()
	if p.ceiling > 0 {
		b.blur(p.ceiling)
	}
	if p.follow && p.tracks[0].leads() && !b.drawn() {
		b.prepareValues(p.held)
	}
	for _, t := range p.tracks {
		t.emit(b, p.follow)
	}
}

// A trace is what a track needs to know, row by row, of a variance neuron that follows it. The tracks take turns in it.
type trace struct {
	gain []float64
	z    []float64 // only in a chain
}

// traceOf gives the traces of a layer's neurons.
func (w *wiring) traceOf(l int) []trace {
	for len(w.traces[l]) < w.net.Layers[l].Size() {
		t := trace{gain: w.net.filled(0)}
		if w.net.form == Drawn {
			t.z = w.net.filled(0)
		}
		w.traces[l] = append(w.traces[l], t)
	}
	return w.traces[l]
}

// offerNeurons readies the layer's variance neurons to follow a track, and records their traces. A variational step takes
// each curvature z as it is. A chain's proposal takes it as its expectation, ½, so that the way back is the same Gaussian.
func (l *layerBlock) offerNeurons() {
	site, gain, p := l.neurons.site, l.neurons.gain, l.nodes[Variance].precision
	l.curvature(site)
	if l.b.drawn() {
		for i, t := range l.b.traces[l.number] {
			*l.b.part(t.z) = site[i]
		}
		vec.Times(site, 0.5, l.seen)
	}
	vec.Add(gain, p, site)
	vec.Plus(gain, gain, tiny)
	vec.Div(gain, p, gain)
	for i, t := range l.b.traces[l.number] {
		*l.b.part(t.gain) = gain[i]
	}
}

// enliven counts every row of a timed network, since even an empty one carries the past on.
func (b *block) enliven() {
	clear(b.live)
	for lane := range b.ticks() {
		b.live[0][lane] = 1
	}
	b.liveRows = vec.Sum(&b.live[0])
}
