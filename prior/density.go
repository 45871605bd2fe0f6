package prior

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/integrate/quad"
)

// The logarithm of a sigma is a sum of independent log-Gamma steps whose scales
// may differ by twenty orders of magnitude, so no one grid can hold them. But
// each has a log-concave density, and so has every sum. This file tabulates such
// densities in logs, on panels that are as narrow as each stretch needs.
const (
	tolerance = 1e-8 // of the log density on a panel, as its series estimates it
	maxFall   = 16   // of the log density across a panel, so that one Gauss rule integrates it
	// A table ends where the log density is its depth below the centre's.
	// Cutting the tails off spoils the last margin of a convolution's depth.
	finalDepth = 40
	margin     = 18
)

var gaussNodes, gaussWeights = func() (nodes, weights [order]float64) {
	quad.Legendre{}.FixedLocations(nodes[:], weights[:], 0, 1)
	return nodes, weights
}()

// integrate applies the Gauss–Legendre rule to f on [lo, hi].
func integrate(f func(float64) float64, lo, hi float64) float64 {
	sum := 0.0
	for i, node := range gaussNodes {
		sum += gaussWeights[i] * f(lo+(hi-lo)*node)
	}
	return sum * (hi - lo)
}

// A density is a tabulated log-concave probability density.
type density struct {
	panels       []series  // of the log density, adjoining, in increasing order
	below, above []float64 // the mass on either side of each panel
	mean, sd     float64
	depth        float64
}

// logGammaDensity tabulates the density of scale·ln g, where g is Gamma with
// shape a = alpha/2 and mean 1. That of y = ln g is ∝ exp(−a(eʸ − 1 − y)).
func logGammaDensity(alpha, scale, depth float64) *density {
	shape := alpha / 2
	logProb := func(x float64) float64 {
		y := x / scale
		if math.Abs(y) < 1e-3 { // eʸ − 1 − y cancels
			return -shape * y * y / 2 * (1 + y/3*(1+y/4*(1+y/5)))
		}
		return -shape * (math.Expm1(y) - y)
	}
	return tabulate(logProb, 0, min(1, 1/math.Sqrt(shape)), depth)
}

// convolve returns the density of the sum of two independent variables. Nil
// stands for a variable that is always zero.
func convolve(f, g *density) *density {
	switch {
	case f == nil:
		return g
	case g == nil:
		return f
	case f.sd > g.sd: // integrate over the narrower, which x − y could round away
		f, g = g, f
	}
	logProb := func(x float64) float64 { return math.Log(convolutionAt(f, g, x)) }
	return tabulate(logProb, f.mean+g.mean, g.sd, min(f.depth, g.depth)-margin)
}

// convolutionAt is ∫ f(y) g(x−y) dy, in pieces on which both are one series.
func convolutionAt(f, g *density, x float64) float64 {
	type piece struct {
		f, g        *series
		lo, hi, top float64
	}
	pieces := make([]piece, 0, 64)
	peak := math.Inf(-1)
	for i, j := 0, len(g.panels)-1; i < len(f.panels) && j >= 0; {
		p := piece{f: &f.panels[i], g: &g.panels[j]}
		p.lo, p.hi = max(p.f.lo, x-p.g.hi), min(p.f.hi, x-p.g.lo)
		if p.lo < p.hi {
			mid := (p.lo + p.hi) / 2
			p.top = p.f.at(mid) + p.g.at(x-mid)
			pieces, peak = append(pieces, p), max(peak, p.top)
		}
		if p.hi == p.f.hi {
			i++
		} else {
			j--
		}
	}
	sum := 0.0
	for _, p := range pieces {
		if p.top > peak-finalDepth {
			sum += integrate(func(y float64) float64 { return math.Exp(p.f.at(y) + p.g.at(x-y)) }, p.lo, p.hi)
		}
	}
	return sum
}

// tabulate normalises and tabulates a concave log density, given a point near
// its mode and a rough scale.
func tabulate(logProb func(float64) float64, centre, scale, depth float64) *density {
	floor := logProb(centre) - depth
	d := &density{depth: depth}
	for _, step := range []float64{-scale, scale} {
		end := descend(logProb, centre, step, floor)
		d.cover(logProb, min(centre, end), max(centre, end))
	}
	d.normalise()
	return d
}

// descend finds where a concave f has fallen to just above floor, going from x
// in the direction of step.
func descend(f func(float64) float64, x, step, floor float64) float64 {
	for f(x+step) > floor {
		x, step = x+step, 2*step
	}
	for height := f(x); height > floor+1 && x+step != x; step /= 2 {
		if next := f(x + step/2); next > floor {
			x, height = x+step/2, next
		}
	}
	return x
}

// cover appends panels for [lo, hi], halving until each is accurate.
func (d *density) cover(logProb func(float64) float64, lo, hi float64) {
	mid := (lo + hi) / 2
	if fall := math.Abs(logProb(lo) - logProb(hi)); fall <= maxFall {
		// The second test stops rounding noise from being chased for ever.
		if s := interpolate(logProb, lo, hi); s.residual() < tolerance || hi-lo < 1e-3*math.Abs(mid) {
			d.panels = append(d.panels, s)
			return
		}
	}
	d.cover(logProb, lo, mid)
	d.cover(logProb, mid, hi)
}

// normalise scales d to a mass of one and fills in its summaries.
func (d *density) normalise() {
	logMass := math.Log(d.expect(func(float64) float64 { return 1 }))
	n := len(d.panels)
	for i := range d.panels {
		d.panels[i].coef[0] -= logMass
	}
	d.below, d.above = make([]float64, n), make([]float64, n)
	for i := 1; i < n; i++ {
		left, right := &d.panels[i-1], &d.panels[n-i]
		d.below[i] = d.below[i-1] + mass(left, left.lo, left.hi)
		d.above[n-i-1] = d.above[n-i] + mass(right, right.lo, right.hi)
	}
	d.mean = d.expect(func(x float64) float64 { return x })
	d.sd = math.Sqrt(d.expect(func(x float64) float64 { return (x - d.mean) * (x - d.mean) }))
}

func (d *density) expect(f func(float64) float64) float64 {
	sum := 0.0
	for _, s := range d.panels {
		sum += integrate(func(x float64) float64 { return f(x) * math.Exp(s.at(x)) }, s.lo, s.hi)
	}
	return sum
}

func mass(logProb *series, lo, hi float64) float64 {
	return integrate(func(x float64) float64 { return math.Exp(logProb.at(x)) }, lo, hi)
}

// support returns the ends of the table.
func (d *density) support() (lo, hi float64) {
	return d.panels[0].lo, d.panels[len(d.panels)-1].hi
}

// panel returns the index of the panel nearest to x.
func (d *density) panel(x float64) int {
	return sort.Search(len(d.panels)-1, func(i int) bool { return x <= d.panels[i].hi })
}

func (d *density) logProb(x float64) float64 {
	if lo, hi := d.support(); x < lo || x > hi {
		return math.Inf(-1)
	}
	return d.panels[d.panel(x)].at(x)
}

// tails returns the mass below and above x, each summed from its own end so
// that a small one keeps its digits.
func (d *density) tails(x float64) (below, above float64) {
	switch lo, hi := d.support(); {
	case x <= lo:
		return 0, 1
	case x >= hi:
		return 1, 0
	}
	i := d.panel(x)
	s := &d.panels[i]
	if x < d.mean {
		below = d.below[i] + mass(s, s.lo, x)
		return below, 1 - below
	}
	above = d.above[i] + mass(s, x, s.hi)
	return 1 - above, above
}

// quantile returns the point with the given masses below and above it, which
// sum to one.
func (d *density) quantile(below, above float64) float64 {
	i, _ := slices.BinarySearch(d.below[1:], below)
	if above < below {
		i = sort.Search(len(d.above), func(i int) bool { return d.above[i] <= above })
	}
	return bisect(d.panels[i].lo, d.panels[i].hi, func(x float64) bool {
		b, a := d.tails(x)
		if above < below {
			return a < above
		}
		return b > below
	})
}

// bisect returns the point of [lo, hi] at which past turns true.
func bisect(lo, hi float64, past func(float64) bool) float64 {
	for range 52 {
		if mid := (lo + hi) / 2; past(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return (lo + hi) / 2
}
