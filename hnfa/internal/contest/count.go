package contest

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

// CountSources removes the linear sources that do not pay for themselves in the cost, which sheds those
// that noise has made up, and more surely the more rows there are. But the cost is a bound whose slack grows
// with every source, so they all stay if they predict clearly better.
//
// It gives nil if it did not get to count. Nor does it count under gauss units or time, which converge so slowly
// that the sweeps spent on removing a source would be taken for the gain from that.
func (j *Judge) CountSources() *Count {
	s, layer := j.search, j.search.Sources()
	if layer < 0 || s.Net.Curved() || s.Net.Timed() || s.Stopped() {
		return nil
	}
	s.Fork() // the judge knows a fit by its network
	s.Bury(layer)
	generous := s.State
	s.Fork()
	c := &Count{Found: generous.Net.Layers[layer].Size(), Weakest: s.Pare(layer)}
	c.Pared, c.Saving = s.Net.Layers[layer].Size(), generous.Cost-s.Cost
	if c.Pared < c.Found {
		if c.Kept, c.Lead = j.duel(generous.Net, s.Net, Lead.Clear); c.Kept || j.interrupted {
			s.Resume(generous)
		}
	}
	if j.interrupted || s.Stopped() {
		return nil
	}
	return c
}
