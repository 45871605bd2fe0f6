package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// ridgeBlock is a ridge in a block. Its vectors stack the k sources and then the gauss units.
type ridgeBlock struct {
	*ridge
	b       *block
	sources *linearValues
	units   *gaussValues
	k       int

	base  lanes    // the packed precision, before each gauss unit's rows and columns are scaled by its slope
	model gaussian // the Gauss–Newton approximation at the current point

	step, scaled, noise, row lanes
	doubt                    lanes // Σ p·Var w over the children

	// For the gauss units alone.
	gains             lanes // Σ p·(E w)² over the children
	slope             lanes // d E f/d E s
	term, denominator lanes

	moving []lanes // the values and residuals that a move changes
	origin lanes   // what they were

	gaps forecastSpace
}

func newRidgeBlock(b *block, ridge *ridge) *ridgeBlock {
	r := &ridgeBlock{ridge: ridge, b: b, k: ridge.feed.sources}
	r.sources, r.units = b.layers[r.feed.From].sources(), b.layers[r.feed.To].values.(*gaussValues)
	n := r.k + r.units.Size()
	r.base, r.model, r.gaps = make(lanes, vec.Pairs(n)), newGaussian(n), newForecastSpace(b.layers[Data].Size(), n)
	allocate(n, &r.step, &r.scaled, &r.noise, &r.row, &r.doubt)
	allocate(r.units.Size(), &r.gains, &r.slope, &r.term, &r.denominator)
	r.moving = []lanes{r.sources.nodes[Value].mean, r.units.nodes[Value].mean}
	for _, target := range r.affected {
		r.moving = append(r.moving, b.layers[target.layer].nodes[target.part].residual)
	}
	r.origin = slices.Concat(r.moving...)
	return r
}

// prepare works out what a move does not change.
func (r *ridgeBlock) prepare() {
	own := vec.Pairs(r.k)
	r.sources.precision(r.base[:own], alone)
	clear(r.base[own:])
	for c, bend := range r.bends {
		vec.Apply(r.base[own:], bend.products.T(), r.units.children[c].node.precision)
	}
	r.weigh()
}

// weigh is the part of that which the energy needs.
func (r *ridgeBlock) weigh() {
	r.sources.sumDoubts(r.doubt[:r.k])
	r.units.sumDoubts(r.doubt[r.k:])
	r.units.sumSquares(r.gains)
}

// energy gives the terms of each row's expected energy that the move changes:
//
//	½·(Σ p·e² + Σ doubt·E x² + Σ gains·Var f).
func (r *ridgeBlock) energy() (e single) {
	for _, target := range r.affected {
		y := &r.b.layers[target.layer].nodes[target.part]
		vec.SumProducts(&e[0], y.pull(), y.residual)
	}
	vec.SumProducts(&e[0], r.doubt[:r.k], r.sources.outputSquare)
	vec.SumProducts(&e[0], r.doubt[r.k:], r.units.outputSquare)
	vec.SumProducts(&e[0], r.gains, r.units.outputVar)
	vec.Times(e[:], 0.5, e[:])
	return e
}

// linearise makes the model at the current point: its precision factored, and its slope c = L⁻¹·gradient.
func (r *ridgeBlock) linearise() {
	r.expand()
	r.whiten()
}

func (r *ridgeBlock) expand() {
	r.sources.slope(r.model.slope[:r.k], alone)
	r.gaussGradient(r.model.slope[r.k:])
	r.gaussNewton()
}

func (r *ridgeBlock) whiten() {
	r.model.factor()
	vec.Forward(r.model.precision, r.model.slope)
}

// gaussGradient gives minus the energy's gradient in the means m of the gauss units, whose variances are v:
//
//	(gains·E f + Σ w·p·e)·slope + (gains + doubt)·m·E f²/(2v + ½) − the unit's own p·e,
//
// where slope = −m·E f/(v + ½), and the second term comes from d E f²/dm = −m·E f²/(v + ¼).
func (r *ridgeBlock) gaussGradient(dst lanes) {
	f, s := r.units, &r.units.nodes[Value]
	vec.Minus(r.denominator, -0.5, s.variance)
	vec.Mul(r.slope, s.mean, f.output)
	vec.Div(r.slope, r.slope, r.denominator)

	vec.Mul(dst, r.gains, f.output)
	for _, e := range f.children {
		vec.Apply(dst, e.mean.T(), e.node.pull())
	}
	vec.Mul(dst, dst, r.slope)

	vec.Affine(r.denominator, 2, s.variance, 0.5)
	vec.Add(r.term, r.gains, r.doubt[r.k:])
	vec.Mul(r.term, r.term, f.outputSquare)
	vec.Div(r.term, r.term, r.denominator)
	vec.AddMul(dst, r.term, s.mean)

	vec.Sub(dst, dst, s.pull())
}

// gaussNewton gives the model its precision: D·base·D, where D holds 1 for a source and the slope for a gauss unit,
// plus what unit j's own prior adds: p on the diagonal, and −p·A_j against the sources.
func (r *ridgeBlock) gaussNewton() {
	k, own := r.k, r.units.nodes[Value].precision
	copy(r.model.precision, r.base[:vec.Pairs(k)])
	vec.Neg(r.term, own)
	for j := range own {
		start := vec.Pair(k+j, 0)
		row := r.model.precision[start:][:k+j+1]
		vec.Scale(row, r.base[start:][:k+j+1], &r.slope[j])
		vec.Mul(row[k:], row[k:], r.slope[:j+1])
		vec.Apply(row[:k], vec.Matrix{Data: r.feed.row(j), RowStride: 1}, at(r.term, j))
		vec.Add(row[k+j:], row[k+j:], at(own, j))
	}
}

// move adds factor·step to the values, with a factor for each row.
func (r *ridgeBlock) move(factor *single) {
	vec.Scale(r.scaled, r.step, &factor[0])
	s, fall := &r.units.nodes[Value], r.term
	vec.Add(s.mean, s.mean, r.scaled[r.k:])
	vec.Add(s.residual, s.residual, r.scaled[r.k:])
	copy(fall, r.units.output)
	r.units.load()
	vec.Sub(fall, fall, r.units.output)
	r.units.passDown(0, fall)
	r.sources.move(r.scaled[:r.k], alone)
}

// improve takes the Gauss–Newton step L⁻ᵀc, cut short in the rows where it would not lower the energy.
func (r *ridgeBlock) improve() {
	r.prepare()
	r.linearise()
	before := r.energy()
	copy(r.step, r.model.slope)
	vec.Backward(r.model.precision, r.step)
	factor := r.trusted()
	r.move(&factor)
	taken := factor
	for _, shorter := range [...]float64{0.3, 0.2, 0} {
		after, failed := r.energy(), false
		for t, e := range &after[0] {
			if factor[0][t] = 0; e > before[0][t] {
				factor[0][t], failed = (shorter-1)*taken[0][t], true
				taken[0][t] *= shorter
			}
		}
		if !failed {
			return
		}
		r.move(&factor)
	}
}

// trusted gives the fraction of the step that moves no gauss unit by more than 1, within which a bump is anything like its tangent.
func (r *ridgeBlock) trusted() (factor single) {
	var longest single
	vec.Square(r.term, r.step[r.k:])
	for j := range r.term {
		vec.Max(longest[:], longest[:], at(r.term, j))
	}
	for t, square := range &longest[0] {
		factor[0][t] = 1 / max(1, math.Sqrt(square))
	}
	return factor
}

// draw moves the ridge. Before that it can forecast the gaps, with the ridge integrated out as its model has it.
// A column that the ridge determines closely would otherwise be predicted by a comb of narrow spikes, one for each draw.
func (r *ridgeBlock) draw() {
	r.prepare()
	if r.linearise(); r.forecasts {
		r.report()
	}
	r.leap()
}

func (r *ridgeBlock) report() {
	r.b.report(&r.gaps, r.model, func(dst lanes, column int) {
		r.sources.loadings(dst[:r.k], column)
		r.units.loadings(dst[r.k:], column)
		vec.Mul(dst[r.k:], dst[r.k:], r.slope)
	})
}

func randomPace(rng *rand.Rand) float64 {
	u := rng.Float64()
	return min(0.005+2*u*u*u, 1)
}

// leap is a Metropolis–Hastings move that would be exact if the model were: with a random a in (0, 1],
// the step L⁻ᵀ(a·c + spread·ε), where spread = √(2a − a²), leaves the model's Gaussian as it is.
// Rows in which the bumps bend within the width of the posterior accept only the small values of a.
func (r *ridgeBlock) leap() {
	var a, spread, inverse, whole, refused single
	for t := range a[0] {
		a[0][t] = randomPace(r.b.rng)
		spread[0][t] = math.Sqrt(a[0][t] * (2 - a[0][t]))
	}
	logRatio := r.energy()
	clear(r.noise)
	addNoise(r.noise, r.b.rng)
	r.model.addLogDensity(&logRatio, -1, r.noise)
	vec.Scale(r.step, r.noise, &spread[0])
	vec.Scale(r.scaled, r.model.slope, &a[0])
	vec.Add(r.step, r.step, r.scaled)
	vec.Backward(r.model.precision, r.step)
	vec.Fill(whole[:], 1)
	r.remember()
	r.move(&whole)
	after := r.energy()
	vec.Sub(logRatio[:], logRatio[:], after[:])

	// The way back is −step, which under the model at the new point takes the noise −(Lᵀ·step + a·c)/spread.
	r.linearise()
	vec.Scale(r.noise, r.model.slope, &a[0])
	r.model.addTransposed(r.noise, r.step, r.row)
	vec.Reciprocal(inverse[:], spread[:])
	vec.Scale(r.noise, r.noise, &inverse[0])
	r.model.addLogDensity(&logRatio, 1, r.noise)
	r.b.try(alongRidge)
	for t, ratio := range &logRatio[0] {
		if !r.b.accept(alongRidge, t, ratio) {
			refused[0][t] = 1
		}
	}
	r.restore(&refused)
}

func (r *ridgeBlock) remember() {
	r.origin = r.origin[:0]
	for _, x := range r.moving {
		r.origin = append(r.origin, x...)
	}
}

// restore puts the rows that are marked back as they were. Stepping back would not, after a step that is huge or not finite.
func (r *ridgeBlock) restore(marked *single) {
	var zero single
	origin := r.origin
	for _, x := range r.moving {
		for j := range x {
			vec.Where(at(x, j), zero[:], marked[:], at(origin, j), at(x, j))
		}
		origin = origin[len(x):]
	}
	r.sources.load()
	r.units.load()
}
