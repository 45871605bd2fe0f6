package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/factor"
)

// refine tries moves on a layer until a whole round of them fails.
func (s *Search) refine(l int) {
	const mostRounds = 12
	moves := []func(int) bool{s.merge, s.restart, s.add, s.split, s.reboot}
	if s.Net.Layers[l].Plan.Linear { // it starts with all that its children ask for, and so does a bypassed layer
		moves = []func(int) bool{s.centre}
	} else if len(bypassers(s.Net, l)) > 0 {
		moves = nil
	}
	for range mostRounds {
		s.prune(l)
		changed := false
		for _, try := range moves {
			if try(l) {
				changed = true
				s.settle(rough, settling)
			}
		}
		if !changed {
			return
		}
	}
}

// strengths estimates by how much each unit of a layer lowers the cost of its children. A linear source of
// the data gets nothing for its strongest column, whose own noise could stand in for it there.
func strengths(n *engine.Network, l int) []float64 {
	strength, strongest := make([]float64, n.Layers[l].Size()), make([]float64, n.Layers[l].Size())
	for _, link := range n.LinksFrom(l) {
		for i, row := range link.Weights {
			precision := floats.Sum(n.Precisions(link.To, i, link.Part))
			for j, w := range row {
				part := precision * w.Mean * w.Mean / 2
				strength[j], strongest[j] = strength[j]+part, max(strongest[j], part)
			}
		}
	}
	if feedsDataLinearly(n, l) {
		floats.Sub(strength, strongest)
	}
	for j := range strength {
		strength[j] *= stat.PopVariance(n.Output(l, j).Mean, nil)
	}
	return strength
}

func ascending(x []float64) []int {
	order := upTo(len(x))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(x[a], x[b]) })
	return order
}

func removal(l int, units ...int) move {
	return move{kind: "remove", layer: l, patience: 40, edit: func(n *engine.Network) { n.RemoveUnits(l, units...) }}
}

// bury removes the dead units of a layer, and reports whether it removed any.
func (s *Search) bury(l int) bool {
	if s.Net.Layers[l].Plan.KeepAll {
		return false
	}
	dead, patience := 1.0, 3         // in nats, and sweeps
	if feedsDataLinearly(s.Net, l) { // what a source makes of mere noise is worth up to about a nat a column
		dead, patience = float64(s.Net.Layers[0].Size()), 30
	}
	var units []int
	for j, strength := range strengths(s.Net, l) {
		if strength < dead {
			units = append(units, j)
		}
	}
	m := removal(l, units...)
	m.clearing, m.patience = true, patience
	return len(units) > 0 && s.try(m)
}

// buryInPassing buries the dead of every layer but the data's linear sources,
// which one stage can silence and the next revive.
func (s *Search) buryInPassing() (buried bool) {
	for l := len(s.Net.Layers) - 1; l > 0; l-- {
		buried = !feedsDataLinearly(s.Net, l) && s.bury(l) || buried
	}
	return buried
}

// prune removes the weakest units of a layer for as long as that pays. It spares the linear sources
// of the data, which die by themselves if they are idle: the cost is biased against a weak one, since
// the posterior covers just one of the many rotations that it allows.
func (s *Search) prune(l int) {
	s.bury(l)
	if s.Net.Layers[l].Plan.KeepAll || feedsDataLinearly(s.Net, l) {
		return
	}
	for s.Net.Layers[l].Size() > 0 {
		if !s.try(removal(l, ascending(strengths(s.Net, l))[0])) {
			return
		}
	}
}

// patterns gives the weights out of each unit, each in units of its child's noise.
func patterns(n *engine.Network, l int) [][]float64 {
	all := make([][]float64, n.Layers[l].Size())
	for _, link := range n.LinksFrom(l) {
		for i, row := range link.Weights {
			scale := math.Sqrt(stat.Mean(n.Precisions(link.To, i, link.Part), nil))
			for j, w := range row {
				all[j] = append(all[j], scale*w.Mean)
			}
		}
	}
	return all
}

// merge tries to replace by one unit the pairs that are most alike, in their weights or in their outputs.
func (s *Search) merge(l int) bool {
	const alike, mostTries = 0.5, 3
	if s.Net.Layers[l].Plan.KeepAll {
		return false
	}
	weights, outputs := patterns(s.Net, l), s.Net.Outputs()[l]
	type pair struct {
		a, b     int
		likeness float64
	}
	var pairs []pair
	for a := range weights {
		for b := range a {
			cosine := floats.Dot(weights[a], weights[b]) / floats.Norm(weights[a], 2) / floats.Norm(weights[b], 2)
			if likeness := max(math.Abs(cosine), math.Abs(stat.Correlation(outputs[a], outputs[b], nil))); likeness > alike {
				pairs = append(pairs, pair{a, b, likeness})
			}
		}
	}
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(q.likeness, p.likeness) })
	strength := strengths(s.Net, l)
	for _, p := range pairs[:min(len(pairs), mostTries)] {
		if strength[p.a] < strength[p.b] {
			p.a, p.b = p.b, p.a
		}
		// The stronger unit takes on the part of the weaker that lies along its own weights.
		sum := slices.Clone(outputs[p.a])
		floats.AddScaled(sum, floats.Dot(weights[p.a], weights[p.b])/floats.Dot(weights[p.a], weights[p.a]), outputs[p.b])
		merged := gaussSeed(sum)
		if s.try(move{kind: "merge", layer: l, hold: 3, patience: 60, edit: func(n *engine.Network) {
			n.SetValues(l, p.a, merged.means, merged.variance)
			n.RemoveUnits(l, p.b)
		}}) {
			return true
		}
	}
	return false
}

// room is the number of units that a layer may still gain.
func (s *Search) room(l int) int { return s.Net.Layers[l].Plan.Units - s.Net.Layers[l].Size() }

// add tries a new unit for what the layer leaves unexplained.
func (s *Search) add(l int) bool {
	if s.room(l) == 0 {
		return false
	}
	seeds := s.seeds(s.Net, l, 4)
	for k := range min(len(seeds), 2) {
		if s.try(move{kind: "add", layer: l, hold: 10, patience: 80, edit: func(n *engine.Network) { plant(n, l, seeds[k:k+1]) }}) {
			return true
		}
	}
	return false
}

// split tries two units in place of one that carries two patterns. Such a unit is betrayed by
// its children's residuals, which then vary together, in one direction, in the rows where it is active.
func (s *Search) split(l int) bool {
	const mostTries = 2
	if s.room(l) == 0 || s.Net.Layers[l].Size() == 0 {
		return false
	}
	var residuals [][]float64
	for _, signal := range signals(s.Net, l) {
		r := standardised(s.Net, signal)
		floats.Scale(1/max(stat.PopStdDev(r, nil), 1e-12), r)
		residuals = append(residuals, r)
	}
	outputs := s.Net.Outputs()[l]
	contrasts, evidence := make([][]float64, len(outputs)), make([]float64, len(outputs))
	for j, output := range outputs {
		contrasts[j], evidence[j] = leadingContrast(residuals, output)
	}
	order := ascending(evidence)
	slices.Reverse(order)
	for _, j := range order[:min(len(order), mostTries)] {
		var halves [2]seed
		for k, sign := range []float64{1, -1} {
			half, least := slices.Clone(outputs[j]), floats.Min(outputs[j])
			for t, c := range contrasts[j] {
				half[t] = (half[t] - least) * (1 + math.Tanh(sign*c))
			}
			halves[k] = gaussSeed(half)
		}
		if s.try(move{kind: "split", layer: l, hold: 10, patience: 80, edit: func(n *engine.Network) {
			n.SetValues(l, j, halves[0].means, halves[0].variance)
			plant(n, l, halves[1:])
		}}) {
			return true
		}
	}
	return false
}

// leadingContrast finds, by power iteration, the first principal component of residuals over rows weighted
// by an activation. It gives its scores, of unit variance there, and how far it stands out from chance.
func leadingContrast(residuals [][]float64, activation []float64) (scores []float64, evidence float64) {
	weights := slices.Clone(activation)
	floats.AddConst(-floats.Min(weights), weights)
	floats.Scale(1/max(floats.Sum(weights), 1e-300), weights)
	scores = slices.Clone(residuals[0])
	weighted, variance := make([]float64, len(scores)), 0.0
	for range 15 {
		floats.AddConst(-floats.Dot(weights, scores), scores)
		floats.MulTo(weighted, weights, scores)
		clear(scores)
		norm := 0.0
		for _, r := range residuals {
			loading := floats.Dot(weighted, r)
			floats.AddScaled(scores, loading, r)
			norm = math.Hypot(norm, loading)
		}
		floats.Scale(1/max(norm, 1e-300), scores)
		variance = stat.PopVariance(scores, weights)
	}
	floats.AddConst(-floats.Dot(weights, scores), scores)
	floats.Scale(1/math.Sqrt(max(variance, 1e-300)), scores)
	// Among p independent variables over n rows, the largest variance is about (1 + √(p/n))².
	chance := 1 + math.Sqrt(float64(len(residuals))*floats.Dot(weights, weights))
	return scores, variance / (chance * chance)
}

// reboot infers every row's nodes afresh under the same weights, and gives them to the rows that
// they suit better: those that had settled on a poor explanation early on.
func (s *Search) reboot(l int) bool {
	const sweeps, worthwhile = 12, 1e-3 // nats a cell
	if s.Net.Layers[l].Size() == 0 {
		return false
	}
	before := s.Cost
	s.try(move{kind: "reboot", layer: l, patience: 1, edit: func(n *engine.Network) {
		fresh := n.Attach(n.Rows(), n.Data())
		runner := engine.NewRunner(fresh, s.opts.Threads)
		runner.Anneal()
		for k := 0; k < sweeps && s.spend(); k++ {
			runner.SweepRows()
		}
		old, costs := engine.RowCosts(n, s.opts.Threads), runner.SweepRows()
		n.TakeRows(fresh, func(t int) bool { return costs[t] < old[t] })
	}})
	return before-s.Cost > worthwhile*s.cells()
}

// restart tries a small layer afresh with fewer units. Patterns that it has divided among
// several units in a tangle cannot be put together by merging two at a time.
func (s *Search) restart(l int) bool {
	const small = 8
	size := s.Net.Layers[l].Size()
	if size < 2 || size > small || s.Net.Layers[l].Plan.KeepAll {
		return false
	}
	for _, count := range slices.Compact([]int{(size + 1) / 2, size - 1}) {
		if s.try(move{kind: "start", layer: l, hold: 10, patience: 100, edit: func(n *engine.Network) {
			n.RemoveUnits(l, upTo(size)...)
			plant(n, l, s.seeds(n, l, count))
		}}) {
			return true
		}
	}
	return false
}

// centre tries to take a layer of variance sources to a mean of 0. They get there only slowly
// otherwise, since the linear sources that they feed must change their scale on the way.
func (s *Search) centre(l int) bool {
	const offCentre = 0.05
	if !slices.ContainsFunc(s.Net.Outputs()[l], func(x []float64) bool { return math.Abs(stat.Mean(x, nil)) > offCentre }) {
		return false
	}
	return s.try(move{kind: "centre", layer: l, patience: 3, edit: func(n *engine.Network) { n.Centre(l) }})
}

// rotate tries the rotation of a linear layer that makes its sources least Gaussian.
func (s *Search) rotate(l int) bool {
	rotation := factor.Independent(whitened(s.Net.Outputs()[l]), s.rng)
	return s.try(move{kind: "rotate", layer: l, patience: 60, edit: func(n *engine.Network) { n.Rotate(l, rotation) }})
}

func whitened(outputs [][]float64) [][]float64 {
	white := make([][]float64, len(outputs))
	for j, output := range outputs {
		mean, sd := stat.PopMeanStdDev(output, nil)
		white[j] = slices.Clone(output)
		floats.AddConst(-mean, white[j])
		floats.Scale(1/max(sd, 1e-12), white[j])
	}
	return white
}
