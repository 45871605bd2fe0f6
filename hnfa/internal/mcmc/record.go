package mcmc

import "github.com/hnfalab/hnfalab/hnfa/internal/engine"

// keep records what is due of the chains after one more iteration.
func (r *run) keep() {
	if r.done == 0 {
		r.settleReference()
	}
	first, era := r.chains[0], &r.eras[len(r.eras)-1]
	due := func(items int) bool { return (r.done+1)%stride(items, r.done) == 0 }
	kept, traced := due(len(first.draws)), len(first.traces) > 0 && due(len(first.traces[0]))
	r.done, era.length = r.done+1, era.length+1
	if !kept && !traced {
		return
	}
	aligned := make([]*engine.Network, len(r.chains))
	r.pool.Run(len(r.chains), func(_, k int) {
		c := r.chains[k]
		some := r.pick(c)
		if kept {
			aligned[k] = c.net.Clone()
			c.net.Standardise(some, aligned[k])
			align(some, r.reference, aligned[k])
			c.draws = keep(KeptDraws, c.draws, r.parametersOf(aligned[k]))
		} else {
			c.net.Standardise(some)
			align(some, r.reference)
		}
		if kept && r.Levelled {
			level(aligned[k], r.reference, r.rows)
		}
		if traced {
			state := newState(some, r.levelled(some))
			for q, quantity := range r.Quantities {
				c.traces[q] = keep(keptTrace, c.traces[q], quantity(state))
			}
		}
	})
	for k := 0; kept && k < len(aligned); k++ {
		era.summary.Add(aligned[k])
	}
}

// parametersOf gives what is kept of a draw. Rows that are inferred under that start their variances at the level 0, and could
// not find one that a chain has taken long to reach. So it centres those, which changes the density of no row, but keeps the sigmas as they were drawn.
func (r *run) parametersOf(draw *engine.Network) *engine.Parameters {
	drawn := draw.Parameters.Clone()
	if !r.Levelled || !draw.CentreVariances() {
		return drawn
	}
	centred := draw.Parameters.Clone()
	for k, link := range centred.Links {
		link.Tree = drawn.Links[k].Tree
	}
	return centred
}

// levelled gives an aligned draw, which has the reference's rows, as it can be compared with others. Without time it can as it is.
func (r *run) levelled(some *engine.Network) *engine.Network {
	if r.Levelled && some.Timed() {
		some = some.Clone()
		level(some, r.reference, engine.Spaced(len(r.rows), len(r.rows)))
	}
	return some
}

// pick gives a copy of a chain in the rows on which draws are aligned. The chain itself
// is never aligned, since the masses of its flights know its units by their places.
func (r *run) pick(c *chain) *engine.Network {
	some := c.net.Pick(r.rows)
	some.Parameters = some.Parameters.Clone()
	return some
}

// settleReference replaces the fit by the chains' average. The posterior's sources can lie halfway between the fit's, and
// then match either as well. So only the first chain is aligned to the fit, and each further one to those before it.
func (r *run) settleReference() {
	var average engine.Summary
	for _, c := range r.chains {
		some := r.pick(c)
		align(some, r.reference)
		if r.Turned || r.Levelled && some.Timed() {
			level(some, r.reference, engine.Spaced(len(r.rows), len(r.rows)))
		}
		average.Add(some)
		r.reference = average.Network()
	}
}
