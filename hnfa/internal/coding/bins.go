package coding

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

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

// setBins gives the column the bins that suit its values.
func (c *Column) setBins(m *marginal) {
	c.Step, c.Atoms = bins(m)
	c.Step *= min(max(c.Step/m.sd/fine, finestShare), 1)
	c.Step = min(max(c.Step, resolution*m.sd), coarsest*m.sd)
	for k, atom := range c.Atoms {
		// The gap to a neighbour would give that cell away in a fit that is saved without its data.
		c.Atoms[k].Width = m.sd * min(math.Exp2(math.Round(math.Log2(atom.Width/m.sd))), coarsest)
	}
}

// binWidth is that of a value's bin, in the column's own units.
func (c Column) binWidth(x float64) float64 {
	for _, atom := range c.Atoms {
		if x == atom.Value {
			return max(c.Step, atom.Width)
		}
	}
	return c.Step
}

// bins finds the grid of a column, from the spacing of the values that recur, or else their atoms.
func bins(m *marginal) (step float64, atoms []Atom) {
	distinct := m.values
	gaps := make([]float64, len(distinct)-1)
	floats.SubTo(gaps, distinct[1:], distinct[:len(gaps)])
	var nearest []float64
	for k, count := range m.counts {
		if count < 2 {
			continue
		}
		below, above := gaps[max(k-1, 0)], gaps[min(k, len(gaps)-1)]
		nearest = append(nearest, min(below, above))
		if count > 2 && count >= 0.01*m.cells {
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
