package engine

import (
	"math"
	"math/rand/v2"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// truncated is N(centre, 1/p) cut to a window, in each row of a block.
//
// It is worked out for a standard normal ε, reflected so that its window (a, b) has |a| ≤ b. With Mills's ratio R, and
// r = φ(b)/φ(a) ≤ 1, the window's probability Z is φ(a)·(R(a) − r·R(b)) if a ≥ 0, and otherwise 1 − φ(a)·(R(−a) + r·R(b)).
// Neither underflows, however far out the window lies. With h = φ(a)/Z,
//
//	E ε = h·(1 − r),   E ε² = 1 + h·(a − b·r).
type truncated struct {
	centre lanes

	shift, variance lanes // E s − centre, and Var s
	twiceCost       lanes // 2·E ln q + ln 2π = ln p − E ε² − 2 ln Z

	root, below, above, a, b, width lanes
	r, g, mass, h, first, second    lanes
	ends, mills, zero, term         lanes
}

func newTruncated() truncated {
	var q truncated
	allocate(1, &q.centre, &q.shift, &q.variance, &q.twiceCost, &q.root, &q.below, &q.above, &q.a, &q.width,
		&q.r, &q.g, &q.mass, &q.h, &q.first, &q.second, &q.zero, &q.term)
	allocate(2, &q.ends, &q.mills)
	q.b = at(q.ends, 1)
	return q
}

// cut works out the moments. Rows that have no window get meaningless ones.
func (q *truncated) cut(lower, upper, precision lanes) {
	q.standardise(lower, upper, precision)
	q.weigh()

	vec.Minus(q.first, 1, q.r)
	vec.Mul(q.first, q.first, q.h)
	vec.Mul(q.second, q.b, q.r)
	vec.Sub(q.second, q.a, q.second)
	vec.Mul(q.second, q.second, q.h)
	vec.Plus(q.second, q.second, 1)

	vec.Div(q.shift, q.first, q.root)
	vec.Neg(q.term, q.shift)
	vec.Where(q.shift, q.below, q.above, q.term, q.shift)
	vec.Square(q.variance, q.first)
	vec.Sub(q.variance, q.second, q.variance)
	vec.Clamp(q.variance, q.variance, 0, 1)
	vec.Div(q.variance, q.variance, precision)

	// ln Z = ln mass − ½·max(a, 0)²
	vec.Div(q.twiceCost, q.root, q.mass)
	vec.Log(q.twiceCost, q.twiceCost)
	vec.Max(q.term, q.a, q.zero)
	vec.Square(q.term, q.term)
	vec.Sub(q.term, q.term, q.second)
	vec.AddScaled(q.term, 2, q.twiceCost)
	copy(q.twiceCost, q.term)
}

// logProbability gives Σ ln Z over the windows of a whole column, from the centre and the precision of each row.
func (q *truncated) logProbability(c Column, centres, precisions []float64) float64 {
	var sum single
	for k := range vec.View(centres) {
		copy(q.centre, at(vec.View(centres), k))
		q.addLogMass(&sum, at(vec.View(c.lower), k), at(vec.View(c.upper), k), at(vec.View(precisions), k))
	}
	return vec.Sum(&sum[0])
}

// addLogMass adds ln Z in the rows that have a window.
func (q *truncated) addLogMass(sum *single, lower, upper, precision lanes) {
	q.standardise(lower, upper, precision)
	q.weigh()
	vec.Log(q.mass, q.mass)
	vec.Max(q.term, q.a, q.zero)
	vec.Square(q.term, q.term)
	vec.AddScaled(q.mass, -0.5, q.term)
	vec.Where(q.mass, lower, upper, q.mass, q.zero)
	vec.Add(sum[:], sum[:], q.mass)
}

// standardise finds a and b. A window is reflected where the centre lies above its middle.
func (q *truncated) standardise(lower, upper, precision lanes) {
	const widest = 1e100 // stands for infinity, whose product with r = 0 would be NaN
	vec.Sqrt(q.root, precision)
	vec.Sub(q.below, lower, q.centre)
	vec.Sub(q.above, q.centre, upper)
	vec.Max(q.a, q.below, q.above)
	vec.Mul(q.a, q.a, q.root)
	vec.Sub(q.width, upper, lower)
	vec.Mul(q.width, q.width, q.root)
	vec.Clamp(q.width, q.width, 0, widest)
	vec.Add(q.b, q.a, q.width)
}

// weigh finds r, h and mass = Z·exp(½·max(a, 0)²), by way of g = φ(min(a, 0)).
func (q *truncated) weigh() {
	vec.Add(q.r, q.a, q.b)
	vec.Mul(q.r, q.r, q.width)
	vec.Times(q.r, -0.5, q.r)
	vec.Exp(q.r, q.r)

	vec.Min(q.g, q.a, q.zero)
	vec.Square(q.g, q.g)
	vec.Affine(q.g, -0.5, q.g, -logTwoPi/2)
	vec.Exp(q.g, q.g)

	vec.Neg(q.term, q.a)
	vec.Max(at(q.ends, 0), q.a, q.term)
	vec.Mills(q.mills, q.ends)
	near, far := at(q.mills, 0), at(q.mills, 1)
	vec.Mul(near, near, q.g)
	vec.Mul(far, far, q.g)
	vec.Mul(far, far, q.r)
	vec.Minus(q.term, 1, near)
	vec.Where(q.mass, q.a, q.zero, q.term, near)
	vec.Sub(q.mass, q.mass, far)
	vec.Div(q.h, q.g, q.mass)
}

// noiseWithin draws from N(0, 1/precision) between two bounds.
func noiseWithin(lower, upper, precision float64, rng *rand.Rand) float64 {
	root := math.Sqrt(precision)
	return truncatedNormal(lower*root, upper*root, rng) / root
}

// truncatedNormal draws a standard normal between a and b, by rejection from whichever of a uniform, the
// normal itself and an exponential suits the window (Robert, 1995). It gives NaN for a window that is not one.
func truncatedNormal(a, b float64, rng *rand.Rand) float64 {
	if a+b < 0 {
		return -truncatedNormal(-b, -a, rng)
	}
	if !(a <= b && a < 1e150) {
		return math.NaN()
	}
	peak := max(a, 0)
	for {
		switch {
		case (b-peak)*(b+peak) < 4:
			x := a + (b-a)*rng.Float64()
			if (x-peak)*(x+peak) < 2*rng.ExpFloat64() {
				return x
			}
		case a < 0.4:
			x := rng.NormFloat64()
			if a >= 0 {
				x = math.Abs(x)
			}
			if a <= x && x <= b {
				return x
			}
		default:
			rate := (a + math.Sqrt(a*a+4)) / 2
			x := a + rng.ExpFloat64()/rate
			if x <= b && (x-rate)*(x-rate) < 2*rng.ExpFloat64() {
				return x
			}
		}
	}
}
