package search

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

const settling = 300 // the most sweeps between moves

// Build starts each empty layer in turn from the posteriors below it, and refines it.
// If revisit is set, it also refines the layers that had units already.
func (s *Search) Build(revisit bool) {
	patterns := s.signedPatterns()
	if s.sparse = patterns != nil; s.sparse && slices.Max(s.Net.Sizes()[sparseLayer:]) == 0 && !s.halted() {
		s.startSparse(patterns)
	}
	var started, empty []int
	for _, l := range buildOrder(s.Net) {
		if s.Net.Layers[l].Size() > 0 {
			started = append(started, l)
		} else {
			empty = append(empty, l)
		}
	}
	if len(started) == 0 && len(empty) > 0 && s.startAsFactors(empty[0]) {
		empty = empty[1:]
	}
	// Variance neurons get their linear sources at once. Left to explain a common
	// volatility one by one, they would silence the data's weaker sources for good.
	switch {
	case s.sparse:
		s.settle(rough, math.MaxInt)
	case len(s.unturned) > 0 || len(empty) > 0 && s.Net.Layers[empty[0]].Plan.Kind == engine.Linear:
		s.settle(rough, window)
	default:
		s.settle(rough, settling)
	}
	for _, l := range started {
		if revisit {
			s.refine(l)
			if plan := s.Net.Layers[l].Plan; plan.Kind == engine.Linear && plan.VarianceNeurons && !slices.Contains(s.unturned, l) {
				s.unturned = append(s.unturned, l) // the earlier fit may have stopped before its turn
			}
		}
	}
	for _, l := range empty {
		s.start(l)
	}
	if finite(s.rival) && len(empty) > 0 && !slices.ContainsFunc(empty, func(l int) bool { return s.Net.Layers[l].Size() > 0 }) {
		s.outrun = true
	}
	for _, l := range s.unturned {
		s.settle(rough, settling/5)
		if s.Net.Layers[l].Size() > 1 {
			s.rotate(l)
		}
		s.settle(rough, settling)
	}
	s.unturned = nil
}

// Race is Build for a state that is of use only if some new layer keeps units, and if it comes near to a rival's cost.
// It gives up as soon as that fails, and reports whether it went the whole way.
func (s *Search) Race(rival float64) bool {
	s.rival = rival
	s.Build(false)
	outrun := s.outrun
	s.rival, s.outrun = math.Inf(1), false
	return !outrun
}

// Polish gives every layer a last chance to shed units, and sweeps until the cost has converged with none of them dead.
func (s *Search) Polish() {
	for l := len(s.Net.Layers) - 1; l > 0; l-- {
		s.prune(l)
	}
	if s.sparse { // Build has taken it as far as pays
		return
	}
	tolerance := fine
	if s.Net.Timed() { // the rest of the way fits Φ's many weights to the rows, and fills outages no better
		tolerance = rough
	}
	for buried := true; buried; {
		s.settle(tolerance, math.MaxInt)
		buried = false
		for l := len(s.Net.Layers) - 1; l > 0; l-- {
			buried = s.Bury(l) || buried
		}
	}
}

// buildOrder lists the hidden layers from the data upwards, except that a layer waits for
// a linear parent that bypasses it: gauss units pay best as corrections to a linear map.
func buildOrder(n *engine.Network) []int {
	order := slices.DeleteFunc(n.Hidden(), n.Features) // those come from a regression, or not at all
	slices.SortStableFunc(order, func(a, b int) int { return rank(n, a) - rank(n, b) })
	return order
}

func rank(n *engine.Network, l int) int {
	switch {
	case feedsDataLinearly(n, l):
		return 0
	case len(bypassers(n, l)) > 0:
		return 2
	}
	for _, link := range n.LinksFrom(l) {
		if link.To == 0 || rank(n, link.To) < 2 {
			return 1
		}
	}
	return 2
}

func feedsDataLinearly(n *engine.Network, l int) bool {
	return n.Layers[l].Plan.Kind == engine.Linear && n.Link(l, 0, engine.Value) != nil
}

func feedsVariancesLinearly(n *engine.Network, l int) bool {
	return n.Layers[l].Plan.Kind == engine.Linear && slices.ContainsFunc(n.LinksFrom(l), func(link *engine.Link) bool { return link.Part == engine.Variance })
}

// bypassers lists the linear layers that feed the means of the data both directly and through a gauss layer.
func bypassers(n *engine.Network, l int) []int {
	var parents []int
	for p := l + 1; p < len(n.Layers) && n.Layers[l].Plan.Kind != engine.Linear && n.Link(l, 0, engine.Value) != nil; p++ {
		if feedsDataLinearly(n, p) && n.Link(p, l, engine.Value) != nil {
			parents = append(parents, p)
		}
	}
	return parents
}

// start gives an empty layer its first units, and keeps it if, once refined, it has lowered the cost.
// Linear sources of variance and indispensable ones need only be alive, and are counted later.
func (s *Search) start(l int) {
	if s.halted() {
		return
	}
	plan, before := s.Net.Layers[l].Plan, s.State
	if !s.open(l) {
		return
	}
	s.settle(rough, settling)
	s.refine(l)
	if s.Cost <= before.Cost || plan.KeepAll {
		return
	}
	if s.Net.Layers[l].Size() == 0 || !feedsVariancesLinearly(s.Net, l) && !indispensable(s.Net, l) {
		s.retreat(l, before)
	}
}

// heat is the number of sweeps after which the starts of a layer are compared.
const heat = 12

// open tries each way of starting a layer, adopts the most promising after a heat, and reports whether there was any.
func (s *Search) open(l int) bool {
	m := move{kind: "start", layer: l, hold: holding(s.Net, l)}
	edits := s.openings(l)
	var best *descent
	for _, m.edit = range edits {
		trial := s.attempt(m)
		if trial == nil {
			continue
		}
		for going := len(edits) > 1; going; {
			going = len(trial.costs) <= heat && s.spend() && trial.step()
		}
		if best == nil || trial.beats(best, s.Cost) {
			best = trial
		}
	}
	if best != nil {
		s.adopt(m, best.State)
	}
	return best != nil
}

// openings gives the edits that may start a layer, which are none if nothing calls for it.
func (s *Search) openings(l int) (edits []func(*engine.Network)) {
	plan := s.Net.Layers[l].Plan
	var seeds []seed
	if parents := bypassers(s.Net, l); len(parents) == 0 {
		seeds = s.seeds(s.Net, l, plan.Units)
	} else {
		for _, c := range s.charts(s.Net.Layers[parents[0]].Plan.Units, plan.Units) {
			edits = append(edits, func(n *engine.Network) { s.plantChart(n, l, parents[0], c) })
		}
	}
	if seeds = s.pad(seeds, plan); len(edits) == 0 && len(seeds) > 0 {
		edits = append(edits, func(n *engine.Network) { plant(n, l, seeds) })
	}
	return edits
}

// retreat goes back to before a layer was started, and remembers how the data judged its units.
func (s *Search) retreat(l int, before State) {
	tried := s.Net
	tried.RemoveUnits(l, upTo(tried.Layers[l].Size())...)
	before.Net.Remember(tried.Parameters, l)
	s.Resume(before)
}

func upTo(n int) []int {
	all := make([]int, n)
	for j := range all {
		all[j] = j
	}
	return all
}

// holding is how long a layer's new values stay still. Variance neurons take a while to follow them.
func holding(n *engine.Network, l int) int {
	if feedsDataLinearly(n, l) {
		return 2
	}
	return 10
}

// startAsFactors starts a linear layer that feeds the data as a factor analysis, and only then turns
// on the variance neurons: from a start at the columns' whole spread, they would crawl down to the noise.
func (s *Search) startAsFactors(l int) bool {
	full := s.Net.Architecture()
	if !feedsDataLinearly(s.Net, l) || !full.Layers[0].VarianceNeurons && !full.Layers[l].VarianceNeurons {
		return false
	}
	same := upTo(len(full.Layers))
	s.replace(s.Net.Rewire(s.plain(full, l), same))
	s.settle(rough, settling)
	s.start(l)
	s.Rewire(full, same)
	return true
}

// plain is an architecture without variance neurons in the data and in layer l, and without weights to any.
func (s *Search) plain(full engine.Architecture, l int) engine.Architecture {
	plain := engine.Architecture{Layers: slices.Clone(full.Layers)}
	plain.Layers[l].VarianceNeurons, plain.Layers[l].Persistent = false, false
	if data := &plain.Layers[0]; data.VarianceNeurons {
		data.VarianceNeurons, data.Persistent, data.Noise = false, false, s.opts.PlainNoise
	}
	for _, link := range full.Links {
		if link.Part == engine.Value {
			plain.Links = append(plain.Links, link)
		}
	}
	return plain
}

// Rewire continues under another architecture, as [engine.Network.Rewire] describes. Linear sources that
// gain variance neurons are no longer free to rotate, so Build then turns them to where these pay most.
func (s *Search) Rewire(a engine.Architecture, origin []int) {
	old := s.Net
	s.replace(old.Rewire(a, origin))
	for l, o := range origin {
		link := s.Net.Link(l, engine.Data, engine.Variance)
		if link != nil && !link.Empty() && feedsDataLinearly(s.Net, l) && old.Layers[engine.Data].Plan.VarianceNeurons && old.Link(o, engine.Data, engine.Variance) == nil {
			startSwell(s.Net, link)
		}
		if o < 0 || old.Layers[o].Plan.VarianceNeurons || !a.Layers[l].VarianceNeurons {
			continue
		}
		s.Mark("variance neurons", l)
		if a.Layers[l].Kind == engine.Linear {
			s.unturned = append(s.unturned, l)
		}
	}
}
