package mcmc

import "github.com/hnfalab/hnfalab/hnfa/internal/engine"

// keep records what is due of the chains after one more iteration.
func (r *run) keep() {
	if r.done == 0 {
		r.settleReference()
	}
	draws, traces := thinningAfter(KeptDraws, r.done), thinningAfter(keptTrace, r.done)
	r.done++
	kept, traced := draws.due(r.done), traces.due(r.done) && len(r.Quantities) > 0
	if !kept && !traced {
		return
	}
	aligned := make([]*engine.Network, len(r.chains))
	r.pool.Run(len(r.chains), func(_, k int) {
		c := r.chains[k]
		some := r.pick(c)
		if kept {
			aligned[k] = c.net.Clone()
			align(some, r.reference, aligned[k])
			c.draws = keep(draws, c.draws, aligned[k].Parameters)
		} else {
			align(some, r.reference)
		}
		if traced {
			state := newState(some)
			for q, quantity := range r.Quantities {
				c.traces[q] = keep(traces, c.traces[q], quantity(state))
			}
		}
	})
	for k := 0; kept && k < len(aligned); k++ {
		r.summary.Add(aligned[k])
	}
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
		average.Add(some)
		r.reference = average.Network()
	}
}

// collect gives the traces by quantity, chain and draw.
func (r *run) collect() [][][]float64 {
	traces := make([][][]float64, len(r.Quantities))
	for q := range traces {
		for _, c := range r.chains {
			traces[q] = append(traces[q], c.traces[q])
		}
	}
	return traces
}
