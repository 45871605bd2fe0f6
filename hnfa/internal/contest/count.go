package contest

import "github.com/hnfalab/hnfalab/hnfa/internal/engine"

// A Count is the evidence for the number of a fit's linear sources.
type Count struct {
	// Found sources were not dead, and the cost is lowest with Pared of them.
	Found, Pared int
	// Saving is by how many nats that is lower, and Weakest how many the removal of one more would add.
	Saving, Weakest float64
	// Lead is that of all the sources over the pared ones, and Kept says that they all stayed for it.
	Lead Lead
	Kept bool
}

// CountSources counts the linear sources of the means and of the variances, and gives the evidence for the lowest layer of the former.
//
// It gives nil if it did not get to count those. Nor does it count under gauss units, which converge so slowly
// that the sweeps spent on removing a source would be taken for the gain from that.
func (j *Judge) CountSources() (means *Count) {
	s := j.search
	if s.Net.Curved() {
		return nil
	}
	for _, layer := range s.Uncounted() {
		if s.Stopped() || j.interrupted {
			break
		}
		if c := j.count(layer); means == nil && s.Net.Link(layer, engine.Data, engine.Value) != nil {
			means = c
		}
	}
	return means
}

// count removes the sources of a layer that do not pay for themselves in the cost, which sheds those that noise has made up,
// and more surely the more rows there are. But the cost is a bound whose slack grows with every source, so they all stay
// if they predict clearly better. A source with a variance neuron adds slack in every row, which no number of rows outweighs.
// Those also stay if the cells that the judge has not seen could yet show that they gain clearly more than they cost.
func (j *Judge) count(layer int) *Count {
	s := j.search
	s.Fork() // the judge knows a fit by its network
	s.Bury(layer)
	generous := s.State
	s.Fork()
	c := &Count{Found: generous.Net.Layers[layer].Size(), Weakest: s.Pare(layer)}
	c.Pared, c.Saving = s.Net.Layers[layer].Size(), generous.Cost-s.Cost
	stay := func(l Lead) bool {
		return l.Clear() || s.Net.Layers[layer].Plan.VarianceNeurons && l.mayOutweigh(c.Saving/cellsOf(s.Net), j.coverage)
	}
	if c.Pared < c.Found {
		if c.Kept, c.Lead = j.outdoes(layer, generous.Net, s.Net, stay); c.Kept || j.interrupted {
			s.Resume(generous)
		}
	}
	if c.Kept && s.Net.Layers[layer].Plan.Lags > 0 {
		j.trim(layer, c.Pared+1)
	}
	if j.interrupted || s.Stopped() {
		return nil
	}
	return c
}

// trim removes the weakest sources, down to the fewest, for as long as all of them would not predict clearly better. A source with lags
// may serve one column alone, so it is not dead even if it is only that column's noise, and would stay for the merits of the others.
func (j *Judge) trim(layer, fewest int) {
	s, all := j.search, j.search.Net
	for s.Net.Layers[layer].Size() > fewest {
		enough := s.State
		s.Fork()
		missed := !(s.Shed(layer) > 0)
		if !missed {
			missed, _ = j.outdoes(layer, all, s.Net, Lead.Clear)
		}
		if missed || j.interrupted {
			s.Resume(enough)
			return
		}
	}
}

// outdoes is a duel of more sources against fewer. One walk fills gaps as well as a level and a source that returns to it, and
// is far worse only far ahead. So in a layer that has room for levels, any gain in forecasting the next row wins too.
func (j *Judge) outdoes(layer int, more, fewer *engine.Network, verdict func(Lead) bool) (won bool, l Lead) {
	plan := more.Layers[layer].Plan
	if won, l = j.duel(more, fewer, verdict); won || j.interrupted || !plan.Walk || plan.Units <= len(more.Modelled()) {
		return won, l
	}
	if ahead := lead(foresight(j.ctx, j.search, more), foresight(j.ctx, j.search, fewer)); ahead.Nats > trivial {
		return true, ahead
	}
	return false, l
}

// mayOutweigh reports whether a lead on a fraction of the cells could, on them all, be clearly more than a price in nats a cell.
func (l Lead) mayOutweigh(price, fraction float64) bool {
	likely, sure := Lead{l.Nats - price, l.SE}.foresee(fraction, Lead.Clear)
	return likely || !sure
}
