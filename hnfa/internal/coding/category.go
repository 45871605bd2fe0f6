package coding

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A category is a run of yes/no questions, each with a latent value of its own: is it the commonest level; if not, is it
// the next; and so on. The first to lie above its cut names the level, and those after it are gaps (a sequential probit).

// MaxLevels is the most levels that a modelled category may have.
const MaxLevels = 200

// setCategory orders the levels that occur, and cuts each question where a standard normal gives its answers their shares.
func (c *Column) setCategory(m *marginal) {
	order := make([]int, len(m.values))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(m.counts[b], m.counts[a]) })
	c.Kind, c.Centre, c.Scale = Category, 0, 1
	left := m.cells
	for _, k := range order {
		if c.Order = append(c.Order, int(m.values[k])); left > m.counts[k] {
			c.Cuts = append(c.Cuts, -distuv.UnitNormal.Quantile(m.counts[k]/left))
		}
		left -= m.counts[k]
	}
}

// answer gives the cell of one question for a level. A level that the fit never saw answers none.
func (c Column) answer(level float64, question int) (cell engine.Cell, miss float64) {
	switch place := slices.Index(c.Order, int(level)); {
	case place < 0:
		return cell, 1
	case question < place:
		return engine.Window(math.Inf(-1), c.Cuts[question]), 0
	case question == place:
		return engine.Window(c.Cuts[question], math.Inf(1)), 0
	}
	return cell, 0
}

// level gives the one that the questions' latent values name.
func (c Column) level(latent func(question int) float64) float64 {
	for question, cut := range c.Cuts {
		if latent(question) > cut {
			return float64(c.Order[question])
		}
	}
	return float64(c.Order[len(c.Cuts)])
}

func (c Column) validCategory() bool {
	order := slices.Compact(slices.Sorted(slices.Values(c.Order)))
	return len(c.Cuts) > 0 && len(c.Cuts) < MaxLevels && len(c.Order) == len(c.Cuts)+1 && len(order) == len(c.Order) &&
		order[0] >= 0 && order[len(order)-1] < len(c.Levels) && !slices.ContainsFunc(c.Cuts, func(cut float64) bool { return !finite(cut) })
}
