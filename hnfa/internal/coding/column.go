package coding

import (
	"cmp"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Column is how one column is coded, from the values that a table holds.
type Column struct {
	Kind Kind

	// Without a ladder, a value x is coded as (x − Centre)/Scale. With one, these say roughly what a latent unit is worth.
	// The Centre of a constant column is its value, and that of an empty one NaN; the engine sees neither.
	Centre, Scale float64
	Varies        bool
	Ladder        Ladder

	// Step is the width of a cell's bin, in the column's own units: the grid on which
	// its values lie or, without one, the least spread that the arithmetic can resolve.
	Step float64
	// Atoms are values off any grid that recur so often that they need a bin of their own.
	Atoms []Atom

	Whole    bool // every cell was an integer, so draws are too
	Skewed   bool // the ladder is not straight
	Censored bool // some cell was
	// Novelty is the probability of a value that the column has no room for, by Laplace's rule of succession.
	Novelty float64
	Repeats Repeats
	Strays  []Span // the values that are taken for mistakes

	// A categorical column holds indices into Levels.
	Levels []string
	Order  []int     // the levels that occur, the commonest first
	Cuts   []float64 // one for each of those but the last
}

// Kind says what a column's values are.
type Kind int

// The kinds. A real column may have bounds and piles, and only it has a density.
const (
	Real Kind = iota
	Binary
	Ordinal
	Count
	Category
)

// Kinds has their names, by which saved fits know them.
var Kinds = []string{Real: "real", Binary: "binary", Ordinal: "ordinal", Count: "count", Category: "category"}

// realColumn codes a column as plain real numbers. One cell alone says nothing of any other, so it counts as none.
func realColumn(m *marginal, standardise bool) Column {
	c := Column{Scale: 1, Novelty: 1 / (m.cells + 2), Censored: slices.Contains(m.censored, true)}
	switch {
	case m.cells < 2:
		c.Centre = math.NaN()
	case len(m.values) == 1:
		c.Centre = m.least()
	default:
		c.Varies = true
		c.setBins(m)
		if standardise {
			c.Centre, c.Scale = m.mean, m.sd
		}
	}
	return c
}

// Valid reports whether the arithmetic can work with the coding.
func (c Column) Valid() bool {
	switch {
	case !(c.Novelty >= 0 && c.Novelty < 1 && c.Repeats.First >= 0 && c.Repeats.Again >= 0) || c.Repeats.First > 0 && !c.Varies:
		return false
	case !c.Varies:
		return c.Scale == 1 && !math.IsInf(c.Centre, 0) && (c.Levels == nil || math.IsNaN(c.Centre) || c.Centre >= 0 && c.Centre < float64(len(c.Levels)))
	case c.Kind == Category:
		return c.validCategory() && c.Scale == 1
	case c.Levels != nil || len(c.Cuts) > 0 || (c.Kind != Real || c.laddered()) && !c.Ladder.valid():
		return false
	}
	return finite(c.Centre) && finite(c.Scale) && finite(c.Step) && c.Scale > 1e-300 && c.Step/c.Scale > 1e-150 &&
		!slices.ContainsFunc(c.Atoms, func(a Atom) bool { return !finite(a.Width) })
}

func (c Column) laddered() bool { return c.Ladder.Knots != nil }

// Units is the number of latent values that the column has in a row.
func (c Column) Units() int {
	if !c.Varies {
		return 0
	}
	return max(len(c.Cuts), 1)
}

// FixedSigma is the standard deviation of a column that does not vary: 0, or NaN if it is empty.
func (c Column) FixedSigma() float64 { return 0 * math.Abs(c.Centre) }

// Decode gives the column's own value for the engine's z. For a category it is z itself.
func (c Column) Decode(z float64) float64 {
	switch {
	case !c.laddered():
		return c.Centre + z*c.Scale
	case c.Kind == Count:
		return min(max(math.Round(c.unbounded().value(z)), c.Ladder.Floor), c.Ladder.Ceiling) + 0 // not −0
	}
	return c.Ladder.value(z)
}

// unbounded is a count's ladder, which goes on straight past its bounds.
func (c Column) unbounded() Ladder { return Ladder{c.Ladder.Knots, math.Inf(-1), math.Inf(1)} }

// slope is dx/dz.
func (c Column) slope(z float64) float64 {
	if c.laddered() {
		return c.Ladder.slope(z)
	}
	return c.Scale
}

// latent gives the z of a number, as [Ladder.latent] does.
func (c Column) latent(x float64) (lower, upper, miss float64) {
	switch {
	case !c.laddered():
		z := (x/2 - c.Centre/2) / c.Scale * 2 // halving first keeps the difference from overflowing
		return z, z, 0
	case c.Kind != Count:
		return c.Ladder.latent(x)
	}
	k, lower, upper := min(max(math.Round(x), c.Ladder.Floor), c.Ladder.Ceiling), math.Inf(-1), math.Inf(1)
	if k > c.Ladder.Floor {
		lower = c.rung(k - 0.5)
	}
	if k < c.Ladder.Ceiling {
		upper = c.rung(k + 0.5)
	}
	if !(lower < upper) { // it lies between two numbers that take up all the room
		lower, upper, miss = c.latent(c.Decode(lower))
		return lower, upper, miss + 1
	}
	return lower, upper, math.Abs(x - k)
}

// rung is the latent value between two counts.
func (c Column) rung(x float64) float64 {
	z, _, _ := c.unbounded().latent(x)
	return z
}

// cell codes a number, which may only say that the true one lies on one side of it: −1 below, +1 above.
// It also gives by how much the number misses those that the column has room for.
func (c Column) cell(x float64, side int8) (cell engine.Cell, miss float64) {
	if math.IsNaN(x) {
		return cell, 0
	}
	lower, upper, miss := c.latent(x)
	switch {
	case c.stray(Truth{x, side}):
		return cell, math.Abs(x - c.Centre)
	case side < 0 && finite(lower):
		return engine.Window(math.Inf(-1), lower), 0
	case side > 0 && finite(upper):
		return engine.Window(upper, math.Inf(1)), 0
	case lower < upper:
		return engine.Window(lower, upper), miss
	}
	// A value that rounding has put on the edge of a window has no slope there.
	return engine.Bin(lower, c.binWidth(x)/cmp.Or(c.slope(lower), c.Scale)), miss
}

// logNovelty is the log probability of missing the column's values by so much. It falls with the square of the miss.
func (c Column) logNovelty(miss float64) float64 {
	if miss == 0 || c.Novelty == 0 {
		return 0
	}
	return math.Log(c.Novelty) - 2*math.Log1p(miss/c.Scale)
}
