package mcmc

import (
	"math/bits"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// An era is a stretch of the record that has a summary of its own. Draws are kept ever more rarely, so
// eras count by their lengths. And the earliest can be left out, if the chains had not settled in them.
type era struct {
	length  int // in iterations
	summary engine.Summary
}

const firstEra = 256 // iterations

// endsEra picks four numbers of iterations in each doubling after that. Half of one is one too, and a multiple of the strides.
func endsEra(iterations int) bool {
	const leadingBits = 3
	return iterations >= firstEra && bits.TrailingZeros(uint(iterations))+leadingBits >= bits.Len(uint(iterations))
}

// Summaries is the most that a run holds at once: those of its eras, and one that joins them.
func (o Options) Summaries() int {
	const mostEras = 6 // the first half of the record, the doubling that follows, and the one that outgrows it
	if o.From == nil && o.Iterations <= firstEra {
		return 1
	}
	return mostEras + 1
}

// nextEra starts one. From now on draws are aligned to the last, since chains can move far from where they began.
func (r *run) nextEra() {
	if last := r.eras[len(r.eras)-1].summary.Network(); last != nil {
		r.reference = last.Pick(r.rows)
	}
	r.eras = append(r.eras, era{})
}

// joinEarly makes one era of those in the first half of the record.
func (r *run) joinEarly() {
	for len(r.eras) > 1 && r.eras[0].length+r.eras[1].length <= r.done/2 {
		r.eras = slices.Replace(r.eras, 0, 2, *join(r.eras[:2]))
	}
}

func join(eras []era) *era {
	if len(eras) == 1 {
		return &eras[0]
	}
	var joined era
	for _, e := range eras {
		if joined.length += e.length; e.summary.Network() != nil {
			joined.summary.Include(e.summary.Network(), float64(e.length))
		}
	}
	return &joined
}

// result gives the whole record, or about its later half, with the eras from which its summary would come.
func (r *run) result(later bool) (_ Result, eras []era) {
	eras, draws, skipped := r.eras, r.chains[0].draws, 0
	if first := eras[0].length; later && first <= r.done/2 {
		eras, skipped = eras[1:], first-first%stride(len(draws), r.done)
	}
	result := Result{Iterations: r.done - skipped, Skipped: skipped, Traces: make([][][]float64, len(r.Quantities))}
	for _, c := range r.chains {
		result.Draws = append(result.Draws, c.draws[skipped/stride(len(draws), r.done):]...)
		for q, trace := range c.traces {
			result.Traces[q] = append(result.Traces[q], trace[skipped/stride(len(trace), r.done):])
		}
	}
	return result, eras
}
