package coding

import (
	"math"
	"slices"
	"sort"
)

// A Ladder is an increasing map between a column's values x and the latent scale z: straight lines between knots.
// That one shape covers every kind of number.
//
//   - Two knots at one x give that value a window: a level of a scale, a floor, a ceiling or a pile.
//   - Two knots at one z leave no room for the values between them, such as those between the levels of a scale.
//   - Beyond its knots it goes on straight or, if there is a bound, comes ever nearer to that.
type Ladder struct {
	Knots          []Knot  // at least two; only the z of the first and the last may be infinite
	Floor, Ceiling float64 // infinite where there is none
}

// A Knot ties a value to a latent one.
type Knot struct{ X, Z float64 }

// nearest is how near to a bound, as a fraction of the last knot's distance, a value can come.
const nearest = 1e-12

// end describes the ladder beyond its first knot (side −1) or its last (+1): that knot, the bound, and dx/dz there.
func (l Ladder) end(side int) (knot Knot, bound, slope float64) {
	k, bound := 0, l.Floor
	if side > 0 {
		k, bound = len(l.Knots)-1, l.Ceiling
	}
	for knot = l.Knots[k]; k-side >= 0 && k-side < len(l.Knots); k -= side {
		if a, b := l.Knots[k], l.Knots[k-side]; a.X != b.X && a.Z != b.Z {
			return knot, bound, (a.X - b.X) / (a.Z - b.Z)
		}
	}
	return knot, bound, l.Knots[len(l.Knots)-1].X - l.Knots[0].X
}

// value gives x for z. Towards a bound at the distance d from the end, x − bound = d·exp(−slope·|z − end|/|d|).
func (l Ladder) value(z float64) float64 {
	k := sort.Search(len(l.Knots), func(k int) bool { return l.Knots[k].Z > z })
	if k > 0 && k < len(l.Knots) {
		a, b := l.Knots[k-1], l.Knots[k]
		if a.X == b.X {
			return a.X
		}
		return a.X + (b.X-a.X)*(z-a.Z)/(b.Z-a.Z)
	}
	knot, bound, slope := l.end(2*min(k, 1) - 1)
	switch d := knot.X - bound; {
	case d == 0:
		return bound
	case math.IsInf(d, 0):
		return knot.X + slope*(z-knot.Z)
	default:
		return bound + d*max(math.Exp(slope*(z-knot.Z)/d), nearest)
	}
}

// latent gives the z of x: a point, or the two ends of a window. For a value that has no room, it gives
// the window of the nearest that has, and by how much that misses.
func (l Ladder) latent(x float64) (lower, upper, miss float64) {
	k := sort.Search(len(l.Knots), func(k int) bool { return l.Knots[k].X >= x })
	switch {
	case k < len(l.Knots) && l.Knots[k].X == x:
		if k+1 < len(l.Knots) && l.Knots[k+1].X == x {
			return l.Knots[k].Z, l.Knots[k+1].Z, 0
		}
		return l.Knots[k].Z, l.Knots[k].Z, 0
	case k == 0 || k == len(l.Knots):
		return l.beyond(2*min(k, 1)-1, x)
	}
	a, b := l.Knots[k-1], l.Knots[k]
	if a.Z < b.Z {
		z := a.Z + (b.Z-a.Z)*(x-a.X)/(b.X-a.X)
		return z, z, 0
	}
	if b.X-x < x-a.X {
		a = b
	}
	lower, upper, _ = l.latent(a.X)
	return lower, upper, math.Abs(x - a.X)
}

func (l Ladder) beyond(side int, x float64) (lower, upper, miss float64) {
	knot, bound, slope := l.end(side)
	switch d := knot.X - bound; {
	case math.IsInf(knot.Z, 0):
		lower, upper, _ = l.latent(knot.X)
		return lower, upper, math.Abs(x - knot.X)
	case math.IsInf(d, 0):
		z := knot.Z + (x-knot.X)/slope
		return z, z, 0
	case d != 0 && (x-bound)/d > 0:
		z := knot.Z + d*math.Log((x-bound)/d)/slope
		return z, z, 0
	}
	return min(knot.Z, math.Inf(side)), max(knot.Z, math.Inf(side)), math.Abs(x - knot.X)
}

// slope is dx/dz at a z that lies in no window.
func (l Ladder) slope(z float64) float64 {
	k := sort.Search(len(l.Knots), func(k int) bool { return l.Knots[k].Z > z })
	if k > 0 && k < len(l.Knots) {
		return (l.Knots[k].X - l.Knots[k-1].X) / (l.Knots[k].Z - l.Knots[k-1].Z)
	}
	knot, bound, slope := l.end(2*min(k, 1) - 1)
	if d := knot.X - bound; d != 0 && !math.IsInf(d, 0) {
		return slope * math.Exp(slope*(z-knot.Z)/d)
	}
	return slope
}

// piles lists the values that have windows.
func (l Ladder) piles() []float64 {
	var values []float64
	for k := 1; k < len(l.Knots); k++ {
		if l.Knots[k].X == l.Knots[k-1].X {
			values = append(values, l.Knots[k].X)
		}
	}
	return values
}

func (l Ladder) valid() bool {
	n := len(l.Knots)
	if n < 2 || !(l.Floor <= l.Knots[0].X && l.Knots[0].X < l.Knots[n-1].X && l.Knots[n-1].X <= l.Ceiling) {
		return false
	}
	for k, b := range l.Knots[1:] {
		if a := l.Knots[k]; !(a.X <= b.X && a.Z <= b.Z) || a == b || a.X < b.X && !finite(b.Z-a.Z) {
			return false
		}
	}
	return !slices.ContainsFunc(l.Knots, func(k Knot) bool { return !finite(k.X) })
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
