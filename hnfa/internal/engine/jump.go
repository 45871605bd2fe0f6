package engine

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Jump lets each chain gain or lose a source of the counted layer, in a flight of about so many steps, if there has been a
// survey. It never has more than it started with. The prior of their number n is a Poisson's of mean 1, ∝ 1/n!, which
// cancels the n! orders in which the same sources could stand.
//
// This is a reversible jump. It tries a birth or a death with equal chances, and takes the source across a [bridge].
func (p *Pilot) Jump(ctx context.Context, steps int) {
	if !p.surveyed() {
		return
	}
	c := p.courses[0]
	p.pool.Run(len(c.flights), func(_, k int) {
		r := c.flights[k].Runner
		b := r.workers[0]
		r.turn++
		b.key(r.sampling.seed, r.turn, -1)
		rng := rand.New(rand.NewPCG(b.rng.Uint64(), b.rng.Uint64())) // the passes key the workers' streams afresh
		j := jump{course: c, ctx: ctx, rng: rng, steps: 1 + int(float64(steps)*rng.ExpFloat64()), most: p.most}
		if try := [...]func(*flight) bool{j.birth, j.death}[rng.IntN(2)]; try(c.flights[k]) {
			p.relaunch(k)
		}
	})
}

// Shed keeps only the first so many sources of chain k, if there has been a survey. It is for the warm-up.
func (p *Pilot) Shed(k, sources int) {
	if c := p.courses[0]; p.surveyed() {
		c.flights[k].net.Resize(c.integrated, min(sources, c.flights[k].net.Layers[c.integrated].Size()))
		p.relaunch(k)
	}
}

// surveyed reports whether every course has its masses.
func (p *Pilot) surveyed() bool {
	return !slices.ContainsFunc(p.courses, func(c *course) bool { return !c.surveyed() })
}

// relaunch follows a change in the units of chain k.
func (p *Pilot) relaunch(k int) {
	r := p.courses[0].flights[k].Runner
	r.reopen()
	for _, c := range p.courses {
		c.flights[k] = c.launch(r)
	}
}

// A jump is one try to change the number of sources in the layer that a course integrates out.
type jump struct {
	*course
	ctx         context.Context
	rng         *rand.Rand
	steps, most int
}

// birth tries a new source in a copy of the chain. It takes any label that is free.
func (j jump) birth(from *flight) bool {
	l := j.integrated
	free := slices.DeleteFunc(Spaced(j.most, j.most), func(label int) bool {
		return slices.ContainsFunc(from.net.units[l], func(u unit) bool { return u.label == label })
	})
	if len(free) == 0 {
		return false
	}
	n := from.net.Clone()
	n.conceive(l, free[j.rng.IntN(len(free))], j.rng)
	trial := NewRunner(n, len(from.workers))
	trial.turn, trial.sampling = from.turn, from.sampling
	b := j.newBridge(j.launch(trial))
	b.source = len(b.fans) - 1
	for w := range b.strands {
		b.parameters[w.place].weight.Mean = j.rng.NormFloat64() / math.Sqrt(w.trap)
	}
	if !from.workers[0].moves.count(ofCount, j.cross(b, false)) {
		return false
	}
	b.land()
	for _, fan := range b.fans[b.source] {
		fan.drawSigma(b.position, j.rng)
	}
	*from.net, from.turn = *n, trial.turn
	return true
}

// death picks a source, or none, and tries to do without it.
func (j jump) death(f *flight) bool {
	b := j.newBridge(f)
	chances := b.frailties(func(place int) float64 { return f.parameters[place].weight.Mean })
	floats.CumSum(chances, chances)
	if b.source, _ = slices.BinarySearch(chances, j.rng.Float64()); b.source == len(chances) {
		return false
	}
	died := f.workers[0].moves.count(ofCount, j.cross(b, true))
	if died {
		b.scale(f.position, 0)
	}
	if f.land(); died {
		f.net.Arrange(j.integrated, slices.Delete(Spaced(len(chances), len(chances)), b.source, b.source+1))
	}
	return died
}

// cross flies over a bridge, and reports whether Metropolis's test lets the chain stay at the far end.
func (j jump) cross(b *bridge, dying bool) bool {
	b.open(j.steps, dying)
	_, moved := b.mover.Move(j.ctx, b, b.position, j.steps, j.length*jitter(j.rng), j.rng)
	return moved
}
