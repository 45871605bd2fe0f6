package coding

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A category is a run of yes/no questions, each with a latent value of its own: is it the first level; if not, is it
// the next; and so on. The first to lie above its cut names the level, and those after it are gaps (a sequential probit).

// MaxLevels is the most levels that a modelled category may have.
const MaxLevels = 200

// setCategory asks about the levels that occur from the commonest down, which leaves the later questions the fewest cells.
func (c *Column) setCategory(m *marginal) {
	var order []int
	for _, level := range m.values {
		order = append(order, int(level))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(m.countOf(b), m.countOf(a)) })
	c.Kind, c.Centre, c.Scale = Category, 0, 1
	c.setQuestions(order, m)
}

// setQuestions cuts each question where a standard normal gives its answers their shares.
func (c *Column) setQuestions(order []int, m *marginal) {
	c.Order, c.Cuts = order, nil
	left := m.cells
	for _, level := range order[:len(order)-1] {
		c.Cuts, left = append(c.Cuts, -distuv.UnitNormal.Quantile(m.countOf(level)/left)), left-m.countOf(level)
	}
}

// countOf gives the number of cells that have a level which occurs.
func (m *marginal) countOf(level int) float64 {
	k, _ := slices.BinarySearch(m.values, float64(level))
	return m.counts[k]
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
