package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// strengths estimates by how much each unit of a layer lowers the cost of its children. A linear source of
// the data gets nothing for its strongest column, whose own noise could stand in for it there, unless it has lags.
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
	if feedsDataLinearly(n, l) && n.Layers[l].Plan.Lags == 0 {
		floats.Sub(strength, strongest)
	}
	for j := range strength {
		strength[j] *= stat.PopVariance(n.Output(l, j).Mean, nil)
	}
	return strength
}

// clarities gives the mean of (E w)²/Var w over each unit's weights, in the matrix where that is largest. Strengths
// would flatter a sparse feature, since they credit it with the precision of the faint rows in which it idles.
func clarities(n *engine.Network, l int) []float64 {
	clarity := make([]float64, n.Layers[l].Size())
	for _, link := range n.LinksFrom(l) {
		for j := range clarity {
			sum := 0.0
			for _, row := range link.Weights {
				sum += row[j].Mean * row[j].Mean / row[j].Var
			}
			clarity[j] = max(clarity[j], sum/float64(len(link.Weights)))
		}
	}
	return clarity
}

func ascending(x []float64) []int {
	order := upTo(len(x))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(x[a], x[b]) })
	return order
}

func removal(l int, units ...int) move {
	return move{kind: "remove", layer: l, patience: 40, edit: func(n *engine.Network) { n.RemoveUnits(l, units...) }}
}

// Bury removes the dead units of a layer, and reports whether it removed any.
func (s *Search) Bury(l int) bool {
	if s.Net.Layers[l].Plan.KeepAll {
		return false
	}
	units := s.dead(l)
	m := removal(l, units...)
	if m.patience = 3; feedsDataLinearly(s.Net, l) {
		m.patience = 30
	}
	return len(units) > 0 && s.try(m)
}

func (s *Search) dead(l int) (units []int) {
	worth, least := strengths, 1.0   // nats
	if feedsDataLinearly(s.Net, l) { // what a source makes of mere noise is worth up to about a nat a column
		least = float64(s.Net.Layers[0].Size())
	}
	if s.sparse && l == sparseLayer {
		worth, least = clarities, 4 // weights within about two standard deviations of 0
	}
	for j, strength := range worth(s.Net, l) {
		if strength < least {
			units = append(units, j)
		}
	}
	return units
}

// buryInPassing buries the dead of every layer but the data's linear sources,
// which one stage can silence and the next revive.
func (s *Search) buryInPassing() (buried bool) {
	for l := len(s.Net.Layers) - 1; l > 0; l-- {
		buried = !feedsDataLinearly(s.Net, l) && s.Bury(l) || buried
	}
	return buried
}

// prune removes the dead units of a layer, and the weakest for as long as that pays, unless the cost undervalues those.
// Sources with lags are spared: the slow parts can take their place in hindsight, but not in a forecast.
func (s *Search) prune(l int) {
	if s.Net.Features(l) { // the cost is no judge of those
		return
	}
	s.Bury(l)
	if !s.sparse && !s.Net.Layers[l].Plan.KeepAll && !undervalued(s.Net, l) && s.Net.Layers[l].Plan.Lags == 0 {
		s.Pare(l)
	}
}

// Pare removes the weakest units of a layer for as long as that lowers the cost.
// It returns about how much removing the next would raise it, or NaN if it did not find out.
func (s *Search) Pare(l int) float64 {
	fewest := 0
	if indispensable(s.Net, l) {
		fewest = 1
	}
	for s.Net.Layers[l].Size() > fewest {
		if lead := s.Shed(l); !(lead > 0) {
			return -lead
		}
	}
	return math.NaN()
}

// indispensable reports whether a layer has lags for values that are seen to persist, and so keeps a source whatever that costs.
// The cost takes a few peaks for heavy tails, however punctual they are, and in a short series its slack outweighs a trend.
func indispensable(n *engine.Network, l int) bool {
	return n.Layers[l].Plan.Lags > 0 && feedsDataLinearly(n, l) && explain.Remember(n.Rows(), n.Modelled(), n.Clock()).Lasting()
}

// Shed removes the weakest unit of a layer if that lowers the cost. It returns by about how much it does, or NaN if it did not find out.
func (s *Search) Shed(l int) float64 { return s.outcome(removal(l, ascending(strengths(s.Net, l))[0])) }

// undervalued reports whether a layer is of linear sources that feed the data or variances. The bound is hard on the weak among those.
func undervalued(n *engine.Network, l int) bool {
	return feedsDataLinearly(n, l) || feedsVariancesLinearly(n, l)
}

// Uncounted lists the layers whose size is learnt, but whose weak units are left to whoever calls Pare.
// In time those are the sources of the means alone: slow parts can take the place of the others in hindsight, but not in a forecast.
func (s *Search) Uncounted() []int {
	return slices.DeleteFunc(s.Net.Hidden(), func(l int) bool {
		plan := s.Net.Layers[l].Plan
		return !undervalued(s.Net, l) || plan.KeepAll || s.Net.Timed() && !feedsDataLinearly(s.Net, l)
	})
}
