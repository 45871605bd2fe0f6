package coding

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Column is how one column is coded, from the values that a table holds.
type Column struct {
	// A value x is coded as (x − Centre)/Scale. The Centre of a constant column is its value,
	// and that of an empty one NaN; the engine sees neither.
	Centre, Scale float64
	Varies        bool

	// Step is the width of a cell's bin, in the column's own units: the grid on which
	// its values lie or, without one, the least spread that the arithmetic can resolve.
	Step float64
	// Atoms are values off any grid that recur so often that they need a bin of their own.
	Atoms []Atom
}

// Atom is a recurring value and the width of its bin.
type Atom struct{ Value, Width float64 }

// resolution is the narrowest bin, as a fraction of the column's standard deviation. Precisions
// go with its inverse square, which must stay well short of the 1e16 that a float64 can tell from 1.
const resolution = 1e-6

// coarsest is the widest bin, in the same units. The variational posterior spreads a cell evenly
// over its bin, which would drown a column that seldom leaves one value.
const coarsest = 0.3

// That spread also counts the rounding a second time, which widens the intervals of a column that the others
// determine to within its rounding. So on a grid finer than this, where ties are too rare to need all of it,
// the bin shrinks in proportion, down to finestShare of the step.
const fine, finestShare = 0.05, 0.25

// learnColumn finds the coding of a column, in which NaN is a gap. It uses values up.
func learnColumn(values []float64, standardise bool) Column {
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 {
		return Column{Centre: math.NaN(), Scale: 1}
	}
	slices.Sort(values)
	least, most := values[0], values[len(values)-1]
	if least == most {
		return Column{Centre: least, Scale: 1}
	}
	c := Column{Scale: 1, Varies: true}
	c.Step, c.Atoms = bins(values)

	// The moments are taken in units of the largest value, whose square cannot overflow.
	size := max(-least, most)
	for t := range values {
		values[t] /= size
	}
	mean, sd := stat.PopMeanStdDev(values, nil)
	if standardise {
		c.Centre, c.Scale = mean*size, sd*size
	}
	c.Step *= min(max(c.Step/(sd*size)/fine, finestShare), 1)
	c.Step = min(max(c.Step, resolution*sd*size), coarsest*sd*size)
	for k, atom := range c.Atoms {
		// The gap to a neighbour would give that cell away in a fit that is saved without its data.
		c.Atoms[k].Width = sd * size * min(math.Exp2(math.Round(math.Log2(atom.Width/(sd*size)))), coarsest)
	}
	return c
}

// bins finds the grid of sorted values, from the spacing of the ones that recur, or else their atoms.
func bins(sorted []float64) (step float64, atoms []Atom) {
	var distinct, counts []float64
	for t, x := range sorted {
		if t == 0 || x != sorted[t-1] {
			distinct, counts = append(distinct, x), append(counts, 0)
		}
		counts[len(counts)-1]++
	}
	gaps := make([]float64, len(distinct)-1)
	floats.SubTo(gaps, distinct[1:], distinct[:len(gaps)])
	var nearest []float64
	for k, count := range counts {
		if count < 2 {
			continue
		}
		below, above := gaps[max(k-1, 0)], gaps[min(k, len(gaps)-1)]
		nearest = append(nearest, min(below, above))
		if count > 2 && count >= 0.01*float64(len(sorted)) {
			atoms = append(atoms, Atom{distinct[k], (below + above) / 2})
		}
	}
	if len(nearest) == 0 {
		return 0, nil
	}
	slices.Sort(nearest)
	for _, step := range []float64{nearest[len(nearest)/2], floats.Min(gaps)} {
		if onGrid(gaps, step) {
			return step, nil
		}
	}
	return 0, atoms
}

// onGrid reports whether nearly all gaps are whole numbers of steps.
func onGrid(gaps []float64, step float64) bool {
	whole := 0
	for _, gap := range gaps {
		if steps := math.Round(gap / step); steps >= 1 && math.Abs(gap/step-steps) < 0.01 {
			whole++
		}
	}
	return float64(whole) >= 0.9*float64(len(gaps))
}

// Valid reports whether the arithmetic can work with the coding.
func (c Column) Valid() bool {
	finite := func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
	if !c.Varies {
		return c.Scale == 1 && !math.IsInf(c.Centre, 0)
	}
	return finite(c.Centre) && finite(c.Scale) && finite(c.Step) && c.Scale > 1e-300 && c.Step/c.Scale > 1e-150 &&
		!slices.ContainsFunc(c.Atoms, func(a Atom) bool { return !finite(a.Width) })
}

// FixedSigma is the standard deviation of a column that does not vary: 0, or NaN if it is empty.
func (c Column) FixedSigma() float64 { return 0 * math.Abs(c.Centre) }

// Code gives the engine's value for x. Halving first keeps the difference from overflowing.
func (c Column) Code(x float64) float64 { return (x/2 - c.Centre/2) / c.Scale * 2 }

// Decode gives the column's own value for the engine's z.
func (c Column) Decode(z float64) float64 { return c.Centre + z*c.Scale }

// Encode codes the cells that at gives, with their bins.
func (c Column) Encode(rows int, at func(row int) float64) engine.Column {
	return engine.NewColumn(rows, func(t int) (value, width float64) {
		x := at(t)
		width = c.Step
		for _, atom := range c.Atoms {
			if x == atom.Value {
				width = max(width, atom.Width)
			}
		}
		return c.Code(x), width / c.Scale
	})
}
